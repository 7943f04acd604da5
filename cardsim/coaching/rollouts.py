"""Playing a position out, with a reference agent in the mover's seat and a rival in the others."""

import contextlib
import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN, LEARNED, QUICK
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, load_agent
from cardsim.agents.seating import Roster
from cardsim.engine import loop, rng
from cardsim.engine.decisions import BY_PHASE
from cardsim.engine.imagining.hand_model import EVERYONE, guess_from
from cardsim.engine.imagining.hidden_hands import Guess
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.loop import NO_MOVE
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, assign, scratch, widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import side_of
from cardsim.engine.sets import contains
from cardsim.engine.state import DEMAND, EFFECT, PLAY, SUIT, State, ViewRecord
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.rules import Rules, load_rules
from cardsim.rules.cards import Card
from cardsim.rules.loading import PRESETS
from cardsim.rules.measures import COUNTED, MEASURES, WINS, Measure
from cardsim.runs.playing.trials import TRIAL_GAMES, is_beaten
from cardsim.support.errors import AgentError, CardsimError, Fault


class MovePlan(NamedTuple):
    """A move, perhaps with the choice that comes with its card, such as a wild's suit."""

    option: int
    then: int = NO_MOVE
    then_phase: int = PLAY

    def name(self, view: View) -> str:
        name = view._context.name_of(view._get("phase"), self.option)
        if self.then == NO_MOVE:
            return name
        choice = view._context.name_of(self.then_phase, self.then)
        return f"{name}, {BY_PHASE[self.then_phase].move.format(choice)}"


_WITH_ITS_CARD = (SUIT, EFFECT, DEMAND)


def plans_of(view: View) -> list[MovePlan]:
    plans = []
    for move in view.legal_moves:
        option, after = view._option(move), view
        if isinstance(move, Card) and (move.is_wild or move.demands or move.falls_on == "chosen"):
            game = Game.from_view(view, seed=0)
            game.step(move)
            after = game.view()
        phase, is_same_game = after._get("phase"), after._get("games") == view._get("games")
        if after is not view and is_same_game and phase in _WITH_ITS_CARD:
            plans += [MovePlan(option, after._option(then), phase) for then in after.legal_moves]
        else:
            plans.append(MovePlan(option))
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


_GAMES_TO_JUDGE = 1000


@functools.lru_cache(maxsize=64)
def judge_for(rules: Rules, players: int) -> Agent:
    """`learned`, unless a few games show that a simpler agent plays this table better."""
    best: Agent = LEARNED
    is_a_preset = rules.name in PRESETS and rules == load_rules(rules.name)  # The tests try those.
    for other in () if is_a_preset else (BUILT_IN[name] for name in reversed(QUICK)):
        best = other if is_beaten([best, other], rules, players, _GAMES_TO_JUDGE) else best
    return best


def why_not_learned(judge: Agent) -> str:
    return f"learned plays these rules badly, so {judge.name} is the judge in its place."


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
        """The viewer's result by world and plan. Each world has hidden cards that fit the view."""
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
        guesses = guess_from(np.array([view]), self.context.tables_as_array, self.weighed)
        return view, guesses[0], self.context.tables, self.players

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
    """Give the mover's side to the reference, and all others to the rival."""
    world.answer = NO_MOVE
    for seat in range(rules.players):
        world.lineup[seat] = (
            REFERENCE if contains(side_of(rules, world.public.seat), seat) else RIVAL
        )
        world.preferred_cards[seat] = players[world.lineup[seat]].preferred_cards


@noinline
def roll_out(
    world: State, rules: RuleTables, players: Array, column: int, plan: tuple[int, int, int]
) -> tuple[int, int]:
    """Follow a `MovePlan` in a copy of a world, and play on. Returns the mover's win and result."""
    state, (option, then, then_phase) = scratch(STATE), plan
    assign(state, world)
    loop.play_to_a_choice(state, rules, option)
    if then != NO_MOVE and state.public.phase == then_phase and contains(state.public.legal, then):
        loop.play_to_a_choice(state, rules, then)
    if loop.advance_unlogged(state, rules, players, NO_MOVE) != loop.FINISHED:
        raise ValueError("a move was not legal")
    seat = world.public.seat
    return loop.result_of(state, seat, loop.WINS), loop.result_of(state, seat, column)


@inline
def just(option: int) -> tuple[int, int, int]:
    """The plan of one move."""
    return widen(option), widen(NO_MOVE), widen(PLAY)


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
            steps = plans[plan, 0], plans[plan, 1], plans[plan, 2]
            results[n, plan] = roll_out(world, rules, players, column, steps)[1]
