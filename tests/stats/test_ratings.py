"""Ratings, Holm's correction and cycles against choix, statsmodels and SciPy."""

import itertools

import choix
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special
from scipy.sparse.csgraph import connected_components, shortest_path
from statsmodels.stats.multitest import multipletests

from cardsim.stats.ratings import ELO_PER_LOGIT, bradley_terry, cycles, holm

STRENGTHS = np.array([0.8, 0.1, -0.2, -0.7])
PAIRS = np.array(list(itertools.combinations(range(4), 2)))


def season(seed, games=40):
    chance = special.expit(STRENGTHS[PAIRS[:, 0]] - STRENGTHS[PAIRS[:, 1]])
    wins = np.random.default_rng(seed).binomial(games, chance, (128, len(PAIRS)))
    return np.stack([wins, np.full_like(wins, games)], axis=1).astype(float)


def test_ratings_are_those_of_choix():
    folds = season(0)
    wins, games = folds.sum(axis=0)
    matrix = np.zeros((4, 4))
    matrix[tuple(PAIRS.T)], matrix[tuple(PAIRS.T[::-1])] = wins + 0.5, games - wins + 0.5
    expected = 1500 + choix.ilsr_pairwise_dense(matrix) * ELO_PER_LOGIT
    assert bradley_terry(PAIRS, folds, 4).value == pytest.approx(expected, abs=1e-3)


def test_their_intervals_are_those_of_a_clustered_logit():
    folds, centred = season(1), np.vstack([np.eye(3), -np.ones(3)])
    design = np.tile(centred[PAIRS[:, 0]] - centred[PAIRS[:, 1]], (128, 1))
    wins, games = folds[:, 0].ravel(), folds[:, 1].ravel()
    model = sm.GLM(np.c_[wins, games - wins], design, sm.families.Binomial())
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": np.arange(128).repeat(len(PAIRS))})
    errors = np.sqrt(np.diag(centred @ fit.cov_params() @ centred.T)) * ELO_PER_LOGIT
    rating, _, high = bradley_terry(PAIRS, folds, 4)
    assert high - rating == pytest.approx(1.979 * errors, rel=0.01)


def test_ten_to_one_is_four_hundred_points():
    rating = bradley_terry(PAIRS[:1], np.tile([[10_000.0], [11_000.0]], (128, 1, 1)), 2).value
    assert rating == pytest.approx([1700, 1300], abs=0.01)


def test_a_clean_sweep_stays_finite_and_in_order():
    rating, low, high = bradley_terry(PAIRS, np.full((128, 2, len(PAIRS)), 1e6), 4)
    assert np.isfinite([low, high]).all()
    assert (np.diff(rating) < 0).all()


def test_equal_results_keep_an_open_interval():
    rating, low, high = bradley_terry(PAIRS[:1], np.tile([[5.0], [10.0]], (128, 1, 1)), 2)
    assert (low < rating).all() and (rating < high).all()


@pytest.mark.parametrize("size", [1, 3, 40])
def test_holm_is_that_of_statsmodels(size):
    p_values = (np.random.default_rng(size).random(size) ** 4).round(3)
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("seed", range(20))
def test_cycles_are_the_shortest_through_everyone_on_one(seed):
    sides = np.triu(np.random.default_rng(seed).integers(-1, 2, (7, 7)), 1)
    beats = (sides - sides.T) > 0
    found, distance = list(cycles(beats)), shortest_path(beats)
    groups = connected_components(beats, connection="strong")[1]
    assert {n for cycle in found for n in cycle} == {
        *np.flatnonzero(np.bincount(groups)[groups] > 1)
    }
    assert len(set(map(frozenset, found))) == len(found)
    for cycle in found:
        assert beats[cycle, np.roll(cycle, -1)].all()
        assert len(cycle) == 1 + distance[cycle[0], beats[:, cycle[0]]].min()
