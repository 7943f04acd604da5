"""Playing an agent's games, and putting a cost on each of its decisions.

A decision's cost is what the reference gets by taking over just before it, less what the reference
gets by taking over just after. Where the two would make the same move, that is nothing.

With one rollout, all takeovers in a game share its luck. Taking over after one decision is then the
very same game as taking over before the next, so a game's costs add up to exactly the reference's
result on that deal less the agent's. With more, each has new luck, and they do so on average.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cardsim.agents.failures import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, SeatedGames, play_with_pauses
from cardsim.coaching.review.decisions import HAND_WORDS, MOVE, REFERENCE_MOVE
from cardsim.coaching.rollouts import (
    AGENT,
    REFERENCE,
    RIVAL,
    STATE,
    Rollouts,
    hand_over,
    judge_for,
    just,
    roll_out,
)
from cardsim.engine import piles, rng
from cardsim.engine.loop import OUTSIDE, call
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, assign, fill_from, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import partner_of, seat_after
from cardsim.engine.sets import contains, count
from cardsim.engine.slots import Seeds
from cardsim.engine.state import NO_SUIT, PASS, PLAY, WIDTH, State, ViewRecord
from cardsim.games.traits import TRAITS, read_move
from cardsim.rules.cards import MAX_SEATS
from cardsim.rules.measures import ranked_measure
from cardsim.runs.playing.job import Job, Played
from cardsim.runs.sums.tally import Layout

_SMALL = (
    "seat", "hand_number", "phase", "option", "reference_option", "options", "top", "suit",
    "hand_size", "next_hand_size", "stock_size",
)  # fmt: skip
DECISION = np.dtype(
    [("wins_lost", "f8"), ("lost", "f8"), ("game", "i4"), ("turn", "i4")]
    + [(name, "i2") for name in _SMALL]
    + [
        ("copies", "u1", WIDTH),
        ("traits", "i2", len(TRAITS)),
        ("reference_traits", "i2", len(TRAITS)),
    ],
    align=True,
)
"""One decision. `lost` is the reference's result less the agent's, in the run's measure."""


class ReferenceState(Record):
    """The reference, as it follows the agent through one game."""

    decisions: int
    hand_number: int
    streams: Array = array("i8", MAX_SEATS)
    """Its own random streams, which go on as if it had made each of the agent's decisions."""
    has_played_out: bool
    won: int
    result: int
    """How it fares by taking over now, in this game's own luck."""


