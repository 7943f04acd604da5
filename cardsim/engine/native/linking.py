"""How a plain function becomes callable from kernels, and what LLVM is told of its arguments.

Otherwise a store to `state.hands[seat]` might change any field of any record. The price is a rule:
no kernel may reach the same memory both as a record's number and as an entry of an array.

Numba's `register_jitable` optimises each helper together with all that it calls, and makes machine
code for it that never runs. Here a helper is only translated, and LLVM does its work once, on the
kernel that links it in. That rests on Numba's insides, but the supported route played 3 to 8%
slower when measured, and took 1.7 times as long to compile.

In kernels and their helpers a negative index does not count from the end: never use one.
"""

import functools
import gc
import inspect
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
from llvmlite import binding, ir as llvm
from numba import types
from numba.core import codegen, compiler, funcdesc, ir, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import NativeLowering
from numba.core.typing.templates import AbstractTemplate, infer_global, signature as signature_of
from numba.extending import lower_builtin

from cardsim.engine.native.cache import SYMBOL_PREFIX, Translation, cached, symbol_of


class _Lower(lowering.Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        for argument in self.function.args:  # Inlining makes this a scope, for which tags are lost.
            argument.attributes.discard("noalias")

    def lower_expr(self, result: Any, expr: Any) -> Any:
        value = super().lower_expr(result, expr)
        if expr.op in ("getattr", "getitem", "static_getitem") and isinstance(result, types.Number):
            self._tag(llvm.LoadInstr, expr.value, expr.attr if expr.op == "getattr" else None)
        return value

    def lower_inst(self, inst: Any) -> Any:
        value = super().lower_inst(inst)
        if isinstance(inst, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            self._tag(llvm.StoreInstr, inst.target, getattr(inst, "attr", None))
        return value

    def _tag(self, access: Any, holder: Any, field: str | None) -> None:
        """Give the access that was just written a path. Two overlap only if one leads the other."""
        kind, last = self.typeof(holder.name), self.builder.block.instructions[-1:]
        kind = kind.type if isinstance(kind, types.Optional) else kind
        if not (last and isinstance(last[0], access)):
            return
        if isinstance(kind, types.Record) and field:
            path = [f"field {field}"]
        elif isinstance(kind, types.Array) and not field and isinstance(kind.dtype, types.Number):
            path = [f"array of {kind.dtype}"]
            path += [str(kind.shape)] if isinstance(kind, types.NestedArray) else []
        else:
            return
        zero, node = llvm.IntType(64)(0), self.module.add_metadata(["cardsim"])
        for name in path:
            node = self.module.add_metadata([name, node, zero])
        last[0].set_metadata("tbaa", self.module.add_metadata([node, node, zero]))


@register_pass(mutates_CFG=True, analysis_only=False)
class TaggedLowering(NativeLowering):  # type: ignore[misc]
    _name = "cardsim_tagged_lowering"
    lowering_class = _Lower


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


OFFERED: set[Callable[..., Any]] = set()
"""Every helper of ours that compiled code can call."""
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    _UnsignedIndices,
    typed_passes.IRLegalization,
    TaggedLowering,
    typed_passes.NoPythonBackend,
)
"""Numba's others serve `with`, nested functions, literal types and arithmetic on whole arrays."""


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba's own sets up its passes anew for each function, even one that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                builder = self._codegen._pass_builder()
                builder.getFunctionPassManager().run(function, builder)


class _Unoptimised(_Library):
    """LLVM code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Kernel(_Library):
    """A kernel's code, with private copies of its helpers.

    LLVM may then change how they are called, and drops Numba's provisions for exceptions.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name.startswith(SYMBOL_PREFIX) and not function.is_declaration:
                function.linkage = "internal"
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


class Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        if self.state.library is None:
            self.state.library = _Kernel(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # Collections during a compilation find little, and take a twentieth of it.
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("cardsim")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


def register_helper(
    name: Callable[..., Any], body: Callable[..., Any], attributes: tuple[str, ...]
) -> None:
    """Let compiled code call `name` to run `body`, which gets these LLVM function attributes."""
    _register(name, body, functools.partial(_translate, body, attributes))


def register_shared(function: Callable[..., Any], kernel: Any) -> None:
    """Let compiled code call a function by jumping into the machine code of its own kernel."""
    _SHARED[function] = kernel
    _register(function, function, functools.partial(_refer_to_shared, function))


def _register(
    name: Callable[..., Any], body: Callable[..., Any], translator: Callable[..., Translation]
) -> None:
    @functools.cache
    def prepare(arguments: tuple[Any, ...]) -> tuple[Any, Any]:
        """How it is called, and the library to link in."""
        symbol = symbol_of(name, arguments)
        translate = functools.partial(translator, arguments, symbol)
        # The cache is renewed when the package changes, and knows of no other code.
        is_ours = name.__module__.startswith("cardsim.")
        result, bitcode, loaders = cached(symbol, translate) if is_ours else translate()
        for load in loaders:
            load()
        library = _Unoptimised(cpu_target.target_context.codegen(), symbol)
        library._final_module, library._finalized = binding.parse_bitcode(bitcode), True
        library._reload_init = loaders  # Numba calls these before it loads a cached kernel.
        return funcdesc.ExternalFunctionDescriptor(symbol, result, arguments), library

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = name

        def generic(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            parameters = inspect.signature(body).parameters.values()
            if keywords or len(given) != len(parameters):
                return None
            arguments = tuple(map(_widest, given, parameters))
            return signature_of(prepare(arguments)[0].restype, *arguments)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        descriptor, library = prepare(signature.args)
        context.add_linking_libs([library])
        return context.call_internal(builder, descriptor, signature, values)

    OFFERED.add(name)
    infer_global(name, types.Function(Template))
    lower_builtin(name, types.VarArg(types.Any))(lower)


def _widest(given: Any, parameter: inspect.Parameter) -> Any:
    """One translation serves every kind of integer, and both a record and None in its place."""
    if type(None) in (members := typing.get_args(parameter.annotation)):
        return types.Optional(numba.from_dtype(members[0].dtype))
    return types.int64 if isinstance(given, types.Integer) else types.unliteral(given)


def _translate(
    body: Callable[..., Any], attributes: tuple[str, ...], arguments: tuple[Any, ...], symbol: str
) -> Translation:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline, flags.error_model = False, False, "numpy"
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(cpu_target.target_context.codegen(), symbol)
    compiled = Compiler(*contexts, library, arguments, None, flags, {}).compile_extra(body)
    library.finalize()
    entry = library.get_function(compiled.fndesc.llvm_func_name)
    entry.name = symbol
    for attribute in attributes:
        entry.add_function_attribute(attribute)
    entry.linkage = "linkonce_odr"  # Numba would copy the whole module to make it so.
    for function in library.get_defined_functions():
        if not function.name.startswith(SYMBOL_PREFIX):
            function.linkage = "internal"  # Another process may give its name to other code.
    bitcode = library._final_module.as_bitcode()
    return Translation(compiled.signature.return_type, bitcode, library._reload_init)


def machine_code(function: Any, arguments: tuple[Any, ...]) -> tuple[int, Any]:
    """Compile a function for these types. Returns its address, and the type of its result."""
    if arguments not in function.overloads:
        function.compile(arguments)
    compiled = function.overloads[arguments]
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return int(address), compiled.signature.return_type


_SHARED: dict[Callable[..., Any], Any] = {}


@dataclass(frozen=True)
class _SharedLoader:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __call__(self) -> Any:
        """Load or compile its kernel, and tell LLVM where that is. Returns its result's type."""
        address, result = machine_code(_SHARED[self.function], self.arguments)
        binding.add_symbol(symbol_of(self.function, self.arguments), address)
        return result


def _refer_to_shared(
    function: Callable[..., Any], arguments: tuple[Any, ...], symbol: str
) -> Translation:
    load = _SharedLoader(function, arguments)
    nothing = binding.parse_assembly("declare void @unused()")  # Numba refuses an empty library.
    return Translation(load(), nothing.as_bitcode(), {load})
