"""Reading a compiled agent's typed code, to learn what it does with the view and the rules.

Without this every agent would need copies of both for each move, and every game would keep clues.
That was measured to cost the example agents two fifths to a half of their speed.
"""

from dataclasses import dataclass, field
from typing import Any

from numba.core import ir, types

from cardsim.engine.native.linking import OFFERED

_LOOKING = ("getattr", "getitem", "static_getitem", "phi", "cast")


@dataclass
class Survey:
    """What is known of a function and its helpers. An outright write raises a TypeError."""

    records: tuple[Any, ...]
    """The types of the records that the function is shown."""
    only_reads: bool = True
    """It is sure to change nothing, so it may be shown the live game's own records."""
    uses: set[Any] = field(default_factory=set)
    """The functions that it calls, and the names of the fields that it reads."""

    def read(self, dispatcher: Any) -> None:
        self.uses.add(dispatcher)
        for compiled in dispatcher.overloads.values():
            code = compiled.type_annotation
            if not hasattr(code, "blocks"):  # Loaded from Numba's cache, which keeps no code.
                self.only_reads = False
                continue
            for block in code.blocks.values():
                for statement in block.body:
                    self._read_statement(statement, code.typemap)
            for kind in code.typemap.values():
                if isinstance(kind, types.Dispatcher) and kind.dispatcher not in self.uses:
                    self.read(kind.dispatcher)
                elif isinstance(kind, types.Function):
                    self.uses.add(kind.typing_key)

    def _read_statement(self, statement: Any, kinds: Any) -> None:
        value = statement.value if isinstance(statement, ir.Assign) else None
        op = getattr(value, "op", None) if isinstance(value, ir.Expr) else None
        if isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            written = statement.target
        else:
            written = statement.value.lhs if op == "inplace_binop" else None
        if written is not None and self._is_shared(kinds[written.name]):
            raise TypeError(f"line {statement.loc.line} writes to the view or the rules.")
        shared = [
            kind for var in statement.list_vars() if self._is_shared(kind := kinds.get(var.name))
        ]
        if not shared or isinstance(statement, ir.Del | ir.Return):
            return
        if op == "call":
            self.only_reads &= self._can_be_trusted(kinds[statement.value.func.name], shared)
        elif op in _LOOKING or isinstance(value, ir.Arg | ir.Var):
            result = kinds[statement.target.name]
            self.only_reads &= self._is_shared(result) or isinstance(result, types.Number)
            if op in ("getattr", "static_getitem"):
                self.uses.add(
                    str(statement.value.attr if op == "getattr" else statement.value.index)
                )
        else:
            self.only_reads = False

    def _is_shared(self, kind: Any) -> bool:
        return isinstance(kind, types.NestedArray) or kind in self.records

    def _can_be_trusted(self, callee: Any, arguments: list[Any]) -> bool:
        """Our helpers can. So can a user's that takes whole records, since it is surveyed too."""
        if isinstance(callee, types.Dispatcher):
            return all(kind in self.records for kind in arguments)
        return getattr(callee, "typing_key", None) in OFFERED
