"""The watchdog, which names the agent that hangs a worker process or crashes it."""

import contextlib
import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from cardsim.agents import lookout
from cardsim.agents.failures import place_of
from cardsim.agents.heartbeat import DECIDING, IDLE, LOADING, Heartbeat
from cardsim.games.context import GameContext
from cardsim.games.view import view_of_record
from cardsim.support.errors import AgentError, CardsimError, Fault, brief

T = TypeVar("T")

DEFAULT_TIMEOUT = 10.0
LOADING_GRACE = 20.0
"""Seconds that loading and compiling an agent may take beyond the time for a move."""
_LONGEST_LOOK = 0.25
"""The most seconds that count between two looks. More means that we were suspended too."""


def check_timeout(seconds: object) -> float:
    if not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
        raise CardsimError(
            f"move_timeout must be seconds, above 0 and up to 86,400, not {brief(seconds)}."
        )
    return float(seconds)


@dataclass(frozen=True)
class HeartbeatSlot:
    """The position of a task's heartbeat in the watchdog's file."""

    path: Path
    index: int

    def open(self) -> Heartbeat:
        """In a worker: take this heartbeat, and have the lookout report to it."""
        heartbeat: Heartbeat = np.asarray(np.memmap(self.path, Heartbeat.dtype, "r+"))[self.index]

        def tell_parent(thread: object, sighting: lookout.Sighting | None) -> None:
            if sighting:
                text = f"{sighting.who}\n{sighting.place}".encode(errors="replace")
                size = len(heartbeat.sighting)
                heartbeat.sighting[:] = list(text[:size].ljust(size))
            heartbeat.seconds_stuck = sighting.seconds if sighting else 0

        lookout.reporter = tell_parent
        return heartbeat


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

    def __init__(self, timeout: float | None, tasks: int) -> None:
        self._timeout = timeout
        self._folder = tempfile.TemporaryDirectory(prefix="cardsim-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name, "heartbeats")
        self._heartbeats = np.memmap(self._path, Heartbeat.dtype, "w+", shape=tasks)
        self._heartbeats["watched"] = timeout is not None
        self._issued = 0
        self._waited = [(-1, 0.0)] * tasks
        """For each heartbeat, its latest beat and the seconds that it has stood at that."""

    def close(self) -> None:
        del self._heartbeats  # On Windows an open map keeps its file, and so the folder.
        self._folder.cleanup()

    def slot(self) -> HeartbeatSlot:
        """A heartbeat for the next task. Slots are reused in turn, so finish tasks in order."""
        self._issued += 1
        return HeartbeatSlot(self._path, self._issued % len(self._heartbeats))

    def result(self, future: Future[T], names: Sequence[str], context: GameContext | None) -> T:
        """Wait for a task. If it breaks the pool with several agents at work, that is raised."""
        looked, timeout = time.monotonic(), self._timeout or math.inf
        while not wait([future], min(0.05, timeout / 5)).done:
            earlier, looked = looked, time.monotonic()
            for index, heartbeat in enumerate(np.array(self._heartbeats)):
                beat, seconds = self._waited[index]
                stands = heartbeat.beat == beat and heartbeat.activity != IDLE
                seconds = seconds + min(looked - earlier, _LONGEST_LOOK) if stands else 0
                self._waited[index] = heartbeat.beat, seconds
                allowed = timeout + (LOADING_GRACE if heartbeat.activity == LOADING else 0)
                if seconds > allowed:
                    lookout.report(index, None)
                    deed = f"timed out after {allowed:g} {'second' if allowed == 1 else 'seconds'}"
                    raise _blame(heartbeat, Fault.TIMED_OUT, deed, names, context)
                sighting = _sighting(heartbeat)
                if sighting and self._timeout:  # The time limit will speak, so it needs no notice.
                    sighting = sighting._replace(seconds=0)
                lookout.report(index, sighting)
        for index in range(len(self._heartbeats)):
            lookout.report(index, None)
        try:
            return future.result()
        except BrokenExecutor:
            busy = [
                heartbeat for heartbeat in np.array(self._heartbeats) if heartbeat.activity != IDLE
            ]
            if len({int(heartbeat.agent) for heartbeat in busy}) != 1:
                raise
            raise _blame(busy[0], Fault.CRASHED, "crashed its process", names, context) from None


def _sighting(heartbeat: Heartbeat) -> lookout.Sighting | None:
    if not heartbeat.seconds_stuck:
        return None
    who, _, place = heartbeat.sighting.tobytes().decode(errors="replace").partition("\n")
    return lookout.Sighting(who, place.rstrip(), float(heartbeat.seconds_stuck))


def _blame(
    heartbeat: Heartbeat, fault: Fault, deed: str, names: Sequence[str], context: GameContext | None
) -> AgentError:
    name, sighting = names[heartbeat.agent], _sighting(heartbeat)
    line = f"\nIt was at {sighting.place}." if sighting else ""
    if heartbeat.activity == DECIDING and heartbeat.watched and context:
        view = view_of_record(context, heartbeat.shown)
        message = f"{place_of(heartbeat.game, view)}, {name} {deed}.{line}\n{view}"
        return AgentError(message, name, fault)
    when = "loading" if heartbeat.activity == LOADING else "choosing a move"
    return AgentError(f"{name} {deed} while {when}.{line}", name, fault)
