"""Ratios with intervals, from sums over independent units."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats: TypeAlias = NDArray[Any]

ALPHA = 0.05
X, Y, XX, XY, YY = range(5)
"""The first axis of an array of sums."""


class Estimate(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


def sums_of(x: Floats, y: Floats) -> Floats:
    """The five sums, from each unit's x and y along the first axis."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    return np.stack([part.sum(axis=0) for part in (x, y, x * x, x * y, y * y)])


def sums_from_folds(totals: Floats, folds: Floats, units: int) -> Floats:
    """The five sums, where x and y of single units are lost, but known by fold over `units` units.

    `totals` has x and y over those units, or over the first of them. The other three sums are made
    up so as to give the intervals that the spread across the folds gives.
    """
    whole, used = folds.sum(axis=0), min(len(folds), units)
    with np.errstate(all="ignore"):
        spread = np.nansum((folds[:, X] - ratio(whole) * folds[:, Y]) ** 2, axis=0)
        if units > 1:
            widening = (critical_value(used) / critical_value(units)) ** 2
            spread *= widening * used / (used - 1) * (units - 1) / units
        part, value = np.nan_to_num(totals[Y] / whole[Y]), np.nan_to_num(ratio(totals))
        yy = np.nan_to_num(totals[Y] ** 2 / np.minimum(units * part, totals[Y]))
    return np.stack([totals[X], totals[Y], spread * part + value**2 * yy, value * yy, yy])


def critical_value(units: Floats | int, alpha: float = ALPHA) -> Floats:
    """Student's multiplier for a 95% interval; infinite for fewer than two units."""
    freedom = np.asarray(units) - 1
    return np.where(freedom > 0, special.stdtrit(np.maximum(freedom, 1), 1 - alpha / 2), np.inf)


def _multiplier(units: Floats, critical: float | None, alpha: float = ALPHA) -> Floats:
    """Student's, or a stopping rule's `critical` where that is larger."""
    return np.asarray(np.maximum(critical_value(units, alpha), 0 if critical is None else critical))


