"""Agents that users write as functions for Numba to compile."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

from cardsim.agents.user.frozen import compiled_helpers, frozen_parts
from cardsim.agents.user.functions import FunctionAgent, Hook
from cardsim.engine.choosing import decision_seed, known_outside
from cardsim.engine.native.survey import Survey
from cardsim.engine.native.user_code import compile_policy, reason_for
from cardsim.engine.players import MAX_PARAMETERS, POLICY_DTYPES, Player, Policy
from cardsim.games.context import GameContext
from cardsim.support.errors import AgentError, Fault

_CLUES = {known_outside, "clue_cards", "clue_sizes"}
_policies: dict[tuple[Hashable, str], tuple[Policy, Survey]] = {}
"""Every policy compiled so far, by what it froze and its arguments. The loop holds addresses."""
_helpers: WeakKeyDictionary[Any, Hashable] = WeakKeyDictionary()
"""What each of the users' own compiled helpers had frozen when it was last compiled."""


def _refresh_helpers(function: Hook) -> None:
    """Numba never compiles a function again by itself, whatever becomes of the globals it read."""
    for helper in compiled_helpers(function):
        if _helpers.get(helper) != (parts := frozen_parts(helper)):
            helper.recompile()
            _helpers[helper] = parts


class CompiledAgent(FunctionAgent):
    """Runs inside the loop, on the engine's own view and tables."""

    _fixed = ("view", "rules")
    _reads_clues = False
    """Until one of its functions, once compiled, turns out to."""

    def _install(self, player: Player, context: GameContext) -> None:
        values = list(self.parameters.values())
        if len(values) > MAX_PARAMETERS or not all(isinstance(v, int | float) for v in values):
            raise AgentError(
                f"{self.name} is compiled, so it may have {MAX_PARAMETERS} parameters at most, "
                "and each must be a number, True or False.",
                self.name,
            )
        super()._install(player, context)
        player.parameters[: len(values)] = values

    def _policy(self, phase: int) -> Policy:
        function, names = self._hooks[phase], list(self.parameters)
        arguments = "".join(
            f", {key}={self._cast(key)}(me.parameters[{names.index(key)}])"
            for key in self._arguments(phase)
        )
        key = frozen_parts(function), arguments
        if key not in _policies:
            try:
                with self._environment.active(waits=False):
                    _refresh_helpers(function)
                    compiled = compile_policy(function, arguments, POLICY_DTYPES, decision_seed)
                _policies[key] = compiled
            except Exception as error:
                raise AgentError(
                    f"{self.name} can't be compiled: {reason_for(error)}\nUse numbers, NumPy and "
                    "the helpers in cardsim.compiled, decorate your own helpers with numba.njit, "
                    "or make it a Python agent with @cardsim.agent.",
                    self.name,
                    Fault.NOT_COMPILED,
                ) from None
        policy, survey = _policies[key]
        self._reads_clues |= not survey.only_reads or bool(survey.uses & _CLUES)
        return policy

    def _cast(self, key: str) -> str:
        both = (self._defaults[key], self.parameters[key])
        if isinstance(both[0], bool):
            return "bool"
        return "np.int64" if all(isinstance(value, int) for value in both) else "float"
