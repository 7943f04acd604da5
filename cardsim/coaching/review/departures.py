"""A review's rows as a table, with the way in which each move departs from the reference's."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cardsim.coaching.review.decisions import MOVE, REFERENCE_MOVE
from cardsim.engine.decisions import BY_PHASE, DECISIONS
from cardsim.engine.native.records import Array
from cardsim.engine.state import CHALLENGE, CHALLENGES, DRAW, PASS, PHASES, WIDTH
from cardsim.games.context import GameContext
from cardsim.rules.measures import Measure

Rows = Mapping[str, Array]
"""The columns that a review stores, with the engine's numbers for phases, cards and moves."""
_OPTIONS = ("option", "reference_option")


def decisions_table(rows: Rows, context: GameContext, measure: Measure) -> pd.DataFrame:
    def named(names: list[str], positions: Array) -> pd.Categorical:
        codes, unique = pd.factorize(np.array(names, object))
        return pd.Categorical.from_codes(
            codes[positions], pd.Index(unique)
        ).remove_unused_categories()

    phases, numbers = rows["phase"].astype(int), list(BY_PHASE)
    moves = [
        context.name_of(p, n) if p in numbers else "" for p in range(PHASES) for n in range(WIDTH)
    ]
    # In one array, so that the two columns have the same categories and can be compared.
    both = named(moves, np.concatenate([phases * WIDTH + rows[key] for key in _OPTIONS]))
    departures = _departures(rows)
    columns = {
        "game": rows["game"],
        "deal": rows["deal"],
        "seat": rows["seat"],
        "hand_number": rows["hand_number"],
        "turn": rows["turn"],
        "decision": named(list(DECISIONS), (phases[:, None] == numbers).argmax(axis=1)),
        "top": named([str(card) for card in context.pack.cards], rows["top"]),
        "suit": named([*context.rules.suits, "none"], rows["suit"]),
        "hand_size": rows["hand_size"],
        "next_hand_size": rows["next_hand_size"],
        "stock_size": rows["stock_size"],
        "choices": rows["options"],
        "move": both[: len(phases)],
        "reference_move": both[len(phases) :],
        "departure": named(list(departures), np.argmax(list(departures.values()), axis=0)),
        "cost": measure.sign * rows["lost"] + 0.0,
    }
    table = pd.DataFrame(columns)
    return table.astype(dict.fromkeys(table.select_dtypes("integer"), "int64"))


def _departures(rows: Rows) -> dict[str, Array]:
    """Each way to depart, with the rows that it fits. The first that fits a row is the row's."""
    phases, own, usual = rows["phase"], rows["option"], rows["reference_option"]

    def trait(name: str) -> Array:
        """Whether the agent's move has it, and below that whether the reference's has."""
        return np.array([rows[MOVE + name], rows[REFERENCE_MOVE + name]]) > 0

    wild, attack = trait("wild"), trait("skips") | trait("draws")
    in_suit = ~wild & ~trait("changes_suit")
    return {
        "agrees": own == usual,
        **{each.departure: phases == phase for phase, each in BY_PHASE.items() if each.departure},
        "challenges": (phases == CHALLENGE) & (own == CHALLENGES),
        "accepts": phases == CHALLENGE,
        "draws": own == DRAW,
        "passes": own == PASS,
        "lays a card": usual >= DRAW,
        "spends a wild": wild[0] > wild[1],
        "keeps a wild": wild[0] < wild[1],
        "attacks": attack[0] > attack[1],
        "holds back an attack": attack[0] < attack[1],
        "stays in the suit": in_suit[0] > in_suit[1],
        "leaves the suit": in_suit[0] < in_suit[1],
        "lays another wild": wild[0],
        "lays another card of the suit": in_suit[0],
        "changes to another suit": np.ones(len(phases), bool),
    }
