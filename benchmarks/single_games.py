"""What a researcher's own code does with the engine, so many times each. Only the public API."""

import functools
import random

import cardsim


@functools.cache
def _openings() -> list[cardsim.Game]:
    return [cardsim.Game(seed=1, deal=deal) for deal in range(100)]


def step(times: int) -> None:
    """A new game is a copy, which adds a fortieth of one to each step."""
    choose, starts, game = random.Random(0).choice, _openings(), _openings()[0].copy()
    for number in range(times):
        if game.is_over:
            game = starts[number % len(starts)].copy()
        game.step(choose(game.legal_moves))


def copy_and_step(times: int) -> None:
    game = _openings()[0]
    move = game.legal_moves[0]
    for _ in range(times):
        game.copy().step(move)


def from_view(times: int) -> None:
    view = _openings()[0].view()
    for seed in range(times):
        cardsim.Game.from_view(view, seed=seed)


def batch(times: int) -> None:
    """So many random moves, in a thousand games at a time."""
    games = cardsim.Batch(1024, seed=1, auto_reset=True)
    for _ in range(times // len(games) + 1):
        games.step(games.views.sample(games.legal))
