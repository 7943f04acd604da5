"""Nash averaging (Balduzzi, Tuyls, Pérolat and Graepel, "Re-evaluating evaluation", 2018).

Two sides each pick an entrant, and get its share of the wins against the other's. An equilibrium is
a mixture that no entrant beats. Weak entrants get no weight in it, and copies share theirs.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from cardsim.stats.intervals import ALPHA, Estimate, Floats, X, Y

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
        weights[chosen] = optimize.linprog(zeros, game, zeros, [zeros + 1], [1]).x
    return weights


def _most_even(lead: Floats, start: Floats) -> Floats:
    """From one equilibrium over the columns, the one of most entropy."""
    rows = lead[lead.max(axis=1) > 0]
    rows = np.unique(rows / abs(rows).max(axis=1, keepdims=True), axis=0)
    constraints = [optimize.LinearConstraint(np.ones(len(start)), 1, 1)]
    constraints += [optimize.LinearConstraint(rows, ub=_TOLERANCE)] if len(rows) else []
    found = optimize.minimize(
        lambda weights: -special.entr(np.maximum(weights, 0)).sum(),
        start,
        jac=lambda weights: np.log(np.maximum(weights, _TOLERANCE)) + 1,
        method="SLSQP",
        bounds=optimize.Bounds(0, 1),
        constraints=constraints,
        options={"ftol": 1e-13, "maxiter": 500},
    ).x
    return np.asarray(found if (lead @ found).max() < 10 * _TOLERANCE else start)
