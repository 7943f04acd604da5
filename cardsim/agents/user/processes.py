"""Worker processes for users' code. They guard against mistakes, and not against malice."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, NoReturn, Self, TypeVar

from cardsim.agents.failures import Terminated
from cardsim.agents.user.watchdog import Watchdog
from cardsim.games.context import GameContext
from cardsim.support.errors import AgentError, CardsimError, Fault

T = TypeVar("T")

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
