"""Carrying out a request: the seed, the folder, the games that are left, and disqualifications."""

import contextlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cardsim.agents.interface import Agent
from cardsim.agents.user.processes import Processes
from cardsim.engine.rng import settle_seed
from cardsim.rules.words import unit
from cardsim.runs import resume
from cardsim.runs.builder import build_plan
from cardsim.runs.copies import keep_copies
from cardsim.runs.entrants import AgentLoader
from cardsim.runs.job import Job
from cardsim.runs.options import RunOptions
from cardsim.runs.plan import Entrant, Plan
from cardsim.runs.record import CellRecord
from cardsim.runs.request import Request
from cardsim.runs.signature import signature
from cardsim.runs.store import REPORT, RunFolder
from cardsim.runs.workers import WorkerPool, open_pool
from cardsim.support.errors import AgentError, CardsimError, frames_on_a_crash, reworded
from cardsim.support.files import unless_in_use
from cardsim.support.notices import each_logged_once
from cardsim.support.progress import progress_bar

CHECKPOINT_SECONDS = 0.5
_SLOW_CHECKPOINT = 0.05
"""Seconds. Checkpoints that take longer, as in a very large field, come that much less often."""
MAX_ROWS_IN_MEMORY = 100_000_000
_ROWS_IN_A_PART = 1_000_000
_AFTER_A_REFUSAL = 10.0
"""Seconds until the next checkpoint, when a file was in use."""
STALE_SUMMARIES = (
    "The games are stored, but the folder's tables and report are out of date. "
    "Close the file, and run the same command again."
)


@frames_on_a_crash()
def execute(
    request: Request, write_summaries: Callable[[Sequence[CellRecord], Path], None] | None
) -> list[CellRecord]:
    """Play a run, or what its folder lacks of it. A disqualification starts it again."""
    options = request.options
    folder = None if options.out is None else RunFolder(options.out)
    stored = folder.manifest() if folder else None
    seed = stored.plan.seed if stored and options.seed is None else settle_seed(options.seed)
    loader = AgentLoader(request, stored.plan if stored else None)
    with each_logged_once():
        plan, agents = build_plan(request, seed, loader)
    with folder.claim() if folder else contextlib.nullcontext():
        has_earlier_games = bool(folder and folder.has_sums())
        while True:
            try:
                records, changed = _play_plan(plan, agents, options, folder)
                break
            except AgentError as error:
                if options.disqualifies and has_earlier_games:
                    advice = "keeps its earlier games. To go on without it, use a new --out."
                    raise reworded(error, f"{error}\n{options.out} {advice}") from None
                loader.disqualify_or_raise(error, plan)
                plan, agents = build_plan(request, seed, loader)
                if folder:
                    for index in range(len(plan.cells)):
                        folder.rewind(index, 0)
        if folder:
            keep_copies(folder, _seated(records))  # A folder of an earlier release may lack them.
        if folder and (changed or not (folder.path / REPORT).exists()):
            with unless_in_use(STALE_SUMMARIES):
                if write_summaries:
                    write_summaries(records, folder.path)
                stored = folder.manifest()
                engine = stored.engine if stored else signature()
                folder.write_manifest(records[0].plan, engine, finished=True)
    return records


def _seated(records: Sequence[CellRecord]) -> list[tuple[Entrant, Agent]]:
    return [each for r in records for each in zip(r.cell.entrants, r.agents or (), strict=False)]


def _play_plan(
    plan: Plan, agents: Sequence[list[Agent]], options: RunOptions, folder: RunFolder | None
) -> tuple[list[CellRecord], bool]:
    """Play each cell to its end. Also says whether the folder's summaries are now out of date."""
    records, changed = resume.take_up(plan, agents, folder)
    unplayed = [record for record in records if not record.reason_to_stop]
    if not unplayed:  # Showing a finished run needs no cluster.
        with Processes(1, options.move_timeout) as processes:
            return records, resume.audit_stored_games(records, WorkerPool(processes)) or changed
    rows = sum(each.layout.games * each.cell.players for each in records)
    if plan.per_game and not folder and rows > MAX_ROWS_IN_MEMORY:
        raise CardsimError(
            f"per_game could make {rows:,} rows, and {MAX_ROWS_IN_MEMORY:,} is the limit in "
            "memory. Give an output folder, or fewer games."
        )
    for record in unplayed:  # An agent that can't be seated is found before any play.
        Job(record.layout, record.agents or [], plan.per_game)
    total = None if plan.stops_early else sum(each.layout.games for each in records)
    noun, played = unit(plan.cells[0].rules), sum(each.games for each in records)
    with open_pool(options) as pool, progress_bar(total, noun, options.progress, played) as bar:
        if folder:
            resume.audit_stored_games(records, pool)
            folder.write_manifest(plan, signature(), finished=False)
            keep_copies(folder, _seated(records))
        for done, record in enumerate(unplayed, 1):
            play_cell(record, pool, bar, cells_to_follow=len(unplayed) - done)
    return records, True


def play_cell(
    record: CellRecord, pool: WorkerPool, bar: Any = None, cells_to_follow: int = 0
) -> None:
    """Add up the workers' pieces in order, with checkpoints, until there is a reason to stop."""
    plan, layout, folder = record.plan, record.layout, record.folder
    job = Job(layout, record.agents or [], plan.per_game)
    due_at, most_rows = time.monotonic() + CHECKPOINT_SECONDS, _ROWS_IN_A_PART
    if folder:
        folder.rewind(layout.index, record.tally.deals)
    with contextlib.closing(
        pool.play(job, record.tally.deals, layout.deals, cells_to_follow)
    ) as pieces:
        for piece in pieces:
            record.tally.extend(piece.tally, piece.places)
            record.rows += [piece.rows] if plan.per_game else []
            if bar is not None:
                bar.update(piece.tally.deals * layout.games_a_deal)
            over = record.reason_to_stop is not None
            now, rows = time.monotonic(), sum(map(len, record.rows))
            if folder and (over or now >= due_at or rows >= most_rows):
                due_at, most_rows = now + _AFTER_A_REFUSAL, rows + _ROWS_IN_A_PART
                with contextlib.nullcontext() if over else unless_in_use("The run goes on."):
                    folder.checkpoint(layout, record.tally, record.rows)
                    slowness = 1 if rows else max(1, (time.monotonic() - now) / _SLOW_CHECKPOINT)
                    due_at, most_rows = now + CHECKPOINT_SECONDS * slowness, _ROWS_IN_A_PART
                    record.rows = []
            if over:
                break
