"""Worker processes, and the watchdog that notices when an agent in one hangs or crashes it."""

import contextlib
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from cardsim.agents.pulse import DECIDING, IDLE, LOADING, Pulse
from cardsim.agents.table import failure, lone_view
from cardsim.errors import AgentError, CardsimError, brief
from cardsim.view import Setting

T = TypeVar("T")

DEFAULT_TIMEOUT = 10.0
LOADING_GRACE = 20.0
"""Seconds that loading and compiling an agent may take beyond the time for a move."""


def check_timeout(seconds: object) -> float:
    if not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
        raise CardsimError(
            f"move_timeout must be seconds, above 0 and up to 86,400, not {brief(seconds)}."
        )
    return float(seconds)


@contextlib.contextmanager
def processes(workers: int) -> Iterator[Executor]:
    """New processes that don't run the user's script again, and are killed at the end."""
    import loky

    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool = loky.ProcessPoolExecutor(
        workers,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=threads | {"PYTHONFAULTHANDLER": ""},
    )
    try:
        yield pool
    finally:
        pool.shutdown(wait=True, kill_workers=True)


def _start_worker(parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # What an agent prints must not mix with results.
    if os.getppid() == parent:
        threading.Thread(target=follow_parent, daemon=True).start()


@dataclass(frozen=True)
class Ticket:
    """The place of a task's pulse in the watchdog's file."""

    path: Path
    index: int

    def open(self) -> Pulse:
        return np.asarray(np.memmap(self.path, Pulse.dtype, "r+"))[self.index]  # type: ignore[no-any-return]


@contextlib.contextmanager
def loading(pulse: Pulse | None, agent: int) -> Iterator[None]:
    """Show on the pulse that an agent's own code is being loaded."""
    if pulse is not None:
        pulse.agent, pulse.activity = agent, LOADING
        pulse.beat += 1
    try:
        yield
    finally:
        if pulse is not None:
            pulse.activity = IDLE


class Watchdog:
    """Reads the workers' pulses through a shared file, so nothing that an agent does blinds it."""

    def __init__(self, timeout: float, tasks: int) -> None:
        self._timeout = timeout
        self._folder = tempfile.TemporaryDirectory(prefix="cardsim-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name, "pulses")
        self._pulses = np.memmap(self._path, Pulse.dtype, "w+", shape=tasks)
        self._pulses["watched"] = True
        self._issued = 0
        self._since = [(-1, 0.0)] * tasks

    def close(self) -> None:
        self._folder.cleanup()

    def ticket(self) -> Ticket:
        """A pulse for the next task. Tickets go round, so finish tasks in their order."""
        self._issued += 1
        return Ticket(self._path, self._issued % len(self._pulses))

    def result(self, future: Future[T], names: Sequence[str], setting: Setting | None) -> T:
        """Wait for a task. If it breaks the pool with several agents at work, that is raised."""
        while not wait([future], min(0.05, self._timeout / 5)).done:
            for index, pulse in enumerate(np.array(self._pulses)):
                if pulse.beat != self._since[index][0] or pulse.activity == IDLE:
                    self._since[index] = pulse.beat, time.monotonic()
                allowed = self._timeout + (LOADING_GRACE if pulse.activity == LOADING else 0)
                if time.monotonic() - self._since[index][1] > allowed:
                    deed = f"timed out after {allowed:g} second{'s' * (allowed != 1)}"
                    raise _blame(pulse, deed, names, setting)
        try:
            return future.result()
        except BrokenExecutor:
            busy = [pulse for pulse in np.array(self._pulses) if pulse.activity != IDLE]
            if len({int(pulse.agent) for pulse in busy}) != 1:
                raise
            raise _blame(busy[0], "crashed its process", names, setting) from None


def _blame(pulse: Pulse, deed: str, names: Sequence[str], setting: Setting | None) -> AgentError:
    name = names[pulse.agent]
    if pulse.activity == DECIDING and setting:
        return failure(name, deed, pulse.game, lone_view(setting, pulse.shown))
    return AgentError(f"{name} {deed} while loading.", name)


class Sandbox:
    """One watched process for trying users' code, replaced whenever that code hangs or kills it.

    It guards against mistakes, and not against malice.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout, self._stack = timeout, contextlib.ExitStack()
        self._running: tuple[Executor, Watchdog] | None = None

    def close(self) -> None:
        self._stack.close()
        self._running = None

    def run(self, name: str, setting: Setting | None, task: Callable[..., T], *arguments: Any) -> T:
        """Call `task(ticket, *arguments)`, and blame `name` for a hang or a crash."""
        if self._running is None:
            watchdog = self._stack.enter_context(contextlib.closing(Watchdog(self._timeout, 1)))
            self._running = self._stack.enter_context(processes(1)), watchdog
        pool, watchdog = self._running
        future = pool.submit(task, watchdog.ticket(), *arguments)
        try:
            return watchdog.result(future, [name], setting)
        except BrokenExecutor:
            self.close()
            raise AgentError(f"{name} crashed its process.", name) from None
        except AgentError:
            if not future.done() or isinstance(future.exception(), BrokenExecutor):
                self.close()
            raise
