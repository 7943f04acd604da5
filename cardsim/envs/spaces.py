"""The spaces of observations and actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cardsim.engine.penalties import FOR_A_FAILED_CHALLENGE
from cardsim.engine.rule_tables import PENALTY, RuleTables, compile_rules
from cardsim.games.batch import Batch


def action_space(batch: Batch) -> "spaces.Discrete[Any]":
    return spaces.Discrete(batch.legal.shape[1])


def observation_space(batch: Batch, true_bounds: bool) -> spaces.Box:
    """Nothing in an observation is negative. No true bound is 0, as wrappers divide by them."""
    if not true_bounds:
        return spaces.Box(0, 2.0**40, batch.observation.shape[1:], np.float32)
    tables = compile_rules(batch.rules, batch.players)
    copies = tables.copies[: len(batch.rules.cards)]
    counts = dict.fromkeys(["stock_size", "drawn", "hand_sizes", "off_suit"], tables.deck_size)
    highest: dict[str, Any] = counts | {
        "hand": copies,
        "discards": copies,
        "debt": _most_owed(tables),
        "scores": _most_points(tables),
        "drinks": _most_drinks(tables),
    }
    high = np.ones(batch.observation.shape[1], np.float32)
    for part, columns in batch.views.fields.items():
        high[columns] = np.maximum(highest.get(part, 1), 1)
    return spaces.Box(np.zeros_like(high), high, dtype=np.float32)


def _most_owed(tables: RuleTables) -> int:
    """Every penalty in the deck; and again in each turn, if caught players can draw them back."""
    passed_on = tables.answers.any() or tables.lay_several
    owed = tables.draws @ tables.copies if passed_on else tables.draws.max()
    return int(owed * (tables.max_turns if passed_on and tables.forget_call else 1))


def _most_points(tables: RuleTables) -> int:
    """What a leader can have with the match still open, and then the whole deck's points."""
    deck = int(tables.points @ tables.copies)
    if tables.scoring == PENALTY and (tables.target or tables.hands):
        return deck * int(tables.max_hands)  # While the lowest total is shared, the others grow.
    return max(int(tables.target), int(tables.hands) * deck) + deck


def _most_drinks(tables: RuleTables) -> float:
    """As if every turn that the caps allow did its worst to one seat."""
    if not tables.drinks:
        return 0
    by_table_rules = float(tables.rule_drinks.sum())
    triggers = 2 + tables.draws.max() + FOR_A_FAILED_CHALLENGE + tables.call_penalty
    a_card = 2 + tables.next_drinks.max() + tables.gives.max() + triggers * by_table_rules
    laid = tables.deck_size if tables.lay_several else 1
    a_turn = laid * a_card + min(tables.draw_limit, tables.deck_size) * by_table_rules
    hands = tables.max_hands if tables.target or tables.hands else 1
    return float(a_turn * (tables.max_turns + 1) * hands)
