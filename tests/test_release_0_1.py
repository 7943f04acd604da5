"""What release 0.1.0 stored keeps opening and going on, and its seeds give the same games."""

import hashlib
import json
import runpy
import shutil
from pathlib import Path
from platform import python_version_tuple

import numpy as np
import pytest

import cardsim
from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.runs.playing import signature
from cardsim.training import checkpoint
from tests.running import assert_same, scratch  # noqa: F401

STORED = Path(__file__).parent / "data" / "release-0.1"
CALLS = runpy.run_path(str(STORED / "calls.py"))
RENAMED = {
    "stopped": ("learned-1(name='learned')", "save-the-eight", 600, 2),
    "search": (
        "search-1(simulations=50, name='search(simulations=50)')",
        "learned-1(name='learned')",
        4,
        4,
    ),
}
"""Calls whose agents have since got stronger, under the names that those agents have now."""
GAMES = {"tournament": 120, "stopped": 108, "study": 320, "search": 4, "notebook": 20}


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
    if run not in RENAMED:
        return CALLS[run](**{"games": games} if games else {})
    *agents, usual, seed = RENAMED[run]
    return cardsim.compare(*agents, games=games or usual, seed=seed)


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
    assert ("which is now learned-1" in caplog.text) == (run in RENAMED)


def test_a_run_goes_on_to_the_figures_of_an_unbroken_one(run, caplog):
    more = {} if run == "stopped" else {"games": 2 * GAMES[run]}
    assert_same(CALLS[run](out=run, **more), afresh(run, **more))
    assert ("which is now learned-1" in caplog.text) == (run in RENAMED)
    assert cardsim.load(run).games > GAMES[run]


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
    ("random", 1): "3c475d0bfcb975c3",
    ("greedy", 1): "efe794ba0c949cae",
    ("save-the-eight", 1): "b714e24e68dd1e84",
    ("heuristic", 1): "17bd4b9d0715b19c",
    ("learned", 1): "0e073ab3409035a4",
    ("search", 1): "9bf6b0f83a0d15cb",
    ("learned", 2): "48048dadc48d0163",
    ("search", 2): "6b6911ab77a4440d",
    ("search", 3): "10076acfc658bbeb",
}
"""A digest of each revision's games at those tables. Add lines, and never change one."""


@pytest.mark.parametrize("agent", BUILT_IN.values(), ids=lambda agent: agent.name)
def test_a_built_in_agent_plays_as_its_revision_did(agent):
    key, games, digest = (agent._lineage()[0], agent._revision), 600, hashlib.sha256()
    if "simulations" in agent.parameters:
        agent, games = agent(simulations=30), 12
    for game, players, rules in TABLES:
        table = {"game": game, "players": players, "rules": rules}
        result = cardsim.compare(agent, "random", games=games, seed=1, per_game=True, **table)
        digest.update(result.per_game[["won", "points", "turns"]].to_numpy("<i8").tobytes())
    assert PLAY.get(key) == digest.hexdigest()[:16], "Other play needs a new revision and line."


def test_a_new_revision_does_not_go_on_with_the_games_of_the_old(folders, monkeypatch):
    monkeypatch.setattr(cardsim.load_agent("save-the-eight"), "_revision", 2)
    with pytest.raises(cardsim.CardsimError, match="save-the-eight has changed"):
        CALLS["stopped"](out="stopped")
