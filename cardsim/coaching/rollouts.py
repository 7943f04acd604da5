"""Playing a position out, with a reference agent in the mover's seat and a rival in the others."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, load_agent
from cardsim.agents.seating import Roster
from cardsim.engine import loop, rng
from cardsim.engine.imagining.hand_model import EVERYONE, guess_from
from cardsim.engine.imagining.hidden_hands import Guess
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.moves import apply
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, assign, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import NO_SUIT, State, ViewRecord
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.rules.cards import Card
from cardsim.rules.measures import COUNTED, MEASURES, WINS, Measure
from cardsim.runs.playing.trials import TRIAL_GAMES
from cardsim.support.errors import AgentError, CardsimError, Fault


class MovePlan(NamedTuple):
    option: int
    suit: int = NO_SUIT
    """The suit to name next, or NO_SUIT if that is not part of the plan."""

    def name(self, view: View) -> str:
        name = view._context.name_of(view._get("phase"), self.option)
        return name if self.suit == NO_SUIT else f"{name}, naming {view.rules.suits[self.suit]}"


def plans_of(view: View) -> list[MovePlan]:
    context, plans = view._context, []
    for move in view.legal_moves:
        option, suits = view._option(move), [NO_SUIT]
        if isinstance(move, Card) and move.is_wild and (len(view.hand) > 1 or view.rules.play_on):
            after = Game.from_view(view, seed=0)
            after.step(move)
            if after.view().decision == "name_suit":
                suits = [context.pack.suit_number(str(suit)) for suit in after.legal_moves]
        plans += [MovePlan(option, suit) for suit in suits]
    return plans


AGENT, RIVAL, REFERENCE = range(3)
"""Indexes in a roster. Rollouts need only the last two."""
STATE = State.dtype
_WORLDS_A_CALL = 200


def compiled_only(named: AgentLike, role: str) -> Agent:
    """Load an agent that is to play in rollouts."""
    agent = load_agent(named)
    if not agent._is_compiled:
        raise CardsimError(
            f"{role} must be a built-in or compiled agent or a strategy file, as it plays out "
            f"every decision, and {agent.name} is not. Use one such as learned, or "
            "@cardsim.compiled_agent."
        )
    return agent


def column_of(measure: Measure) -> int:
    """The measure as `loop.result_of` takes it."""
    return loop.WINS if measure.is_rate else COUNTED.index(MEASURES[measure.name])


class Rollouts:
    """Plays positions out to the end of the game, or of the match, and gives one measure of it."""

    def __init__(
        self,
        context: GameContext,
        reference: Agent,
        rival: Agent,
        measure: Measure = WINS,
        weighed: int | None = None,
    ) -> None:
        self.context, self.measure = context, measure
        self.players = Roster(context, [None, rival, reference]).players
        self.column = column_of(measure)
        self._names = list(dict.fromkeys([reference.name, rival.name]))
        usual = EVERYONE if rival._plays_like_learned else 0
        self.weighed = usual if weighed is None else weighed
        """The set of seats whose choices bear on the hands that are imagined for them."""

    def results(
        self, view: ViewRecord, plans: Array, worlds: int, seed: int, workers: int
    ) -> Array:
        """The viewer's result by world and plan. Each world has hidden cards that fit the view.

        A plan is an option, and then the suit to name, or NO_SUIT to leave that to the reference.
        """
        results = np.empty((worlds, len(plans)))
        arguments = *self._position(view), self.column, plans, seed

        def play(first: int) -> None:
            _try_plans(*arguments, first, results[first : first + _WORLDS_A_CALL])

        with self.naming_failures():
            play(0)
            if worlds > _WORLDS_A_CALL:
                threads = ThreadPoolExecutor(workers)
                try:
                    list(threads.map(play, range(_WORLDS_A_CALL, worlds, _WORLDS_A_CALL)))
                finally:
                    threads.shutdown(cancel_futures=True)
        return results

    def capped_shares(self, view: ViewRecord, plans: Array, seed: int) -> Array:
        """For each plan, about how many of the games that follow it are capped.

        In a match that is the share of its hands or of the matches themselves, whichever is more.
        """

        def mean(column: int) -> Array:
            found = np.empty((TRIAL_GAMES, len(plans)))
            with self.naming_failures():
                _try_plans(*self._position(view), column, plans, seed, 0, found)
            return np.asarray(found.mean(axis=0))

        if not self.context.rules.is_match:
            return mean(loop.HANDS_CAPPED)
        hands = mean(loop.HANDS_IN_ALL) - view.games
        return np.asarray(np.maximum(mean(loop.HANDS_CAPPED) / hands, mean(loop.IS_CAPPED)))

    def _position(self, view: ViewRecord) -> tuple[ViewRecord, Guess, RuleTables, Array]:
        tables = self.context.tables
        return view, guess_from(view, tables, self.weighed), tables, self.players

    @contextlib.contextmanager
    def naming_failures(self) -> Iterator[None]:
        """A compiled agent may fail in a position that only a rollout reaches."""
        try:
            yield
        except Exception as error:
            if isinstance(error, CardsimError | MemoryError):
                raise
            raise AgentError(
                f"While a position was played out, {' or '.join(self._names)} failed "
                f"({type(error).__name__}: {error}). `cardsim check` may show where.",
                self._names[0],
                Fault.RAISED,
            ) from None


@inline
def hand_over(world: State, rules: RuleTables, players: Array) -> None:
    """Give the mover's seat to the reference, and all others to the rival."""
    world.answer = loop.NO_MOVE
    for seat in range(rules.players):
        world.lineup[seat] = REFERENCE if seat == world.public.seat else RIVAL
        world.preferred_cards[seat] = players[world.lineup[seat]].preferred_cards


@noinline
def roll_out(
    world: State, rules: RuleTables, players: Array, column: int, option: int, suit: int
) -> tuple[int, int]:
    """Make a move in a copy of a world, and play on. Returns the mover's win and its result."""
    state = scratch(STATE)
    assign(state, world)
    apply(state, rules, option, None)
    if suit != NO_SUIT:
        apply(state, rules, suit, None)
    if loop.advance(state, rules, players, loop.NO_MOVE, None) != loop.FINISHED:
        raise ValueError("a move was not legal")
    seat = world.public.seat
    return loop.result_of(state, seat, loop.WINS), loop.result_of(state, seat, column)


@kernel_of("the playing out of positions")
def _try_plans(
    view: ViewRecord,
    guess: Guess,
    rules: RuleTables,
    players: Array,
    column: int,
    plans: Array,
    seed: int,
    first: int,
    results: Array,
) -> None:
    world = scratch(STATE)
    for n in range(len(results)):
        imagine(world, view, rules, guess, rng.derive(seed, first + n))
        hand_over(world, rules, players)
        for plan in range(len(plans)):
            option, suit = plans[plan, 0], plans[plan, 1]
            results[n, plan] = roll_out(world, rules, players, column, option, suit)[1]
