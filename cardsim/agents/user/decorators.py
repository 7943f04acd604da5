"""The decorators that make an agent of a function or a class."""

import inspect
from collections.abc import Callable
from typing import Any, overload

from cardsim.agents.user.compiling import CompiledAgent
from cardsim.agents.user.functions import (
    BatchAgent,
    ClassAgent,
    FunctionAgent,
    Hook,
    PythonAgent,
    name_of,
)
from cardsim.engine.native.records import Array
from cardsim.games.batch import MAX_BATCH
from cardsim.games.views import MOVES, Views
from cardsim.support.errors import whole_number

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
    is it asked about swaps and challenges, and given the wider rows of rules that have them.
    """

    def decide(views: Views) -> Any:
        if all_decisions or views.legal.shape[1] == MOVES:
            return policy(views.observation, views.legal)
        usual = views.observation[:, : views.fields["off_suit"].stop], views.legal[:, :MOVES]
        return policy(*(rows.copy() for rows in usual))

    decide.__doc__, decide.__module__ = policy.__doc__, getattr(policy, "__module__", __name__)
    made = batch_agent(decide, name=name or name_of(policy))
    made.name_suit(decide).give_drink(decide).pick_rule(decide)
    return made.swap_with(decide).challenge(decide) if all_decisions else made
