"""Sentences and intervals claim no more than the games show."""

import math
import re

import numpy as np
import pytest

import cardsim
from cardsim.stats import intervals


def twins(count):
    """Agents that are all but equally strong, and differ on some deals."""
    return [cardsim.load_agent("heuristic", voids=6 + n / 2, name=f"t{n}") for n in range(count)]


@pytest.mark.parametrize("more", [{"panel": ["random"]}, {}, {"mode": "simulate"}])
def test_a_leader_is_named_only_where_its_lead_is_shown(more):
    def conclusion(agents):
        return cardsim.run({"agents": agents} | more, games=400, seed=2).conclusion

    assert "no agent is shown to be ahead" in conclusion(twins(2))
    assert "leads" not in conclusion(twins(2))
    assert re.match(r"By wins, heuristic( \(seat 1\))? leads", conclusion(["random", "heuristic"]))


def test_the_sober_leader_is_the_one_with_fewest_drinks():
    result = cardsim.tournament("random", "heuristic", game="last-card", rank_by="drinks", seed=1)
    assert f"{result.standings['agent'][0]} leads" in result.conclusion


def test_among_equal_agents_a_leader_is_seldom_named():
    trials = 200
    runs = (cardsim.tournament(["random"] * 4, players=3, games=900, seed=s) for s in range(trials))
    named = sum("leads" in run.conclusion for run in runs)
    assert named / trials <= 0.05 + 2 * math.sqrt(0.05 * 0.95 / trials)


def test_across_table_sizes_no_edge_is_claimed_for_equals():
    study = cardsim.run({"agents": twins(2), "players": [2, 3]}, games=600, seed=1)
    assert "no agent is shown to be above its fair share" in study.conclusion


def test_every_interval_and_test_of_an_undecided_run_takes_the_sequential_bound():
    result = cardsim.compare("greedy", "random", until_decided=True, games=4000, seed=1)
    assert result.verdict == "undecided"
    ends = result.ratings.set_index("agent").loc["greedy", ["low", "high"]]
    assert list(ends) == pytest.approx([1499.7, 1517.0], abs=0.05)
    assert result.pairs["p_adjusted"][0] > 0.05


@pytest.mark.parametrize("units", [216, 2000, 500_000])
def test_the_sequential_p_value_is_alpha_on_the_boundary(units):
    ordinary = math.erfc(intervals.always_valid_multiplier(units) / math.sqrt(2))
    found = intervals.always_valid_p_value(np.array([ordinary, 0, 1]), units)
    assert list(found) == pytest.approx([0.05, 0, 1])


@pytest.mark.parametrize("alpha", [0.05, 0.0005])
def test_the_least_width_follows_alpha(alpha):
    folds = np.ones((128, 2, 1))
    high = intervals.paired_difference(folds, folds, 1000, alpha).high[0]
    assert (1 - high) ** 1000 == pytest.approx(alpha / 2, rel=0.05)


@pytest.mark.parametrize(
    ("option", "word"),
    [("decks", "unlimited"), ("draw_limit", "auto"), ("hands", "Unlimited"), ("target", "auto")],
)
def test_a_word_for_none_that_would_mean_something_else_is_refused(option, word):
    with pytest.raises(cardsim.CardsimError, match=f"{option} should be a whole number or"):
        cardsim.load_rules(**{option: word})
    assert cardsim.load_rules(decks="auto", draw_limit="unlimited", hands="none").decks is None
