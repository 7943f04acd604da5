"""What release 0.1.0 stored keeps opening and going on, and its seeds give the same games."""

import hashlib
import json
import runpy
import shutil
from pathlib import Path
from platform import python_version_tuple

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.migrations.networks import RELEASED_WEIGHTS
from cardsim.runs.playing import signature
from cardsim.training import checkpoint
from tests.running import assert_same, contents, earlier_weights, scratch  # noqa: F401

STORED = Path(__file__).parent / "data" / "release-0.1"
CALLS = runpy.run_path(str(STORED / "calls.py"))
FIRST_WEIGHTS = RELEASED_WEIGHTS / "crazy-eights-0.1.json"
GAMES = {"tournament": 120, "stopped": 108, "study": 320, "notebook": 20}


@pytest.fixture(params=GAMES)
def run(request, folders):
    python = json.loads(Path(request.param, "manifest.json").read_text())["versions"]["python"]
    if request.param == "notebook" and python.split(".")[:2] != list(python_version_tuple()[:2]):
        pytest.skip("an agent without a file is known by its bytecode")
    return request.param


@pytest.fixture
def folders(scratch):  # noqa: F811
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def afresh(run, games=None):
    if run != "stopped":
        return CALLS[run](**{"games": games} if games else {})
    learned = cardsim.load_agent(FIRST_WEIGHTS, name="learned")
    return cardsim.compare(learned, "save-the-eight", games=games or 600, seed=2)


def test_a_run_loads_with_the_figures_of_a_fresh_one(run):
    loaded = cardsim.load(run)
    assert loaded.games == GAMES[run]
    assert_same(loaded, afresh(run, loaded.games if run == "stopped" else None))


def test_a_run_replays_the_games_that_it_played(run, caplog):
    loaded = cardsim.load(run)
    for result in getattr(loaded, "cells", [loaded]):
        game = loaded.replay(result.notable["longest"], CALLS["IN_MEMORY"])
        assert game.turns == result.lengths.query("outcome == 'won'")["turns"].max()
        game = loaded.replay(result.notable["highest_score"], CALLS["IN_MEMORY"])
        assert max(game.scores) == result.distributions.query("measure == 'points'")["value"].max()
    assert "changed" not in caplog.text


def test_a_run_goes_on_to_the_figures_of_an_unbroken_one(run, caplog):
    more = {} if run == "stopped" else {"games": 2 * GAMES[run]}
    assert_same(CALLS[run](out=run, **more), afresh(run, **more))
    assert ("begun with other weights for learned" in caplog.text) == (run == "stopped")
    assert cardsim.load(run).games > GAMES[run]
    assert len(list(Path(run).glob("weights/*.json"))) == (run == "stopped")


def test_an_earlier_search_keeps_its_figures_and_names_the_release_that_can_play_it(folders):
    loaded, then = cardsim.load("search"), pd.read_csv("search/standings.csv")
    pd.testing.assert_frame_equal(loaded.standings[list(then)], then, check_dtype=False)
    assert cardsim.write_report(loaded, "page.html").exists()
    before = contents(Path("search"))
    for action in (lambda: loaded.replay(0), lambda: CALLS["search"](out="search", games=8)):
        with pytest.raises(cardsim.CardsimError, match=r"earlier search, .* cardsim 0\.3\.0"):
            action()
    assert contents(Path("search")) == before


def test_a_checkpoint_trains_on(folders):
    _, before, _ = checkpoint.load(Path("training"))
    training = CALLS["training"](games=8192, out="training")
    _, after, _ = checkpoint.load(Path("training"))
    assert training.curve["games"].tolist() == [0, 4096, 8192]
    assert after.optimiser.steps == 2 * before.optimiser.steps > 0
    assert np.array_equal(after.earlier, before.earlier)
    assert not np.array_equal(after.weights, before.weights)


