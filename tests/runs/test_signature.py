"""A folder is not extended by an engine in which any mechanism of its rules has changed."""

import os
import shutil

import pytest

import cardsim
from cardsim.rules.loading import PRESETS
from cardsim.runs.playing import signature
from cardsim.support.files import PACKAGE
from tests.running import python, scratch  # noqa: F401

OF_THE_PRESETS = {
    "crazy-eights": "f09c22bd0613d9ac",
    "last-card": "b8a3a80c93bd7e63",
    "uno": "e9899229a7852056",
    "action-eights": "0104fdd260fc8ed3",
    "uno-official": "be2349d8bb6bce02",
    "uno-party": "5fd914a8a96b8437",
    "mau-mau": "64ce7bbc62c0bb83",
    "prsi": "b7803e20a2bf4f9d",
    "pesten": "4d4e4da684af0c70",
    "switch": "fdac2406ea942dc2",
    "nz-last-card": "6a45d9d326aca581",
    "makao": "b22f86414b956f04",
}
"""At three seats, from the engine of their first release. Add lines, and never change one."""


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_plays_as_it_was_released(preset):
    assert signature.of_rules(cardsim.load_rules(preset), 3) == OF_THE_PRESETS[preset]


def test_an_edited_penalty_for_a_failed_challenge_ends_only_the_runs_that_have_it():
    for game in ("uno-official", "crazy-eights"):
        cardsim.compare("greedy", "heuristic", game=game, games=10, seed=1, out=game)
    shutil.copytree(PACKAGE, "cardsim", ignore=shutil.ignore_patterns("__pycache__"))
    with open("cardsim/engine/effects.py", "a") as file:
        file.write("FOR_A_FAILED_CHALLENGE = 3\n")
    code = """if True:
        import cardsim
        cardsim.Result._page = lambda result: ""
        for game in ("crazy-eights", "uno-official"):
            print(cardsim.compare("greedy", "heuristic", game=game, games=20, out=game).games)
    """
    ran = python("-c", code, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert ran.stdout == "20\n" and "the engine has changed" in ran.stderr