def ratio(sums: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(np.divide(sums[X], sums[Y]))


def effective_units(sums: Floats) -> Floats:
    """Kish's effective number of units. Those with y = 0 don't count."""
    return np.asarray(sums[Y] ** 2 / np.maximum(sums[YY], 1))


def standard_error(sums: Floats) -> Floats:
    """Of the ratio, by the delta method (Cochran, Sampling Techniques, chapter 6)."""
    value, units = ratio(sums), effective_units(sums)
    with np.errstate(all="ignore"):
        spread = sums[XX] - 2 * value * sums[XY] + value**2 * sums[YY]
        spread = np.where(spread > 1e-12 * sums[XX], spread, 0)  # Below that it is rounding.
        return np.asarray(np.sqrt(spread * units / np.maximum(units - 1, 1e-9)) / sums[Y])


def least_half_width(scale: Floats | float, units: Floats | int, alpha: float = ALPHA) -> Floats:
    """What units of a kind not yet seen could still change. No interval is narrower.

    If none of n units showed something, its share is below -ln(alpha / 2) / n. That bound is exact,
    and holds however often one looks.
    """
    return np.asarray(-math.log(alpha / 2) * scale / np.maximum(units, 1e-9))


def mean_interval(
    sums: Floats, critical: float | None = None, scale: float = 1, alpha: float = ALPHA
) -> Estimate:
    """A ratio with its interval, by default a 95% one. `critical` replaces Student's multiplier.

    `scale` is the size of one unit's value, if that may be more than the ratio shows.
    """
    value, units = ratio(sums), effective_units(sums)
    with np.errstate(all="ignore"):
        half = _multiplier(units, critical, alpha) * standard_error(sums)
        half = np.fmax(half, least_half_width(np.maximum(abs(value), max(scale, 1)), units, alpha))
        half = np.where(units > 1, half, np.inf)
        return Estimate(value, value - half, value + half)


def rate_interval(sums: Floats, critical: float | None = None) -> Estimate:
    """The same for a share from 0 to 1: Wilson's interval, for the trials that give this error."""
    rate, units = ratio(sums), effective_units(sums)
    with np.errstate(all="ignore"):
        z = _multiplier(units, critical)
        per_trial = np.nan_to_num((z * standard_error(sums)) ** 2 / (rate * (1 - rate)), nan=0)
        centre = (rate + per_trial / 2) / (1 + per_trial)
        half = np.sqrt(per_trial * rate * (1 - rate) + per_trial**2 / 4) / (1 + per_trial)
        # Units not yet seen could all be losses, or all be wins.
        low = np.minimum(centre - half, rate - least_half_width(rate, units))
        high = np.maximum(centre + half, rate + least_half_width(1 - rate, units))
        low, high = np.where(units > 1, low, 0), np.where(units > 1, high, 1)
        return Estimate(rate, np.clip(low, 0, 1), np.clip(high, 0, 1))


def p_value(sums: Floats, expected: float) -> Floats:
    """Two-sided, for the hypothesis that a share is `expected`. It is 1 where there is no data."""
    rate, units = ratio(sums), effective_units(sums)
    with np.errstate(all="ignore"):
        gap, scale = abs(rate - expected), np.maximum(rate, 1 - rate)
        least = least_half_width(scale, units) / special.ndtri(1 - ALPHA / 2)
        score = gap / np.maximum(standard_error(sums), least)
        students = 2 * special.stdtr(np.maximum(units - 1, 1), -score)
        unseen = np.minimum(2 * np.exp(-units * gap / scale), ALPHA)  # The least width's own level.
        return np.where(units > 1, np.maximum(students, unseen), 1.0)


def paired_difference(
    folds: Floats, baseline: Floats, units: int, alpha: float = ALPHA, critical: float | None = None
) -> Estimate:
    """One ratio less another, from their x and y summed over the same folds of units.

    The arrays run (fold, x or y, ...). Units that the two share cancel, and others don't.
    `units` is the number of them in the smaller sample.
    """
    used = np.minimum((folds[:, Y] > 0).sum(axis=0), (baseline[:, Y] > 0).sum(axis=0))
    with np.errstate(all="ignore"):
        values, errors = [], []
        for part in (folds, baseline):
            total = part.sum(axis=0)
            values.append(ratio(total))
            errors.append((part[:, X] - values[-1] * part[:, Y]) / total[Y])
        variance = ((errors[0] - errors[1]) ** 2).sum(axis=0) * used / np.maximum(used - 1, 1)
        scale = np.maximum(np.maximum(abs(values[0]), abs(values[1])), 1)
        half = _multiplier(used, critical, alpha) * np.sqrt(variance)
        half = np.where(used > 1, np.fmax(half, least_half_width(scale, units, alpha)), np.inf)
        difference = values[0] - values[1]
        return Estimate(difference, difference - half, difference + half)


def median_of_counts(values: Floats, counts: Floats) -> float:
    """The lower median of a histogram; NaN if it is empty."""
    running = np.cumsum(counts)
    if not len(running) or not running[-1]:
        return math.nan
    return float(values[np.searchsorted(running, running[-1] / 2)])


_TUNED_FOR = 1000
"""The prior's weight in units. The boundary is tightest at about eight times as many."""
FIRST_LOOK = 200
"""Before so many units the variance is too rough to stop on."""


def always_valid_multiplier(units: int) -> float:
    """What to multiply a standard error by, so that 95% of runs never once miss the truth.

    This is Robbins's normal-mixture boundary with the variance estimated: an asymptotic
    confidence sequence (Waudby-Smith and others, "Time-uniform central limit theory").
    """
    growth = units / _TUNED_FOR + 1
    return math.sqrt((1 + _TUNED_FOR / units) * math.log(growth / ALPHA**2))


def always_valid_p_value(p_values: Floats, units: int) -> Floats:
    """From an ordinary p-value, the smallest `ALPHA` at which that boundary would be crossed."""
    squares, growth = special.ndtri(p_values / 2) ** 2, units / _TUNED_FOR + 1
    return np.asarray(
        np.minimum(math.sqrt(growth) * np.exp(-squares / 2 / (1 + _TUNED_FOR / units)), 1)
    )
