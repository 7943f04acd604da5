"""Agents that users write as functions for Numba to compile."""

import re
from typing import Any

import numba
import numpy as np
from numba.core import types

from cardsim.agents.survey import Survey
from cardsim.agents.written import FunctionAgent, Hook, name_of
from cardsim.engine.players import MAX_PARAMETERS, POLICY_TYPES, Player, Policy
from cardsim.engine.records import assign, scratch
from cardsim.engine.state import View
from cardsim.engine.tables import Tables
from cardsim.errors import AgentError
from cardsim.view import Setting

_policies: dict[tuple[Hook, str], tuple[Policy, Survey]] = {}
"""Every policy compiled so far, by its function and arguments. The loop holds only addresses."""

_DIRECT = """
def policy(view, rules, me):
    return np.int64(decide(view, rules{arguments}))
"""
_ON_COPIES = """
def policy(view, rules, me):
    own_view, own_rules = scratch(VIEW), scratch(TABLES)
    assign(own_view, view)
    assign(own_rules, rules)
    move = np.int64(decide(own_view, own_rules{arguments}))
    view.rng = own_view.rng
    return move
"""


class CompiledAgent(FunctionAgent):
    """Runs inside the loop, on the engine's own view and tables."""

    _fixed = ("view", "rules")
    _reads_clues = False
    """Until one of its functions, once compiled, turns out to."""

    def _install(self, player: Player, setting: Setting) -> None:
        values = list(self.parameters.values())
        if len(values) > MAX_PARAMETERS or not all(isinstance(v, int | float) for v in values):
            raise AgentError(
                f"{self.name} is compiled, so it may have {MAX_PARAMETERS} parameters at most, "
                "and each must be a number, True or False.",
                self.name,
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
        policy, survey = _policies[function, arguments]
        self._reads_clues |= survey.reads_clues
        return policy

    def _cast(self, key: str) -> str:
        both = (self._defaults[key], self.parameters[key])
        if isinstance(both[0], bool):
            return "bool"
        return "np.int64" if all(isinstance(value, int) for value in both) else "float"


def _compile(function: Hook, arguments: str) -> tuple[Policy, Survey]:
    """Wrap a user's function in one with the loop's signature.

    The view is the live game's own, so a function that might change it is given copies.
    """
    function = getattr(function, "py_func", function)
    decide = numba.njit(boundscheck=True, forceinline=True, no_cfunc_wrapper=True)(function)

    def wrap(source: str) -> Any:
        names: dict[str, Any] = {"decide": decide, "np": np, "assign": assign, "scratch": scratch}
        names |= {"VIEW": View.dtype, "TABLES": Tables.dtype}
        exec(source.format(arguments=arguments), names)
        return numba.njit(no_cfunc_wrapper=True)(names["policy"])

    if numba.config.DISABLE_JIT:
        return wrap(_ON_COPIES), Survey(only_reads=False)
    policy, survey = wrap(_DIRECT), Survey()
    try:
        policy.compile(POLICY_TYPES)
    finally:  # A wrong kind of result fails in the wrapper, with a message about the wrapper.
        for compiled in decide.overloads.values():
            if not isinstance(result := compiled.signature.return_type, types.Integer):
                raise TypeError(
                    f"{name_of(function)} must always return a whole number, not {result}."
                )
    survey.read(decide)
    if not survey.only_reads:
        policy = wrap(_ON_COPIES)
        policy.compile(POLICY_TYPES)
    return policy, survey


def _reason(error: Exception) -> str:
    """The part of Numba's message that is about the user's code."""
    if isinstance(error, KeyError):
        return f"the compiled view and rules have no field {error}. See the manual's list."
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(r"Record\(\w+\[type=.*;\s*(True|False)\)", "a record", text)
    text = re.sub(r"Failed in nopython mode pipeline.*\n", "", text)
    place = re.search(r'^File ".*\n(.+\n)*', text, re.MULTILINE)
    cause = " ".join(re.split(r"\n\n|There are \d+ cand", text.strip())[0].split())[:500]
    return f"{cause}\n{place[0].rstrip()}" if place else cause
