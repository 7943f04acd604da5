"""Noticing which agents draw on the global generators of `random` and NumPy."""

import random

import numpy as np


class GeneratorWatch:
    """Is told whose turn it is to run. Reading the generators is slow, so it waits for a change."""

    def __init__(self, users: set[int]) -> None:
        self._users = users
        self._agent: int | None = None
        self._state: object = None

    def turn_to(self, agent: int | None) -> None:
        """Add the agent that has just run to `users`, if the generators moved meanwhile."""
        if agent != self._agent:
            state = _read_generators()
            if self._agent is not None and state != self._state:
                self._users.add(self._agent)
            self._agent, self._state = agent, state


def _read_generators() -> object:
    parts = np.random.get_state(legacy=False)["state"].values()
    return random.getstate(), [p.tobytes() if isinstance(p, np.ndarray) else p for p in parts]
