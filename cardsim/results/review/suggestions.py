"""The few tips that explain most of a review's cost.

A tip explains a decision where the reference's move does better by it than the agent's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.tips.tip import Tip, plain_tips, read_condition
from cardsim.agents.tips.wording import sentence, why
from cardsim.engine.native.records import Array
from cardsim.games.traits.declaring import CARD, DECLINING, HAND, TABLE
from cardsim.results.review.costs import costs_by
from cardsim.results.review.details import Details
from cardsim.rules.options import pack_of
from cardsim.rules.positions import BAD, GOOD, Mark, Position
from cardsim.runs.storing.record import CellRecord
from cardsim.stats.intervals import ALPHA
from cardsim.support.text import counted

MOST = 3
_CONDITIONS = {
    "next_cards <= 2": "next_hand_size <= 2",
    "next_cards >= 3": "next_hand_size >= 3",
    "own_cards <= 3": "hand_size <= 3",
    "own_cards >= 4": "hand_size >= 4",
}
"""Each as a tip has it, and in terms of the rows."""
_FOR_A_STEP_OF_EFFORT = 0.92
"""What is believed of a harder tip's cost, so that of two equal ones the plainer is named."""


@dataclass(frozen=True)
class Suggestion:
    figures: dict[str, Any]
    """Its row in `Review.suggestions`."""
    example: Position


def suggestions_for(
    record: CellRecord, decisions: pd.DataFrame, details: Details
) -> list[Suggestion]:
    """No decision counts for two of them. Each one's cost is shown, allowing for their number."""
    rows = decisions[decisions["departure"] != "agrees"]
    leanings, found = dict(_leanings(rows, details)), list[Suggestion]()
    costs, is_open = rows["cost"].to_numpy().copy(), np.ones(len(rows), bool)

    def promise(tip: Tip) -> float:
        """Where the agent's own move does better by a tip, and loses, that speaks against it."""
        return float(costs @ leanings[tip] * _FOR_A_STEP_OF_EFFORT**tip.effort)

    alpha = ALPHA / max(len(leanings), 1)
    while leanings and len(found) < MOST and promise(tip := max(leanings, key=promise)) > 0:
        explained = is_open & (leanings[tip] > 0)
        net = rows.assign(cost=costs * leanings[tip])
        if min(costs_by(each, [], record, alpha)["low"][0] for each in (net, rows[explained])) <= 0:
            break
        found.append(_suggestion(tip, rows[explained], details, record))
        costs[explained], is_open[explained] = 0, False
        leanings = {other: each for other, each in leanings.items() if other.name != tip.name}
    return found


def _leanings(rows: pd.DataFrame, details: Details) -> Iterator[tuple[Tip, Array]]:
    """For each tip and row, 1 if it asks for the reference's move, and -1 if for the agent's."""

    def gains(trait: str) -> Array:
        own, reference = details.values(trait, rows.index.to_numpy())
        return np.asarray(np.sign(reference - own), np.int8)

    holding = {
        read_condition(text): np.asarray(rows.eval(_CONDITIONS[text])) for text in _CONDITIONS
    }
    both_lay, are_alike = gains("declines") == 0, gains("wild") == 0
    for tip in plain_tips():
        if tip.name not in details.traits:
            continue
        leaning = gains(tip.name) * np.int8(tip.sign)
        if tip.trait.about != DECLINING:
            leaning *= both_lay
        if tip.trait.about in (HAND, TABLE) or tip.name == "points":
            leaning *= are_alike  # Or it would be a roundabout way to speak of wilds.
        if leaning.any():
            yield tip, leaning
            for when, holds in holding.items():
                yield Tip(tip.end, tip.name, when), leaning * holds


def _suggestion(tip: Tip, rows: pd.DataFrame, details: Details, record: CellRecord) -> Suggestion:
    rules, at = record.cell.rules, _plainest(tip, rows, details)
    row = rows.loc[at].to_dict()
    top, moves = pack_of(rules).parse([row["top"]])[0], (row["reference_move"], row["move"])
    own, reference = details.values(tip.name, at)
    example = Position(
        rules,
        details.hand(at),
        top,
        row["suit"] if top.is_wild and row["decision"] != "name_suit" else None,
        [Mark(moves[0], "better", GOOD), Mark(moves[1], "played", BAD)],
        [
            f"The next player has {counted(row['next_hand_size'], 'card')}.",
            *why(tip, rules, moves, [int(reference), int(own)]),
        ],
    )
    figures = {"tip": str(tip), "sentence": sentence(tip, rules)}
    figures |= costs_by(rows, [], record).to_dict("records")[0]  # type: ignore[arg-type]
    figures["example"] = f"With {example}: {moves[0]}, and not {moves[1]}."
    return Suggestion(figures | {"game": row["game"], "turn": row["turn"]}, example)


def _plainest(tip: Tip, rows: pd.DataFrame, details: Details) -> int:
    """A hand of about four, early in a game, with two choices. How the game went plays no part."""
    is_wild = details.values("wild", rows.index.to_numpy())[0] > 0
    hides_a_suit = is_wild & (CARD < tip.trait.about < DECLINING)
    difficulty = (rows["hand_size"] - 4).abs() + rows["choices"] + rows["turn"] / 8
    return int((difficulty + 4 * hides_a_suit + 4 * (rows["hand_number"] > 0)).idxmin())
