"""Cutting deals into chunks of about a given time, and handing those to workers."""

import contextlib
import functools
import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Any

from cardsim.agents.user.files import file_of
from cardsim.agents.user.processes import Processes, can_start_processes
from cardsim.rules.measures import IN_DETAIL
from cardsim.runs.planning.request import RunOptions, count_workers
from cardsim.runs.playing import cluster
from cardsim.runs.playing.job import Chunk, Job, Piece, Task, Trial, play_packed
from cardsim.runs.playing.trials import JobTrials, RepeatCheck
from cardsim.support.errors import AgentError, CardsimError, Fault
from cardsim.support.notices import warn_once

_MAX_NUMBERS_IN_CHUNK = 1 << 21
_CHUNKS_TO_SET_THE_PACE = 2


class Chunker:
    """Learns the pace from the chunks that come back, and starts with a single deal."""

    def __init__(self, job: Job, first: int, last: int, trials: JobTrials | None = None) -> None:
        self.job, self.next, self.last, self.trials = job, first, last, trials
        self.seconds_a_deal, self.is_stopped = 0.0, False
        layout, roster = job.layout, job.roster
        numbers = (
            layout.games_a_deal
            * layout.cell.players
            * (16 if IN_DETAIL in layout.cell.measures else 8)
        )
        self._most = max(1, _MAX_NUMBERS_IN_CHUNK // numbers)
        # NumPy agents get batches of the size that they ask for.
        batches = roster.uncompiled and all(agent._takes_batches for agent in roster.uncompiled)
        self._least = -(-roster.games_at_once // layout.games_a_deal) if batches else 1
        self._size, self._deals, self._noted = 1, last - first, 0

    @property
    def has_deals(self) -> bool:
        return self.next < self.last and not self.is_stopped

    @property
    def seconds_left(self) -> float:
        return (self.last - self.next) * self.seconds_a_deal

    def take(self, seconds: float) -> Task:
        if self.seconds_a_deal:
            self._size = min(int(seconds / self.seconds_a_deal) + 1, self._size * 16, self._most)
        self._size = max(self._size, self._least)
        first, self.next = self.next, min(self.next + self._size, self.last)
        return Task(first, self.next, self._due() if self._noted >= _CHUNKS_TO_SET_THE_PACE else ())

    def closing_tasks(self, workers: int) -> list[Task]:
        """After the deals: the trials that a short job still owes, and each worker's last."""
        if not self.trials:
            return []
        trials = [self._due(), self._due(), *(self.trials.closing() for _ in range(workers))]
        return [Task(0, 0, each) for each in trials if each]

    def note(self, chunk: Chunk) -> Iterator[Piece]:
        """Take in a chunk that was played, and yield its pieces until the job is stopped."""
        for notice in chunk.notices:
            warn_once(notice)
        self._refuse_changed_data(chunk)
        if self.trials:
            self.trials.note(chunk)
        if deals := sum(piece.tally.deals for piece in chunk.pieces):
            self.seconds_a_deal, self._noted = max(chunk.seconds, 1e-6) / deals, self._noted + 1
        return (piece for piece in chunk.pieces if not self.is_stopped)

    def _due(self) -> list[Trial]:
        if not self.trials:
            return []
        a_game = self.seconds_a_deal / self.job.layout.games_a_deal
        return self.trials.due(a_game, self.seconds_a_deal * self._deals)

    def _refuse_changed_data(self, chunk: Chunk) -> None:
        for index, agent in enumerate(self.job.agents):
            if file := file_of(agent):
                file.data.note_from_worker(chunk.data_files.get(index, {}))
                if changed := file.data.changed():
                    raise CardsimError(
                        f"{changed[0]} has changed since {agent.name} read it, so the run has "
                        "stopped. No game that was played after the change is counted. Leave an "
                        "agent's data alone during a run. Restore the file to go on, or start "
                        "a new run."
                    )


_SECONDS_IN_THREAD = 0.05
_SECONDS_IN_PROCESS = 0.25
"""How long a chunk should take: short enough for Ctrl-C and checkpoints, and worth sending."""
_WORTH_PROCESSES = 4.0
"""Seconds of work left that repay starting processes."""


class WorkerPool:
    """Chooses where a job runs: threads for compiled agents, processes for the others."""

    def __init__(self, processes: Processes, executor: Executor | None = None) -> None:
        self.processes, self._executor = processes, executor
        self.repeat_check = RepeatCheck(processes.count)

    def play(self, chunker: Chunker, jobs_to_follow: int = 0) -> Generator[Piece, None, None]:
        """Play a chunker's deals and trials. Close the generator to give up on both.

        Jobs like it that are to follow count as work left, for the choice of starting processes.
        """
        if self._executor is not None:
            yield from self._in_executor(self._executor, chunker)
        elif self.processes.timeout:
            yield from self._in_processes(chunker.job.pack(), chunker)
        elif chunker.job.roster.uncompiled:
            yield from self._here_or_in_processes(chunker, 1 + jobs_to_follow)
        else:
            yield from self._in_threads(chunker)

    def _in_threads(self, chunker: Chunker) -> Iterator[Piece]:
        pool = ThreadPoolExecutor(self.processes.count)
        submit = _submitter(pool, chunker.job.play)
        try:
            # The first deal sets the pace. Not in this thread: a kernel would hold up Ctrl-C.
            yield from chunker.note(submit(chunker.take(0)).result())
            yield from self._in_order(chunker, _SECONDS_IN_THREAD, submit)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _here_or_in_processes(self, chunker: Chunker, jobs: int) -> Iterator[Piece]:
        job, chunks, may_move = chunker.job, 0, self.processes.count > 1 and can_start_processes()
        while chunker.has_deals:
            worth = max(
                _SECONDS_IN_PROCESS, 0 if self.processes.are_running else _WORTH_PROCESSES / jobs
            )
            if may_move and chunks >= 4 and chunker.seconds_left > worth:
                try:
                    packed = job.pack()
                except CardsimError:  # What can't be sent is played here.
                    may_move = False
                else:
                    yield from self._in_processes(packed, chunker)
                    return
            else:
                yield from chunker.note(job.play(chunker.take(_SECONDS_IN_PROCESS)))
                chunks += 1
        for task in chunker.closing_tasks(workers=1):
            chunker.note(job.play(task))

    def _in_processes(self, packed: bytes, chunker: Chunker) -> Iterator[Piece]:
        processes, job, done, is_finished = self.processes, chunker.job, chunker.next, False
        submit = functools.partial(processes.submit, play_packed, packed)
        result = functools.partial(processes.result, names=job.names, context=job.roster.context)
        while not is_finished:
            try:
                for piece in self._in_order(chunker, _SECONDS_IN_PROCESS, submit, result):
                    done += piece.tally.deals
                    yield piece
                is_finished = True
            except BrokenExecutor:
                processes.close()
                if processes.count == 1:
                    raise _lost_worker() from None
                # With one process, the agent that crashed will be the only one at work.
                processes.count, chunker.next = 1, done
            finally:
                if not is_finished and processes.timeout:  # Running chunks hold heartbeats.
                    processes.close()

    def _in_executor(self, executor: Executor, chunker: Chunker) -> Iterator[Piece]:
        job, done = chunker.job, chunker.next
        submit = _submitter(executor, play_packed, job.pack())
        try:
            for piece in self._in_order(chunker, _SECONDS_IN_PROCESS, submit):
                done += piece.tally.deals
                yield piece
        except Exception as error:
            is_this_jobs = cluster.killed_its_workers(error)
            if not (is_this_jobs or isinstance(error, BrokenExecutor)):
                raise
            raise _post_mortem(job, done, chunker.next, is_this_jobs) from None

    def _in_order(
        self,
        chunker: Chunker,
        seconds: float,
        submit: Callable[[Task], Future[Chunk]],
        result: Callable[[Future[Chunk]], Chunk] = lambda future: future.result(),
    ) -> Iterator[Piece]:
        """Keep two tasks in flight for each worker, which bounds the memory."""
        flying: deque[Future[Chunk]] = deque()
        workers = self.processes.count

        def tasks() -> Iterator[Task]:
            while chunker.has_deals:
                yield chunker.take(min(seconds, max(chunker.seconds_left / workers, seconds / 10)))

        try:
            # The closing trials are sized by the pace, and wait until every worker is free.
            for stage in (tasks, lambda: chunker.closing_tasks(workers)):
                for task in stage():
                    flying.append(submit(task))
                    if len(flying) == 2 * workers:
                        yield from chunker.note(result(flying.popleft()))
                while flying:
                    yield from chunker.note(result(flying.popleft()))
        finally:
            if not self.processes.are_running:  # Killing ours, at the end, needs their futures.
                for future in flying:
                    future.cancel()


@contextlib.contextmanager
def open_pool(options: RunOptions) -> Iterator[WorkerPool]:
    with contextlib.ExitStack() as stack:
        executor, workers = options.executor, count_workers(options.workers)
        if options.scheduler:
            executor, threads = stack.enter_context(cluster.connect(options.scheduler))
            workers = options.workers or threads
        yield WorkerPool(stack.enter_context(Processes(workers, options.move_timeout)), executor)


def _submitter(executor: Executor, *call: Any) -> Callable[[Task], Future[Chunk]]:
    return lambda task: executor.submit(*call, task)


def _post_mortem(job: Job, first: int, last: int, is_this_jobs: bool) -> CardsimError:
    """Another's workers can't be watched. So play the lost deals in a process of our own."""
    agents = zip(job.names, job.agents, strict=True)
    suspects = [name for name, agent in agents if not agent._is_built_in]
    if suspects:
        try:
            with Processes(1, timeout=math.inf) as processes:
                deque(WorkerPool(processes).play(Chunker(job, first, last)), maxlen=0)
        except CardsimError as error:
            return error
    if not (suspects and is_this_jobs):
        return _lost_worker()
    message = (
        f"The cluster's workers died, time after time, while {' or '.join(suspects)} was playing. "
        "That doesn't happen on this machine: look at their logs, and at their limit on memory."
    )
    return (
        CardsimError(message)
        if len(suspects) > 1
        else AgentError(message, suspects[0], Fault.CRASHED)
    )


def _lost_worker() -> CardsimError:
    return CardsimError(
        "A worker process died, and no agent could be blamed. If memory ran out, use fewer workers."
    )
