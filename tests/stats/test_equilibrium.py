import itertools

import numpy as np
import pytest

from cardsim.stats.ratings import mixture, nash_average

CIRCLE = np.array([[0, 0.1, -0.2], [-0.1, 0, 0.3], [0.2, -0.3, 0]])
WEIGHTS = np.array([3, 2, 1]) / 6
"""In a circle of three, each one's weight is in proportion to the margin between the other two."""


def folds_of(lead, games, rng):
    pairs = np.array(list(itertools.combinations(range(len(lead)), 2)))
    wins = rng.binomial(games, 0.5 + lead[*pairs.T], (128, len(pairs)))
    return pairs, np.stack([wins, np.full_like(wins, games)], axis=1).astype(float)


def test_a_circle_keeps_its_weights_among_copies_and_weak_entrants():
    assert np.allclose(mixture(CIRCLE), WEIGHTS)
    copied = CIRCLE[np.ix_(*[[0, 1, 2, 1, 1]] * 2)]
    lead = np.pad(copied, (0, 1))
    lead[:5, 5], lead[5, :5] = 0.05, -0.05
    assert np.allclose(mixture(lead), [1 / 2, 1 / 9, 1 / 6, 1 / 9, 1 / 9, 0], atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_nobody_beats_the_mixture_and_the_order_does_not_matter_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    for size in range(2, 14):
        lead = np.triu(rng.integers(-2, 3, (size, size)), 1) / 10
        lead -= lead.T
        weights, order = mixture(lead), rng.permutation(size)
        assert weights.sum() == pytest.approx(1) and (lead @ weights).max() < 1e-4
        assert np.allclose(mixture(lead[np.ix_(order, order)]), weights[order], atol=1e-3)


def test_the_intervals_of_a_circle_are_as_wide_as_its_weights_vary():
    rng = np.random.default_rng(1)
    pairs, folds = folds_of(CIRCLE, 50, rng)
    found = nash_average(pairs, folds, 3)
    assert np.allclose(found.share.value, 0.5) and (found.support == 1).all()
    margins = rng.binomial(6400, 0.5 + abs(CIRCLE[[1, 0, 0], [2, 2, 1]]), (20_000, 3)) / 6400 - 0.5
    error = (margins / margins.sum(axis=1, keepdims=True)).std(axis=0)
    assert (abs(found.weight.value - WEIGHTS) < 4 * error).all()
    # 128 folds and 400 resamples each leave a width a relative error of about 6%.
    assert np.allclose((found.weight.high - found.weight.low) / (3.92 * error), 1, atol=0.3)


def test_between_equals_the_mixture_is_not_sure():
    found = nash_average(*folds_of(np.zeros((2, 2)), 50, np.random.default_rng(0)), 2)
    assert (found.weight.low == 0).all() and (found.weight.high == 1).all()
