"""Noticing which agents draw on the global generators of `random` and NumPy."""

import contextlib
import random
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np


class GeneratorWatch:
    """Is told whose turn it is to run, and sees in whose turns the generators move."""

    def __init__(self, known: Iterable[int]) -> None:
        self.is_crowded = False
        """Others' threads draw too, as Dask's do now and then. Only frequent draws then count."""
        self._known = set(known)
        self._turns: Counter[int] = Counter()
        self._draws: Counter[int] = Counter()
        self._agent: int | None = None
        self._state: object = None

    def turn_to(self, agent: int | None) -> None:
        """Reading the generators is slow, so turns of one agent in a row usually count as one."""
        if agent != self._agent or self.is_crowded:
            state = read_generators()
            if self._agent is not None:
                self._turns[self._agent] += 1
                self._draws[self._agent] += state != self._state
            self._agent, self._state = agent, state

    def users(self) -> list[int]:
        for agent, draws in list(self._draws.items()):
            if draws >= (max(20, self._turns[agent] / 4) if self.is_crowded else 1):
                self._known.add(agent)
        return list(self._known)


def read_generators() -> object:
    parts = np.random.get_state(legacy=False)["state"].values()
    return random.getstate(), [p.tobytes() if isinstance(p, np.ndarray) else p for p in parts]


@contextlib.contextmanager
def generators_restored() -> Iterator[None]:
    """Whatever is drawn within this is drawn again afterwards."""
    states = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
