"""One call on a league: the field, the pairings that it lacks, and the new manifest."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cardsim.engine.rng import settle_seed
from cardsim.rules.measures import ranked_measure
from cardsim.rules.words import unit
from cardsim.runs import resume
from cardsim.runs.command import command_for
from cardsim.runs.copies import keep_copies
from cardsim.runs.execute import STALE_SUMMARIES, play_cell
from cardsim.runs.league import members, pairings
from cardsim.runs.league.history import changes_between
from cardsim.runs.league.members import Entry
from cardsim.runs.league.versions import settle_versions
from cardsim.runs.league.whole import read_league
from cardsim.runs.options import DEFAULT_GAMES
from cardsim.runs.plan import MAX_ROUND_ROBIN, Cell, LeagueState, Plan
from cardsim.runs.record import CellRecord
from cardsim.runs.request import Request
from cardsim.runs.signature import signature
from cardsim.runs.store import REPORT, Manifest, RunFolder
from cardsim.runs.workers import WorkerPool, open_pool
from cardsim.support.errors import AgentError, CardsimError, frames_on_a_crash, reworded
from cardsim.support.files import remove, unless_in_use
from cardsim.support.progress import progress_bar


def stored_league(folder: RunFolder) -> Manifest | None:
    stored = folder.manifest()
    if stored and not stored.plan.league:
        raise CardsimError(f"{folder.name} holds a run that is no league. Use another folder.")
    return stored


@frames_on_a_crash()
def update_league(
    folder: RunFolder,
    request: Request,
    drop: Sequence[str],
    write_summaries: Callable[[Sequence[CellRecord], Path], None],
) -> CellRecord:
    stored = stored_league(folder)
    held = stored.plan if stored else None
    entries = members.gather(request, drop, folder, held)
    cell = _cell(request, entries, folder, held)
    if stored and stored.engine != signature():
        raise CardsimError(
            f"{folder.name} was played by an engine that plays other games. Show it with "
            "`cardsim report`, or start a league in another folder."
        )
    with folder.claim():
        if folder.manifest() != stored:
            raise CardsimError(f"Another run has just changed {folder.name}. Run this again.")
        try:
            with open_pool(request.options) as pool:
                samples = settle_versions(entries, cell, folder, pool)
                plan = _plan(request, cell, entries, held)
                if not (stored and stored.finished):  # A new league remembers its field at once.
                    folder.write_manifest(plan, signature(), finished=False)
                keep_copies(folder, [(entry.entrant, entry.agent) for entry in entries])
                for sample in samples:
                    assert sample.folder is not None
                    sample.folder.checkpoint(sample.layout, sample.tally, [])
                played = _play(plan, entries, folder, held, pool, request.options.progress)
        except AgentError as error:
            if now := folder.manifest():
                advice = "The league is as it was." if now.finished else "Mend it, or --drop it."
                reworded(error, f"{error}\n{advice}")
            raise
        record = _commit(plan, played, folder, stored)
        if not (folder.path / REPORT).exists():
            with unless_in_use(STALE_SUMMARIES):
                write_summaries([record], folder.path)
    agents = [entry.agent for entry in entries if entry.agent]
    return replace(record, agents=agents if len(agents) == len(entries) else None)


def _cell(request: Request, entries: Sequence[Entry], folder: RunFolder, held: Plan | None) -> Cell:
    """The league's cell. What the call leaves out is as the folder has it."""
    (asked,), options, old = request.cells, request.options, held.cells[0] if held else None
    if not held and not entries:
        raise CardsimError(f"There is no league in {folder.name}. To start one, name its members.")
    if not 2 <= len(entries) <= MAX_ROUND_ROBIN:
        raise CardsimError(
            f"A league has 2 to {MAX_ROUND_ROBIN} members, and {folder.name} would have "
            f"{len(entries)}. Name {'fewer' if entries[2:] else 'more'} agents after the folder."
        )
    cell = Cell(
        mode="league",
        rules=asked.rules,
        players=asked.players,
        entrants=tuple(entry.entrant for entry in entries),
        games=options.games or (old.games if old else DEFAULT_GAMES),
        seed=old.seed if old and options.seed is None else settle_seed(options.seed),
    )
    if old:
        for difference in resume.differences_in_play(old, cell):
            raise CardsimError(
                f"{folder.name} holds another league: {difference}. "
                "Leave out --game, --rule, --players and --seed, or use another folder."
            )
        if cell.games < old.games:
            raise CardsimError(
                f"{folder.name} has {old.games:,} games for each pairing, and can't have fewer. "
                "Leave out --games, or use another folder."
            )
    ranked_measure(options.measure.name, cell.rules)
    return cell


