"""When a cell has been played enough."""

import numpy as np

from cardsim.runs.planning.plan import Plan
from cardsim.runs.sums.estimates import difference, edge, level, multiplier, side_of, verdicts
from cardsim.runs.sums.layout import MILESTONES, Layout
from cardsim.runs.sums.tally import Array, Tally
from cardsim.stats import sequential
from cardsim.stats.intervals import least_half_width, standard_error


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
    if not plan.stops_early or deals < sequential.FIRST_LOOK or deals not in MILESTONES:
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
