"""`review`: where an agent loses against a reference in the same seat."""

import contextlib
import os
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, is_folder, load_agent
from cardsim.agents.seating import Roster, SeatedGames
from cardsim.analysis.costs import ReviewJob
from cardsim.analysis.departures import decisions_table
from cardsim.analysis.mistakes import ROLLOUTS_A_CANDIDATE, Candidate, worst_mistakes
from cardsim.analysis.rollouts import RIVAL
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.engine.rng import settle_seed
from cardsim.engine.state import CAPPED
from cardsim.games.view import View, view_of_record
from cardsim.results.review import Review
from cardsim.results.review_folder import ReviewFolder
from cardsim.rules import GameLike, rules_for
from cardsim.rules.model import check_table
from cardsim.rules.words import unit
from cardsim.runs.builder import build_plan
from cardsim.runs.command import command_for_review
from cardsim.runs.entrants import AgentLoader, describe
from cardsim.runs.layout import Layout
from cardsim.runs.options import DEFAULT_GAMES, RunOptions, count_workers
from cardsim.runs.record import CellRecord
from cardsim.runs.request import CellRequest, Request
from cardsim.runs.schedule import schedule_deals
from cardsim.runs.stalling import TRIAL_GAMES, is_slow, mostly_capped, refuse_stalling
from cardsim.runs.tally import Tally
from cardsim.runs.workers import open_pool
from cardsim.support.errors import CardsimError, frames_on_a_crash, whole_number
from cardsim.support.progress import progress_bar

MAX_REVIEWED = 1_000_000
MAX_ROLLOUTS = 10_000
_FOR_SEARCH = {"games": 500, "rollouts": 100}


@frames_on_a_crash()
def review(
    agent: AgentLike,
    *,
    against: AgentLike = "learned",
    reference: AgentLike = "learned",
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    games: int | None = None,
    rank_by: str = "wins",
    rollouts: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    progress: bool | None = None,
) -> Review:
    """Play an agent against a rival, and lay the gap to `reference`'s result at its decisions.

    The rival and the reference must be built-in or compiled. For a slow agent, more `rollouts`
    for each decision pin the gap from fewer games.
    """
    played = rules_for(game, rules)
    players, folder = check_table(played, players), None if out is None else ReviewFolder(out)
    model, rival = _in_the_loop(reference, "reference"), _in_the_loop(against, "against")
    refuse_stalling([model, rival], played, players)
    means = {"executor": executor, "scheduler": scheduler, "move_timeout": move_timeout}
    options = RunOptions(seed=seed, rank_by=rank_by, workers=workers, **means)  # type: ignore[arg-type]
    if is_folder(agent) and agent not in BUILT_IN:
        raise CardsimError(f"{agent} is a folder. Name one agent in it.")
    request = Request([CellRequest("compare", played, players, [agent, rival])], options)
    loader = AgentLoader(request)
    has_slow_agent = any(map(is_slow, [*loader.load([agent, rival], played, players), model]))
    defaults = _FOR_SEARCH if has_slow_agent else {"games": DEFAULT_GAMES, "rollouts": 1}
    options.games = whole_number(
        "games", defaults["games"] if games is None else games, 1, MAX_REVIEWED
    )
    if rollouts is None:  # More repay only where they are quicker than the agent's own moves.
        rollouts = 1 if is_slow(rival) or is_slow(model) else defaults["rollouts"]
    rollouts = whole_number("rollouts", rollouts, 1, MAX_ROLLOUTS)
    seed = settle_seed(folder.seed() if folder and seed is None else seed)
    plan, (agents,) = build_plan(request, seed, loader)
    (described,) = describe([model])
    plan = plan.model_copy(update={"command": command_for_review(plan, described, rollouts)})
    layout = Layout(plan, 0)
    record = CellRecord(plan, layout, Tally.empty(layout), agents=agents)
    job = ReviewJob(layout, [*agents, model], plan.rank_by, rollouts)
    with folder.claim(plan, described) if folder else contextlib.nullcontext():
        rows = _play(record, job, options, progress)
        result = Review(
            record,
            described,
            rollouts,
            decisions_table(rows, job.roster.context, plan.measure),
            float(rows["wins_lost"].sum()),
            _mistakes(job, rows, count_workers(workers)),
        )
        if folder:
            folder.write(result)
    return result


def _in_the_loop(named: AgentLike, role: str) -> Agent:
    agent = load_agent(named)
    if not agent._is_compiled:
        raise CardsimError(
            f"{role} must be a built-in or compiled agent, as it plays out every decision, and "
            f"{agent.name} is not. Use one such as learned, or @cardsim.compiled_agent."
        )
    return agent


def _play(record: CellRecord, job: ReviewJob, options: RunOptions, progress: bool | None) -> Array:
    layout, rows = record.layout, []
    with (
        open_pool(options) as pool,
        progress_bar(layout.games, unit(record.cell.rules), progress) as bar,
        contextlib.closing(pool.play(job, 0, layout.deals)) as pieces,
    ):
        for piece in pieces:
            record.tally.extend(piece.tally, piece.places)
            has_seen_enough = record.games >= min(TRIAL_GAMES, layout.games)
            if has_seen_enough and record.tally.lengths[CAPPED].sum() > record.games / 2:
                raise mostly_capped(record.cell.names)
            rows.append(piece.rows)
            bar.update(piece.tally.deals * layout.games_a_deal)
    return np.concatenate(rows)


def _mistakes(job: ReviewJob, rows: Array, workers: int) -> pd.DataFrame:
    """The candidates are a sample of all departures. How their games went plays no part in it."""
    cell = job.layout.cell
    budget = min(max(20_000, job.layout.games), 100_000) // (4 if cell.rules.is_match else 1)
    budget = 600 if any(map(is_slow, job.agents[RIVAL:])) else budget
    departures = np.flatnonzero(rows["option"] != rows["reference_option"])
    shuffled = np.random.default_rng(cell.seed).permutation(departures)
    chosen = np.sort(shuffled[: budget // ROLLOUTS_A_CANDIDATE])
    candidates = [
        Candidate(row["game"].item(), view, row["option"].item(), row["reference_option"].item())
        for row, view in zip(rows[chosen], _views_at(job, rows, chosen), strict=True)
    ]
    return worst_mistakes(candidates, job.rollouts, budget, cell.seed, workers)


def _views_at(job: ReviewJob, rows: Array, chosen: Array) -> list[View]:
    """Replay games from the agent's recorded moves, to see what it saw at these rows."""
    numbers, context = np.unique(rows["game"][chosen]).astype(np.int64), job.roster.context
    if not len(numbers):
        return []
    one_deal = schedule_deals(job.layout, 0, 1)
    deals, rotations = np.divmod(numbers, len(one_deal))
    seated = SeatedGames(Roster(context, [None, job.agents[RIVAL]]), len(numbers))
    slots, at, views = np.arange(len(numbers)), np.searchsorted(rows["game"], numbers), {}
    seated.seat(slots, one_deal.seed, deals, one_deal.lineups[rotations])
    seated.advance(slots)
    while len(slots := slots[seated.stops[slots] == loop.WAITING]):
        wanted = slots[np.isin(at[slots], chosen)]
        for row, record in zip(at[wanted].tolist(), seated.views(wanted), strict=True):
            views[row] = view_of_record(context, record)
        seated.advance(slots, rows["option"][at[slots]].astype(np.int64))
        at[slots] += 1
    return [views[row] for row in chosen.tolist()]