class ReviewJob(Job):
    """A duel whose first entrant is reviewed. The reference is a third agent, with no seat."""

    def __init__(
        self, layout: Layout, agents: Sequence[Agent], rank_by: str, rollouts: int
    ) -> None:
        super().__init__(layout, agents, per_game=False)
        self.names, self._settings = [*self.names, agents[REFERENCE].name], (rank_by, rollouts)
        self._repeats = rollouts
        context = self.roster.context
        measure = ranked_measure(rank_by, context.rules)
        judge = agents[REFERENCE]
        if not judge._is_compiled:  # It is too slow to play out the candidates for worst mistake.
            judge = judge_for(context.rules, context.players)
        self.rollouts = Rollouts(context, judge, agents[RIVAL], measure)

    def _costed(
        self, schedule: Schedule, heartbeat: Heartbeat | None
    ) -> tuple[Array, Array, Array]:
        """The rows of the games, of their seats, and of the agent's decisions."""
        size = min(self.roster.games_at_once, len(schedule))
        games, seats, seated = play_with_pauses(
            lambda: _ReviewedGames(self.roster, size, heartbeat, self.rollouts, self._repeats),
            schedule,
        )
        return games, seats, np.concatenate(seated.decisions)

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats, rows = self._costed(schedule, heartbeat)
        rows = rows[np.argsort(rows["game"], kind="stable")]

        def rows_of(part: slice) -> Any:
            import pyarrow as pa

            first, last = schedule.numbers[part][[0, -1]]
            own = rows[(first <= rows["game"]) & (rows["game"] <= last)]
            return pa.table(_columns_of(own) | {"deal": own["game"] // self.layout.games_a_deal})

        return games, seats, rows_of


def _columns_of(rows: Array) -> dict[str, Array]:
    """As they are stored: each holds one number a decision."""
    columns = {name: rows[name].copy() for name in ("wins_lost", "lost", "game", "turn", *_SMALL)}
    columns |= dict(zip(HAND_WORDS, rows["copies"].view("<i8").T.copy(), strict=True))
    for field, prefix in (("traits", MOVE), ("reference_traits", REFERENCE_MOVE)):
        columns |= dict(zip((prefix + name for name in TRAITS), rows[field].T.copy(), strict=True))
    return columns


class _ReviewedGames(SeatedGames):
    _reads_choices = True  # For the traits.

    def __init__(
        self,
        roster: Roster,
        size: int,
        heartbeat: Heartbeat | None,
        rollouts: Rollouts,
        repeats: int,
    ) -> None:
        super().__init__(roster, size, heartbeat)
        # Even a compiled agent's games must pause at each of its decisions.
        self.players["code"][AGENT], self.players["preferred_cards"][AGENT] = OUTSIDE, 0
        self._rollouts, self._repeats = rollouts, repeats
        self._references = ReferenceState.many(size)
        self.decisions = [np.zeros(0, DECISION)]

    def seat(self, slots: Array, seed: Seeds, deals: Array, lineups: Array | None = None) -> None:
        super().seat(slots, seed, deals, lineups)
        self._references[slots] = 0

    def _ask(self, index: int, phase: int, slots: Array) -> Array:
        options = super()._ask(index, phase, slots)
        if index == AGENT:
            rows, rollouts = np.zeros(len(slots), DECISION), self._rollouts
            rows["game"], rows["option"] = self.numbers[slots], options
            how = rollouts.players, rollouts.column, self._repeats
            with rollouts.naming_failures():
                _cost(self.states, self._references, slots, self.tables, *how, rows)
            self.decisions.append(rows)
        return options


@kernel_of("reviews")
def _cost(
    states: Array,
    references: Array,
    slots: Array,
    rules: RuleTables,
    players: Array,
    column: int,
    repeats: int,
    rows: Array,
) -> None:
    """Fill in a row for each of these games, which are waiting for the row's option."""
    world = scratch(STATE)
    for n in range(len(slots)):
        reference, row = references[slots[n]], rows[n]
        assign(world, states[slots[n]])
        hand_over(world, rules, players)
        usual = _reference_move(world, rules, players, reference)
        row.reference_option = usual
        describe(world.public, rules, row)
        if usual == row.option:
            continue
        key = rng.derive(world.key, -reference.decisions)
        for repeat in range(repeats):
            if repeats > 1:
                piles.new_luck(world, rules, rng.derive(key, repeat))
                piles.shuffle(world)
            if repeats > 1 or not reference.has_played_out:
                reference.won, reference.result = roll_out(
                    world, rules, players, column, just(usual)
                )
            won, result = roll_out(world, rules, players, column, just(row.option))
            row.wins_lost += (reference.won - won) / repeats
            row.lost += (reference.result - result) / repeats
            reference.has_played_out, reference.won, reference.result = True, won, result


@noinline
def describe(view: ViewRecord, rules: RuleTables, row: Any) -> None:
    """Fill in the position of a row that has both options."""
    row.seat, row.hand_number = view.seat, view.games
    row.turn = view.turns + (view.phase == PLAY) - view.going_on
    row.phase, row.options = view.phase, count(view.legal)
    row.top, row.suit, row.stock_size = view.top, view.suit, view.stock_size
    row.hand_size = view.sizes[view.seat]
    row.next_hand_size = view.sizes[seat_after(view, rules, view.seat)]
    fill_from(row.copies, view.copies)
    read_move(view, rules, row.option, NO_SUIT, row.traits)
    if row.reference_option == row.option:
        fill_from(row.reference_traits, row.traits)
    else:
        read_move(view, rules, row.reference_option, NO_SUIT, row.reference_traits)


@inline
def _reference_move(
    world: State, rules: RuleTables, players: Array, reference: ReferenceState
) -> int:
    view, player = world.public, players[REFERENCE]
    # Each hand has new streams.
    if reference.decisions == 0 or reference.hand_number != view.games:
        reference.hand_number = view.games
        fill_from(reference.streams, world.streams)
    reference.decisions += 1
    view.rng, partner = reference.streams[view.seat], partner_of(rules, view.seat)
    option = call(player.code[view.phase], view, rules, player)
    if not (0 <= option <= PASS and contains(view.legal, option)):
        raise ValueError("a move was not legal")
    reference.streams[view.seat] = world.streams[view.seat] = view.rng
    world.streams[partner] = reference.streams[partner]
    return option
