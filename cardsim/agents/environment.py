"""What each user's agent has to itself while its code runs: its working folder and its imports."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any

from cardsim.agents import imports

_LOCK = threading.RLock()
"""Held while anything is put in place, since other threads would see it too."""


class _RunningEnvironment(threading.local):
    environment: "Environment | None" = None


_running = _RunningEnvironment()


def an_agent_is_running() -> bool:
    return _running.environment is not None


class Environment:
    """One agent's part of the process. An agent without a file has only a working folder."""

    _any_has_a_workdir = False

    def __init__(self, own: imports.Imports | None = None, workdir: str | None = None) -> None:
        self.imports, self._workdir = own, workdir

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
            is_plain = not (loading or self.imports or self._workdir or self._any_has_a_workdir)
            if outer[0] is self or not (is_plain or _LOCK.acquire(waits)):
                yield
                return
            with contextlib.ExitStack() as stack:
                if not is_plain:
                    stack.callback(_LOCK.release)
                if self.imports is not None and (loading or self.imports):
                    stack.enter_context(self.imports.put_in_place(loading))
                stack.callback(self._go_back, _current_folder())
                if self._workdir:
                    with contextlib.suppress(OSError):
                        os.chdir(self._workdir)
                yield
        finally:
            _running.environment, imports.running.imports = outer

    def _go_back(self, folder: str | None) -> None:
        if folder and (now := _current_folder()) != folder:
            self._workdir, Environment._any_has_a_workdir = now, True
            os.chdir(folder)


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None
