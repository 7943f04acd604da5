"""Intervals that stay valid however often one looks at them."""

import math

import numpy as np
from scipy import special

from cardsim.stats.intervals import ALPHA, Floats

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
