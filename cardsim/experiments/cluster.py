"""A Dask cluster as an executor."""

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor

from cardsim.errors import CardsimError, brief, import_extra

_SECONDS_TO_CONNECT = 3
_SECONDS_FOR_A_WORKER = 30


@contextlib.contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor of the scheduler at `address`, and the number of its workers' threads."""
    distributed = import_extra("distributed", "dask")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise CardsimError(
            f"No Dask scheduler answers at {brief(address)}. Start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise CardsimError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from None
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (distributed.KilledWorker, CancelledError, ConnectionError, ImportError) as error:
            raise CardsimError(
                f"The cluster failed ({type(error).__name__}). See that the scheduler is up and "
                "that its workers have this cardsim, and run the same command again."
            ) from None
