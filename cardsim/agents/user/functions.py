"""Agents that users write as Python functions, as classes, or as NumPy functions."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cardsim.agents.failures import BadAnswer, beat
from cardsim.agents.identity import Identity
from cardsim.agents.interface import Agent, Question
from cardsim.agents.isolation.environment import seed_generators
from cardsim.agents.user.digests import digest_of_code
from cardsim.agents.user.processes import reduce_by_value
from cardsim.engine import state
from cardsim.engine.decisions import BY_PHASE, DECISIONS, Decision
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array
from cardsim.engine.sets import decision_seed
from cardsim.engine.state import CHALLENGE, PLAY
from cardsim.games.context import GameContext
from cardsim.games.view import View
from cardsim.games.view_fields import ViewFields
from cardsim.games.views import Views, whole_moves
from cardsim.rules.declarations import in_terms_of
from cardsim.support.errors import CardsimError, brief

Hook = Callable[..., Any]


def defaults_of(function: Hook, fixed: tuple[str, ...]) -> dict[str, Any]:
    """A function's parameters, after the `fixed` arguments that cardsim fills in."""
    found = inspect.signature(function).parameters.values()
    named = [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    extra = named[len(fixed) :]
    if len(named) < len(fixed) or any(each.default is each.empty for each in extra):
        raise CardsimError(
            f"{name_of(function)} should take ({', '.join(fixed)}), "
            "and then only parameters that have defaults."
        )
    if any(each.name == "name" for each in extra):
        raise CardsimError(f"{name_of(function)}: call the parameter `name` something else.")
    return {each.name: each.default for each in extra}


def name_of(code: object) -> str:
    return str(getattr(code, "__name__", type(code).__name__))


class FunctionAgent(Agent):
    """An agent made of a function for playing, and optional ones for the other decisions."""

    _fixed: tuple[str, ...] = ("view",)
    _takes: Mapping[int, tuple[str, ...]] = MappingProxyType({})
    """The names of each function's parameters."""

    if TYPE_CHECKING:

        def __getattr__(self, decision: str) -> Callable[[Hook], Self]: ...

    def __init__(self, play: Hook, name: str | None = None) -> None:
        if not callable(play):
            raise CardsimError(
                f'An agent is a function or a class, not {brief(play)}. Name one by name="...".'
            )
        super().__init__(name or name_of(play), inspect.getdoc(play), {}, {})
        self._add(PLAY, play)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """An agent has taken its function's name, so pickle can't find that: it goes by value."""
        return super().__reduce_ex__(protocol) if self._origin else reduce_by_value(self)

    def _add(self, phase: int, function: Hook) -> Self:
        defaults = defaults_of(function, self._fixed)
        self._defaults = defaults | self._defaults
        self._takes = {**self._takes, phase: tuple(defaults)}
        self._hooks[phase] = function
        return self

    def _arguments(self, phase: int) -> dict[str, Any]:
        """The parameters that one of the functions takes."""
        parameters = self.parameters
        return {key: parameters[key] for key in self._takes[phase]}

    def _digest(self) -> str:
        if self._origin:
            return str(self._origin.file.source.digest())
        return digest_of_code(self._hooks.values())

    def _identity(self, earlier: Identity | None = None) -> Identity:
        identity = super()._identity()
        if not self._origin:
            return identity
        file = self._origin.file
        parts = {"function": self._origin.name, "data": file.data_at_loading}
        if earlier:
            read_in_play = earlier.files.keys() - file.data_at_loading.keys()
            parts["data"] = file.data_at_loading | file.data.on_disk(read_in_play)
        return identity.model_copy(update=parts)


def _decorator_for(decision: Decision) -> Callable[[FunctionAgent, Hook], FunctionAgent]:
    def decorate(self: FunctionAgent, function: Hook) -> FunctionAgent:
        return self._add(decision.phase, function)

    activity = in_terms_of(None, decision.activity)
    decorate.__name__ = decision.name
    decorate.__doc__ = f"Decorate the function for {activity}. By default: {decision.by_default}."
    return decorate


for _decision in DECISIONS.values():  # So that users can write @mine.name_suit, and so on.
    if _decision.phase != PLAY:
        setattr(FunctionAgent, _decision.name, _decorator_for(_decision))


class PythonAgent(FunctionAgent):
    """Is asked about one `View` at a time."""

    _is_compiled, _reads_history = False, True
    _games_at_once = 256

    def _decider(self, phase: int) -> Callable[[View], object]:
        arguments, hook = self._arguments(phase), self._hooks[phase]
        return functools.partial(hook, **arguments) if arguments else hook

    def _answer_outside(self, question: Question) -> Array:
        context, phase, views = question.context, question.phase, question.views
        decide, watched, options = self._decider(phase), question.heartbeat.watched, []
        if question.generators:
            decide = _seeded(decide, question)
        columns, known = ViewFields(context, views), context.options_by_identity[phase]
        try:
            for row, legal, memory in zip(count(), columns["legal"], question.memories):
                if watched:
                    beat(question.heartbeat, views, question.games, row)
                move = decide(View(columns, row, memory))
                option = known.get(id(move))
                if option is None or not legal >> option & 1:
                    option = context.option(phase, legal, move)
                if option is None:
                    raise BadAnswer(
                        f"returned {brief(move)}, which is not a legal move{_hint(move, phase)}"
                    )
                options.append(option)
        finally:
            question.heartbeat.row = len(options)
        return np.array(options, np.int64)


@kernel
def _find_seeds(views: Array, seeds: Array) -> None:
    for row in range(len(views)):
        seeds[row] = decision_seed(views[row])


def _seeds_of(views: Array) -> list[int]:
    seeds = np.empty(len(views), np.int64)
    _find_seeds(views, seeds)
    return list(seeds.tolist())


def _seeded(decide: Callable[[View], object], question: Question) -> Callable[[View], object]:
    seeds = _seeds_of(question.views)

    def seed_and_decide(view: View) -> object:
        seed_generators(question.generators, seeds[view._row])
        return decide(view)

    return seed_and_decide


def _hint(move: object, phase: int) -> str:
    if move is None:
        return " (is a `return` missing?)"
    if isinstance(move, tuple):
        return " (return the card alone: `name_suit` is asked for the suit)"
    if phase == CHALLENGE:
        return ' (a challenge is answered with "accept" or "challenge")'
    if isinstance(move, list):
        return " (return one move, and not a list)"
    return ""


class ClassAgent(PythonAgent):
    """Has a new instance of its class for each seat of each game."""

    def __init__(self, kind: type, name: str | None = None) -> None:
        methods = {d.phase: getattr(kind, m) for m, d in DECISIONS.items() if hasattr(kind, m)}
        if PLAY not in methods:
            raise CardsimError(f"The class {kind.__name__} needs a method play(self, view).")
        Agent.__init__(self, name or kind.__name__, kind.__doc__, methods, defaults_of(kind, ()))
        self._kind = kind

    def _add(self, phase: int, function: Hook) -> Self:
        raise CardsimError(f"{self.name} is a class: write {name_of(function)} as its method.")

    def _decider(self, phase: int) -> Callable[[View], object]:
        method = BY_PHASE[phase].name
        key = (self._kind, self.name)

        def decide(view: View) -> object:
            instances = view._memory.instances
            if key not in instances:
                if (unpickled := (self._kind.__qualname__, key[1])) in instances:
                    instances[key] = instances.pop(unpickled)
                else:
                    instances[key] = self._kind(**self._given)
            return getattr(instances[key], method)(view)

        return decide

    def _digest(self) -> str:
        return super()._digest() if self._origin else digest_of_code([self._kind])


class BatchAgent(FunctionAgent):
    """Is asked about many `Views` at once."""

    _is_compiled, _takes_batches = False, True
    _fixed = ("views",)

    def _install(self, player: Player, context: GameContext) -> None:
        super()._install(player, context)
        # Loading these kernels takes a while, which must not count against the first move.
        views = Views(context.rules, context.players, state.ViewRecord.many(0))
        views.random()
        views.sample(views.hand)
        views._options(views.sample(views.legal))

    def _answer_outside(self, question: Question) -> Array:
        """One that draws from a global generator gets one view at a time, each with its seed."""
        if not question.generators:
            return self._answer_at_once(question)
        options: list[Array] = []
        try:
            for row, seed in enumerate(_seeds_of(question.views)):
                seed_generators(question.generators, seed)
                one = slice(row, row + 1)
                alone = replace(question, views=question.views[one], games=question.games[one])
                options.append(self._answer_at_once(alone))
        finally:
            question.heartbeat.row = len(options)
        return np.concatenate(options)

    def _answer_at_once(self, question: Question) -> Array:
        context, heartbeat = question.context, question.heartbeat
        if heartbeat.watched:
            beat(heartbeat, question.views, question.games, 0)
        shown = context.rules, context.players, question.views
        views = Views(*shown)
        answer = self._hooks[question.phase](views, **self._arguments(question.phase))
        try:
            moves = whole_moves(answer, len(views))
        except CardsimError as error:
            raise BadAnswer(f"returned no moves. {str(error).rstrip('.')}") from None
        views = Views(*shown)  # It may have changed ours.
        options = views._options(moves)
        if (options < 0).any():
            row = heartbeat.row = int(np.argmax(options < 0))
            legal = np.flatnonzero(views.legal[row]).tolist()
            raise BadAnswer(f"returned {moves[row]}, which is not a legal move (one of {legal})")
        return options
