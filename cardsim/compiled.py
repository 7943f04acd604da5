"""Helpers for `@cardsim.compiled_agent`.

A set of cards is an integer with bit n set for card n, so `&`, `|` and `& ~` intersect, join and
subtract sets. Sets of suits, seats and rules work the same way.
"""

from cardsim.engine.seats import seat_after
from cardsim.engine.sets import (
    below,
    contains,
    count,
    held,
    known_outside,
    lowest,
    only,
    pick,
    playable,
    rest,
    uniform,
    unseen,
)
from cardsim.engine.state import ACCEPTS as ACCEPT, CHALLENGES as CHALLENGE, DRAW, PASS

__all__ = [
    "ACCEPT",
    "CHALLENGE",
    "DRAW",
    "PASS",
    "below",
    "contains",
    "count",
    "held",
    "known_outside",
    "lowest",
    "only",
    "pick",
    "playable",
    "rest",
    "seat_after",
    "uniform",
    "unseen",
]
