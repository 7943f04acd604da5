"""Intervals and tests against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from cardsim.stats import intervals
from cardsim.stats.intervals import sums_of


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def each_once(values):
    return sums_of(values, np.ones_like(values))


def as_folds(x, y):
    return np.stack([x, y], axis=1)[:, :, None].astype(float)


def test_a_mean_has_students_interval(rng):
    values = rng.normal(3, 10, 40)
    value, low, high = intervals.mean_interval(each_once(values))
    assert value == pytest.approx(values.mean())
    assert (low, high) == pytest.approx(DescrStatsW(values).tconfint_mean())


@pytest.mark.parametrize("sizes", [[4], [1, 2, 5]])
def test_the_error_is_clustered_by_unit(rng, sizes):
    unit = np.arange(500).repeat(rng.choice(sizes, 500))
    values = rng.normal(size=500)[unit] + rng.normal(size=len(unit))
    fit = sm.OLS(values, np.ones(len(unit))).fit(cov_type="cluster", cov_kwds={"groups": unit})
    sums = sums_of(np.bincount(unit, values), np.bincount(unit))
    assert intervals.ratio(sums) == pytest.approx(fit.params[0])
    assert intervals.standard_error(sums) == pytest.approx(fit.bse[0], rel=1e-3)


@pytest.mark.parametrize("wins", [60, 1000, 1900])
def test_a_rate_of_single_trials_has_wilsons_interval(wins):
    _, low, high = intervals.rate_interval(each_once(1.0 * (np.arange(2000) < wins)))
    assert (low, high) == pytest.approx(proportion_confint(wins, 2000, method="wilson"), abs=3e-5)


def test_what_was_never_seen_gets_the_exact_bound():
    exact = proportion_confint(0, 1000, method="beta")[1]
    assert intervals.rate_interval(each_once(np.zeros(1000))) == pytest.approx((0, 0, exact), 0.01)
    _, low, high = intervals.rate_interval(each_once(np.ones(1000)))
    assert (1 - low, high) == pytest.approx((exact, 1), 0.01)


@pytest.mark.parametrize("interval", [intervals.mean_interval, intervals.rate_interval])
def test_no_interval_has_zero_width(interval):
    value, low, high = interval(sums_of(np.ones(10**5), np.full(10**5, 2)))
    assert low < value == 0.5 < high


@pytest.mark.parametrize("units", [0, 1])
def test_under_two_units_tell_nothing(units):
    sums = each_once(np.ones(units))
    assert intervals.rate_interval(sums)[1:] == (0, 1)
    assert not np.isfinite(intervals.mean_interval(sums)[1:]).any()
    assert intervals.p_value(sums, 0.5) == 1


def test_the_p_value_is_the_t_tests(rng):
    wins = rng.binomial(2, 0.55, 300)
    found = intervals.p_value(sums_of(wins, np.full(300, 2)), 0.5)
    assert found == pytest.approx(stats.ttest_1samp(wins / 2, 0.5).pvalue)


@pytest.mark.parametrize("alpha", [0.05, 0.001])
def test_a_paired_difference_is_the_mean_of_the_pairs(rng, alpha):
    luck = rng.normal(0, 50, 128)
    one, other, ones = luck + rng.normal(1, 9, 128), luck + rng.normal(0, 9, 128), np.ones(128)
    found = intervals.paired_difference(as_folds(one, ones), as_folds(other, ones), 128, alpha)
    expected = (one - other).mean(), *DescrStatsW(one - other).tconfint_mean(alpha)
    assert np.ravel(found) == pytest.approx(expected)


def test_equal_samples_differ_by_no_more_than_unseen_units_could():
    folds = as_folds(np.full(100, 3), np.full(100, 6))
    found = intervals.paired_difference(folds, folds, 100)
    assert np.ravel(found) == pytest.approx([0, -0.0369, 0.0369], abs=1e-4)


def test_a_difference_from_one_unit_is_unbounded():
    one, many = as_folds([9, 0, 0], [1, 0, 0]), as_folds([1, 1, 1], [1, 1, 1])
    assert np.ravel(intervals.paired_difference(one, many, 1)).tolist() == [8, -np.inf, np.inf]


@pytest.mark.parametrize("size", [1, 2, 7, 100])
def test_the_median_of_a_histogram_is_the_lower_one(rng, size):
    values = rng.integers(0, 30, size)
    found = intervals.median_of_counts(np.arange(30), np.bincount(values, minlength=30))
    assert found == np.quantile(values, 0.5, method="lower")


def test_an_empty_histogram_has_no_median():
    assert np.isnan(intervals.median_of_counts(np.arange(3), np.zeros(3)))


def test_a_p_value_is_no_smaller_than_the_chance_that_no_unit_showed_otherwise():
    x = np.full(40, 3.0)
    assert intervals.p_value(intervals.sums_of(x, x + 1), 0.5) >= 2 * np.exp(-40 * 0.25 / 0.75)
    x = np.full(1000, 51.0)
    found = intervals.p_value(intervals.sums_of(x, np.full(1000, 100.0)), 0.5)
    assert found == pytest.approx(2 * np.exp(-1000 * 0.01 / 0.51))
