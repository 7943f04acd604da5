"""Hands chunks of deals to workers, and yields their pieces in order."""

import contextlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Any, TypeAlias

from cardsim.agents.user.watchdog import Watchdog, processes
from cardsim.runs import cluster
from cardsim.runs.job import Job, Piece, play_packed
from cardsim.runs.options import RunOptions, count_workers
from cardsim.support.errors import CardsimError

Chunk: TypeAlias = tuple[list[Piece], float]

_SECONDS_IN_THREAD = 0.05
_SECONDS_IN_PROCESS = 0.25
"""How long a chunk should take: short enough for Ctrl-C and checkpoints, and worth sending."""
_WORTH_PROCESSES = 4.0
"""Seconds of work left that repay starting processes."""
_MAX_NUMBERS_IN_CHUNK = 1 << 21


class Chunker:
    """Cuts a range of deals into chunks that take about a given time."""

    def __init__(self, job: Job, first: int, last: int) -> None:
        self.next, self.last = first, last
        self.seconds_a_deal = 0.0
        layout, roster = job.layout, job.roster
        numbers = (
            layout.games_a_deal * layout.cell.players * (16 if layout.cell.rules.drinks else 8)
        )
        self._most = max(1, _MAX_NUMBERS_IN_CHUNK // numbers)
        # NumPy agents get batches of the size that they ask for.
        batches = roster.uncompiled and all(agent._takes_batches for agent in roster.uncompiled)
        self._least = -(-roster.games_at_once // layout.games_a_deal) if batches else 1
        self._size = 1

    def take(self, seconds: float) -> tuple[int, int]:
        if self.seconds_a_deal:
            self._size = min(int(seconds / self.seconds_a_deal) + 1, self._size * 8, self._most)
        first, self.next = self.next, min(self.next + max(self._size, self._least), self.last)
        return first, self.next

    def note(self, chunk: Chunk) -> list[Piece]:
        pieces, seconds = chunk
        self.seconds_a_deal = max(seconds, 1e-6) / sum(piece.tally.deals for piece in pieces)
        return pieces

    @property
    def seconds_left(self) -> float:
        return (self.last - self.next) * self.seconds_a_deal


class WorkerPool:
    """Chooses where a job runs: threads for compiled agents, processes for the others."""

    def __init__(self, workers: int, executor: Executor | None, move_timeout: float | None) -> None:
        self._workers, self._executor, self._timeout = workers, executor, move_timeout
        self._stack = contextlib.ExitStack()
        self._processes: Executor | None = None
        self._watchdog: Watchdog | None = None

    def close(self) -> None:
        self._stack.close()
        self._processes = self._watchdog = None

    def play(self, job: Job, first: int, last: int) -> Generator[Piece, None, None]:
        """Play the deals from `first` up to `last`. Close the generator to stop early."""
        chunker = Chunker(job, first, last)
        if self._timeout is not None:
            yield from self._watched(job, chunker)
        elif self._executor is not None:
            yield from self._in_executor(self._executor, job.pack(), chunker)
        elif job.roster.uncompiled:
            yield from self._here_or_in_processes(job, chunker)
        else:
            yield from self._in_threads(job, chunker)

    def _in_threads(self, job: Job, chunker: Chunker) -> Iterator[Piece]:
        pool = ThreadPoolExecutor(self._workers)
        try:
            # The first deal sets the pace. Not in this thread: a kernel would hold up Ctrl-C.
            yield from chunker.note(pool.submit(job.play, *chunker.take(0)).result())
            yield from self._in_order(
                chunker, _SECONDS_IN_THREAD, lambda *d: pool.submit(job.play, *d)
            )
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _here_or_in_processes(self, job: Job, chunker: Chunker) -> Iterator[Piece]:
        packed = None
        if self._workers > 1:
            with contextlib.suppress(CardsimError):  # What can't be sent is played here.
                packed = job.pack()
        chunks = 0
        while chunker.next < chunker.last:
            worth = _SECONDS_IN_PROCESS if self._processes else _WORTH_PROCESSES
            if packed and chunks >= 4 and chunker.seconds_left > worth:
                yield from self._in_executor(self._pool(), packed, chunker)
            else:
                yield from chunker.note(job.play(*chunker.take(_SECONDS_IN_PROCESS)))
                chunks += 1

    def _watched(self, job: Job, chunker: Chunker) -> Iterator[Piece]:
        assert self._timeout is not None
        packed, done = job.pack(), chunker.next
        names, context = job.layout.cell.names, job.roster.context
        while done < chunker.last:
            if self._watchdog is None:
                watchdog = Watchdog(self._timeout, 2 * self._workers)
                self._watchdog = self._stack.enter_context(contextlib.closing(watchdog))
            watchdog, pool = self._watchdog, self._pool()
            try:
                for piece in self._in_order(
                    chunker,
                    _SECONDS_IN_PROCESS,
                    lambda *d, w=watchdog, p=pool: p.submit(play_packed, packed, *d, w.slot()),
                    lambda future, w=watchdog: w.result(future, names, context),  # type: ignore[misc]
                ):
                    done += piece.tally.deals
                    yield piece
            except BrokenExecutor:
                if self._workers == 1:
                    raise _lost_worker() from None
                self._workers, chunker.next = (
                    1,
                    done,
                )  # Alone, the agent that crashed will stand out.
            finally:
                if done < chunker.last:  # Chunks that are still running hold heartbeat slots.
                    self.close()

    def _in_executor(self, executor: Executor, packed: bytes, chunker: Chunker) -> Iterator[Piece]:
        try:
            yield from self._in_order(
                chunker,
                _SECONDS_IN_PROCESS,
                lambda *deals: executor.submit(play_packed, packed, *deals),
            )
        except BrokenExecutor:
            raise _lost_worker() from None

    def _pool(self) -> Executor:
        if self._processes is None:
            self._processes = self._stack.enter_context(processes(self._workers))
        return self._processes

    def _in_order(
        self,
        chunker: Chunker,
        seconds: float,
        submit: Callable[..., Future[Chunk]],
        result: Callable[[Future[Chunk]], Any] = lambda future: future.result(),
    ) -> Iterator[Piece]:
        """Keep two chunks in flight for each worker, which bounds the memory."""
        flying: deque[Future[Chunk]] = deque()
        try:
            while flying or chunker.next < chunker.last:
                while chunker.next < chunker.last and len(flying) < 2 * self._workers:
                    share = max(chunker.seconds_left / self._workers, seconds / 10)
                    flying.append(submit(*chunker.take(min(seconds, share))))
                yield from chunker.note(result(flying.popleft()))
        finally:
            if not self._processes:  # Ours are killed at the end, and that needs their futures.
                for future in flying:
                    future.cancel()


@contextlib.contextmanager
def open_pool(options: RunOptions) -> Iterator[WorkerPool]:
    with contextlib.ExitStack() as stack:
        executor, workers = options.executor, count_workers(options.workers)
        if options.scheduler:
            executor, threads = stack.enter_context(cluster.connect(options.scheduler))
            workers = options.workers or threads
        pool = WorkerPool(workers, executor, options.move_timeout)
        yield stack.enter_context(contextlib.closing(pool))


def _lost_worker() -> CardsimError:
    return CardsimError(
        "A worker process died, from lack of memory or by an agent's crash. "
        "With --move-timeout, the agent at fault is named."
    )
