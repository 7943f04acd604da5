"""The decorators that make an agent of a function or a class."""

import inspect
from collections.abc import Callable, Hashable
from typing import Any, overload
from weakref import WeakKeyDictionary

from cardsim.agents.user.digests import compiled_helpers, frozen_parts
from cardsim.agents.user.functions import (
    BatchAgent,
    ClassAgent,
    FunctionAgent,
    Hook,
    PythonAgent,
    name_of,
)
from cardsim.engine.decisions import BY_PHASE, USUAL
from cardsim.engine.loop import MAX_PARAMETERS, POLICY_DTYPES, Player, Policy
from cardsim.engine.native.records import Array
from cardsim.engine.native.user_code import CodeAnalysis, compile_policy, reason_for
from cardsim.engine.sets import decision_seed, known_outside
from cardsim.games.batch import MAX_BATCH
from cardsim.games.context import GameContext
from cardsim.games.views import MOVES, Views
from cardsim.support.errors import AgentError, Fault, whole_number

_CLUES = {known_outside, "clue_cards", "clue_sizes"}
_policies: dict[tuple[Hashable, str], tuple[Policy, CodeAnalysis]] = {}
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
        policy, analysis = _policies[key]
        self._reads_clues |= not analysis.only_reads or bool(analysis.uses & _CLUES)
        return policy

    def _cast(self, key: str) -> str:
        both = (self._defaults[key], self.parameters[key])
        if isinstance(both[0], bool):
            return "bool"
        return "np.int64" if all(isinstance(value, int) for value in both) else "float"


Decorator = Callable[[Hook], FunctionAgent]


@overload
def agent(code: Hook, /, *, name: str | None = None) -> FunctionAgent: ...
@overload
def agent(*, name: str | None = None) -> Decorator: ...
def agent(code: Hook | None = None, /, *, name: str | None = None) -> FunctionAgent | Decorator:
    """Make an agent of `function(view)`, or of a class with a method `play(self, view)`.

    Further arguments of the function, or those of the class, are its parameters.
    """

    def make(code: Hook) -> FunctionAgent:
        return ClassAgent(code, name) if inspect.isclass(code) else PythonAgent(code, name)

    return make if code is None else make(code)


@overload
def batch_agent(code: Hook, /, *, name: str | None = None, size: int = 1024) -> FunctionAgent: ...
@overload
def batch_agent(*, name: str | None = None, size: int = 1024) -> Decorator: ...
def batch_agent(
    code: Hook | None = None, /, *, name: str | None = None, size: int = 1024
) -> FunctionAgent | Decorator:
    """Make an agent of `function(views)`, which returns a move's number for each view.

    `size` is the number of games in flight, and so the most views in one call.
    """

    def make(code: Hook) -> FunctionAgent:
        made = BatchAgent(code, name)
        made._games_at_once = whole_number("size", size, 1, MAX_BATCH)
        return made

    return make if code is None else make(code)


@overload
def compiled_agent(code: Hook, /, *, name: str | None = None) -> FunctionAgent: ...
@overload
def compiled_agent(*, name: str | None = None) -> Decorator: ...
def compiled_agent(
    code: Hook | None = None, /, *, name: str | None = None
) -> FunctionAgent | Decorator:
    """Compile `function(view, rules)` with Numba. `cardsim.compiled` has helpers for it."""

    def make(code: Hook) -> FunctionAgent:
        return CompiledAgent(code, name)

    return make if code is None else make(code)


def policy_agent(
    policy: Callable[[Array, Array], Any],
    /,
    *,
    name: str | None = None,
    all_decisions: bool = False,
) -> FunctionAgent:
    """Make an agent of `policy(observations, masks)`, as trained in `Batch` or an environment.

    The policy gets a row for each game, and returns the moves' numbers. Only with `all_decisions`
    is it asked the later decisions, such as swaps, and given the wider rows of rules with those.
    """

    def decide(views: Views) -> Any:
        if all_decisions or views.legal.shape[1] == MOVES:
            return policy(views.observation, views.legal)
        usual = views.observation[:, : views.fields["off_suit"].stop], views.legal[:, :MOVES]
        return policy(*(rows.copy() for rows in usual))

    decide.__doc__, decide.__module__ = policy.__doc__, getattr(policy, "__module__", __name__)
    made = batch_agent(decide, name=name or name_of(policy))
    for phase in [*BY_PHASE][: None if all_decisions else USUAL]:
        made._add(phase, decide)
    return made
