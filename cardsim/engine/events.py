"""The log of what happens in a game. Kernels that are given None for it compile without it.

`note` is the one place that follows the turn, the top card, the suit and the hands' sizes from
event to event. Histories, tables of events and counts only read its rows.
"""

import struct

from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.sets import contains
from cardsim.engine.state import NO_CARD, NO_SUIT, NOBODY, WIDTH
from cardsim.rules.cards import MAX_CARDS, MAX_SEATS

KINDS = (
    "deal", "dealt", "starter", "play", "draw", "penalty", "pass", "suit", "skipped", "reverse",
    "refill", "drink", "shot", "call", "forgot", "caught", "rule", "end",
    "play", "swap", "rotate", "received", "challenge", "out", "scored",
)  # fmt: skip
(
    NEW_DEAL, DEALT, STARTER, PLAYED, DREW, PENALTY, PASSED, NAMED, SKIPPED, REVERSED,
    REFILLED, DRANK, SHOT, CALL, FORGOT, WAS_CAUGHT, MADE_RULE, ENDED,
    PLAYED_ON, SWAPPED, ROTATED, RECEIVED, CHALLENGED, WENT_OUT, SCORED,
) = range(len(KINDS))  # fmt: skip
"""PLAYED_ON is a further card in the same turn."""

_LARGEST_STEP = 2 * MAX_CARDS
"""A step moves each card once at most, and has fewer other events than that."""
_CAPACITY = _LARGEST_STEP + 1024

GAINS = 1 << DEALT | 1 << DREW | 1 << PENALTY | 1 << RECEIVED
PLAYS = 1 << PLAYED | 1 << PLAYED_ON
"""Sets of kinds of event: those that bring a card to a hand, and those that take one from it."""
WITH_A_CARD = GAINS | PLAYS | 1 << STARTER
_LAYING, _IN_A_TURN = PLAYS | 1 << STARTER, 1 << DREW | 1 << PLAYED | 1 << PASSED


class Row(Record):
    kind: int = array("i1")
    seat: int = array("i1")
    what: int = array("i1")
    """A card, suit, cause, rule or outcome."""
    top: int = array("i1")
    suit: int = array("i2")
    """The top card and the suit are those just before the event."""
    hand_size: int = array("i2")
    """The seat's, just after it."""
    amount: int = array("i4")
    turn: int = array("i4")


ROW = struct.Struct("bbbbhhii")
"""The same, for reading a few rows in Python."""


class Log(Record):
    length: int
    stepwise: bool
    """The loop stops for every play, draw and pass, forced ones too."""
    turn: int
    has_drawn: bool
    top: int
    suit: int
    sizes: Array = array("i8", MAX_SEATS)
    suit_of: Array = array("i1", WIDTH)
    """The suit that each card puts in force, which for a wild is NO_SUIT."""
    rows: Array = array(Row.dtype, _CAPACITY)


@inline
def note(log: Log | None, kind: int, seat: int, what: int, amount: int) -> None:
    if log is not None:
        _append(log, kind, seat, what, amount)


@noinline
def _append(log: Log, kind: int, seat: int, what: int, amount: int) -> None:
    follow_hands(log.sizes, kind, seat, amount, 1)
    if kind == NEW_DEAL:
        log.turn, log.top, log.suit = 0, NO_CARD, NO_SUIT
    if contains(_IN_A_TURN, kind) and not log.has_drawn:
        log.turn += 1
    if contains(_IN_A_TURN | _LAYING, kind):
        log.has_drawn = kind == DREW

    row = log.rows[log.length]
    row.kind, row.seat, row.what, row.amount = kind, seat, what, amount
    row.turn, row.top, row.suit = log.turn, log.top, log.suit
    row.hand_size = -1 if seat == NOBODY else log.sizes[seat]
    log.length += 1

    if contains(_LAYING, kind):
        log.top, log.suit = what, log.suit if log.suit_of[what] == NO_SUIT else log.suit_of[what]
    elif kind == NAMED:
        log.suit = what


@inline
def follow_hands(totals: Array, kind: int, seat: int, amount: int, worth: int) -> None:
    """Keep a total over each seat's cards, where the card of this event has this `worth`.

    Hands that change seats are emptied, and then received card by card.
    """
    if contains(GAINS, kind):
        totals[seat] += worth
    elif contains(PLAYS, kind):
        totals[seat] -= worth
    elif kind == SWAPPED:
        totals[seat] = totals[amount] = 0
    elif kind in (NEW_DEAL, ROTATED):
        for each in range(len(totals)):
            totals[each] = 0


@inline
def is_full(log: Log | None) -> bool:
    """Whether the log must be emptied before the next step."""
    if log is None:
        return False
    return log.length > _CAPACITY - _LARGEST_STEP


@inline
def is_stepwise(log: Log | None) -> bool:
    if log is None:
        return False
    return log.stepwise


@inline
def mark(log: Log | None) -> int:
    """A length to `rewind` to."""
    if log is None:
        return 0
    return log.length


@inline
def rewind(log: Log | None, length: int) -> None:
    if log is not None:
        log.length = length
