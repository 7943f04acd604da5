"""The log of what happens in a game. Kernels that are given None for it compile without it."""

import struct

from cardsim.engine.native.jit import inline
from cardsim.engine.native.records import Array, Record, array
from cardsim.rules.limits import MAX_CARDS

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

ROW = struct.Struct("4i")


class Log(Record):
    length: int
    stepwise: bool
    """The loop stops for every play, draw and pass, forced ones too."""
    rows: Array = array("i4", _CAPACITY, 4)
    """The kind, the seat, a card, suit, cause, rule or outcome, and an amount."""


@inline
def note(log: Log | None, kind: int, seat: int, what: int, amount: int) -> None:
    if log is not None:
        row = log.rows[log.length]
        row[0], row[1], row[2], row[3] = kind, seat, what, amount
        log.length += 1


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
