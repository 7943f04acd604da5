"""When a cell has been played enough, and what its tally then says about each entrant."""

import numpy as np

from cardsim.rules.measures import Measure
from cardsim.runs.layout import EDGE, MEAN, MILESTONES, Layout
from cardsim.runs.plan import Plan
from cardsim.runs.tally import Array, Tally
from cardsim.stats import sequential
from cardsim.stats.intervals import Estimate, mean_interval, rate_interval, standard_error


def multiplier(plan: Plan, deals: int) -> float | None:
    """A run that may stop on what it sees needs wider intervals than Student's."""
    return None if plan.margin is None else sequential.always_valid_multiplier(deals)


def level(sums: Array, groups: Array, measure: Measure, critical: float | None) -> Estimate:
    """The mean of a measure for the groups whose ratios start at `groups`."""
    chosen = sums[:, groups + MEAN[measure]]
    if measure.is_rate:
        return rate_interval(chosen, critical)
    value, low, high = mean_interval(chosen, critical)
    return Estimate(value, np.maximum(low, 0), high)


def edge(
    layout: Layout, sums: Array, groups: Array, measure: Measure, critical: float | None
) -> Estimate:
    """How far those groups lie above their fair share, tested deal by deal."""
    estimate = mean_interval(sums[:, groups + EDGE[measure]], critical)
    return Estimate(*(part / layout.cell.players for part in estimate))


def verdicts(
    layout: Layout, sums: Array, groups: Array, measure: Measure, critical: float | None
) -> Array:
    """For each group, "better" or "worse" than its fair share, or "undecided"."""
    gap = edge(layout, sums, groups, measure, critical)
    side = (gap.low > 0).astype(int) - (gap.high < 0)
    if measure.is_rate:  # Never declare what the win rate's own interval would seem to deny.
        rate = level(sums, groups, measure, critical)
        fair = rate.value - gap.value
        side *= (rate.low > fair) | (rate.high < fair)
    return np.asarray(np.array(["worse", "undecided", "better"])[side * measure.sign + 1])


def reason_to_stop(plan: Plan, layout: Layout, tally: Tally) -> str | None:
    """ "decided", "margin", "precision" or "games"; None to play on."""
    early = _rule_met(plan, layout, tally.deals, tally.sums)
    return early or ("games" if tally.deals >= layout.deals else None)


def overshoots(plan: Plan, layout: Layout, tally: Tally) -> bool:
    """Whether the plan, played from the start, would have stopped short of this tally."""
    looks = zip(MILESTONES, tally.running, strict=False)
    return tally.deals > layout.deals or any(
        _rule_met(plan, layout, deals, sums) for deals, sums in looks if deals < tally.deals
    )


def _rule_met(plan: Plan, layout: Layout, deals: int, sums: Array) -> str | None:
    if not plan.stops_early or deals < sequential.FIRST_LOOK or deals not in MILESTONES:
        return None
    groups = layout.entrant_groups[: layout.cell.contenders]
    critical, measure = multiplier(plan, deals), plan.measure
    # Without variance there is nothing to go by: rare deals may yet differ.
    if not standard_error(sums[:, groups + EDGE[measure]]).any():
        return None
    if plan.margin is not None:
        if "undecided" not in verdicts(layout, sums, groups, measure, critical):
            return "decided"
        gap = edge(layout, sums, groups, measure, critical)
        if max(-gap.low.min(), gap.high.max()) < plan.margin:
            return "margin"
    if plan.precision is not None:
        value, low, high = level(sums, groups, measure, critical)
        if np.maximum(high - value, value - low).max() <= plan.precision:
            return "precision"
    return None
