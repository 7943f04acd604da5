"""What a tally's sums say: means, edges and verdicts, and whether enough has been played."""

import numpy as np

from cardsim.rules.measures import Measure
from cardsim.runs.planning.plan import Plan
from cardsim.runs.sums.tally import MILESTONES, Array, Layout, Tally
from cardsim.stats import intervals
from cardsim.stats.intervals import (
    ALPHA,
    Estimate,
    least_half_width,
    mean_interval,
    rate_interval,
    ratio,
    standard_error,
)


def multiplier(plan: Plan, deals: int) -> float | None:
    """A run that may stop on what it sees needs wider intervals than Student's."""
    return None if plan.margin is None else intervals.always_valid_multiplier(deals)


def level(
    layout: Layout, sums: Array, groups: Array, measure: Measure, critical: float | None
) -> Estimate:
    """The mean of a measure for the groups whose ratios start at `groups`."""
    chosen = sums[:, groups + layout.mean(measure)]
    if measure.is_rate:
        return rate_interval(chosen, critical)
    value, low, high = mean_interval(chosen, critical)
    return Estimate(value, np.maximum(low, 0), high)


def edge(
    layout: Layout,
    sums: Array,
    groups: Array,
    measure: Measure,
    critical: float | None,
    alpha: float = ALPHA,
) -> Estimate:
    """How far those groups lie above their fair share, tested deal by deal."""
    estimate = mean_interval(sums[:, groups + layout.edge(measure)], critical, alpha=alpha)
    return Estimate(*(part / layout.cell.players for part in estimate))


def difference(layout: Layout, sums: Array, measure: Measure, critical: float | None) -> Estimate:
    """In the mode "against", the first agent's mean less the second's, deal by deal."""
    assert layout.difference_group is not None
    scale = ratio(sums[:, layout.entrant_groups[:2] + layout.mean(measure)]).max()
    return mean_interval(sums[:, [layout.difference_group + layout.mean(measure)]], critical, scale)


def side_of(gap: Estimate) -> Array:
    """1 where an interval lies above zero, -1 where it lies below, and otherwise 0."""
    return np.asarray(np.greater(gap.low, 0).astype(int) - (gap.high < 0))


def in_a_word(side: Array) -> Array:
    return np.asarray(np.array(["worse", "undecided", "better"])[side + 1])


def verdicts(
    layout: Layout,
    sums: Array,
    groups: Array,
    measure: Measure,
    critical: float | None,
    alpha: float = ALPHA,
) -> Array:
    """For each group, "better" or "worse" than its fair share, or "undecided".

    `alpha` is the chance that any of them is wrong. Of two groups, each mirrors the other.
    """
    gap = edge(
        layout, sums, groups, measure, critical, alpha / (len(groups) if len(groups) > 2 else 1)
    )
    side = side_of(gap)
    if measure.is_rate:  # Never declare what the win rate's own interval would seem to deny.
        rate = level(layout, sums, groups, measure, critical)
        fair = rate.value - gap.value
        side *= (rate.low > fair) | (rate.high < fair)
    return in_a_word(side * measure.sign)


def reason_to_stop(plan: Plan, layout: Layout, tally: Tally) -> str | None:
    """One of "decided", "margin", "precision" or "games"; None to play on."""
    early = _rule_met(plan, layout, tally.deals, tally.sums)
    return early or ("games" if tally.deals >= layout.deals else None)


def overshoots(plan: Plan, layout: Layout, tally: Tally) -> bool:
    """Whether the plan, played from the start, would have stopped short of this tally."""
    looks = zip(MILESTONES, tally.running, strict=False)
    return tally.deals > layout.deals or any(
        _rule_met(plan, layout, deals, sums) for deals, sums in looks if deals < tally.deals
    )


def _rule_met(plan: Plan, layout: Layout, deals: int, sums: Array) -> str | None:
    if not plan.stops_early or deals < intervals.FIRST_LOOK or deals not in MILESTONES:
        return None
    critical, measure = multiplier(plan, deals), plan.measure
    if layout.difference_group:
        tested = np.array([layout.difference_group + layout.mean(measure)])
        shown = gap = difference(layout, sums, measure, critical)
        is_decided = bool(side_of(gap).all())
    else:
        groups = layout.entrant_groups[: layout.cell.contenders]
        tested, shown = (
            groups + layout.edge(measure),
            level(layout, sums, groups, measure, critical),
        )
        gap = edge(layout, sums, groups, measure, critical)
        is_decided = "undecided" not in verdicts(layout, sums, groups, measure, critical)
    if not standard_error(sums[:, tested]).any():  # A deal that differs could change this much.
        unseen = least_half_width(
            np.max(level(layout, sums, layout.entrant_groups, measure, None).value), deals
        )
        if unseen >= max(plan.margin or 0, plan.precision or 0):
            return None
    if plan.margin is not None and is_decided:
        return "decided"
    if plan.margin is not None and max(-gap.low.min(), gap.high.max()) < plan.margin:
        return "margin"
    reach = np.maximum(shown.high - shown.value, shown.value - shown.low).max()
    return "precision" if plan.precision is not None and reach <= plan.precision else None
