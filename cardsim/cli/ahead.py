"""While a first command compiles, a second process compiles what the next ones are likely to need.

It ends with the command. What it has finished by then stays in the cache.
"""

import contextlib
import logging
import subprocess
import sys
from collections.abc import Iterator

import cardsim

_FINISHED = "compiled-ahead"
"""A file in the cache."""


@contextlib.contextmanager
def compiling_ahead(workers: int | None) -> Iterator[None]:
    from cardsim.engine.native import cache, jit
    from cardsim.runs.planning.request import count_workers

    folder = cache.cache_folder() if jit.ENABLED else None
    if folder is None or (folder / _FINISHED).exists() or count_workers(workers) == 1:
        yield
        return
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.kill()


def _compile() -> None:
    """The engine comes after the agents, since the command itself has most likely begun on it."""
    from cardsim.agents.builtin.network.layers import best_option
    from cardsim.agents.tips.strategy import follow_tips
    from cardsim.engine.loop import address_of
    from cardsim.engine.native.cache import cache_folder

    logging.disable()
    address_of(best_option)
    address_of(follow_tips)
    cardsim.simulate(cardsim.agent(lambda view: view.playable[0]), "random", games=2, workers=1)
    cardsim.advise("3H 4H", "5H", rivals=2, simulations=2, seed=0)
    cardsim.review("random", games=300, seed=0, workers=1)
    if folder := cache_folder():
        (folder / _FINISHED).touch()


if __name__ == "__main__":
    _compile()
