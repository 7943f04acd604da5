"""Choosing the tips that a review suggests.

Explaining the cost is not enough. "Get rid of your shortest suit" explains every suit that the
reference names unlike `save-the-eight`, and loses badly. So each must also help in real play.
"""

from collections.abc import Iterable

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips
from cardsim.analysis.guide.racing import Trials
from cardsim.games.context import GameContext
from cardsim.results.review.costs import costs_by
from cardsim.results.review.suggestions import CONDITIONS, Departures
from cardsim.runs.storing.record import CellRecord
from cardsim.stats.intervals import ALPHA

MOST = 3
_TRAITS_TRIED = 12
_HEATS = ((2 * _TRAITS_TRIED, 1200), (8, 6000))
"""How many tips run in each, and their games. Matches count as four."""


def tips_for(record: CellRecord, departures: Departures, workers: int) -> list[Tip]:
    """Each one's cost is shown, allowing for the number that might have been named."""
    costs, chosen = departures.rows["cost"].to_numpy().copy(), list[Tip]()
    alpha = ALPHA / (len(plain_tips()) * (1 + len(CONDITIONS)))

    def explained(tip: Tip) -> float:
        """Where the agent's own move does better by a tip, and loses, that speaks against it."""
        return float(costs @ departures.leaning(tip)) / record.games

    def is_shown(tip: Tip) -> bool:
        rows = departures.rows.assign(cost=costs)[departures.leaning(tip) > 0]
        return bool(costs_by(rows[["deal", "cost"]], [], record, alpha)["low"][0] > 0)

    shortlist = []
    for tip in sorted(plain_tips(), key=explained, reverse=True)[:_TRAITS_TRIED]:
        conditional = max((Tip(tip.end, tip.name, when) for when in CONDITIONS), key=explained)
        shortlist += [each for each in (tip, conditional) if explained(each) > 0]
    if not any(map(is_shown, shortlist)):
        return []
    gains = _gains_in_play(record, shortlist, workers)
    while gains and len(chosen) < MOST:
        tip = max(gains, key=lambda tip: min(explained(tip), gains[tip]))
        if explained(tip) > 0 and is_shown(tip):
            chosen.append(tip)
            costs[departures.leaning(tip) > 0] = 0
        gains = {other: gain for other, gain in gains.items() if other.name != tip.name}
    return chosen


def _gains_in_play(record: CellRecord, tips: Iterable[Tip], workers: int) -> dict[Tip, float]:
    """Those that are shown to help `save-the-eight` against itself, with how much."""
    cell = record.cell
    context = GameContext(cell.rules, cell.players)
    trials = Trials(context, BUILT_IN["save-the-eight"], record.plan.measure, cell.seed, workers)
    left = [tip for tip in tips if not trials.stalls((KEEP_WILDS, tip))]
    for runners, games in _HEATS:
        gains = _gains(trials, left[:runners], games / (4 if cell.rules.is_match else 1))
        left = sorted(gains, key=lambda tip: -gains[tip][0])
    return {tip: gain for tip, (gain, low) in gains.items() if low > 0}


def _gains(trials: Trials, tips: list[Tip], games: float) -> dict[Tip, tuple[float, float]]:
    """Each with the lower end of its interval. One about wilds is added to no tips at all."""
    gains: dict[Tip, tuple[float, float]] = {}
    for start in ((), (KEEP_WILDS,)):
        if tried := [tip for tip in tips if (tip.name == "wild") == (not start)]:
            leads = trials.leads(trials.play([start, *((*start, tip) for tip in tried)], games))
            gains |= dict(
                zip(tried, zip(-leads["value"], -leads["high"], strict=True), strict=True)
            )
    return gains
