"""Agents that users write as functions for Numba to compile."""

import re
from typing import Any

import numba
import numpy as np
from numba.core import ir, types

from cardsim.agents.written import FunctionAgent, Hook, name_of
from cardsim.engine.jit import ENABLED
from cardsim.engine.players import MAX_PARAMETERS, POLICY_TYPES, Player, Policy
from cardsim.errors import AgentError, CardsimError
from cardsim.view import Setting

_policies: dict[tuple[Hook, str], Policy] = {}
"""Every policy compiled so far, by its function and arguments. The loop holds only addresses."""


class CompiledAgent(FunctionAgent):
    """Runs inside the loop, on the engine's own view and tables."""

    _fixed = ("view", "rules")

    def _install(self, player: Player, setting: Setting) -> None:
        values = list(self.parameters.values())
        if len(values) > MAX_PARAMETERS or not all(isinstance(v, int | float) for v in values):
            raise CardsimError(
                f"{self.name} is compiled, so it may have {MAX_PARAMETERS} parameters at most, "
                "and each must be a number, True or False."
            )
        super()._install(player, setting)
        player.parameters[: len(values)] = values

    def _policy(self, phase: int) -> Policy:
        function, places = self._hooks[phase], list(self.parameters)
        arguments = "".join(
            f", {key}={self._cast(key)}(me.parameters[{places.index(key)}])"
            for key in self._arguments(phase)
        )
        if (function, arguments) not in _policies:
            try:
                _policies[function, arguments] = _compile(function, arguments)
            except Exception as error:
                raise AgentError(
                    f"{self.name} can't be compiled: {_reason(error)}\nUse numbers, NumPy and the "
                    "helpers in cardsim.compiled, decorate your own helpers with numba.njit, "
                    "or make it a Python agent with @cardsim.agent.",
                    self.name,
                ) from None
        return _policies[function, arguments]

    def _cast(self, key: str) -> str:
        both = (self._defaults[key], self.parameters[key])
        if isinstance(both[0], bool):
            return "bool"
        return "np.int64" if all(isinstance(value, int) for value in both) else "float"


def _compile(function: Hook, arguments: str) -> Policy:
    """Wrap a user's function in one with the loop's signature."""
    function = getattr(function, "py_func", function)
    decide = numba.njit(boundscheck=True, forceinline=True, no_cfunc_wrapper=True)(function)
    names: dict[str, Any] = {"decide": decide, "np": np}
    exec(f"def policy(view, rules, me): return np.int64(decide(view, rules{arguments}))", names)
    policy = numba.njit(no_cfunc_wrapper=True)(names["policy"])
    if ENABLED:
        policy.compile(POLICY_TYPES)
        (compiled,) = decide.overloads.values()
        if not isinstance(result := compiled.signature.return_type, types.Integer):
            raise TypeError(f"{name_of(function)} must always return a whole number, not {result}.")
        _refuse_writes(decide, set())
    return policy  # type: ignore[no-any-return]


def _refuse_writes(dispatcher: Any, seen: set[Any]) -> None:
    """The view is the live game's own, so neither a function nor its helpers may assign to it."""
    seen.add(dispatcher)
    for compiled in dispatcher.overloads.values():
        code = compiled.type_annotation
        if not hasattr(code, "blocks"):  # Loaded from Numba's cache, which keeps no code to read.
            continue
        for statement in (each for block in code.blocks.values() for each in block.body):
            if isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
                target = statement.target
            elif getattr(getattr(statement, "value", None), "op", "") == "inplace_binop":
                target = statement.value.lhs
            else:
                continue
            kind = code.typemap[target.name]
            if isinstance(kind, types.NestedArray) or kind in POLICY_TYPES:
                raise TypeError(f"line {statement.loc.line} writes to the view or the rules.")
        for kind in code.typemap.values():
            if isinstance(kind, types.Dispatcher) and kind.dispatcher not in seen:
                _refuse_writes(kind.dispatcher, seen)


def _reason(error: Exception) -> str:
    """The part of Numba's message that is about the user's code."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(r"Record\(\w+\[type=.*;\s*(True|False)\)", "a record", text)
    text = re.sub(r"Failed in nopython mode pipeline.*\n", "", text)
    place = re.search(r'^File ".*\n(.+\n)*', text, re.MULTILINE)
    cause = text.strip().split("\n\n")[0][:500]
    return f"{cause}\n{place[0].rstrip()}" if place else cause
