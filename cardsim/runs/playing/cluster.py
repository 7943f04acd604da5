"""A Dask cluster as an executor."""

import contextlib
import itertools
import logging
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from typing import Any

from cardsim.support.errors import CardsimError, brief, import_extra

_SECONDS_TO_CONNECT = 3
_SECONDS_FOR_A_WORKER = 30
_TICKS_BETWEEN_COUNTS = 5
_LOGGERS = ("distributed", "distributed.client", "tornado.application")


class _Watched(Executor):
    """Dask's executor, whose futures would otherwise wait for ever on a scheduler that is gone."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._futures: weakref.WeakSet[Future[Any]] = weakref.WeakSet()
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._client.status != "running":
            raise ConnectionError
        future: Future[Any] = self._executor.submit(function, *args, **kwargs)
        with self._lock:
            self._futures.add(future)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _watch(self) -> None:
        had_workers = True
        for tick in itertools.count(1):
            if self._closed.wait(0.2):
                return
            with self._lock:
                for future in self._futures if self._client.status != "running" else ():
                    with contextlib.suppress(InvalidStateError):
                        future.set_exception(ConnectionError())
            if tick % _TICKS_BETWEEN_COUNTS == 0:
                with contextlib.suppress(Exception):  # A scheduler that is gone is noticed above.
                    has_workers = bool(self._client.nthreads())
                    if had_workers and not has_workers:
                        _say_waiting(self._client.scheduler.address)
                    had_workers = has_workers


def _say_waiting(address: str) -> None:
    message = "The cluster has no worker. Waiting for one: start it with `dask worker %s`."
    logging.getLogger("cardsim").warning(message, address)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Hold back Dask's tracebacks: each failure gets one line from us."""
    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, _LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


@contextlib.contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor of the scheduler at `address`, and the number of its workers' threads."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise CardsimError(
            f"No Dask scheduler answers at {brief(address)}. Start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786."
        ) from None
    with _quiet(), client, _Watched(client) as executor:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise CardsimError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from None
        try:
            yield executor, sum(client.nthreads().values())
        except (
            distributed.comm.CommClosedError,
            CancelledError,
            ConnectionError,
            ImportError,
        ) as error:
            raise CardsimError(
                f"The cluster failed ({type(error).__name__}). See that the scheduler is up and "
                "that its workers have this cardsim, and run the same command again."
            ) from None


def killed_its_workers(error: Exception) -> bool:
    """Whether Dask has given up on a task, as several workers in turn died while they had it."""
    return "distributed" in sys.modules and isinstance(
        error, sys.modules["distributed"].KilledWorker
    )
