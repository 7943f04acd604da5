"""Differences between agents that played the same deals against the same rivals."""

import json
import shlex

import numpy as np
import pytest
from scipy import stats

import cardsim
from tests.running import assert_same, scratch  # noqa: F401

PAIR = "heuristic(hold_wilds=1)", "heuristic"


@pytest.mark.parametrize(("players", "rank_by"), [(2, "wins"), (3, "points"), (4, "drinks")])
def test_the_difference_is_that_of_a_paired_t_test(players, rank_by):
    options = {
        "players": players,
        "rank_by": rank_by,
        "games": 2400,
        "seed": 1,
        "game": "last-card",
    }
    result = cardsim.compare("heuristic", "greedy", against="random", per_game=True, **options)
    column = {"wins": "won"}.get(rank_by, rank_by)
    means = result.per_game.groupby(["agent", "deal"], observed=True)[column].mean()
    expected = stats.ttest_rel(means["heuristic"], means["greedy"]).confidence_interval()
    assert (result.difference_low, result.difference_high) == pytest.approx(tuple(expected))
    side = (expected.low > 0) - int(expected.high < 0)
    sign = -1 if rank_by == "drinks" else 1
    assert result.verdict == ["worse", "undecided", "better"][side * sign + 1]
    assert result.win_rate == cardsim.compare("heuristic", "random", **options).win_rate


def test_stopping_rules_act_on_the_difference_and_a_stored_run_goes_on():
    options = {"against": "random", "seed": 2}
    cardsim.compare(*PAIR, precision=0.01, out="out", **options)
    finer = cardsim.compare(*PAIR, precision=0.004, out="out", **options)
    assert_same(finer, cardsim.compare(*PAIR, precision=0.004, **options))
    assert 0.003 < finer.difference_high - finer.difference <= 0.004 < finer.high - finer.win_rate
    decided = cardsim.compare("greedy", "heuristic", until_decided=True, **options)
    assert (decided.to_dict()["stopped"], decided.verdict) == ("decided", "worse")
    close = cardsim.compare(*PAIR, until_decided=True, margin=0.05, **options)
    assert close.to_dict()["stopped"] == "margin"
    assert max(-close.difference_low, close.difference_high) < 0.05


def test_the_command_line(cli):
    words = "compare greedy random --against heuristic --games 2000 --seed 1 --out out --json"
    found = json.loads(cli(*words.split()).out)
    rates = {row["agent"]: row["win_rate"] for row in found["standings"]}
    assert found["difference"] == pytest.approx(rates["greedy"] - rates["random"])
    assert found["difference_low"] < found["difference"] < found["difference_high"]
    assert (found["agent"], found["other"], found["rival"]) == ("greedy", "random", "heuristic")
    assert json.loads(cli(*shlex.split(found["command"])[1:], "--json").out) == found
    assert cardsim.load("out").to_dict() == found
    assert (
        "No deal came out differently"
        in cli("compare", "greedy", "greedy", "--against", "random").out
    )


def test_a_panel_gives_the_same_differences():
    study = {"agents": [*PAIR, "greedy"], "panel": ["random"], "games": 8000, "seed": 1}
    result = cardsim.run(study, out="out")
    first = result.paired_differences.iloc[0]
    exact = cardsim.compare(*PAIR, against="random", games=8000, seed=1)
    assert first.difference == pytest.approx(exact.difference)
    widths = first.difference_high - first.difference, exact.difference_high - exact.difference
    assert widths[0] / widths[1] == pytest.approx(1.01, abs=4 / np.sqrt(254))
    assert list(result.paired_differences.verdict[1:]) == ["better", "better"]
    assert "less the first" in str(result)


def test_a_large_field_at_mixed_tables_counts_every_pair():
    field = [f"heuristic(hold_wilds={n / 10})" for n in range(16)]
    result = cardsim.tournament(field, players=3, games=900, seed=1, per_game=True)
    rows = result.per_game.astype({"agent": str})
    met = rows[rows.won].merge(rows[~rows.won], on="game").groupby(["agent_x", "agent_y"]).size()
    for pair in result.pairs.itertuples():
        assert pair.wins == met.get((pair.agent, pair.rival), 0)
        assert pair.losses == met.get((pair.rival, pair.agent), 0)
