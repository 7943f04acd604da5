"""When a cell has been played enough, and what its tally then says about each entrant."""

import numpy as np

from cardsim.experiments.layout import MEASURES, MILESTONES, WINS, Layout
from cardsim.experiments.plan import Plan
from cardsim.experiments.tally import Array, Tally
from cardsim.rules.measures import SIGNS
from cardsim.stats import sequential
from cardsim.stats.intervals import Estimate, mean_interval, rate_interval, standard_error


def multiplier(plan: Plan, deals: int) -> float | None:
    """A run that may stop on what it sees needs wider intervals than Student's."""
    return None if plan.margin is None else sequential.always_valid_multiplier(deals)


def level(sums: Array, places: Array, measure: str, critical: float | None) -> Estimate:
    """The mean of a measure for the groups whose ratios start at `places`."""
    chosen = sums[:, places + MEASURES[measure]]
    if measure == "wins":
        return rate_interval(chosen, critical)
    value, low, high = mean_interval(chosen, critical)
    return Estimate(value, np.maximum(low, 0), high)


def edge(
    layout: Layout, sums: Array, places: Array, measure: str, critical: float | None
) -> Estimate:
    """How far those groups lie above their fair share, tested deal by deal."""
    estimate = mean_interval(sums[:, places + MEASURES[measure] + 1], critical)
    return Estimate(*(part / layout.cell.players for part in estimate))


def verdicts(
    layout: Layout, sums: Array, places: Array, measure: str, critical: float | None
) -> Array:
    """For each group, "better" or "worse" than its fair share, or "undecided"."""
    gap = edge(layout, sums, places, measure, critical)
    side = (gap.low > 0).astype(int) - (gap.high < 0)
    if measure == "wins":  # Never declare what the win rate's own interval would seem to deny.
        rate = level(sums, places, measure, critical)
        fair = rate.value - gap.value
        side *= (rate.low > fair) | (rate.high < fair)
    return np.asarray(np.array(["worse", "undecided", "better"])[side * SIGNS[measure] + 1])


def reason_to_stop(plan: Plan, layout: Layout, tally: Tally) -> str | None:
    """ "decided", "margin", "precision" or "games"; None to play on."""
    may_stop = plan.precision is not None or plan.margin is not None
    if may_stop and tally.deals >= sequential.FIRST_LOOK and tally.deals in MILESTONES:
        places = layout.of_entrants(WINS)[: layout.cell.contenders]
        critical, measure = multiplier(plan, tally.deals), plan.rank_by
        # Without variance there is nothing to go by: rare deals may yet differ.
        if standard_error(tally.sums[:, places + MEASURES[measure] + 1]).any():
            if plan.margin is not None:
                gap = edge(layout, tally.sums, places, measure, critical)
                if "undecided" not in verdicts(layout, tally.sums, places, measure, critical):
                    return "decided"
                if max(-gap.low.min(), gap.high.max()) < plan.margin:
                    return "margin"
            if plan.precision is not None:
                value, low, high = level(tally.sums, places, measure, critical)
                if np.maximum(high - value, value - low).max() <= plan.precision:
                    return "precision"
    return "games" if tally.deals >= layout.deals else None
