"""Carrying out a plan: resuming, progress, stopping rules and checkpoints."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from cardsim.agents.base import Agent
from cardsim.agents.watchdog import check_timeout
from cardsim.errors import CardsimError
from cardsim.experiments import cluster, resuming
from cardsim.experiments.layout import MILESTONES, Layout
from cardsim.experiments.plan import Plan
from cardsim.experiments.record import CellRecord
from cardsim.experiments.runner import Runner, count_workers
from cardsim.experiments.signature import signature
from cardsim.experiments.stopping import overshoots, reason_to_stop
from cardsim.experiments.store import Folder, Manifest
from cardsim.experiments.tally import Tally
from cardsim.experiments.work import Job
from cardsim.progress import progress_bar

CHECKPOINT_SECONDS = 0.5
_ROWS_IN_A_PART = 1_000_000
MAX_ROWS_IN_MEMORY = 100_000_000


@dataclass(frozen=True)
class Means:
    """Where and how a plan is played. None of it changes the figures."""

    workers: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None
    move_timeout: float | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        count_workers(self.workers)
        if self.move_timeout is not None:
            check_timeout(self.move_timeout)
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise CardsimError("executor must be a concurrent.futures.Executor.")
        if self.executor and self.scheduler:
            raise CardsimError("Give an executor or a scheduler, and not both.")
        if self.move_timeout and (self.executor or self.scheduler):
            raise CardsimError(
                "move_timeout needs cardsim's own processes. Leave out the scheduler or executor."
            )

    @contextlib.contextmanager
    def runner(self) -> Iterator[Runner]:
        with contextlib.ExitStack() as stack:
            executor, workers = self.executor, count_workers(self.workers)
            if self.scheduler:
                executor, threads = stack.enter_context(cluster.connect(self.scheduler))
                workers = self.workers or threads
            yield stack.enter_context(
                contextlib.closing(Runner(workers, executor, self.move_timeout))
            )


def conduct(
    plan: Plan, agents: Sequence[list[Agent]], means: Means, folder: Folder | None, afresh: bool
) -> tuple[list[CellRecord], bool]:
    """Play what is left of a plan, in a folder that has been claimed. Says if anything changed.

    `afresh` drops what the folder holds, as after a disqualification.
    """
    if folder and afresh:
        for index in range(len(plan.cells)):
            folder.rewind(index, 0)
    stored = folder.manifest() if folder and not afresh else None
    if folder and stored and not (stored.finished or folder.has_sums()):
        stored = None
    records = _take_up(plan, agents, folder, stored)
    within = [each for each in records if not overshoots(plan, each.layout, each.tally)]
    unplayed = [each for each in within if not reason_to_stop(plan, each.layout, each.tally)]
    if folder and stored and len(within) < len(records):
        if unplayed or not stored.finished:
            raise CardsimError(
                f"{folder.path} already holds more games than this asks for. "
                "Ask for as many as before, or use another --out."
            )
        logging.getLogger("cardsim").warning("%s holds more games. All are shown.", folder.path)
        return _take_up(_as_shown(stored.plan, plan), agents, folder, stored), False
    if stored and not unplayed:
        return records, not stored.finished or stored.plan != plan

    _check_memory(plan, [record.layout for record in records], folder)
    for record in unplayed:  # An agent that can't be seated is found before any play.
        Job(record.layout, record.agents or [], plan.per_game)
    if folder and stored and stored.engine != signature():
        raise _another_run(folder, "the engine has changed, and now plays other games")
    with means.runner() as runner, _bar(plan, records, means.progress) as bar:
        if folder:
            folder.write_manifest(plan, signature(), finished=False)
        for record in unplayed:
            _play_cell(record, runner, bar)
    return records, True


def _take_up(
    plan: Plan, agents: Sequence[list[Agent]], folder: Folder | None, stored: Manifest | None
) -> list[CellRecord]:
    """Each cell as far as it has been played."""
    layouts = [Layout(plan, index) for index in range(len(plan.cells))]
    tallies = [Tally.empty(layout) for layout in layouts]
    if folder and stored:
        for difference in resuming.differences(stored.plan, plan):
            raise _another_run(folder, difference)
        tallies = [folder.tally(layout, stored.finished) for layout in layouts]
        for layout, tally in zip(layouts, tallies, strict=True) if plan.per_game else ():
            folder.rows(layout, tally.deals)
    parts = zip(layouts, tallies, agents, strict=True)
    return [CellRecord(plan, layout, tally, folder, seated) for layout, tally, seated in parts]


def _as_shown(stored: Plan, asked: Plan) -> Plan:
    """A stored run's games, read in the way that is asked for."""
    return stored.model_copy(update={"rank_by": asked.rank_by, "baseline": asked.baseline})


def _another_run(folder: Folder, difference: str) -> CardsimError:
    return CardsimError(f"{folder.path} holds another run: {difference}. Use another --out.")


def _check_memory(plan: Plan, layouts: list[Layout], folder: Folder | None) -> None:
    rows = sum(each.deals * each.games_a_deal * each.cell.players for each in layouts)
    if plan.per_game and not folder and rows > MAX_ROWS_IN_MEMORY:
        raise CardsimError(
            f"per_game could make {rows:,} rows, and {MAX_ROWS_IN_MEMORY:,} is the limit in "
            "memory. Give an output folder, or fewer games."
        )


def _bar(plan: Plan, records: list[CellRecord], wanted: bool | None) -> Any:
    open_ended = plan.precision is not None or plan.margin is not None
    total = sum(each.layout.deals * each.layout.games_a_deal for each in records)
    played = sum(each.tally.deals * each.layout.games_a_deal for each in records)
    unit = "matches" if plan.cells[0].rules.is_match else "games"
    return progress_bar(None if open_ended else total, unit, wanted, played)


def _play_cell(record: CellRecord, runner: Runner, bar: Any) -> None:
    plan, layout, folder = record.plan, record.layout, record.folder
    job = Job(layout, record.agents or [], plan.per_game)
    saved, saved_at = record.tally, time.monotonic()
    if folder:
        folder.rewind(layout.index, saved.deals)
    pieces: Any = runner.pieces(job, saved.deals, layout.deals)
    with contextlib.closing(pieces):
        for piece in pieces:
            deals = record.tally.deals + piece.tally.deals
            record.tally = record.tally.then(piece.tally, deals in MILESTONES)
            record.rows += [piece.rows] if plan.per_game else []
            bar.update(piece.tally.deals * layout.games_a_deal)
            over = reason_to_stop(plan, layout, record.tally) is not None
            due = time.monotonic() - saved_at >= CHECKPOINT_SECONDS
            if folder and (over or due or sum(map(len, record.rows)) >= _ROWS_IN_A_PART):
                saved_at = time.monotonic()
                folder.checkpoint(layout.index, record.tally, record.rows)
                record.rows = []
            if over:
                break
