"""Choosing the tips that a review suggests.

Explaining the cost is not enough. "Get rid of your shortest suit" explains every suit that the
reference names unlike `save-the-eight`, and loses badly. So each must also help in real play.
"""

from typing import NamedTuple

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips
from cardsim.analysis.guide.racing import Races, Tips
from cardsim.engine.players import MAX_TIPS
from cardsim.games.context import GameContext
from cardsim.results.review.costs import costs_by
from cardsim.results.review.suggestions import CONDITIONS, Departures, PlacedTip
from cardsim.runs.storing.record import CellRecord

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
    costs, chosen = departures.rows["cost"].to_numpy().copy(), list[PlacedTip]()

    def explained(tip: Tip) -> float:
        """Where the agent's own move does better by a tip, and loses, that speaks against it."""
        return float(costs @ departures.leaning(tip)) / record.games

    def is_shown(tip: Tip) -> bool:
        rows = departures.rows[["deal"]].assign(cost=costs)[departures.leaning(tip) > 0]
        return bool(costs_by(rows, [], record)["low"][0] > 0)

    shortlist = []
    ranked = sorted(plain_tips(), key=explained, reverse=True)
    for tip in (ranked[n] for n in _leaders(ranked, _TRAITS_TRIED)):
        conditional = max((Tip(tip.end, tip.name, when) for when in CONDITIONS), key=explained)
        shortlist += [each for each in (tip, conditional) if explained(each) > 0]
    if not any(map(is_shown, shortlist)):
        return []
    own = agent._tips if isinstance(agent, Strategy) and len(agent._tips) < MAX_TIPS else None
    gains = _gains_in_play(record, [a for tip in shortlist for a in _additions(tip, own)], workers)
    while gains and len(chosen) < MOST:
        best = max(gains, key=lambda each: (min(explained(each.tip), gains[each]), gains[each]))
        if explained(best.tip) > 0 and is_shown(best.tip):
            chosen.append(PlacedTip(best.tip, None if own is None else best.place + 1))
            costs[departures.leaning(best.tip) > 0] = 0
        gains = {other: gain for other, gain in gains.items() if other.tip.name != best.tip.name}
    return chosen


def _leaders(ranked: list[Tip], most: int) -> list[int]:
    """The places of the first few, and of each kind's first. Like tips would crowd those out."""
    kinds = [tip.trait.about for tip in ranked]
    return [n for n, kind in enumerate(kinds) if n < most or kind not in kinds[:n]]


def _additions(tip: Tip, own: Tips | None) -> list[_Addition]:
    """A strategy's own list gets it early or last. For any other agent, a plain list stands in."""
    if own is None:
        own = () if tip.name == "wild" else (KEEP_WILDS,)
    early = own.index(KEEP_WILDS) + 1 if KEEP_WILDS in own else 0
    return [_Addition(own, tip, place) for place in sorted({early, len(own)})]


def _gains_in_play(
    record: CellRecord, additions: list[_Addition], workers: int
) -> dict[_Addition, float]:
    """Those that are shown to help against `save-the-eight`, with how much."""
    cell = record.cell
    context = GameContext(cell.rules, cell.players)
    trials = Races(context, BUILT_IN["save-the-eight"], record.plan.measure, cell.seed, workers)
    length = 4 if cell.rules.is_match else 1
    heat = _gains(trials, [a for a in additions if not trials.stalls(a.made())], _HEAT / length)
    ranked = sorted(heat, key=lambda each: -heat[each][0])
    finalists = [ranked[n] for n in _leaders([each.tip for each in ranked], _FINALISTS)]
    final = _gains(trials, finalists, _FINAL / length)
    return {each: gain for each, (gain, low) in final.items() if low > 0}


def _gains(
    trials: Races, additions: list[_Addition], games: float
) -> dict[_Addition, tuple[float, float]]:
    """Each with the lower end of its interval."""
    gains: dict[_Addition, tuple[float, float]] = {}
    for start in dict.fromkeys(each.tips for each in additions):
        tried = [each for each in additions if each.tips == start]
        leads = trials.leads(trials.play([start, *(each.made() for each in tried)], games))
        gains |= dict(zip(tried, zip(-leads["value"], -leads["high"], strict=True), strict=True))
    return gains
