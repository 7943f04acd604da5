"""A folder of format 1 stays readable. Never write this fixture again: add one for a new format."""

import io
from pathlib import Path

import pandas as pd
import pytest

import cardsim
from tests.running import csv_files

FOLDER = Path(__file__).parents[1] / "data" / "format-1"


@pytest.fixture(scope="module")
def study():
    return cardsim.load(FOLDER)


def test_its_figures(study):
    two, three = study.cell(players=2), study.cell(players=3)
    assert (study.games, study.seed, two.rules.name) == (480, 1, "last-card")
    assert two.outcomes == {"won": 335, "blocked": 0, "capped": 25}
    assert three.notable == {"longest": 123, "highest_score": 161, "capped": 15}
    best = two.standings.iloc[0]
    assert (best["agent"], best["verdict"]) == ("save-the-eight", "better")
    figures = list(best[["win_rate", "low", "high", "mean_points", "mean_drinks"]])
    assert figures == pytest.approx([131 / 240, 0.4918, 0.5988, 26.1667, 15.075], abs=1e-4)


def test_every_summary_follows_from_its_sums(study):
    now = csv_files(study)
    stored = list(FOLDER.glob("*.csv"))
    assert len(stored) == 11
    for path in stored:
        then = pd.read_csv(path).drop(columns="verdict", errors="ignore")  # Not yet corrected.
        pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(now[path.name]))[list(then)], then)


def test_its_rows_agree_with_its_sums(study):
    for cell in study.cells:
        table = cell.standings.set_index("agent")
        means = cell.per_game.groupby("agent", observed=True)[["won", "points", "drinks", "shots"]]
        expected = table[["win_rate", "mean_points", "mean_drinks", "mean_shots"]].to_numpy()
        assert means.mean().loc[table.index].to_numpy() == pytest.approx(expected)
