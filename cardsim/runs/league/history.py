"""How the new version of a member does, against the same rivals as the old on the same deals."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardsim.runs.league import pairings
from cardsim.runs.planning.plan import Change, Entrant, Gain, Plan
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Array
from cardsim.stats.intervals import paired_difference, ratio


def changes_between(old: Plan, new: Plan, folder: RunFolder) -> Iterator[Change]:
    """A member that doesn't repeat shares no deals, so it has no part in this."""
    before, after = (
        {each.name: each for each in plan.cells[0].entrants if each.deal_seed is None}
        for plan in (old, new)
    )
    stayed = [(before[name], entrant) for name, entrant in after.items() if name in before]
    changed = [now.name for was, now in stayed if old.member(was).key != new.member(now).key]
    same = [
        now.name
        for was, now in stayed
        if now.name not in changed or _plays_alike(old, was, new, now, folder)
    ]
    assert old.league is not None
    for name in changed:
        rivals = [rival for rival in same if rival != name]
        version = 2 + sum(change.agent == name for change in old.league.history)
        gains = _gains(old, new, folder, name, rivals) if rivals else {}
        yield Change(agent=name, version=version, rivals=tuple(rivals), gains=gains)


def _plays_alike(old: Plan, was: Entrant, new: Plan, now: Entrant, folder: RunFolder) -> bool:
    """Whether an edit to its code, as to another agent in its file, has left its sample alone."""
    if was.parameters != now.parameters or was.other_data(now):
        return False
    samples = (
        pairings.sample(plan.cells[0], folder, entrant, plan.member(entrant))
        for plan, entrant in ((old, was), (new, now))
    )
    then, since = (pairings.as_stored(each, False).tally.fingerprints for each in samples)
    return bool(len(then)) and np.array_equal(then, since[: len(then)])


def _gains(
    old: Plan, new: Plan, folder: RunFolder, name: str, rivals: Sequence[str]
) -> dict[str, Gain]:
    (before, deals), (after, _) = (_folds(plan, folder, name, rivals) for plan in (old, new))
    gains = {}
    layout = Layout(new, 0)
    for measure in (each for each in layout.cell.measures if each.sign):
        then, now = before[..., layout.mean(measure)], after[..., layout.mean(measure)]
        _, low, high = map(float, paired_difference(now, then, deals))
        is_known = np.isfinite(high - low)
        gains[measure.name] = Gain(
            before=float(ratio(then.sum(axis=0))),
            after=float(ratio(now.sum(axis=0))),
            low=low if is_known else None,
            high=high if is_known else None,
        )
    return gains


def _folds(plan: Plan, folder: RunFolder, name: str, rivals: Sequence[str]) -> tuple[Array, int]:
    """A member's group of ratios by fold, over its pairings with these rivals; and their deals."""
    names, parts = plan.cells[0].names, []
    for rival in rivals:
        first, second = sorted((names.index(name), names.index(rival)))
        part = pairings.as_stored(pairings.pairing(plan, folder, (first, second)))
        group = part.layout.entrant_groups[part.cell.names.index(name)]
        parts.append(part.tally.folds[..., group : group + part.layout.width])
    return np.sum(parts, axis=0), part.tally.deals
