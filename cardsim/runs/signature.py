"""A fingerprint of the engine's behaviour. It changes when a seed's games do, and only then."""

import functools
import hashlib
from typing import Any

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.engine import loop
from cardsim.games.context import GameContext
from cardsim.rules import load_rules

_TABLES: list[tuple[str, int, dict[str, Any]]] = [
    ("crazy-eights", 2, {}),
    ("crazy-eights", 5, {"refill": "never", "wild_keeps_rank": True, "target": 100}),
    ("action-eights", 3, {"voluntary_draw": True, "wild_starter": "named", "draw_limit": 3}),
    ("last-card", 7, {"forget_call": 0.5, "catch_call": 0.5, "make_a_rule": "wild, 7"}),
    ("last-card", 3, {"stacking": True, "wild_draw": "must-change", "play_drawn": "never"}),
    ("uno", 2, {"refill": "when-needed", "pass_on_empty_stock": True, "last_card_acts": False}),
]
_GAME_COLUMNS = [loop.OUTCOME, loop.WINNER, loop.TURNS, loop.HANDS_PLAYED, loop.DECLINED]
_DRINK_COLUMNS = [loop.DRINKS, loop.SHOTS, *range(loop.FIRST_CAUSE, loop.FIRST_CAUSE + 9)]
"""Stored runs hold the signature, so these tables and columns are fixed, whatever rows gain."""


@functools.cache
def signature() -> str:
    """A digest of some seeded games between random players."""
    digest, deals = hashlib.sha256(), np.arange(100)
    for game, players, options in _TABLES:
        roster = Roster(GameContext(load_rules(game, **options), players), [BUILT_IN["random"]])
        schedule = Schedule(0, deals, deals, np.zeros((len(deals), players), np.int64))
        games, seats = play(roster, schedule)
        seat_columns = [loop.POINTS, *(_DRINK_COLUMNS if roster.context.rules.drinks else [])]
        for rows in (games[:, _GAME_COLUMNS], seats[:, :, seat_columns]):
            digest.update(rows.astype("<i8").tobytes())
    return digest.hexdigest()[:16]
