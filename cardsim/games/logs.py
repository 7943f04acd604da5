"""The logs of many finished games, as columns of events and as counts for each seat."""

from dataclasses import dataclass

import numpy as np

from cardsim.engine import events
from cardsim.engine.events import PLAYS, WITH_A_CARD, Row, follow_hands
from cardsim.engine.native.jit import inline, kernel
from cardsim.engine.native.records import Array, Record, array, scratch, widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains
from cardsim.engine.state import NO_CARD, NOBODY, WIDTH
from cardsim.games.context import GameContext
from cardsim.games.history import details_of
from cardsim.rules import Rules
from cardsim.rules.cards import MAX_SEATS
from cardsim.rules.measures import SEAT_COUNTS

(
    LAID, WILDS_PLAYED, ATTACKS_PLAYED, DRAWN, PENALTY_CARDS, PASSES, TIMES_ON_ONE_CARD,
    WILDS_DEALT, LONGEST_SUIT_DEALT, CARDS_LEFT, POINTS_LEFT, REFILLS,
) = range(len(SEAT_COUNTS))  # fmt: skip


_KINDS = list(dict.fromkeys(events.NAMES))


@dataclass(frozen=True)
class Logs:
    """Each game has so many of the `rows`, from its start on."""

    rows: Array
    starts: Array
    lengths: Array

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, part: slice) -> "Logs":
        return Logs(self.rows, self.starts[part], self.lengths[part])

    def in_order(self) -> tuple[Array, Array]:
        """The rows game after game, and the index of each one's game."""
        game = np.arange(len(self)).repeat(self.lengths)
        firsts = self.lengths.cumsum() - self.lengths
        rows = self.rows.view("V16").take(np.arange(len(game)) + (self.starts - firsts)[game])
        return rows.view(Row.dtype), game


def labels_of(rules: Rules) -> dict[str, list[str]]:
    """The text behind each column of events that has any, apart from the agents' names."""
    cards = [str(card) for card in rules.cards]
    details = list(dict.fromkeys(text for each in details_of(rules).values() for text in each))
    return {"kind": _KINDS, "card": cards, "top": cards, "suit": [*rules.suits], "detail": details}


def event_columns(logs: Logs, lineups: Array, context: GameContext) -> dict[str, Array]:
    """The games one after another. Text is an index in `labels_of`, and -1 is a missing value."""
    labels = labels_of(context.rules)["detail"]
    details = np.full((len(events.NAMES), WIDTH), -1, "i1")
    for kind, texts in details_of(context.rules).items():
        details[kind, : len(texts)] = [labels.index(text) for text in texts]
    rows, game = logs.in_order()
    kinds, seats, deals = rows["kind"].astype(int), rows["seat"], rows["kind"] == events.NEW_DEAL
    return {
        "hand_number": rows["amount"][deals][deals.cumsum() - 1],
        "agent": np.where(seats == NOBODY, -1, lineups[game, seats]).astype("i2"),
        "kind": np.array([_KINDS.index(kind) for kind in events.NAMES], "i1")[kinds],
        "seat": seats.astype("i4"),
        "turn": rows["turn"],
        "card": np.where(WITH_A_CARD >> kinds & 1, rows["what"], np.int8(NO_CARD)),
        "top": rows["top"],
        "suit": rows["suit"].astype("i1"),
        "amount": rows["amount"],
        "detail": details[kinds, rows["what"]],
        "hand_size": rows["hand_size"].astype("i4"),
    }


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
        for row in rows[starts[game] : starts[game] + lengths[game]]:
            kind, seat, card, amount = row.kind, widen(row.seat), widen(row.what), row.amount
            follow_hands(hands.sizes, kind, seat, amount, 1)
            follow_hands(hands.points, kind, seat, amount, rules.points[card])
            if kind == events.NEW_DEAL:
                hand_number = amount
            elif kind == events.REFILLED or kind == events.ENDED:
                _count_for_all(hands, rules, kind, counts, first)
            elif kind != events.DEALT:
                _count_move(rules, row, counts, first + seat)
            elif hand_number == 0:
                _count_dealt(hands.dealt[seat], rules, card, counts, first + seat)


@inline
def _count_move(rules: RuleTables, row: Row, counts: Array, at: int) -> None:
    kind, card = row.kind, row.what
    if contains(PLAYS, kind):
        draws = rules.draws[card] + rules.falling[card, 0]
        counts[LAID, at] += 1
        counts[WILDS_PLAYED, at] += contains(rules.wilds, card)
        counts[ATTACKS_PLAYED, at] += contains(rules.skips, card) or draws > 0
        counts[TIMES_ON_ONE_CARD, at] += row.hand_size == 1
    elif kind == events.DISCARDED:  # A hand that only passes through one card doesn't count.
        counts[TIMES_ON_ONE_CARD, at] += int(row.hand_size == 1) - int(row.hand_size == 0)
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
