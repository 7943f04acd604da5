"""What each seat did in each of many games, counted from their logs."""

import numpy as np

from cardsim.engine import events
from cardsim.engine.bits import contains
from cardsim.engine.native.jit import inline, kernel
from cardsim.engine.native.records import Array, Record, array, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.games.context import GameContext
from cardsim.games.logs import PLAYS, Logs, follow_hands
from cardsim.rules.limits import MAX_SEATS
from cardsim.rules.measures import SEAT_COUNTS

(
    LAID, WILDS_PLAYED, ATTACKS_PLAYED, DRAWN, PENALTY_CARDS, PASSES, TIMES_ON_ONE_CARD,
    WILDS_DEALT, LONGEST_SUIT_DEALT, CARDS_LEFT, POINTS_LEFT, REFILLS,
) = range(len(SEAT_COUNTS))  # fmt: skip


class Hands(Record):
    sizes: Array = array("i8", MAX_SEATS)
    points: Array = array("i8", MAX_SEATS)
    dealt: Array = array("i8", MAX_SEATS, 4)
    """By suit, in the first deal. A wild has no suit."""


_HANDS = Hands.dtype


def seat_counts(logs: Logs, context: GameContext) -> dict[str, Array]:
    """A column for each count, with an entry for each game and seat."""
    counts = np.zeros((len(SEAT_COUNTS), len(logs) * context.players), np.int32)
    _count(logs.rows, logs.starts, logs.lengths, context.tables_as_array, counts)
    return dict(zip(SEAT_COUNTS, counts, strict=True))


@kernel
def _count(rows: Array, starts: Array, lengths: Array, tables: Array, counts: Array) -> None:
    rules, hands = tables[0], scratch(_HANDS)
    for game in range(len(starts)):
        first, hand_number = game * rules.players, 0
        for seat in range(rules.players):
            for suit in range(4):
                hands.dealt[seat, suit] = 0
        for row in range(starts[game], starts[game] + lengths[game]):
            kind, seat, card, amount = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
            follow_hands(hands.sizes, kind, seat, amount, 1)
            follow_hands(hands.points, kind, seat, amount, rules.points[card])
            if kind == events.NEW_DEAL:
                hand_number = amount
            elif kind == events.REFILLED or kind == events.ENDED:
                _count_for_all(hands, rules, kind, counts, first)
            elif kind != events.DEALT:
                _count_move(hands, rules, rows[row], counts, first + seat)
            elif hand_number == 0:
                _count_dealt(hands.dealt[seat], rules, card, counts, first + seat)


@inline
def _count_move(hands: Hands, rules: RuleTables, event: Array, counts: Array, at: int) -> None:
    kind, seat, card = event[0], event[1], event[2]
    if contains(PLAYS, kind):
        counts[LAID, at] += 1
        counts[WILDS_PLAYED, at] += contains(rules.wilds, card)
        counts[ATTACKS_PLAYED, at] += contains(rules.skips, card) or rules.draws[card] > 0
        counts[TIMES_ON_ONE_CARD, at] += hands.sizes[seat] == 1
    elif kind == events.DREW:
        counts[DRAWN, at] += 1
    elif kind == events.PENALTY:
        counts[PENALTY_CARDS, at] += 1
    elif kind == events.PASSED:
        counts[PASSES, at] += 1


@inline
def _count_dealt(by_suit: Array, rules: RuleTables, card: int, counts: Array, at: int) -> None:
    if contains(rules.wilds, card):
        counts[WILDS_DEALT, at] += 1
    else:
        suit = rules.suit[card]
        by_suit[suit] += 1
        counts[LONGEST_SUIT_DEALT, at] = max(counts[LONGEST_SUIT_DEALT, at], by_suit[suit])


@inline
def _count_for_all(hands: Hands, rules: RuleTables, kind: int, counts: Array, first: int) -> None:
    for seat in range(rules.players):
        if kind == events.REFILLED:
            counts[REFILLS, first + seat] += 1
        else:
            counts[CARDS_LEFT, first + seat] += hands.sizes[seat]
            counts[POINTS_LEFT, first + seat] += hands.points[seat]
