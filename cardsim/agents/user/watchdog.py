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

from cardsim.agents.failures import place_of
from cardsim.agents.heartbeat import DECIDING, IDLE, LOADING, Heartbeat
from cardsim.games.context import GameContext
from cardsim.games.view import view_of_record
from cardsim.support.errors import AgentError, CardsimError, Fault, brief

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
class HeartbeatSlot:
    """The place of a task's heartbeat in the watchdog's file."""

    path: Path
    index: int

    def open(self) -> Heartbeat:
        return np.asarray(np.memmap(self.path, Heartbeat.dtype, "r+"))[self.index]  # type: ignore[no-any-return]


@contextlib.contextmanager
def loading(heartbeat: Heartbeat | None, agent: int) -> Iterator[None]:
    """Show on the heartbeat that an agent's own code is being loaded."""
    if heartbeat is not None:
        heartbeat.agent, heartbeat.activity = agent, LOADING
        heartbeat.beat += 1
    try:
        yield
    finally:
        if heartbeat is not None:
            heartbeat.activity = IDLE


class Watchdog:
    """Reads the workers' heartbeats from a shared file, which works even when an agent hangs."""

    def __init__(self, timeout: float, tasks: int) -> None:
        self._timeout = timeout
        self._folder = tempfile.TemporaryDirectory(prefix="cardsim-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name, "heartbeats")
        self._heartbeats = np.memmap(self._path, Heartbeat.dtype, "w+", shape=tasks)
        self._heartbeats["watched"] = True
        self._issued = 0
        self._since = [(-1, 0.0)] * tasks

    def close(self) -> None:
        self._folder.cleanup()

    def slot(self) -> HeartbeatSlot:
        """A heartbeat for the next task. Slots are reused in turn, so finish tasks in order."""
        self._issued += 1
        return HeartbeatSlot(self._path, self._issued % len(self._heartbeats))

    def result(self, future: Future[T], names: Sequence[str], context: GameContext | None) -> T:
        """Wait for a task. If it breaks the pool with several agents at work, that is raised."""
        while not wait([future], min(0.05, self._timeout / 5)).done:
            for index, heartbeat in enumerate(np.array(self._heartbeats)):
                if heartbeat.beat != self._since[index][0] or heartbeat.activity == IDLE:
                    self._since[index] = heartbeat.beat, time.monotonic()
                allowed = self._timeout + (LOADING_GRACE if heartbeat.activity == LOADING else 0)
                if time.monotonic() - self._since[index][1] > allowed:
                    deed = f"timed out after {allowed:g} second{'s' * (allowed != 1)}"
                    raise _blame(heartbeat, Fault.TIMED_OUT, deed, names, context)
        try:
            return future.result()
        except BrokenExecutor:
            busy = [
                heartbeat for heartbeat in np.array(self._heartbeats) if heartbeat.activity != IDLE
            ]
            if len({int(heartbeat.agent) for heartbeat in busy}) != 1:
                raise
            raise _blame(busy[0], Fault.CRASHED, "crashed its process", names, context) from None


def _blame(
    heartbeat: Heartbeat, fault: Fault, deed: str, names: Sequence[str], context: GameContext | None
) -> AgentError:
    name = names[heartbeat.agent]
    if heartbeat.activity == DECIDING and context:
        view = view_of_record(context, heartbeat.shown)
        return AgentError(f"{place_of(heartbeat.game, view)}, {name} {deed}.\n{view}", name, fault)
    return AgentError(f"{name} {deed} while loading.", name, fault)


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

    def run(
        self, name: str, context: GameContext | None, task: Callable[..., T], *arguments: Any
    ) -> T:
        """Call `task(slot, *arguments)`, and blame `name` for a hang or a crash."""
        if self._running is None:
            watchdog = self._stack.enter_context(contextlib.closing(Watchdog(self._timeout, 1)))
            self._running = self._stack.enter_context(processes(1)), watchdog
        pool, watchdog = self._running
        future = pool.submit(task, watchdog.slot(), *arguments)
        try:
            return watchdog.result(future, [name], context)
        except BrokenExecutor:
            self.close()
            raise AgentError(f"{name} crashed its process.", name, Fault.CRASHED) from None
        except AgentError:
            if not future.done() or isinstance(future.exception(), BrokenExecutor):
                self.close()
            raise
