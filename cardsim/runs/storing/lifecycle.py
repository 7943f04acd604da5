"""The steps of a run, a league and a review alike: open, compare, claim, play, commit."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cardsim.agents.interface import Agent
from cardsim.agents.tips.trial import tell_of_idle_tips
from cardsim.engine.rng import settle_seed
from cardsim.games.context import GameContext
from cardsim.runs.planning.plan import KNOWN_COUNTS, Entrant, Plan
from cardsim.runs.planning.request import Request
from cardsim.runs.playing.job import Job, Piece
from cardsim.runs.playing.signature import is_signed_alike, signature
from cardsim.runs.playing.workers import Chunker, WorkerPool
from cardsim.runs.storing.copies import keep_copies
from cardsim.runs.storing.folder import REPORT, CellRecord, Manifest, RunFolder
from cardsim.support.errors import AgentError, CardsimError, frames_on_a_crash
from cardsim.support.files import remove, unless_in_use
from cardsim.support.text import listing

CHECKPOINT_SECONDS = 0.5
_SLOW_CHECKPOINT = 0.05
"""Seconds. Checkpoints that take longer, as in a very large field, come that much less often."""
_ROWS_IN_A_PART = 1_000_000
_AFTER_A_REFUSAL = 10.0
"""Seconds until the next checkpoint, when a file was in use."""


def play_cell(
    record: CellRecord,
    pool: WorkerPool,
    bar: Any = None,
    cells_to_follow: int = 0,
    job: Job | None = None,
    after_a_piece: Callable[[CellRecord], None] = lambda record: None,
) -> None:
    """Add up the workers' pieces in order, with checkpoints, until there is a reason to stop."""
    layout, folder, saved = record.layout, record.folder, record.tally.deals
    job = job or Job(layout, record.agents or [], record.plan.per_game)
    due_at, most_rows = time.monotonic() + CHECKPOINT_SECONDS, _ROWS_IN_A_PART
    if folder:
        folder.rewind(layout.index, saved)
    chunker = Chunker(job, saved, layout.deals, pool.repeat_check.for_job(job, cells_to_follow))
    with contextlib.closing(_pieces(pool, chunker, cells_to_follow)) as pieces:
        for piece in pieces:
            record.tally.extend(piece.tally, piece.positions)
            if piece.rows is not None:
                record.rows.append(piece.rows)
            if bar is not None:
                bar.update(piece.tally.deals * layout.games_a_deal)
            after_a_piece(record)
            chunker.is_stopped = record.reason_to_stop is not None
            now, rows = time.monotonic(), sum(map(len, record.rows))
            if folder and not chunker.is_stopped and (now >= due_at or rows >= most_rows):
                due_at, most_rows = now + _AFTER_A_REFUSAL, rows + _ROWS_IN_A_PART
                with unless_in_use("The run goes on."):
                    folder.checkpoint(layout, record.tally, record.rows, saved)
                    slowness = 1 if rows else max(1, (time.monotonic() - now) / _SLOW_CHECKPOINT)
                    due_at, most_rows = now + CHECKPOINT_SECONDS * slowness, _ROWS_IN_A_PART
                    record.rows, saved = [], record.tally.deals
    if folder:  # Only now, when the last trials have agreed.
        folder.checkpoint(layout, record.tally, record.rows, saved)
        record.rows = []


def _pieces(pool: WorkerPool, chunker: Chunker, to_follow: int) -> Generator[Piece, None, None]:
    """After the last piece, the workers go on only if there are trials to play."""
    try:
        with contextlib.closing(pool.play(chunker, to_follow)) as pieces:
            for piece in pieces:
                yield piece
                if chunker.is_stopped and not chunker.trials and not pool.processes.timeout:
                    return
    except AgentError:
        if not chunker.is_stopped:  # A game beyond the stop is no part of the run.
            raise


Summaries = Callable[[Sequence[CellRecord], Path], None]
"""Writes the tables and the report of some cells into a folder."""

_STALE_SUMMARIES = (
    "The games are stored, but the folder's tables and report are out of date. "
    "Close the file, and run the same command again."
)
_GOES_ON_WITH = {
    "run": "a run",
    "league": "a league, which `cardsim league` goes on with",
    "review": "a review, which `cardsim review` goes on with",
}