def test_a_finished_training_keeps_its_weights(folders):
    before = Path("training/weights.json").read_bytes()
    CALLS["training"](out="training")
    assert Path("training/weights.json").read_bytes() == before


def test_a_checkpoint_that_is_older_than_an_option_has_its_default(folders):
    settings, progress, curve = checkpoint.load(Path("training"))
    del settings["rules"]["stacking"]
    checkpoint.save(Path("training"), settings, progress, curve)
    assert CALLS["training"](out="training").games == 4096
    with pytest.raises(cardsim.CardsimError, match="stacking was False and is now True"):
        cardsim.train(rules={"hand_size": 4, "stacking": True}, out="training")


def test_the_signature_is_the_released_one_whatever_columns_the_rows_gain(monkeypatch):
    play = signature.play

    def with_another_column(*arguments):
        return [np.concatenate([rows, rows[..., :1]], axis=-1) for rows in play(*arguments)]

    released = json.loads((STORED / "study/manifest.json").read_text())["engine"]
    assert signature.in_general() == released
    monkeypatch.setattr(signature, "play", with_another_column)
    assert signature.in_general.__wrapped__() == released


TABLES = [
    ("crazy-eights", 2, {}),
    ("crazy-eights", 4, {"voluntary_draw": True, "play_drawn": "may", "max_turns": 100}),
    ("action-eights", 3, {"wild_optional": True, "hands": 2, "max_turns": 200}),
    ("last-card", 4, {"make_a_rule": "wild, 7", "stacking": True, "max_turns": 200}),
    ("uno", 2, {"max_turns": 200}),
]
PLAY = {
    "random": "3c475d0bfcb975c3",
    "greedy": "efe794ba0c949cae",
    "save-the-eight": "b714e24e68dd1e84",
    "heuristic": "17bd4b9d0715b19c",
    "learned": "48048dadc48d0163",
    "search": "10076acfc658bbeb",
    "first weights": "0e073ab3409035a4",
}
"""A digest of each agent's games at those tables, with the weights of release 0.3.0."""


@pytest.mark.parametrize("name", [*BUILT_IN, "first weights"])
@earlier_weights()
def test_a_built_in_agent_plays_as_it_was_released(name):
    digest = hashlib.sha256()
    for game, players, rules in TABLES:
        deck = "crazy-eights" if "eights" in game else "last-card"
        agent = BUILT_IN.get(name) or cardsim.load_agent(RELEASED_WEIGHTS / f"{deck}-0.1.json")
        agent, games = (agent(simulations=30), 12) if name == "search" else (agent, 600)
        table = {"game": game, "players": players, "rules": rules}
        result = cardsim.compare(agent, "random", games=games, seed=1, per_game=True, **table)
        digest.update(result.per_game[["won", "points", "turns"]].to_numpy("<i8").tobytes())
    assert PLAY.get(name) == digest.hexdigest()[:16]


def test_a_built_in_agent_that_plays_otherwise_does_not_go_on(folders, monkeypatch):
    cardsim.league("league", "greedy", "save-the-eight", "heuristic", games=200, seed=1)
    monkeypatch.setattr(BUILT_IN["save-the-eight"], "_prefers", lambda rules: rules.deck)
    with pytest.raises(cardsim.CardsimError, match="not those of the games that these agents"):
        CALLS["stopped"](out="stopped")
    assert cardsim.league("league").pairings_played == 2


def test_a_folder_keeps_the_weights_that_it_played_with(folders):
    shutil.copy(FIRST_WEIGHTS, "mine.json")
    played = cardsim.compare("mine.json", "learned", games=40, seed=1, out="run")
    assert len(list(Path("run/weights").iterdir())) == 2
    shutil.copy("training/weights.json", "mine.json")
    with pytest.raises(cardsim.CardsimError, match="the weights of mine have changed"):
        cardsim.compare("mine.json", "learned", games=80, out="run")
    Path("mine.json").unlink()
    assert cardsim.load("run").replay(3).transcript() == played.replay(3).transcript()
