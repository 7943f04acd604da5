"""What a user's agent has to itself as it runs: its folder, its imports and seeded generators."""

import contextlib
import os
import random
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from cardsim.agents.isolation import imports
from cardsim.agents.isolation.data_files import DataFiles, noting_in

LOCK = threading.RLock()
"""Held while anything is put in place, since other threads would see it too."""


class _RunningEnvironment(threading.local):
    environment: "Environment | None" = None


_running = _RunningEnvironment()


def an_agent_is_running() -> bool:
    return _running.environment is not None


class Environment:
    """One agent's part of the process. An agent without a file has only a working folder."""

    _cwd_changed = False
    """Whether some agent has run in another working folder than the process's."""

    def __init__(
        self,
        own: imports.Imports | None = None,
        workdir: str | None = None,
        data: DataFiles | None = None,
    ) -> None:
        self.imports, self._workdir, self._data = own, workdir, data

    def __reduce__(self) -> tuple[Any, ...]:
        return Environment, ()  # In another process the agent starts afresh.

    @contextlib.contextmanager
    def active(self, loading: bool = False, waits: bool = True) -> Iterator[None]:
        """Run the agent's code within this. After `loading`, most have nothing to put in place.

        Unless it `waits` for its turn, it runs in whatever another thread has put in place: that
        thread may be an agent that is waiting for this one's move.
        """
        outer = _running.environment, imports.running.imports
        _running.environment, imports.running.imports = self, self.imports
        try:
            with contextlib.ExitStack() as stack:
                if outer[0] is not self:
                    stack.enter_context(noting_in(self._data))
                    self._enter(stack, loading, waits)
                yield
        finally:
            _running.environment, imports.running.imports = outer

    def _enter(self, stack: contextlib.ExitStack, loading: bool, waits: bool) -> None:
        has_imports = self.imports is not None and (loading or self.imports.must_be_put_in_place())
        if not (loading or has_imports or self._workdir or Environment._cwd_changed):
            stack.callback(self._leave_unlocked, _current_folder())
        elif LOCK.acquire(waits):
            stack.callback(LOCK.release)
            if self.imports is not None and has_imports:
                stack.enter_context(self.imports.put_in_place(loading))
            elif self.imports is not None:
                stack.callback(self.imports.keep_new_modules)
            stack.callback(self._go_back, _current_folder())
            if self._workdir and self._workdir != _current_folder():
                Environment._cwd_changed = True
                with contextlib.suppress(OSError):
                    os.chdir(self._workdir)

    def _leave_unlocked(self, folder: str | None) -> None:
        if self.imports is not None and self.imports.has_new_modules():
            with LOCK:
                self.imports.keep_new_modules()
        if not Environment._cwd_changed:  # Or the move may be that of another thread's agent.
            self._go_back(folder)

    def _go_back(self, folder: str | None) -> None:
        if folder and (now := _current_folder()) != folder:
            self._workdir, Environment._cwd_changed = now, True
            os.chdir(folder)


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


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
