"""What follows from head-to-head results: ratings, corrected verdicts and cycles."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from cardsim.stats.intervals import Estimate, Floats, X, Y, critical_value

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
