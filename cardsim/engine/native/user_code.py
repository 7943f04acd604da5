"""Compiling a function that a user wrote into one that the loop can call, and analysing its code.

Without this every agent would need copies of both for each move, and every game would keep clues.
That was measured to cost the example agents two fifths to a half of their speed.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np
from numba.core import ir, types

from cardsim.engine.native.jit import ENABLED
from cardsim.engine.native.linking import OFFERED
from cardsim.engine.native.records import assign, scratch

_LOOKING = ("getattr", "getitem", "static_getitem", "phi", "cast")


@dataclass
class CodeAnalysis:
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


_DIRECT = """
def policy(view, rules, me):
    {seeding}
    return np.int64(decide(view, rules{arguments}))
"""
_ON_COPIES = """
def policy(view, rules, me):
    {seeding}
    own_view, own_rules = scratch(VIEW), scratch(TABLES)
    assign(own_view, view)
    assign(own_rules, rules)
    move = np.int64(decide(own_view, own_rules{arguments}))
    view.rng = own_view.rng
    return move
"""
_SEEDING = {
    "numba_get_py_random_state": "random.seed(seed_of(view))",
    "numba_get_np_random_state": "np.random.seed(seed_of(view))",
}
"""How Numba's own global generators show in machine code, and what seeds each."""


def compile_policy(
    function: Callable[..., Any],
    arguments: str,
    dtypes: tuple[Any, ...],
    seed_of: Callable[[Any], int],
) -> tuple[Any, CodeAnalysis]:
    """Wrap a user's function in one that takes the `dtypes` of a view, the rules and a player.

    The view is the live game's own, so a function that might change it is given copies. One that
    draws from a global generator has that seeded from the view.
    """
    function = getattr(function, "py_func", function)
    decide = numba.njit(boundscheck=True, forceinline=True, no_cfunc_wrapper=True)(function)

    def wrap(source: str, seeding: str = "") -> Any:
        names: dict[str, Any] = {"decide": decide, "np": np, "assign": assign, "scratch": scratch}
        names |= {"VIEW": dtypes[0], "TABLES": dtypes[1], "random": random, "seed_of": seed_of}
        exec(source.format(arguments=arguments, seeding=seeding), names)
        return numba.njit(no_cfunc_wrapper=True)(names["policy"])

    if not ENABLED:
        return wrap(_ON_COPIES), CodeAnalysis((), only_reads=False)
    policy, analysis = wrap(_DIRECT), CodeAnalysis(tuple(map(numba.from_dtype, dtypes)))
    try:
        policy.compile(analysis.records)
    finally:  # A wrong kind of result fails in the wrapper, with a message about the wrapper.
        for compiled in decide.overloads.values():
            if not isinstance(result := compiled.signature.return_type, types.Integer):
                raise TypeError(
                    f"{function.__name__} must always return a whole number, not {result}."
                )
    analysis.read(decide)
    code = policy.inspect_llvm(analysis.records)
    seeding = "; ".join(line for mark, line in _SEEDING.items() if mark in code)
    if seeding or not analysis.only_reads:
        policy = wrap(_DIRECT if analysis.only_reads else _ON_COPIES, seeding)
        policy.compile(analysis.records)
    return policy, analysis


def reason_for(error: Exception) -> str:
    """The part of Numba's message that is about the user's code."""
    if isinstance(error, KeyError):
        return f"the compiled view and rules have no field {error}. See the manual's list."
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(r"Record\(\w+\[type=.*;\s*(True|False)\)", "a record", text)
    text = re.sub(r"Failed in nopython mode pipeline.*\n", "", text)
    where = re.search(r'^File ".*\n(.+\n)*', text, re.MULTILINE)
    cause = " ".join(re.split(r"\n\n|There are \d+ cand", text.strip())[0].split())[:500]
    return f"{cause}\n{where[0].rstrip()}" if where else cause
