"""The calls that stored the folders beside this file, when commit 70d1319 ran it as a script.

Never store them again: a later release gets a folder of its own. The reports were deleted, and
the folder that the script ran in is written as /home/user/cards.
"""

from pathlib import Path

import cardsim


def league(folder, games=80):
    return cardsim.league(folder, "class", "learned", games=games, seed=1, on_error="disqualify")


def review(games=120, **options):
    table = {"game": "last-card", "against": "heuristic"}
    return cardsim.review("class/ann/bot.py", games=games, seed=2, **table, **options)


def places(games=60, **options):
    agents = "class/ann/bot.py", "class/bob/strategy.toml", "learned", "random"
    table = {"game": "uno-party", "rules": {"play_on": True}, "players": 4, "per_game": True}
    return cardsim.tournament(agents, games=games, seed=3, **table, **options)


def unseeded(games=60, **options):
    return cardsim.compare("class/cy/bot.py", "greedy", games=games, seed=4, **options)


def search(games=4, **options):
    return cardsim.compare("search(simulations=8)", "greedy", games=games, seed=5, **options)


def training(games=4096, **options):
    return cardsim.train("prsi", games=games, seed=6, **options)


def guided(games=200, **options):
    agents = "guide/strategy.toml", "training/weights.json"
    return cardsim.compare(*agents, game="prsi", games=games, seed=8, **options)


if __name__ == "__main__":
    league("league")
    cardsim.guide("prsi", games=4000, tips=4, seed=7, out="guide")
    for call in (review, places, unseeded, search, training, guided):
        call(out=call.__name__)
    for pattern in ("*/report.html", "*/curve.png", "**/.lock"):
        for path in Path().glob(pattern):
            path.unlink()
