"""Seeding the global generators of `random` and NumPy, and leaving them as the caller had them."""

import contextlib
import random
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from cardsim.agents.isolation.environment import LOCK

_SEEDERS: dict[str, Callable[[int], None]] = {"random": random.seed, "numpy": np.random.seed}
GENERATORS = tuple(_SEEDERS)


def seed_generators(generators: Iterable[str], seed: int) -> None:
    for generator in generators:
        _SEEDERS[generator](seed)


@contextlib.contextmanager
def generators_restored() -> Iterator[set[str]]:
    """Undo all that is drawn within this. Afterwards the set names the generators that moved."""
    with LOCK:
        python, numpy, moved = random.getstate(), np.random.get_state(legacy=False), set[str]()
    try:
        yield moved
    finally:
        with LOCK:
            if random.getstate() != python:
                moved.add("random")
                random.setstate(python)
            if _comparable(np.random.get_state(legacy=False)) != _comparable(numpy):
                moved.add("numpy")
                np.random.set_state(numpy)


def _comparable(value: object) -> object:
    if isinstance(value, dict):
        return [_comparable(part) for part in value.values()]
    return value.tobytes() if isinstance(value, np.ndarray) else value
