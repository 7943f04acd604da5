"""The calls that stored the folders beside this file, when commit 8d0831b ran it as a script.

Never store them again: a later release gets a folder of its own. The reports were deleted.
"""

import contextlib
import itertools
import os
from pathlib import Path

import cardsim

HEURISTIC = cardsim.load_agent("heuristic")


def delegate(view):
    return HEURISTIC(view) if view.turn % 2 else view.playable[0]


def lowest_move(observations, masks):
    return masks.argmax(axis=1)


IN_MEMORY = [cardsim.agent(delegate), cardsim.policy_agent(lowest_move)]


def tournament(games=120, **options):
    table = {"game": "last-card", "players": 3, "rules": {"stacking": True}}
    return cardsim.tournament(games=games, seed=1, per_game=True, **table, **options)


def stopped(games=600, **options):
    return cardsim.compare("learned", "save-the-eight", games=games, seed=2, **options)


def study(games=None, **options):
    return cardsim.run("study.toml", games=games, **options)


def search(games=4, **options):
    return cardsim.compare("search(simulations=50)", "learned", games=games, seed=4, **options)


def notebook(games=20, **options):
    return cardsim.compare(*IN_MEMORY, games=games, seed=5, **options)


def training(games=4096, **options):
    rivals = ["heuristic", "learned", "picky.py"]
    return cardsim.train(rules={"hand_size": 4}, games=games, rivals=rivals, seed=6, **options)


if __name__ == "__main__":
    from cardsim.experiments import conduct

    for call in (tournament, study, search, notebook, training):
        call(out=call.__name__)

    def interrupt_the_eighth_write(_, writes=itertools.count(1)):  # noqa: B008
        if next(writes) == 8:
            raise KeyboardInterrupt

    conduct.CHECKPOINT_SECONDS, os.fsync = 0, interrupt_the_eighth_write
    with contextlib.suppress(KeyboardInterrupt):
        stopped(out="stopped")
    for pattern in ("*/report.html", "*/curve.png", "*/.lock"):
        for path in Path().glob(pattern):
            path.unlink()