def open_folder(folder: RunFolder, kind: str) -> Manifest | None:
    """The manifest of a folder that is new, or that holds this kind of run."""
    stored = folder.manifest()
    if stored and stored.plan.kind != kind:
        found = _GOES_ON_WITH[stored.plan.kind]
        wanted = "" if kind == "run" else f", and no {kind}"
        raise CardsimError(f"{folder.name} holds {found}{wanted}. Use another folder.")
    return stored


class Lifecycle(ABC):
    """Carries out a request. Without a folder, the steps that concern one fall away."""

    kind: ClassVar[str]

    def __init__(self, request: Request, write_summaries: Summaries) -> None:
        self.request, self.options, self._write_summaries = (
            request,
            request.options,
            write_summaries,
        )
        self.folder = None if self.options.out is None else RunFolder(self.options.out)
        self.stored = open_folder(self.folder, self.kind) if self.folder else None
        self._manifest_is_finished = bool(self.stored and self.stored.finished)
        self._other_engine: str | None = None
        """The signature of the folder's games, where that is not this engine's."""
        if self.stored and not is_signed_alike(self.stored.engine, self.stored.plan.cells):
            self._other_engine = self.stored.engine

    def carry_out(self) -> list[CellRecord]:
        with frames_on_a_crash():
            self.compare()
            with self._claimed():
                records = self.play()
                if self.folder:
                    self._commit(self.folder, records)
        if len(records) == 1:  # In a study, a tip may well be meant for only some of the cells.
            context = GameContext(records[0].cell.rules, records[0].cell.players)
            for _, agent in self.seated():
                tell_of_idle_tips(agent, context)
        return records

    @abstractmethod
    def compare(self) -> None:
        """Load the agents, and refuse a folder that holds something else. Nothing is written."""

    @abstractmethod
    def play(self) -> list[CellRecord]:
        """Play what the folder lacks. A new folder needs `begin` before anything else is in it."""

    @abstractmethod
    def seated(self) -> Iterable[tuple[Entrant, Agent | None]]:
        """Each entrant with its agent, if that is at hand."""

    def outdates_summaries(self, plan: Plan) -> bool:
        return not self._is_stored(plan)

    def tidy(self, plan: Plan) -> None:  # noqa: B027
        """Delete what the manifest, which now has this plan, no longer refers to."""

    def seed(self) -> int:
        if self.stored and self.options.seed is None:
            return self.stored.plan.seed
        return settle_seed(self.options.seed)

    @property
    def has_the_same_engine(self) -> bool:
        return self._other_engine is None

    def refusal(self, difference: str, advice: str = "Use another --out.") -> CardsimError:
        assert self.folder is not None
        return CardsimError(f"{self.folder.name} holds another {self.kind}: {difference}. {advice}")

    def refuse_unknown_counts(self) -> None:
        """A later release's folder can be read, but its further counts would not be kept up."""
        for cell in self.stored.plan.cells if self.stored else ():
            if names := cell.counts.beyond(KNOWN_COUNTS):
                counted = f"it counts {listing(names, most=5)}, which this cardsim can't"
                raise self.refusal(counted, "Upgrade cardsim.")

    def begin(self, plan: Plan) -> None:
        """Have the folder say what is being played."""
        if self.folder:
            self.folder.write_manifest(plan, signature(plan.cells), finished=False)
            self._manifest_is_finished, self._other_engine = False, None
            keep_copies(self.folder, self.seated())

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[None]:
        if self.folder is None:
            yield
            return
        with self.folder.claim():
            if self.folder.manifest() != self.stored:
                raise CardsimError(f"Another run has just changed {self.folder.name}. Try again.")
            yield

    def _is_stored(self, plan: Plan) -> bool:
        return bool(self._manifest_is_finished and self.stored and self.stored.plan == plan)

    def _commit(self, folder: RunFolder, records: Sequence[CellRecord]) -> None:
        """The report goes first and comes back last, so a folder that has one is up to date."""
        plan = records[0].plan
        keep_copies(folder, self.seated())
        with unless_in_use(_STALE_SUMMARIES):
            if self.outdates_summaries(plan):
                remove(folder.path / REPORT)
            if not self._is_stored(plan):
                folder.write_manifest(
                    plan, self._other_engine or signature(plan.cells), finished=True
                )
                self.tidy(plan)
            if not (folder.path / REPORT).exists():
                self._write_summaries(records, folder.path)
