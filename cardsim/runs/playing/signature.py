"""Digests of the engine's behaviour. They change when a seed's games do, and only then."""

import functools
import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from cardsim.agents.builtin.agent import BuiltIn
from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.engine import loop
from cardsim.engine.decisions import BY_PHASE
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import kernel
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import pick
from cardsim.engine.state import ViewRecord
from cardsim.games.context import GameContext
from cardsim.rules import Rules, load_rules
from cardsim.runs.planning.plan import Cell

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
_MOST_TURNS, _MOST_HANDS = 300, 12


def signature(cells: Iterable[Cell]) -> str:
    """That of the engine in general, and then one that covers whatever these cells' rules use."""
    tables = sorted({of_rules(cell.rules, cell.players) for cell in cells})
    return f"{in_general()}-{hashlib.sha256(''.join(tables).encode()).hexdigest()[:16]}"


def is_signed_alike(stored: str, cells: Iterable[Cell]) -> bool:
    """Whether a folder's signature is this engine's. Format 1 has only the first part."""
    return stored in (in_general(), signature(cells))


@functools.cache
def in_general() -> str:
    """A digest of some seeded games between random players."""
    digest = hashlib.sha256()
    for game, players, options in _TABLES:
        digest.update(_results(load_rules(game, **options), players, [BUILT_IN["random"]]))
    return digest.hexdigest()[:16]


@functools.lru_cache(maxsize=2048)
def of_rules(rules: Rules, players: int) -> str:
    """A digest of short games under these rules, in which every kind of move gets made."""
    limits = {
        "max_turns": min(rules.max_turns, _MOST_TURNS),
        "max_hands": min(rules.max_hands, _MOST_HANDS),
        "hands": rules.hands and min(rules.hands, _MOST_HANDS // 2),
    }
    results = _results(rules.model_copy(update=limits), players, [BUILT_IN["random"], _ERRATIC])
    return hashlib.sha256(results).hexdigest()[:16]


def _results(rules: Rules, players: int, agents: list[Agent]) -> bytes:
    """Each agent fills the table for a hundred deals."""
    deals = np.arange(100 * len(agents))
    lineups = (deals // 100).repeat(players).reshape(-1, players)
    roster = Roster(GameContext(rules, players), agents)
    games, seats = play(roster, Schedule(0, deals, deals, lineups))
    seat_columns = [loop.POINTS, *(_DRINK_COLUMNS if rules.drinks else [])]
    seat_columns += [loop.PLACE] if rules.play_on else []
    parts = games[:, _GAME_COLUMNS], seats[:, :, seat_columns]
    return b"".join(rows.astype("<i8").tobytes() for rows in parts)


@kernel
def _any_move(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return pick(view, view.legal)


_ERRATIC = BuiltIn(
    "erratic",
    "Unlike `random`, it also draws, passes and submits when it need not.",
    dict.fromkeys(BY_PHASE, _any_move),
    reads_clues=False,
)
