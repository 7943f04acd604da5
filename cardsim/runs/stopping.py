"""When a cell has been played enough."""

import numpy as np

from cardsim.runs.estimates import edge, level, multiplier, verdicts
from cardsim.runs.layout import EDGE, MILESTONES, Layout
from cardsim.runs.plan import Plan
from cardsim.runs.tally import Array, Tally
from cardsim.stats import sequential
from cardsim.stats.intervals import standard_error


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
