"""The four ways to start a run. The manual's "Running games" explains their shared options."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from cardsim.agents.builtin import BUILT_IN, QUICK
from cardsim.agents.loading import AgentLike, is_folder, listed
from cardsim.engine.flight import settle_seed
from cardsim.errors import CardsimError, unknown
from cardsim.experiments.conduct import Means
from cardsim.experiments.forecast import forecast
from cardsim.experiments.plan import Mode, Plan
from cardsim.experiments.planning import Goal, Ready, make_cell
from cardsim.experiments.record import CellRecord
from cardsim.experiments.result import Comparison, Result
from cardsim.experiments.runner import count_workers
from cardsim.experiments.study import Admit, StudyFile, StudyLike
from cardsim.experiments.study_result import StudyResult
from cardsim.launch import Door, Out, launch
from cardsim.rules import GameLike, rules_for
from cardsim.rules.model import check_table


class RunOptions(TypedDict, total=False):
    """What every run takes."""

    games: int | None
    seed: int | None
    rank_by: str | None
    precision: float | None
    per_game: bool
    out: Out
    workers: int | None
    executor: Executor | None
    scheduler: str | None
    move_timeout: float | None
    progress: bool | None


def simulate(
    *agents: AgentLike | Sequence[AgentLike],
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Play games with the agents in fixed seats, in the order given."""
    seated = listed(agents)
    return Result(_play("simulate", seated, game, rules, len(seated), options))


def compare(
    agent: AgentLike,
    rival: AgentLike,
    *,
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    until_decided: bool = False,
    margin: float | None = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play one agent against a rival in every other seat, each deal in every rotation.

    With `until_decided` it stops once the verdict is known, or once the difference from a fair
    share is known to be under `margin`; `games` is then the most that it plays.
    """
    sequential: dict[str, Any] = {"until_decided": until_decided, "margin": margin}
    return Comparison(_play("compare", [agent, rival], game, rules, players, options, **sequential))


def tournament(
    *agents: AgentLike | Sequence[AgentLike],
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    on_error: str = "stop",
    **options: Unpack[RunOptions],
) -> Result:
    """Rank agents, or a folder of them; with none named, the four quick built-in ones.

    Two players meet in a round robin of `games` for each pairing. More sit at balanced mixed
    tables, for `games` in all. With `on_error="disqualify"` an agent that fails is dropped.
    """
    entered = listed(agents) or list(QUICK)
    return Result(_play("tournament", entered, game, rules, players, options, on_error))


def run(study: StudyLike, *, on_error: str = "stop", **options: Unpack[RunOptions]) -> StudyResult:
    """Run a study, given as a TOML file or as a dict. Options override the study's own keys."""
    file, means = _study(study, options), _means(options)
    return StudyResult(launch(file.ready, file.study.seed, options.get("out"), means, on_error))


def dry_run(study: StudyLike, **options: Unpack[RunOptions]) -> pd.DataFrame:
    """Check a study, and list its cells with their games and an estimate of their seconds."""
    file, means = _study(study, options), _means(options)
    ready = file.ready(settle_seed(file.study.seed), Door(False, means.move_timeout, ()).admit)
    return forecast(ready, count_workers(means.workers))


def _means(options: RunOptions) -> Means:
    for name in options.keys() - RunOptions.__annotations__.keys():
        error = unknown("argument", name, [*RunOptions.__annotations__, "game", "rules"])
        raise CardsimError(f"{error} House rules go in rules={{...}}.")
    return Means(**{k: v for k, v in options.items() if k in Means.__annotations__})  # type: ignore[arg-type]


def _study(study: StudyLike, options: RunOptions) -> StudyFile:
    for name in options.keys() & {"game", "rules", "players", "agents"}:
        raise CardsimError(f"{name} belongs in the study, and is no argument of its run.")
    keys = ("games", "seed", "rank_by", "precision", "per_game")
    given = {k: v for k, v in options.items() if k in keys and v is not None}
    return StudyFile(study, given)


def _play(
    mode: Mode,
    named: list[AgentLike],
    game: GameLike,
    changes: Mapping[str, Any] | None,
    players: int,
    options: RunOptions,
    on_error: str = "stop",
    **sequential: Any,
) -> CellRecord:
    means, rules = _means(options), rules_for(game, changes)
    players = check_table(rules, players)
    goal = Goal(options.get("rank_by") or "wins", options.get("precision"), **sequential)
    settings = goal.settings(rules)
    for folder in filter(is_folder, named) if mode != "tournament" else ():
        if folder not in BUILT_IN:
            raise CardsimError(f"{folder} is a folder. Name one agent, or hold a tournament.")

    def prepare(seed: int, admit: Admit) -> Ready:
        agents = admit(named, Path(), rules, players)
        games = goal.games(options.get("games"), rules, players, len(agents))
        cell = make_cell(mode, rules, players, agents, games, seed, panel=int(mode == "compare"))
        plan = Plan(cells=(cell,), seed=seed, per_game=bool(options.get("per_game")), **settings)
        return Ready(plan, [agents])

    return launch(prepare, options.get("seed"), options.get("out"), means, on_error)[0]
