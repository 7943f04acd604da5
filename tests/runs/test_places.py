"""The measure `place`, and points where fewer are better, in everything that reports on games."""

import json

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError, Game
from cardsim.envs import GymEnv

PLAY_ON, PENALTY = {"play_on": True}, {"scoring": "penalty"}


@pytest.fixture(scope="module")
def result():
    rules = PLAY_ON | {"max_turns": 45}
    return cardsim.tournament(rules=rules, players=4, games=2000, seed=1, per_game=True)


def test_standings_go_by_place_and_agree_with_the_rows(result):
    rows, table = result.per_game, result.standings.set_index("agent")
    is_last = rows["place"] == rows.groupby("game")["place"].transform("max")
    assert result.to_dict()["rank_by"] == "place" and table["mean_place"].is_monotonic_increasing
    for column, values in (("mean_place", rows["place"]), ("last_rate", is_last)):
        expected = values.groupby(rows["agent"], observed=True).mean()
        assert table[column].to_dict() == pytest.approx(expected.to_dict())
    assert (table["place_low"] < table["mean_place"]).all()
    assert {"mean_place", "place_low", "place_high", "last_rate"} <= set(result.seats)
    assert result.replay(7).places == rows.loc[rows["game"] == 7, "place"].tolist()


def test_games_that_are_cut_short_are_reported(result):
    assert "cut short" in repr(result)


def test_places_survive_storing(tmp_path):
    options = {"rules": PLAY_ON, "players": 3, "seed": 1}
    cardsim.compare("greedy", "random", games=300, out=tmp_path / "run", **options)
    cardsim.compare("greedy", "random", games=600, out=tmp_path / "run", **options)
    fresh = cardsim.compare("greedy", "random", games=600, **options)
    assert cardsim.load(tmp_path / "run").standings.equals(fresh.standings)
    league = cardsim.league(tmp_path / "club", "greedy", "random", games=300, **options)
    assert cardsim.league(tmp_path / "club", "heuristic").to_dict()["rank_by"] == "place"
    json.dumps(league.to_dict())


def test_fewer_points_are_better_where_each_pays():
    result = cardsim.compare("greedy", "random", rules=PENALTY, rank_by="points", seed=1)
    assert result.verdict == "better" and result.standings["mean_points"].is_monotonic_increasing


def test_a_study_ranks_only_by_what_every_cell_counts_alike():
    def study(sweep, **keys):
        return cardsim.run(
            {"agents": ["greedy", "random"], "sweep": sweep} | keys, games=20, seed=1
        )

    assert study({"hand_size": [3, 4]}, rules=PLAY_ON).cells[0].to_dict()["rank_by"] == "place"
    assert study({"play_on": [True, False]}).cells[0].to_dict()["rank_by"] == "wins"
    with pytest.raises(CardsimError, match="play_on=yes"):
        study({"play_on": [True, False]}, rank_by="place")
    with pytest.raises(CardsimError, match="can't rank both"):
        study({"scoring": ["winner", "penalty"]}, rank_by="points")


@pytest.mark.parametrize(("rules", "reward"), [(PLAY_ON, "place"), (PENALTY, "points")])
def test_rewards_are_minus_the_place_or_the_points(rules, reward):
    batch, total = cardsim.Batch(20, players=3, seed=1, rules=rules, reward=reward), 0
    while not batch.done.all():
        total += batch.step(batch.legal.argmax(axis=1))[0]
    if reward == "place":
        assert (np.sort(total) == [-3, -2, -1]).all()
    else:
        assert (total.max(axis=1) == 0).all() and (total.min(axis=1) < 0).all()


def test_an_episode_ends_when_its_seat_is_out_and_is_truncated_only_while_it_is_in():
    env = GymEnv(players=4, rules=PLAY_ON | {"max_turns": 40}, reward="place")
    endings = set()
    for seed in range(40):
        info, terminated, truncated = env.reset(seed=seed)[1], False, False
        while not (terminated or truncated):
            assert env.view().hand or env.view().decision == "name_suit"
            _, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
        view = env.view()
        assert reward == -view.places[view.seat] and not (truncated and not view.hand)
        endings.add(truncated)
    assert endings == {True, False}


def test_advice_goes_by_the_expected_place():
    table = cardsim.advise("8H", "5H", rivals=[1, 0, 1], rules=PLAY_ON, simulations=200, seed=1)
    assert len(table) == 4 and (table["mean_place"] == 2).all()
    table = cardsim.advise("8H 2H", "5H", rivals=[0, 6], rules=PLAY_ON, simulations=2000, seed=1)
    assert table["move"][0] == "2H" and table["mean_place"].is_monotonic_increasing
    assert table["mean_place"].between(2, 3).all() and (table["behind"] >= 0).all()


def test_a_game_from_a_view_knows_who_is_out():
    view = Game.from_position(["2H 3H", "", "4C"], "5H", rules=PLAY_ON).view()
    assert Game.from_view(view, seed=1).places == [0, 1, 0]


def test_a_reviews_costs_add_up_to_the_gap_in_places():
    options = {"rules": PLAY_ON, "players": 3, "games": 300, "seed": 1}
    review = cardsim.review("random", against="greedy", reference="heuristic", **options)
    own, better = (
        cardsim.compare(name, "greedy", **options).standings.set_index("agent")["mean_place"][name]
        for name in ("random", "heuristic")
    )
    assert review.gap == pytest.approx(own - better)
