"""The ways to start a run. Each makes a `Request`, carries it out, and wraps what was played."""

import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN, QUICK
from cardsim.agents.loading import AgentLike, is_folder, listed, source_file_in
from cardsim.leagues.members import LeagueOptions
from cardsim.leagues.result import League
from cardsim.leagues.update import LeagueUpdate
from cardsim.results.result import Comparison, Result
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.rules.measures import shared_measure
from cardsim.rules.model import check_table
from cardsim.runs.planning.plan import Mode
from cardsim.runs.planning.request import CellRequest, Request, RunOptions
from cardsim.runs.run import Run, forecast
from cardsim.runs.storing.folder import CellRecord, RunFolder
from cardsim.runs.storing.lifecycle import open_folder
from cardsim.studies.file import StudyLike, read_study
from cardsim.studies.result import StudyResult
from cardsim.support.errors import CardsimError, unknown

_ONE_LEAGUE_AT_A_TIME = threading.RLock()
"""Members run in the folders that they were entered from, and a process has one working folder."""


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
    return Result(*Run(request, write_summaries).carry_out())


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
    return Comparison(*Run(request, write_summaries).carry_out())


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
    return Result(*Run(request, write_summaries).carry_out())


def league(
    folder: str | os.PathLike[str],
    *agents: AgentLike | Sequence[AgentLike],
    drop: str | Sequence[str] = (),
    game: GameLike | None = None,
    rules: Mapping[str, Any] | None = None,
    players: int | None = None,
    replace: bool = False,
    title: str | None = None,
    on_error: str | None = None,
    **options: Unpack[RunKeywords],
) -> League:
    """Enter or update these agents in the league that `folder` holds, and play what it then lacks.

    With no agents and no `drop`, every member is brought up to date. With `replace`, an agent is
    the new version of the member with its name, wherever its file lies. The folder remembers the
    rules, the table size, the seed, the `games` for each pairing, the `title`, `on_error` and
    `move_timeout`.
    """
    if unfit := [name for name in ("out", "precision", "per_game") if options.get(name)]:
        raise CardsimError(
            f"A league has no option {unfit[0]}. Leave it out, or hold a tournament."
        )
    with _ONE_LEAGUE_AT_A_TIME:
        store = RunFolder(folder)
        stored = open_folder(store, "league")
        if not stored and (store.name in BUILT_IN or source_file_in(store.name)):
            raise CardsimError(f"{store.name} is an agent. Give the league's folder first.")
        old, plan = (stored.plan.cells[0], stored.plan) if stored else (None, None)
        names = [str(getattr(each, "name", each)) for each in listed([drop])]
        own = LeagueOptions.given(
            plan, names, replace, title, on_error, options.get("move_timeout")
        )
        played = rules_for(game or (old.rules if old else "crazy-eights"), rules)
        seats = (old.players if old else 2) if players is None else players
        keywords = own.filled_into(_known(options) | {"out": folder})
        if plan and not options.get("rank_by") and played.play_on == plan.cells[0].rules.play_on:
            keywords["rank_by"] = plan.rank_by
        request = _request("league", listed(agents), played, seats, keywords)
        return League(*LeagueUpdate(request, own, write_summaries).carry_out())


def run(study: StudyLike, *, on_error: str = "stop", **options: Unpack[RunKeywords]) -> StudyResult:
    """Run a study, given as a TOML file or as a dict. Options override the study's own keys."""
    request = read_study(study, _known(options, in_study=True) | {"on_error": on_error})
    return StudyResult(Run(request, write_summaries).carry_out())


def dry_run(study: StudyLike, **options: Unpack[RunKeywords]) -> pd.DataFrame:
    """Check a study, and list its cells with their games and an estimate of their seconds."""
    return forecast(read_study(study, _known(options, in_study=True)))


def write_summaries(records: Sequence[CellRecord], folder: Path) -> None:
    """The CSV files and the page that a folder holds for its readers."""
    plan, kind = records[0].plan, League if records[0].plan.league else Result
    (kind(records[0]) if plan.study is None else StudyResult(records))._write_summaries(folder)


def _known(keywords: RunKeywords, in_study: bool = False) -> dict[str, Any]:
    if name := min(keywords.keys() - RunKeywords.__annotations__.keys(), default=None):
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
    if mode not in ("tournament", "league"):
        for folder in filter(is_folder, [*agents, *panel]):
            if folder not in BUILT_IN:
                raise CardsimError(f"{folder} is a folder. Name one agent, or hold a tournament.")
    cell = CellRequest(mode, rules, check_table(rules, players), agents, panel)
    keywords = keywords | {"rank_by": shared_measure(keywords.get("rank_by"), [rules]).name}
    return Request([cell], RunOptions(**keywords))
