"""What every agent has: a name, parameters, and an answer to each decision, or else the default."""

import copy
import math
import numbers
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self, cast, overload

import numpy as np

from cardsim.agents.failures import BadAnswer, Heartbeat, ask_each, illegal_option
from cardsim.agents.identity import Identity, plain_value
from cardsim.agents.isolation.environment import Environment
from cardsim.engine.decisions import BY_PHASE, usual_option
from cardsim.engine.loop import Player, Policy, address_of
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import pick, playable
from cardsim.engine.state import ViewRecord
from cardsim.games.context import GameContext, Move
from cardsim.games.seat_memory import SeatMemory
from cardsim.games.view import View
from cardsim.games.view_fields import ViewFields
from cardsim.rules import Rules
from cardsim.support.errors import AgentError, CardsimError, Fault, brief, unknown
from cardsim.support.text import is_a_printable_name


@kernel
def any_option(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """Any playable card; or any option of another decision."""
    return pick(view, playable(view))


@kernel
def by_default(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return usual_option(view, rules, view.legal)


MAX_NAME = 200


@dataclass
class Question:
    """One decision, put to one agent in several games."""

    context: GameContext
    player: Player
    phase: int
    views: Array
    games: Array
    """The games' numbers."""
    memories: list[SeatMemory]
    heartbeat: Heartbeat
    """Where the agent notes the row that it is at."""
    is_in_a_run: bool = True
    generators: Collection[str] = ()
    """The global generators to seed before each decision."""

    def view(self, row: int) -> View:
        return View(ViewFields(self.context, self.views), row, self.memories[row])


class Agent:
    """A strategy. Make one with `@cardsim.agent`, or get one from `cardsim.load_agent`."""

    _is_compiled: ClassVar[bool] = True
    """The loop calls it directly. For any other agent, games pause while Python asks it."""
    _is_built_in: ClassVar[bool] = False
    _takes_batches: ClassVar[bool] = False
    _reads_history: ClassVar[bool] = False
    _reads_clues = True
    _reads_choices = False
    _plays_like_learned = False
    """Whether the model of hands may read its choices."""
    _games_at_once = 4096

    def __init__(
        self,
        title: str,
        description: str | None,
        hooks: Mapping[int, Callable[..., Any]],
        defaults: Mapping[str, Any],
    ) -> None:
        self.description = " ".join((description or "").strip().split("\n\n")[0].split())
        """How it plays, in a line."""
        self._title, self._hooks, self._defaults = _check_name(title), dict(hooks), dict(defaults)
        self._label: str | None = None
        self._given: dict[str, Any] = {}
        self._origin: Any = None
        """Where the agent can be loaded from again; see `loading`."""
        self._environment = Environment()
        self._draws_on: set[str] = set()
        """The global generators that it has been seen to draw from. Its variants share this set."""

    @property
    def name(self) -> str:
        """What results call it."""
        return self._label or self._title + spell_parameters(self._given)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value."""
        return self._defaults | self._given

    @overload
    def __call__(self, view: View, /) -> Move: ...
    @overload
    def __call__(self, /, *, name: str | None = None, **parameters: Any) -> Self: ...
    def __call__(
        self, view: View | None = None, /, *, name: str | None = None, **parameters: Any
    ) -> Move | Self:
        """`agent(view)` is its move. `agent(x=1, name="bold")` is a variant of it."""
        if view is None:
            return self._variant(name, parameters)
        if not isinstance(view, View) or name or parameters:
            raise CardsimError(f"Call {self.name} with a view alone, or with named parameters.")
        return self._move_for(view)

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._origin is None:
            return object.__new__, (type(self),), vars(self)
        return _restore, (self._origin, self._changes())

    def __copy__(self) -> Self:
        return self._copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = self._copy()
        twin._given = copy.deepcopy(self._given, memo)
        if self._origin is None:
            twin._hooks = copy.deepcopy(self._hooks, memo)
        return twin

    def _changes(self) -> dict[str, Any]:
        """What sets this agent apart from the one at its origin."""
        return {"_title": self._title, "_label": self._label, "_given": self._given}

    def _copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _given=dict(self._given), _hooks=dict(self._hooks))
        return twin

    def _variant(self, name: str | None, parameters: Mapping[str, Any]) -> Self:
        twin = self._copy()
        twin._label = self._label if name is None else _check_name(name)
        for key, value in parameters.items():
            if not self._defaults:
                raise CardsimError(f"{self._title} has no parameters, so leave out {brief(key)}.")
            if key not in self._defaults:
                raise unknown(f"parameter of {self._title}", key, self._defaults)
            twin._given[key] = self._check_parameter(key, value)
        return twin

    def _check_parameter(self, key: str, value: Any) -> Any:
        """Hold a value to the kind of its default."""
        default = self._defaults[key]
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(default, bool):
            kind, fits = "True or False", value in (True, False)
        elif isinstance(default, numbers.Real):
            fits = isinstance(value, int | float) and abs(value) < 1e15 and math.isfinite(value)
            kind = "a number"
        else:
            kind, fits = "text", isinstance(value, str) or not isinstance(default, str)
        if not fits:
            raise CardsimError(f"{self._title}: {key} should be {kind}, not {brief(value)}.")
        return value

    def _install(self, player: Player, context: GameContext) -> None:
        """Fill in the loop's record of this agent. Decisions without code are made in Python."""
        for phase, decision in BY_PHASE.items():
            if not decision.comes_up(context.rules):
                continue  # Nothing is compiled for it.
            if phase not in self._hooks:
                player.code[phase] = address_of(by_default)
            elif policy := self._policy(phase):
                player.code[phase] = address_of(policy)

    def _at_table(self, rules: Rules, players: int) -> Self:
        """This agent with all settled that depends on the table, so that its identity is whole."""
        return self

    def _policy(self, phase: int) -> Policy | None:
        """The compiled function for a decision that this agent speaks to, if it has one."""
        return None

    def _answer(self, question: Question) -> Array:
        """A legal option for each view."""
        if question.player.code[question.phase]:
            return _ask_compiled(question)
        with self._environment.active(waits=question.is_in_a_run):
            return self._answer_outside(question)

    def _answer_outside(self, question: Question) -> Array:
        raise NotImplementedError

    def _digest(self) -> str:
        """A digest of the code that makes this agent's moves."""
        raise NotImplementedError

    def _identity(self, earlier: Identity | None = None) -> Identity:
        """What it is now. To be compared with an `earlier` one, it looks at what that covered."""
        parameters = {key: plain_value(value) for key, value in self.parameters.items()}
        return Identity(digest=self._digest(), parameters=parameters)

    def _seated_at(self, context: GameContext) -> Array:
        """The loop's record of this agent, in an array of one. It is made once for each table."""
        if self not in context.installed:
            players = Player.many(1)
            self._install(players[0], context)
            context.installed[self] = players
        return cast(Array, context.installed[self])

    def _move_for(self, view: View) -> Move:
        moves = view.legal_moves
        if not moves:
            raise CardsimError(f"Seat {view.seat} has no move to make now.")
        if len(moves) == 1:
            return moves[0]
        context, records = view._context, view._records[view._row : view._row + 1]
        phase, games = view._get("phase"), np.zeros(1, np.int64)
        player, memories = self._seated_at(context)[0], [view._memory]
        question = Question(
            context, player, phase, records, games, memories, Heartbeat.one(), False
        )
        try:
            option = int(self._answer(question)[0])
        except BadAnswer as fault:
            raise AgentError(f"{self.name} {fault}.\n{view}", self.name, Fault.ILLEGAL) from None
        view._memory.stream = int(records["rng"][0])
        return context.move(phase, option)


def _ask_compiled(question: Question) -> Array:
    options = np.empty(len(question.views), np.int64)
    tables, player, heartbeat = question.context.tables, question.player, question.heartbeat
    if not ask_each(question.views, question.games, tables, player, options, heartbeat):
        raise illegal_option(question.context, question.phase, int(options[heartbeat.row]))
    return options


def spell_parameters(parameters: Mapping[str, Any]) -> str:
    """Parameters as they are typed after an agent's name."""
    pairs = ", ".join(f"{key}={value!r}" for key, value in parameters.items())
    return f"({pairs})" if pairs else ""


def _check_name(name: object) -> str:
    if not (isinstance(name, str) and len(name) <= MAX_NAME and is_a_printable_name(name)):
        raise CardsimError(
            f"An agent's name is 1 to {MAX_NAME} printable characters, not {brief(name)}."
        )
    return name


def _restore(origin: Any, changes: dict[str, Any]) -> Agent:
    agent: Agent = origin.load()._copy()
    vars(agent).update(changes)
    return agent
