"""What release 0.2.0 stored keeps opening and going on, and its seeds give the same games."""

import io
import json
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim.training import checkpoint
from tests.running import assert_same, contents, csv_files, earlier_weights, scratch  # noqa: F401

STORED = Path(__file__).parent / "data" / "release-0.2"
CALLS = runpy.run_path(str(STORED / "calls.py"))
GAMES = {"party": 60, "matches": 40, "stopped": 216}


@pytest.fixture(autouse=True)
def folders(scratch):  # noqa: F811
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("folder", ["party", "matches", "league"])
def test_every_stored_summary_follows_from_the_sums(folder):
    now = csv_files(cardsim.load(folder))
    stored = list(Path(folder).glob("*.csv"))
    assert len(stored) >= 9
    for path in stored:
        then = pd.read_csv(path)
        table = pd.read_csv(io.BytesIO(now[path.name]))
        pd.testing.assert_frame_equal(table[list(then)][: len(then)], then)


@pytest.mark.parametrize("run", GAMES)
def test_a_run_loads_and_goes_on_to_the_figures_of_an_unbroken_one(run):
    loaded, call = cardsim.load(run), CALLS[run]
    unknown = ["blocked_hand_rate", "capped_hand_rate"] if run == "matches" else []
    assert loaded.games == GAMES[run]
    with earlier_weights():
        as_long, longer = call(games=108 if run == "stopped" else GAMES[run]), call(games=300)
    assert_same(loaded, as_long, unknown)
    assert_same(call(games=300, out=run), longer, unknown)
    assert_same(cardsim.load(run), longer, unknown)


def test_a_count_that_it_lacks_is_unknown_and_not_zero():
    loaded = cardsim.load("matches")
    assert "Capped hands: unknown" in str(loaded)
    assert loaded.to_dict()["capped_hand_rate"] is None
    assert CALLS["matches"]().to_dict()["capped_hand_rate"] > 0.4


@pytest.mark.parametrize("folder", [*GAMES, "league"])
def test_it_replays_the_games_that_it_played(folder):
    loaded = cardsim.load(folder)
    game = loaded.replay(loaded.notable["longest"])
    assert game.turns == loaded.lengths.query("outcome == 'won'")["turns"].max()
    game = loaded.replay(loaded.notable["highest_score"])
    assert max(game.scores) == loaded.distributions.query("measure == 'points'")["value"].max()


def test_the_league_keeps_its_games_and_its_history_as_it_grows(few_resamples):
    before = cardsim.load("league")
    assert before.history[["agent", "version", "rivals"]].to_numpy().tolist() == [["bob", 2, 2]]
    same = cardsim.league("league")
    assert (same.pairings_played, same.pairings_kept) == (0, 3)
    assert cardsim.league("league", "random").pairings_kept == 3
    grown = cardsim.league("league", games=160)
    assert grown.history.equals(before.history)
    CALLS["league"]("afresh", games=160)
    assert_same(grown, cardsim.league("afresh", "random"))


@pytest.mark.parametrize(
    ("file", "text", "member"),
    [
        ("class/ann/tastes.json", '{"wilds_first": true}', "ann"),
        ("class/bob/worth.py", "def of(card):\n    return card.id\n", "bob"),
    ],
)
def test_the_league_notices_a_new_version(file, text, member):
    Path(file).write_text(text)
    updated = cardsim.league("league")
    assert (updated.pairings_played, list(updated.history["agent"])) == (2, ["bob", member])


@earlier_weights()
def test_the_review_has_the_figures_and_rows_of_a_fresh_one():
    then, fresh = json.loads(Path("review/review.json").read_text()), CALLS["review"]()
    for key in ("win_rate", "reference_win_rate", "gap", "low", "high", "by_departure"):
        assert fresh.to_dict()[key] == then[key]
    rows = pd.read_parquet("review/decisions.parquet")
    pd.testing.assert_frame_equal(fresh.decisions[rows.columns], rows)


def test_the_review_opens_with_what_it_holds(cli):
    then, loaded = json.loads(Path("review/review.json").read_text()), cardsim.load("review")
    now = loaded.to_dict()
    assert now.pop("suggestions") == []
    for mistake in now["mistakes"]:
        added = [mistake.pop(key) for key in ("hand_number", "last_moves", "reason")]
        assert added == [None, "", None]
    reworded = then["conclusion"].replace("points of win rate", "wins in 100 games")
    reworded = reworded.replace("a suit", "a colour")
    assert now.pop("conclusion").split(". ")[:-1] == reworded.split(". ")[:-1]
    assert now == {key: then[key] for key in then.keys() - {"format", "identity", "conclusion"}}
    pd.testing.assert_frame_equal(loaded.decisions, pd.read_parquet("review/decisions.parquet"))
    assert loaded._record.cell.rules == cardsim.load_rules("uno-official", hand_size=5)
    assert loaded.mistakes["view"].isna().all()
    assert "yellow-7 yellow-draw-2 on yellow-3" in cli("report", "review").out
    drawn = re.findall(r'aria-label="([^"]+)"', Path("review/report.html").read_text("utf-8"))
    assert "yellow-7 yellow-draw-2" in " ".join(drawn)
    assert f"{then['command']} --out FOLDER" in cli("replay", "review", 0).err
    assert then["command"] in cli("replay", "review", "--lost").err


def test_the_review_is_not_overwritten():
    before = contents(Path("review"))
    with pytest.raises(cardsim.CardsimError, match="Give a new or empty folder"):
        CALLS["review"](out="review")
    assert contents(Path("review")) == before


def test_the_weights_play_as_they_did():
    result = cardsim.compare("training/weights.json", "random", game="prsi", games=1000, seed=1)
    assert result.win_rate == 0.529


def test_a_finished_training_keeps_its_weights():
    before = Path("training/weights.json").read_bytes()
    CALLS["training"](out="training")
    assert Path("training/weights.json").read_bytes() == before


def test_a_checkpoint_trains_on():
    _, before, _ = checkpoint.load(Path("training"))
    training = CALLS["training"](games=8192, out="training")
    _, after, _ = checkpoint.load(Path("training"))
    assert training.curve["games"].tolist() == [0, 4096, 8192]
    assert after.optimiser.steps == 2 * before.optimiser.steps > 0
    assert not np.array_equal(after.weights, before.weights)
