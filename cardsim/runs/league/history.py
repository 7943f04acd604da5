"""How the new version of a member does, against the same rivals as the old on the same deals."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardsim.rules.measures import measures_of
from cardsim.runs.layout import MEAN
from cardsim.runs.league import pairings
from cardsim.runs.plan import Change, Entrant, Gain, Plan
from cardsim.runs.store import RunFolder
from cardsim.runs.tally import Array
from cardsim.stats.intervals import paired_difference, ratio


def changes_between(old: Plan, new: Plan, folder: RunFolder) -> Iterator[Change]:
    """A rival counts as the same if it plays the same, though its file may have been edited."""
    before = {entrant.name: entrant for entrant in old.cells[0].entrants}
    stayed = [(before[e.name], e) for e in new.cells[0].entrants if e.name in before]
    changed = [now.name for was, now in stayed if _version(old, was) != _version(new, now)]
    same = [now.name for was, now in stayed if old.member(was).play == new.member(now).play]
    assert old.league is not None
    for name in changed:
        rivals = [rival for rival in same if rival != name]
        version = 2 + sum(change.agent == name for change in old.league.history)
        gains = _gains(old, new, folder, name, rivals) if rivals else {}
        yield Change(agent=name, version=version, rivals=tuple(rivals), gains=gains)


def _version(plan: Plan, entrant: Entrant) -> object:
    return entrant.digest, entrant.parameters, plan.member(entrant).identity


def _gains(
    old: Plan, new: Plan, folder: RunFolder, name: str, rivals: Sequence[str]
) -> dict[str, Gain]:
    (before, deals), (after, _) = (_folds(plan, folder, name, rivals) for plan in (old, new))
    gains = {}
    for measure in (each for each in measures_of(new.cells[0].rules) if each.sign):
        then, now = before[..., MEAN[measure]], after[..., MEAN[measure]]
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
