"""The ways to start a run. Each makes a `Request`, has it executed, and wraps what was played."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, TypedDict, Unpack

import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN, QUICK
from cardsim.agents.loading import AgentLike, is_folder, listed
from cardsim.results.folders import write_summaries
from cardsim.results.result import Comparison, Result
from cardsim.results.study_result import StudyResult
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.rules.model import check_table
from cardsim.runs.execute import execute
from cardsim.runs.forecast import forecast
from cardsim.runs.options import RunOptions
from cardsim.runs.plan import Mode
from cardsim.runs.request import CellRequest, Request
from cardsim.runs.study import StudyLike, read_study
from cardsim.support.errors import CardsimError, unknown


class RunKeywords(TypedDict, total=False):
    """The fields of `RunOptions` that every run takes as keywords, for type checkers to read."""

    games: int | None
    seed: int | None
    rank_by: str | None
    precision: float | None
    per_game: bool
    out: str | os.PathLike[str] | None
    workers: int | None
    executor: Executor | None
    scheduler: str | None
    move_timeout: float | None
    progress: bool | None


def simulate(
    *agents: AgentLike | Sequence[AgentLike],
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    **options: Unpack[RunKeywords],
) -> Result:
    """Play games with the agents in fixed seats, in the order given."""
    seated = listed(agents)
    request = _request("simulate", seated, rules_for(game, rules), len(seated), _known(options))
    return Result(*execute(request, write_summaries))


def compare(
    agent: AgentLike,
    rival: AgentLike,
    *,
    against: AgentLike | None = None,
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    until_decided: bool = False,
    margin: float | None = None,
    **options: Unpack[RunKeywords],
) -> Comparison:
    """Play one agent against a rival in every other seat, each deal in every rotation.

    With `against`, both play the same deals against that third agent instead, and the verdict is
    on the difference between them. With `until_decided` it stops once the verdict is known, or once
    the difference is known to be under `margin`; `games` is then the most that it plays.
    """
    keywords = _known(options) | {"until_decided": until_decided, "margin": margin}
    mode: Mode = "compare" if against is None else "against"
    panel = [] if against is None else [against]
    request = _request(mode, [agent, rival], rules_for(game, rules), players, keywords, panel)
    return Comparison(*execute(request, write_summaries))


def tournament(
    *agents: AgentLike | Sequence[AgentLike],
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    on_error: str = "stop",
    **options: Unpack[RunKeywords],
) -> Result:
    """Rank agents, or a folder of them; with none named, the four quick built-in ones.

    Two players meet in a round robin of `games` for each pairing. More sit at balanced mixed
    tables, for `games` in all. With `on_error="disqualify"` an agent that fails is dropped.
    """
    entered, keywords = listed(agents) or QUICK, _known(options) | {"on_error": on_error}
    request = _request("tournament", entered, rules_for(game, rules), players, keywords)
    return Result(*execute(request, write_summaries))


def run(study: StudyLike, *, on_error: str = "stop", **options: Unpack[RunKeywords]) -> StudyResult:
    """Run a study, given as a TOML file or as a dict. Options override the study's own keys."""
    request = read_study(study, _known(options, in_study=True) | {"on_error": on_error})
    return StudyResult(execute(request, write_summaries))


def dry_run(study: StudyLike, **options: Unpack[RunKeywords]) -> pd.DataFrame:
    """Check a study, and list its cells with their games and an estimate of their seconds."""
    return forecast(read_study(study, _known(options, in_study=True)))


def _known(keywords: RunKeywords, in_study: bool = False) -> dict[str, Any]:
    for name in keywords.keys() - RunKeywords.__annotations__.keys():
        if in_study and name in ("game", "rules", "players", "agents"):
            raise CardsimError(f"{name} belongs in the study, and is no argument of its run.")
        error = unknown("argument", name, [*RunKeywords.__annotations__, "game", "rules"])
        raise CardsimError(f"{error} House rules go in rules={{...}}.")
    return dict(keywords)


def _request(
    mode: Mode,
    agents: Sequence[AgentLike],
    rules: Rules,
    players: int,
    keywords: dict[str, Any],
    panel: Sequence[AgentLike] = (),
) -> Request:
    """The request for a run of one cell."""
    for folder in filter(is_folder, [*agents, *panel]) if mode != "tournament" else ():
        if folder not in BUILT_IN:
            raise CardsimError(f"{folder} is a folder. Name one agent, or hold a tournament.")
    cell = CellRequest(mode, rules, check_table(rules, players), agents, panel)
    return Request([cell], RunOptions(**keywords))
