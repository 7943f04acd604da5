"""Worker processes for users' code, and their watchdog. They guard against mistakes, not malice.

Pickle sends a module, or a function of one, by its name. A model that was trained in the user's own
module would arrive untrained. So the values in such modules travel too, and are set there.
"""

import contextlib
import ctypes
import importlib
import inspect
import io
import math
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

import cloudpickle
import numpy as np

from cardsim.agents import lookout
from cardsim.agents.failures import DECIDING, IDLE, LOADING, Heartbeat, Terminated, place_of
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.imports import FILE_PREFIX
from cardsim.games.context import GameContext
from cardsim.games.view import view_of_record
from cardsim.support.errors import AgentError, CardsimError, Fault, brief
from cardsim.support.installed import is_installed_path

_THIS_IMPORT = uuid.uuid4().hex


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes each of the user's own modules that it sends something of by name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: list[str] = []

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Agent):
            return Agent.__reduce_ex__(thing, self.proto)
        is_named = inspect.isfunction(thing) or inspect.isclass(thing)
        name = thing.__name__ if inspect.ismodule(thing) else is_named and thing.__module__
        by_value = super().reducer_override(thing)
        if name and by_value is NotImplemented and name not in self.modules and _is_the_users(name):
            self.modules.append(name)
        return by_value


def _is_the_users(name: str) -> bool:
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    is_ours = name.partition(".")[0] in ("cardsim", "__main__") or name.startswith(FILE_PREFIX)
    return file.endswith(".py") and not is_ours and not is_installed_path(file)


def reduce_by_value(agent: Agent) -> tuple[Any, ...]:
    """For a pickler that knows functions only by their names. Modules' values stay behind."""
    file = io.BytesIO()
    _Pickler(file).dump(agent)
    return pickle.loads, (file.getvalue(),)


def pack(thing: object) -> bytes:
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.dump((thing, (_THIS_IMPORT, os.getpid())))
    for name in pickler.modules:  # The list grows as each module's values lead to others.
        pickler.dump((name, _values_in(name)))
    return file.getvalue()


def _values_in(module: str) -> dict[str, Any]:
    """All that can be pickled. For a value such as a lock, the worker keeps its own."""
    values = {}
    for name, value in vars(sys.modules[module]).copy().items():
        is_its_code = inspect.isfunction(value) and value.__module__ == module
        if not (name.startswith("__") or is_its_code or isinstance(value, io.IOBase)):
            with contextlib.suppress(Exception):
                cloudpickle.dumps(value)
                values[name] = value
    return values


def unpack(packed: bytes) -> Any:
    file = io.BytesIO(packed)
    unpickler = pickle.Unpickler(file)
    thing, process = unpickler.load()
    while process != (_THIS_IMPORT, os.getpid()) and file.tell() < len(packed):
        name, values = unpickler.load()
        vars(importlib.import_module(name)).update(values)
    return thing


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


HASH_SEEDS = (55, 170)
"""Two values of PYTHONHASHSEED that put a set of suits, or of colours, in opposite orders."""
_PR_SET_PDEATHSIG = 1


def can_start_processes() -> bool:
    return not multiprocessing.current_process().daemon


class Processes:
    """Watched processes that start when they are first needed, and again after `close`."""

    def __init__(self, count: int, timeout: float | None, hash_seed: int | None = None) -> None:
        self.count, self.timeout, self.hash_seed = count, timeout, hash_seed
        self._stack = contextlib.ExitStack()
        self._running: tuple[Executor, Watchdog] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def are_running(self) -> bool:
        return self._running is not None

    def close(self) -> None:
        """Kill the processes, whatever they are doing."""
        self._running = None
        self._stack.close()

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start `task(*arguments, slot)`. Keep at most two in flight for each process."""
        if not can_start_processes():
            raise CardsimError(
                "Watching agents takes processes, and a worker of multiprocessing.Pool can't start "
                "any. Use concurrent.futures.ProcessPoolExecutor, or leave out move_timeout and "
                "on_error."
            )
        if self._running is None:
            self._stack.enter_context(_unwinding_on_sigterm())
            watchdog = Watchdog(self.timeout, 2 * self.count)
            self._stack.callback(watchdog.close)
            self._running = self._start(), watchdog
        pool, watchdog = self._running
        return pool.submit(task, *arguments, watchdog.slot())

    def result(self, future: Future[T], names: Sequence[str], context: GameContext | None) -> T:
        """Wait for a task. A hang or a crash is blamed on one of `names`, if that can be told."""
        assert self._running is not None
        return self._running[1].result(future, names, context)

    def run(
        self, name: str, context: GameContext | None, task: Callable[..., T], *arguments: Any
    ) -> T:
        """Run one task of one agent. If it hangs or crashes, the next gets a new process."""
        future = self.submit(task, *arguments)
        try:
            return self.result(future, [name], context)
        except BrokenExecutor:
            self.close()
            raise AgentError(f"{name} crashed its process.", name, Fault.CRASHED) from None
        except AgentError as error:
            if error._fault in (Fault.TIMED_OUT, Fault.CRASHED):
                self.close()
            raise

    def _start(self) -> Executor:
        """Loky's processes don't run the user's script again, as those of `multiprocessing` do."""
        import loky

        env = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        env["PYTHONFAULTHANDLER"] = ""
        if self.hash_seed is not None:
            env["PYTHONHASHSEED"] = str(self.hash_seed)
        pool: Executor = loky.ProcessPoolExecutor(
            self.count, initializer=_start_worker, initargs=(os.getpid(),), env=env
        )
        self._stack.callback(pool.shutdown, wait=True, kill_workers=True)  # type: ignore[call-arg]
        return pool


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """SIGTERM would end this process on the spot, and leave the workers and their folder behind."""

    def unwind(number: int, frame: object) -> NoReturn:
        raise Terminated(128 + number)

    with contextlib.ExitStack() as stack:
        in_main_thread = threading.current_thread() is threading.main_thread()
        if in_main_thread and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, unwind))
        yield


def _start_worker(parent: int) -> None:
    def follow_parent() -> None:
        """Not by `os.getppid`, which on Windows goes on giving the id of a dead parent."""
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    from loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize  # A large agent is no leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What an agent or its child processes print must not mix with results.
    sys.stdout = sys.stderr
    if sys.platform == "linux":  # A thread can't act while an agent is in a long call of C code.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=follow_parent, daemon=True).start()
