"""How a plain function becomes callable from kernels.

Numba's `register_jitable` optimises each helper together with all that it calls, and makes machine
code for it that never runs. Here a helper is only translated, and LLVM does its work once, on the
kernel that links it in. That rests on Numba's insides, but the supported route played 3 to 8%
slower when measured, and took 1.7 times as long to compile.

In kernels and their helpers a negative index does not count from the end: never use one.
"""

import functools
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import codegen, compiler, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import NativeLowering, NopythonRewrites
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from cardsim.engine.native.aliasing import TaggedLowering

OFFERED: set[Callable[..., Any]] = set()
"""Every helper of ours that compiled code can call."""
_HELPERS: set[str] = set()
"""The names in LLVM of those that have been translated."""


class _Translation(codegen.JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Kernel(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code, with private copies of its helpers.

    LLVM may then change how they are called, and drops Numba's provisions for exceptions.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name in _HELPERS and not function.is_declaration:
                function.linkage = "internal"
        super()._optimize_final_module()


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):  # type: ignore[misc]
    """Index arrays by unsigned numbers, which spares the test for a negative index each time."""

    _name = "cardsim_unsigned_indices"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                if isinstance(index, types.Integer):
                    index = types.uint64
                elif isinstance(index, types.UniTuple) and isinstance(index.dtype, types.Integer):
                    index = types.UniTuple(types.uint64, len(index))
                del state.calltypes[node]
                state.calltypes[node] = signature.return_type(array, index, *value)
        return True


class Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        if self.state.library is None:
            self.state.library = _Kernel(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.passes = [
            (TaggedLowering if p is NativeLowering else p, d) for p, d in passes.passes
        ]
        passes.finalize()
        return [passes]


def offer(name: Callable[..., Any], body: Callable[..., Any], attributes: tuple[str, ...]) -> None:
    """Let compiled code call `name` to run `body`, which gets these LLVM function attributes."""

    @functools.cache
    def translate(arguments: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt, flags.forceinline, flags.error_model = False, False, "numpy"
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _Translation(target.codegen(), body.__qualname__)
        result = Compiler(typing, target, library, arguments, None, flags, {}).compile_extra(body)
        for attribute in attributes:
            library.get_function(result.fndesc.llvm_func_name).add_function_attribute(attribute)
        _HELPERS.add(result.fndesc.llvm_func_name)
        return result

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = name

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            # One translation serves every kind of integer.
            plain = (types.int64 if isinstance(a, types.Integer) else a for a in arguments)
            return None if keywords else translate(tuple(map(types.unliteral, plain))).signature

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = translate(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    OFFERED.add(name)
    infer_global(name, types.Function(Template))
    lower_builtin(name, types.VarArg(types.Any))(lower)
