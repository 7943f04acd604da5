"""The tips that a review suggests, as explanations of its cost.

A tip explains a decision where the reference's move does better by it than the agent's.

Explaining the cost is not enough. "Get rid of your shortest suit" explains every suit that the
reference names unlike `save-the-eight`, and loses badly. So each must also help in real play.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import (
    KEEP_WILDS,
    Clause,
    Tip,
    plain_tips,
    read_condition,
    stand_in_for,
)
from cardsim.agents.tips.wording import sentence, why
from cardsim.coaching.guide.gains import Races, Tips
from cardsim.coaching.review.decisions import Details, costs_by
from cardsim.engine.loop import MAX_TIPS
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.games.trait_declarations import CARD, DECLINING, HAND, TABLE
from cardsim.rules.options import pack_of
from cardsim.rules.positions import BAD, GOOD, Mark, Position
from cardsim.runs.storing.folder import CellRecord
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
    gain: Sequence[float] = (math.nan,) * 3
    """What it gained in a trial of its own, with the ends of the interval."""


@dataclass(frozen=True)
class Suggestion:
    figures: dict[str, Any]
    """Its row in `Review.suggestions`."""
    example: Position


class Departures:
    """The decisions at which the agent and the reference differ."""

    def __init__(self, record: CellRecord, decisions: pd.DataFrame, details: Details) -> None:
        self._record, self._details, self.traits = record, details, details.traits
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
        if tip.decision:
            leaning *= (self.rows["decision"] == tip.decision).to_numpy()
        return leaning * self._holding[tip.when] if tip.when else leaning

    def suggestions(self, tips: Sequence[PlacedTip]) -> Iterator[Suggestion]:
        """No decision counts for two of them."""
        is_open = np.ones(len(self.rows), bool)
        for placed in tips:
            explained = is_open & (self.leaning(placed.tip) > 0)
            yield _suggestion(placed, self.rows[explained], self._details, self._record)
            is_open &= ~explained


def _suggestion(
    placed: PlacedTip, rows: pd.DataFrame, details: Details, record: CellRecord
) -> Suggestion:
    tip, place, gain = placed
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
    words = sentence(tip, rules, record.cell.players)
    figures: dict[str, Any] = {"tip": str(tip), "place": place, "sentence": words}
    figures |= dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True))
    figures |= costs_by(rows, [], record).to_dict("records")[0]  # type: ignore[arg-type]
    figures["example"] = f"Holding {example}, choose {moves[0]} and not {moves[1]}."
    return Suggestion(figures | {"game": row["game"], "turn": row["turn"]}, example)


def _plainest(tip: Tip, rows: pd.DataFrame, details: Details) -> int:
    """A hand of about four, early in a game, with two choices. How the game went plays no part."""
    is_wild = details.values("wild", rows.index.to_numpy())[0] > 0
    hides_a_suit = is_wild & (CARD < tip.trait.about < DECLINING)
    difficulty = (rows["hand_size"] - 4).abs() + rows["choices"] + rows["turn"] / 8
    return int((difficulty + 4 * hides_a_suit + 4 * (rows["hand_number"] > 0)).idxmin())


MOST = 3
_TRAITS_TRIED = 12
_FINALISTS = 7
_HEAT, _FINAL = 1200, 6000
"""Their games. Matches count as four."""


class _Addition(NamedTuple):
    tips: Tips
    tip: Tip
    place: int

    def made(self) -> Tips:
        return (*self.tips[: self.place], self.tip, *self.tips[self.place :])


def tips_for(
    record: CellRecord, departures: Departures, agent: Agent, workers: int
) -> list[PlacedTip]:
    """Each one's cost is shown. The trial in play guards against the luck of many candidates."""
    costs, chosen = departures.rows["cost"].to_numpy().copy(), list[_Addition]()

    def explained(tip: Tip) -> float:
        """Where the agent's own move does better by a tip, and loses, that speaks against it."""
        return float(costs @ departures.leaning(tip)) / record.games

    def is_shown(tip: Tip) -> bool:
        rows = departures.rows[["deal"]].assign(cost=costs)[departures.leaning(tip) > 0]
        return bool(costs_by(rows, [], record)["low"][0] > 0)

    shortlist = []
    known = (tip for tip in plain_tips(record.cell.rules) if tip.name in departures.traits)
    by_advice = {(tip.end, tip.name): tip for tip in sorted(known, key=explained)}
    ranked = sorted(by_advice.values(), key=explained, reverse=True)
    for tip in (ranked[n] for n in _leaders(ranked, _TRAITS_TRIED)):
        conditional = max((replace(tip, when=when) for when in CONDITIONS), key=explained)
        shortlist += [each for each in (tip, conditional) if explained(each) > 0]
    if not any(map(is_shown, shortlist)):
        return []
    own = agent._tips if isinstance(agent, Strategy) and len(agent._tips) < MAX_TIPS else None
    cell, length = record.cell, 4 if record.cell.rules.is_match else 1
    context = GameContext(cell.rules, cell.players)
    trials = Races(context, BUILT_IN["save-the-eight"], record.plan.measure, cell.seed, workers)
    gains = _gains_in_play(trials, [a for tip in shortlist for a in _additions(tip, own)], length)
    while gains and len(chosen) < MOST:
        best = max(gains, key=lambda each: (min(explained(each.tip), gains[each]), gains[each]))
        if explained(best.tip) > 0 and is_shown(best.tip):
            chosen.append(best)
            costs[departures.leaning(best.tip) > 0] = 0
        gains = {other: gain for other, gain in gains.items() if not _overlap(other.tip, best.tip)}
    # The trial that chose them flatters them, so their gains are from new games.
    measured = _gains(trials, chosen, _FINAL / length)
    return [PlacedTip(a.tip, None if own is None else a.place + 1, measured[a]) for a in chosen]