def _plan(request: Request, cell: Cell, entries: Sequence[Entry], held: Plan | None) -> Plan:
    history = held.league.history if held and held.league else ()
    rank_by = held.rank_by if held and not request.options.rank_by else request.options.measure.name
    plan = Plan(
        cells=(cell.model_copy(update={"entrants": tuple(entry.entrant for entry in entries)}),),
        seed=cell.seed,
        rank_by=rank_by,
        league=LeagueState(members={e.entrant.name: e.member for e in entries}, history=history),
    )
    return plan.model_copy(update={"command": command_for(plan, request)})


def _play(
    plan: Plan,
    entries: Sequence[Entry],
    folder: RunFolder,
    held: Plan | None,
    pool: WorkerPool,
    progress: bool | None,
) -> int:
    """Play the pairings that lack games, and return their number."""

    def so_far(pair: pairings.Pair) -> CellRecord:
        record = pairings.as_stored(pairings.pairing(plan, folder, pair), required=False)
        if held and not record.tally.deals and held.cells[0].games < record.cell.games:
            fewer = plan.cells[0].model_copy(update={"games": held.cells[0].games})
            shorter = pairings.pairing(plan.model_copy(update={"cells": (fewer,)}), folder, pair)
            record.tally = pairings.as_stored(shorter, required=False).tally
        return record

    def is_done(record: CellRecord) -> bool:
        return bool(record.reason_to_stop and record.folder and record.folder.has_sums())

    records = ((pair, so_far(pair)) for pair in pairings.pairs_of(plan))
    left = {pair: r.layout.games - r.games for pair, r in records if not is_done(r)}
    for entry in (entries[n] for pair in left for n in pair if entries[n].agent is None):
        raise CardsimError(
            f"{entry.entrant.name} came from no file, and has games to play. "
            "Give it again with the others, or drop it."
        )
    with progress_bar(sum(left.values()), unit(plan.cells[0].rules), progress) as bar:
        for done, pair in enumerate(left, 1):
            record = so_far(pair)
            record.agents = [agent for n in pair if (agent := entries[n].agent)]
            play_cell(record, pool, bar, cells_to_follow=len(left) - done)
    return len(left)


def _commit(plan: Plan, played: int, folder: RunFolder, stored: Manifest | None) -> CellRecord:
    """Replace the manifest, and only then delete the games that it no longer refers to."""
    assert plan.league is not None
    old = stored.plan if stored and stored.finished else None
    changes = tuple(changes_between(old, plan, folder)) if old else ()
    news = {"history": plan.league.history + changes, "changed": len(changes), "played": played}
    plan = plan.model_copy(update={"league": plan.league.model_copy(update=news)})
    record = read_league(plan, folder)
    if not old or changes or (old.cells, old.rank_by) != (plan.cells, plan.rank_by):
        remove(folder.path / REPORT)
    if plan != old:
        folder.write_manifest(plan, signature(), finished=True)
        for path in set(_parts(stored.plan, folder) if stored else ()) - set(_parts(plan, folder)):
            shutil.rmtree(path, ignore_errors=True)
    return record


def _parts(plan: Plan, folder: RunFolder) -> Iterator[Path]:
    cell = plan.cells[0]
    samples = (pairings.sample(cell, folder, each, plan.member(each)) for each in cell.entrants)
    played = (pairings.pairing(plan, folder, pair) for pair in pairings.pairs_of(plan))
    return (part.folder.path for parts in (samples, played) for part in parts if part.folder)
