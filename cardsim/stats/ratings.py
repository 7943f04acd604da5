"""What follows from head-to-head results: ratings, corrected verdicts, cycles and Nash averaging.

Two sides each pick an entrant, and get its share of the wins against the other's. An equilibrium is
a mixture that no entrant beats. Weak entrants get no weight in it, and copies share theirs.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy  # It loads `optimize` on first use, which spares most commands a tenth of a second.
from scipy import special

from cardsim.stats.intervals import ALPHA, Estimate, Floats, X, Y, critical_value

ELO_PER_LOGIT = 400 / math.log(10)
MEAN_RATING = 1500


def bradley_terry(
    pairs: Floats, folds: Floats, entrants: int, critical: float | None = None
) -> Estimate:
    """Ratings on the Elo scale, with 95% intervals for each one's distance from the mean.

    `pairs` lists who met. `folds` runs (fold, x or y, pair): the first's wins, and both one's.
    Each pair starts with half a win each, which keeps ratings finite after a clean sweep. The
    covariance is a sandwich over folds, so games that share a deal may depend on each other.
    """
    wins, games = folds[:, X].sum(axis=0) + 0.5, folds[:, Y].sum(axis=0) + 1
    sides = np.zeros((len(pairs), entrants))
    sides[np.arange(len(pairs))[:, None], pairs] = 1, -1
    strength = np.zeros(entrants)
    for _ in range(200):  # Newton's method, in steps short enough not to overshoot.
        chance = special.expit(sides @ strength)
        information = (sides.T * (games * chance * (1 - chance))) @ sides
        inverse = np.linalg.pinv(information, rtol=1e-13, hermitian=True)
        step = inverse @ (sides.T @ (wins - games * chance))
        strength += step / max(1, abs(step).max())
        if abs(step).max() < 1e-10:
            break
    filled = folds[:, Y].sum(axis=1) > 0
    used = int(filled.sum())
    scores = (folds[:, X] - folds[:, Y] * chance) @ sides
    scores -= scores.sum(axis=0) / max(used, 1) * filled[:, None]
    # One wholly surprising game for each pair keeps the intervals open when no deal differed.
    spread = scores.T @ scores * used / max(used - 1, 1) + sides.T @ sides
    error = np.sqrt(np.diag(inverse @ spread @ inverse)) * ELO_PER_LOGIT
    half = np.maximum(critical_value(used), critical or 0) * error
    rating = MEAN_RATING + (strength - strength.mean()) * ELO_PER_LOGIT
    return Estimate(rating, rating - half, rating + half)


def range_for_two(low: float, high: float, games: int) -> tuple[Floats, Floats]:
    """The lows and highs of two ratings, from those of the first one's share of these games."""
    shares = (np.array([[low, 1 - high], [high, 1 - low]]) * games + 0.5) / (games + 1)
    lows, highs = MEAN_RATING + special.logit(shares) * ELO_PER_LOGIT / 2
    return lows, highs


def holm(p_values: Floats) -> Floats:
    """Holm's adjusted p-values: those under 5% hold together with 95% confidence."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def cycles(beats: Floats) -> Iterator[list[int]]:
    """The shortest cycle through each entrant that is on one, where `beats[a, b]` if a beats b."""
    found: set[frozenset[int]] = set()
    for start in range(len(beats)):
        paths, reached = [[start]], {start}
        for path in paths:
            if beats[path[-1], start]:
                if frozenset(path) not in found:
                    found.add(frozenset(path))
                    yield path
                break
            for beaten in set(np.flatnonzero(beats[path[-1]]).tolist()) - reached:
                reached.add(beaten)
                paths.append([*path, beaten])


_RESAMPLES = 400
_TOLERANCE = 1e-7


class Equilibrium(NamedTuple):
    weight: Estimate
    share: Estimate
    """Of the wins against the mixture."""
    support: Floats
    """The part of the resamples in which each entrant has weight."""


def nash_average(pairs: Floats, folds: Floats, entrants: int) -> Equilibrium:
    """The equilibrium, with percentile intervals from resampling the folds.

    `pairs` lists who met. `folds` runs (fold, x or y, pair): the first's wins, and both one's.
    """

    def solve(totals: Floats) -> Floats:
        lead = np.zeros((entrants, entrants))
        lead[*pairs.T] = (totals[X] - totals[Y] / 2) / np.maximum(totals[Y], 1)
        weights = mixture(lead - lead.T)
        return np.stack([weights, 0.5 + (lead - lead.T) @ weights])

    found, used = solve(folds.sum(axis=0)), folds[folds[:, Y].any(axis=1)]
    if len(used) < 2:
        unknown = np.full(entrants, np.nan)
        weight, share = (Estimate(row, unknown, unknown) for row in found)
        return Equilibrium(weight, share, unknown)
    chances = np.full(len(used), 1 / len(used))
    draws = np.random.default_rng(0).multinomial(len(used), chances, _RESAMPLES)
    again = np.array([solve(totals) for totals in np.tensordot(draws, used, 1)])
    low, high = np.quantile(again, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    weight, share = map(Estimate, found, np.minimum(low, found), np.maximum(high, found))
    return Equilibrium(weight, share, (again[:, 0] > 0).mean(axis=0))


def mixture(lead: Floats) -> Floats:
    """The equilibrium of most entropy, where `lead[a, b]` is what a gains from b, and b loses."""
    weights = _any_equilibrium(lead)
    level = np.flatnonzero(lead @ weights > -_TOLERANCE)  # Only these can be in any equilibrium.
    if len(level) > np.count_nonzero(weights):
        weights[level] = _most_even(lead[:, level], weights[level])
    weights[weights < 100 * _TOLERANCE] = 0
    return np.asarray(weights / weights.sum())


def _any_equilibrium(lead: Floats) -> Floats:
    """Solve the game among a few entrants, and add whoever beats the result until nobody does."""
    chosen, weights = [int(lead.min(axis=1).argmax())], np.zeros(len(lead))
    weights[chosen] = 1
    while better := sorted(set(np.flatnonzero(lead @ weights > _TOLERANCE).tolist()) - set(chosen)):
        chosen += better
        zeros, game = np.zeros(len(chosen)), lead[np.ix_(chosen, chosen)]
        weights[chosen] = scipy.optimize.linprog(zeros, game, zeros, [zeros + 1], [1]).x
    return weights


def _most_even(lead: Floats, start: Floats) -> Floats:
    """From one equilibrium over the columns, the one of most entropy."""
    rows = lead[lead.max(axis=1) > 0]
    rows = np.unique(rows / abs(rows).max(axis=1, keepdims=True), axis=0)
    constraints = [scipy.optimize.LinearConstraint(np.ones(len(start)), 1, 1)]
    constraints += [scipy.optimize.LinearConstraint(rows, ub=_TOLERANCE)] if len(rows) else []
    found = scipy.optimize.minimize(
        lambda weights: -special.entr(np.maximum(weights, 0)).sum(),
        start,
        jac=lambda weights: np.log(np.maximum(weights, _TOLERANCE)) + 1,
        method="SLSQP",
        bounds=scipy.optimize.Bounds(0, 1),
        constraints=constraints,
        options={"ftol": 1e-13, "maxiter": 500},
    ).x
    return np.asarray(found if (lead @ found).max() < 10 * _TOLERANCE else start)
