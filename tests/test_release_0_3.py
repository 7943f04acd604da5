"""What release 0.3.0 stored keeps opening and going on, and its seeds give the same games."""

import io
import json
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import cardsim
from tests.running import assert_same, csv_files, earlier_weights, scratch  # noqa: F401

STORED = Path(__file__).parent / "data" / "release-0.3"
CALLS = runpy.run_path(str(STORED / "calls.py"))
GAMES = {"places": 60, "search": 4, "guided": 200}


@pytest.fixture(autouse=True)
def folders(scratch):  # noqa: F811
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("folder", [*GAMES, "unseeded", "league"])
def test_every_stored_summary_follows_from_the_sums(folder):
    now = csv_files(cardsim.load(folder))
    stored = list(Path(folder).glob("*.csv"))
    assert len(stored) >= 9
    for path in stored:
        then = pd.read_csv(path)
        pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(now[path.name]))[list(then)], then)


@pytest.mark.parametrize(("run", "games"), GAMES.items())
def test_a_run_replays_and_goes_on_to_the_figures_of_an_unbroken_one(run, games):
    loaded, call = cardsim.load(run), CALLS[run]
    game = loaded.replay(loaded.notable["longest"])
    assert game.turns == loaded.lengths.query("outcome == 'won'")["turns"].max()
    with earlier_weights():
        as_long, longer = call(), call(games=2 * games)
    assert_same(loaded, as_long)
    assert_same(call(games=2 * games, out=run), longer)


def test_the_league_keeps_its_games_as_it_grows(few_resamples):
    assert list(cardsim.load("league").disqualified) == ["dee"]
    grown = cardsim.league("league", "random", drop=["cy", "dee"])
    assert (grown.pairings_played, grown.pairings_kept) == (3, 3)
    shutil.rmtree("class/cy")
    with earlier_weights():
        CALLS["league"]("afresh")
        assert_same(grown, cardsim.league("afresh", "random"))


def test_the_review_opens_whole_and_is_extended():
    then, loaded = json.loads(Path("review/review.json").read_text()), cardsim.load("review")
    for key in ("win_rate", "reference_win_rate", "gap", "low", "high", "by_departure"):
        assert loaded.to_dict()[key] == then[key]
    assert list(loaded.mistakes["cost"]) == [each["cost"] for each in then["mistakes"]] != []
    pd.testing.assert_frame_equal(loaded.decisions, pd.read_parquet("review/decisions.parquet"))
    with earlier_weights():
        longer = CALLS["review"](200).to_dict()
    extended = CALLS["review"](games=200, out="review").to_dict()
    # Its rows lack the newer traits, so other tips are tried.
    assert extended.pop("suggestions") and longer.pop("suggestions")
    assert extended == longer


def test_a_checkpoint_trains_on():
    assert CALLS["training"](games=8192, out="training").curve["games"].tolist() == [0, 4096, 8192]
