"""`review`: where an agent loses against a reference in the same seat."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.loading import AgentLike, is_folder
from cardsim.analysis.review_run import ReviewRun
from cardsim.analysis.rollouts import compiled_only
from cardsim.results.review.result import Review
from cardsim.rules import GameLike, rules_for
from cardsim.rules.measures import shared_measure
from cardsim.rules.model import check_table
from cardsim.runs.planning.options import DEFAULT_GAMES, RunOptions
from cardsim.runs.planning.request import CellRequest, Request
from cardsim.runs.playing.stalling import is_slow, refuse_stalling
from cardsim.support.errors import CardsimError, whole_number

MAX_REVIEWED = 1_000_000
MAX_ROLLOUTS = 10_000
_FOR_SEARCH = {"games": 500, "rollouts": 100}


def review(
    agent: AgentLike,
    *,
    against: AgentLike = "learned",
    reference: AgentLike = "learned",
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    games: int | None = None,
    rank_by: str | None = None,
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
    for each decision pin the gap from fewer games. With `out`, the same call resumes.
    """
    played = rules_for(game, rules)
    players = check_table(played, players)
    model, rival = compiled_only(reference, "reference"), compiled_only(against, "against")
    refuse_stalling([model, rival], played, players)
    options = RunOptions(
        seed=seed,
        rank_by=shared_measure(rank_by, [played]).name,
        out=out,
        workers=workers,
        executor=executor,
        scheduler=scheduler,
        move_timeout=move_timeout,
        progress=progress,
    )
    if is_folder(agent) and agent not in BUILT_IN:
        raise CardsimError(
            f"{agent} is a folder. Name one agent in it, or use `cardsim review` with --out."
        )
    request = Request([CellRequest("compare", played, players, [agent, rival])], options)
    run = ReviewRun(request, model)
    has_slow_agent = any(map(is_slow, [*run.loader.load([agent, rival], played, players), model]))
    defaults = _FOR_SEARCH if has_slow_agent else {"games": DEFAULT_GAMES, "rollouts": 1}
    options.games = whole_number(
        "games", defaults["games"] if games is None else games, 1, MAX_REVIEWED
    )
    if rollouts is None:  # More repay only where they are quicker than the agent's own moves.
        rollouts = 1 if is_slow(rival) or is_slow(model) else defaults["rollouts"]
    run.rollouts = whole_number("rollouts", rollouts, 1, MAX_ROLLOUTS)
    run.carry_out()
    return run.result
