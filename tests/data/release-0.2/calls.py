"""The calls that stored the folders beside this file, when commit d7af501 ran it as a script.

Never store them again: a later release gets a folder of its own. The reports were deleted, and
the folder that the script ran in is written as /home/user/cards.
"""

import contextlib
import itertools
import os
from pathlib import Path

import cardsim


def league(folder, games=80):
    table = {"game": "uno-official", "games": games, "seed": 1}
    return cardsim.league(folder, "class", "heuristic", **table)


def review(games=120, **options):
    table = {"game": "uno-official", "rules": {"hand_size": 5}, "against": "heuristic"}
    return cardsim.review("class/bob/bot.py", games=games, seed=2, **table, **options)


def party(games=60, **options):
    agents = "class/ann/bot.py", "learned", "random"
    table = {"game": "uno-party", "players": 3, "per_game": True}
    return cardsim.tournament(agents, games=games, seed=3, **table, **options)


def matches(games=40, **options):
    table = {"game": "mau-mau", "rules": {"hands": 3, "max_turns": 16}}
    return cardsim.compare("learned", "greedy", games=games, seed=4, **table, **options)


def stopped(games=600, **options):
    table = {"game": "uno-official", "against": "random"}
    return cardsim.compare("learned", "heuristic", games=games, seed=5, **table, **options)


def training(games=4096, **options):
    rivals = ["heuristic", "class/ann/bot.py"]
    return cardsim.train("prsi", games=games, rivals=rivals, self_play=False, seed=6, **options)


if __name__ == "__main__":
    from cardsim.runs import execute

    worth = Path("class/bob/worth.py")
    latest = worth.read_text()
    worth.write_text(latest.replace("-card", "card"))
    league("league")
    worth.write_text(latest)
    league("league")
    for call in (review, party, matches, training):
        call(out=call.__name__)

    def interrupt_the_eighth_write(_, writes=itertools.count(1)):  # noqa: B008
        if next(writes) == 8:
            raise KeyboardInterrupt

    execute.CHECKPOINT_SECONDS, os.fsync = 0, interrupt_the_eighth_write
    with contextlib.suppress(KeyboardInterrupt):
        stopped(out="stopped")
    for pattern in ("*/report.html", "*/curve.png", "**/.lock"):
        for path in Path().glob(pattern):
            path.unlink()