def _overlap(one: Tip, other: Tip) -> bool:
    """The tips that count what the next player could follow all say much the same."""
    counting = (tip.trait.about == TABLE and tip.trait.needs_counting for tip in (one, other))
    return one.name == other.name or all(counting)


def _leaders(ranked: list[Tip], most: int) -> list[int]:
    """The places of the first few, and of each kind's first. Like tips would crowd those out."""
    kinds = [tip.trait.about for tip in ranked]
    return [n for n, kind in enumerate(kinds) if n < most or kind not in kinds[:n]]


def _additions(tip: Tip, own: Tips | None) -> list[_Addition]:
    """A strategy's own list gets it early or last. For any other agent, a plain list stands in."""
    if own is None:
        own = stand_in_for(tip)
    early = own.index(KEEP_WILDS) + 1 if KEEP_WILDS in own else 0
    return [_Addition(own, tip, place) for place in sorted({early, len(own)})]


def _gains_in_play(
    trials: Races, additions: list[_Addition], length: int
) -> dict[_Addition, float]:
    """Those that are shown to help against `save-the-eight`, with how much."""
    heat = _gains(trials, [a for a in additions if not trials.stalls(a.made())], _HEAT / length)
    ranked = sorted(heat, key=lambda each: -heat[each][0])
    finalists = [ranked[n] for n in _leaders([each.tip for each in ranked], _FINALISTS)]
    final = _gains(trials, finalists, _FINAL / length)
    return {each: gain for each, (gain, low, _) in final.items() if low > 0}


def _gains(trials: Races, additions: list[_Addition], games: float) -> dict[_Addition, list[float]]:
    """Each with the ends of its interval."""
    gains: dict[_Addition, list[float]] = {}
    for start in dict.fromkeys(each.tips for each in additions):
        tried = [each for each in additions if each.tips == start]
        leads = trials.leads(trials.play([start, *(each.made() for each in tried)], games))
        gains |= dict(
            zip(tried, (-leads[["value", "high", "low"]]).to_numpy().tolist(), strict=True)
        )
    return gains
