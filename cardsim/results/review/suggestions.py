"""Tips as explanations of a review's cost.

A tip explains a decision where the reference's move does better by it than the agent's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cardsim.agents.tips.tip import Clause, Tip, read_condition
from cardsim.agents.tips.wording import sentence, why
from cardsim.engine.native.records import Array
from cardsim.games.traits.declaring import CARD, DECLINING, HAND, TABLE
from cardsim.results.review.costs import costs_by
from cardsim.results.review.details import Details
from cardsim.rules.options import pack_of
from cardsim.rules.positions import BAD, GOOD, Mark, Position
from cardsim.runs.storing.record import CellRecord
from cardsim.support.text import counted

CONDITIONS: dict[tuple[Clause, ...], Callable[[pd.DataFrame], Any]] = {
    read_condition("next_cards <= 2"): lambda rows: rows["next_hand_size"] <= 2,
    read_condition("next_cards >= 3"): lambda rows: rows["next_hand_size"] >= 3,
    read_condition("own_cards <= 3"): lambda rows: rows["hand_size"] <= 3,
    read_condition("own_cards >= 4"): lambda rows: rows["hand_size"] >= 4,
}
"""Those that a suggestion may have, each with the rows in which it holds."""


class PlacedTip(NamedTuple):
    tip: Tip
    place: int | None
    """Its number in the list of an agent that is a strategy."""


@dataclass(frozen=True)
class Suggestion:
    figures: dict[str, Any]
    """Its row in `Review.suggestions`."""
    example: Position


class Departures:
    """The decisions at which the agent and the reference differ."""

    def __init__(self, record: CellRecord, decisions: pd.DataFrame, details: Details) -> None:
        self._record, self._details = record, details
        self.rows = decisions[decisions["departure"] != "agrees"]
        self._signs: dict[str, Array] = {}
        self._holding = {when: holds(self.rows).to_numpy() for when, holds in CONDITIONS.items()}
        self._both_lay, self._are_alike = self._gains("declines") == 0, self._gains("wild") == 0

    def _gains(self, trait: str) -> Array:
        """Whether the reference's move has more of a trait, or less."""
        if trait not in self._signs:
            own, reference = self._details.values(trait, self.rows.index.to_numpy())
            self._signs[trait] = np.sign(reference - own).astype(np.int8)
        return self._signs[trait]

    def leaning(self, tip: Tip) -> Array:
        """For each row, 1 if the tip asks for the reference's move, and -1 if for the agent's."""
        leaning = self._gains(tip.name) * np.int8(tip.sign)
        if tip.trait.about != DECLINING:
            leaning *= self._both_lay
        if tip.trait.about in (HAND, TABLE) or tip.name == "points":
            leaning *= self._are_alike  # Or it would be a roundabout way to speak of wilds.
        return leaning * self._holding[tip.when] if tip.when else leaning

    def suggestions(self, tips: Sequence[PlacedTip]) -> Iterator[Suggestion]:
        """No decision counts for two of them."""
        is_open = np.ones(len(self.rows), bool)
        for tip, place in tips:
            explained = is_open & (self.leaning(tip) > 0)
            yield _suggestion(tip, place, self.rows[explained], self._details, self._record)
            is_open &= ~explained


def _suggestion(
    tip: Tip, place: int | None, rows: pd.DataFrame, details: Details, record: CellRecord
) -> Suggestion:
    rules, at = record.cell.rules, _plainest(tip, rows, details)
    row = rows.loc[at].to_dict()
    top, moves = pack_of(rules).parse([row["top"]])[0], (row["reference_move"], row["move"])
    own, reference = details.values(tip.trait.shown_by, at)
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
    figures: dict[str, Any] = {"tip": str(tip), "place": place, "sentence": sentence(tip, rules)}
    figures |= costs_by(rows, [], record).to_dict("records")[0]  # type: ignore[arg-type]
    figures["example"] = f"Holding {example}, choose {moves[0]} and not {moves[1]}."
    return Suggestion(figures | {"game": row["game"], "turn": row["turn"]}, example)


def _plainest(tip: Tip, rows: pd.DataFrame, details: Details) -> int:
    """A hand of about four, early in a game, with two choices. How the game went plays no part."""
    is_wild = details.values("wild", rows.index.to_numpy())[0] > 0
    hides_a_suit = is_wild & (CARD < tip.trait.about < DECLINING)
    own, reference = details.values(tip.trait.shown_by, rows.index.to_numpy())
    is_unexplained = tip.sign * (reference - own) <= 0
    difficulty = (
        8 * is_unexplained + (rows["hand_size"] - 4).abs() + rows["choices"] + rows["turn"] / 8
    )
    return int((difficulty + 4 * hides_a_suit + 4 * (rows["hand_number"] > 0)).idxmin())
