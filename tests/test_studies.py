"""The studies in the top-level experiments/."""

import tomllib
from pathlib import Path

import pytest

import cardsim

ROOT = Path(__file__).parent.parent
STUDIES = sorted((ROOT / "experiments").glob("*.toml"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_a_study_runs_with_its_own_seed(path):
    study = cardsim.run(path, games=4)
    assert study.seed == tomllib.loads(path.read_text("utf-8"))["seed"]
    assert all(cell.games for cell in study.cells)


@pytest.mark.parametrize("name", ["house-rules", "house-rules-last-card"])
def test_the_choices_that_house_rules_open_are_taken(name):
    study = cardsim.run(ROOT / "experiments" / f"{name}.toml", games=40)
    assert not [warning for warning in study.warnings if "took the choice" in warning]


def test_the_two_habits_are_each_half_of_save_the_eight():
    only_names, only_saves = (
        cardsim.load_agent(str(ROOT / "experiments" / "agents" / f"only_{habit}.py"))
        for habit in ("names", "saves")
    )

    def moves(agent, *first):
        games = [cardsim.Game.from_position(["8S 2H 3C 4C", "5D"], "KH", seed=n) for n in range(60)]
        for game in games:
            for move in first:
                game.step(move)
        return {str(agent(game.view())) for game in games}

    assert (moves(only_names), moves(only_names, "8S")) == ({"2H", "8S"}, {"clubs"})
    assert (moves(only_saves), len(moves(only_saves, "8S"))) == ({"2H"}, 4)
