"""What a tally's sums say about entrants or seats: their means, their edges and their verdicts."""

import numpy as np

from cardsim.rules.measures import Measure
from cardsim.runs.planning.plan import Plan
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Array
from cardsim.stats import sequential
from cardsim.stats.intervals import ALPHA, Estimate, mean_interval, rate_interval, ratio


def multiplier(plan: Plan, deals: int) -> float | None:
    """A run that may stop on what it sees needs wider intervals than Student's."""
    return None if plan.margin is None else sequential.always_valid_multiplier(deals)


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
