"""Telling LLVM which loads and stores can't overlap, so that it can keep fields in registers.

Otherwise a store to `state.hands[seat]` might change any field of any record. The price is a rule:
no kernel may reach the same memory both as a record's number and as an entry of an array.
"""

from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import ir, lowering
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering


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
