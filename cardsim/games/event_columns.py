"""The events of many games as columns of numbers. `History` reads one game's log the same way."""

import numpy as np

from cardsim.engine import events
from cardsim.engine.bits import contains
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array, Record, array, scratch
from cardsim.engine.state import NO_CARD, NO_SUIT, NOBODY, WIDTH
from cardsim.games.context import GameContext
from cardsim.games.history import details_of
from cardsim.games.logs import GAINS, PLAYS, Logs, follow_hands
from cardsim.rules import Rules
from cardsim.rules.limits import MAX_SEATS

EVENT = np.dtype(
    [
        ("hand_number", "i4"), ("agent", "i2"), ("kind", "i1"), ("seat", "i4"), ("turn", "i4"),
        ("card", "i1"), ("top", "i1"), ("suit", "i1"), ("amount", "i4"), ("detail", "i1"),
        ("hand_size", "i4"),
    ]
)  # fmt: skip
"""Text is an index in `labels_of`, and -1 stands for a missing value."""

_KINDS = list(dict.fromkeys(events.KINDS))
_KIND_INDEXES = np.array([_KINDS.index(kind) for kind in events.KINDS])
_LAYING = PLAYS | 1 << events.STARTER
_IN_A_TURN = 1 << events.DREW | 1 << events.PLAYED | 1 << events.PASSED


class Sizes(Record):
    by_seat: Array = array("i8", MAX_SEATS)


_SIZES = Sizes.dtype


def labels_of(rules: Rules) -> dict[str, list[str]]:
    """The text behind each column that has any, apart from the agents' names."""
    cards = [str(card) for card in rules.cards]
    details = list(dict.fromkeys(text for each in details_of(rules).values() for text in each))
    return {"kind": _KINDS, "card": cards, "top": cards, "suit": [*rules.suits], "detail": details}


def event_columns(logs: Logs, lineups: Array, context: GameContext) -> dict[str, Array]:
    """A column for each field of EVENT, with the games one after another."""
    labels, details = labels_of(context.rules)["detail"], np.full((len(events.KINDS), WIDTH), -1)
    for kind, texts in details_of(context.rules).items():
        details[kind, : len(texts)] = [labels.index(text) for text in texts]
    table = np.empty(logs.lengths.sum(), EVENT)
    _read(logs.rows, logs.starts, logs.lengths, lineups, context.tables_as_array, details, table)
    return {name: table[name] for name in EVENT.names or ()}


@kernel
def _read(
    rows: Array,
    starts: Array,
    lengths: Array,
    lineups: Array,
    tables: Array,
    details: Array,
    table: Array,
) -> None:
    rules, sizes, written = tables[0], scratch(_SIZES).by_seat, 0
    hand_number, turn, has_drawn, top, suit = 0, 0, False, NO_CARD, NO_SUIT
    for game in range(len(starts)):
        for row in range(starts[game], starts[game] + lengths[game]):
            kind, seat, what, amount = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
            follow_hands(sizes, kind, seat, amount, 1)
            if kind == events.NEW_DEAL:
                hand_number, turn, top, suit = amount, 0, NO_CARD, NO_SUIT
            if contains(_IN_A_TURN, kind) and not has_drawn:
                turn += 1
            if contains(_IN_A_TURN | _LAYING, kind):
                has_drawn = kind == events.DREW

            event, written = table[written], written + 1
            event.hand_number, event.turn, event.top, event.suit = hand_number, turn, top, suit
            event.kind, event.detail = _KIND_INDEXES[kind], details[kind, what]
            event.seat, event.amount = seat, amount
            event.card = what if contains(_LAYING | GAINS, kind) else NO_CARD
            event.agent = -1 if seat == NOBODY else lineups[game, seat]
            event.hand_size = -1 if seat == NOBODY else sizes[seat]

            if contains(_LAYING, kind):
                top, suit = what, suit if contains(rules.wilds, what) else rules.suit[what]
            elif kind == events.NAMED:
                suit = what
