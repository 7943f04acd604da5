"""Reading a compiled agent's typed code, to learn what it does with the view and the rules."""

from dataclasses import dataclass, field
from typing import Any

from numba.core import ir, types

from cardsim.engine.choosing import known_outside
from cardsim.engine.players import POLICY_TYPES

_LOOKING = ("getattr", "getitem", "static_getitem", "phi", "cast")


@dataclass
class Survey:
    """What is known of a function and its helpers. An outright write raises a TypeError."""

    only_reads: bool = True
    """It is sure to change nothing, so it may be shown the live game's own records."""
    names_clues: bool = False
    _seen: set[Any] = field(default_factory=set)

    @property
    def reads_clues(self) -> bool:
        return self.names_clues or not self.only_reads

    def read(self, dispatcher: Any) -> None:
        self._seen.add(dispatcher)
        for compiled in dispatcher.overloads.values():
            code = compiled.type_annotation
            if not hasattr(code, "blocks"):  # Loaded from Numba's cache, which keeps no code.
                self.only_reads = False
                continue
            for block in code.blocks.values():
                for statement in block.body:
                    self._read_statement(statement, code.typemap)
            for kind in code.typemap.values():
                if isinstance(kind, types.Dispatcher) and kind.dispatcher not in self._seen:
                    self.read(kind.dispatcher)
                elif isinstance(kind, types.Function):
                    self.names_clues |= kind.typing_key is known_outside

    def _read_statement(self, statement: Any, kinds: Any) -> None:
        value = statement.value if isinstance(statement, ir.Assign) else None
        op = getattr(value, "op", None) if isinstance(value, ir.Expr) else None
        if isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            written = statement.target
        else:
            written = statement.value.lhs if op == "inplace_binop" else None
        if written is not None and _is_shared(kinds[written.name]):
            raise TypeError(f"line {statement.loc.line} writes to the view or the rules.")
        shared = [kind for var in statement.list_vars() if _is_shared(kind := kinds.get(var.name))]
        if not shared or isinstance(statement, ir.Del | ir.Return):
            return
        if op == "call":
            self.only_reads &= _can_be_trusted(kinds[statement.value.func.name], shared)
        elif op in _LOOKING or isinstance(value, ir.Arg | ir.Var):
            result = kinds[statement.target.name]
            self.only_reads &= _is_shared(result) or isinstance(result, types.Number)
            self.names_clues |= "clue_" in str(value)
        else:
            self.only_reads = False


def _is_shared(kind: Any) -> bool:
    return isinstance(kind, types.NestedArray) or kind in POLICY_TYPES


def _can_be_trusted(callee: Any, arguments: list[Any]) -> bool:
    """Our own helpers can, and so can a user's that take whole records, since they are read too."""
    if isinstance(callee, types.Dispatcher):
        return all(kind in POLICY_TYPES for kind in arguments)
    home = getattr(getattr(callee, "typing_key", None), "__module__", None)
    return str(home).startswith("cardsim.engine.")
