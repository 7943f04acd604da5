"""The ways to start a run. Each makes a `Request`, has it executed, and wraps what was played."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, TypedDict, Unpack

import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN, QUICK
from cardsim.agents.loading import AgentLike, is_folder, listed, names_a_python_file
from cardsim.results.folders import write_summaries
from cardsim.results.result import Comparison, League, Result
from cardsim.results.study_result import StudyResult
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.rules.model import check_table
from cardsim.runs.execute import execute
from cardsim.runs.forecast import forecast
from cardsim.runs.league.update import stored_league, update_league
from cardsim.runs.options import RunOptions
from cardsim.runs.plan import Mode
from cardsim.runs.request import CellRequest, Request
from cardsim.runs.store import RunFolder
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


def league(
    folder: str | os.PathLike[str],
    *agents: AgentLike | Sequence[AgentLike],
    drop: str | Sequence[str] = (),
    game: GameLike | None = None,
    rules: Mapping[str, Any] | None = None,
    players: int | None = None,
    **options: Unpack[RunKeywords],
) -> League:
    """Enter or update these agents in the league that `folder` holds, and play what it then lacks.

    With no agents and no `drop`, every member is brought up to date. The folder remembers the
    rules, the table size, the seed, and the `games` for each pairing.
    """
    for name in (name for name in ("out", "precision", "per_game") if options.get(name)):
        raise CardsimError(f"A league has no option {name}. Leave it out, or hold a tournament.")
    place = RunFolder(folder)
    stored = stored_league(place)
    if not stored and (place.name in BUILT_IN or names_a_python_file(place.name)):
        raise CardsimError(f"{place.name} is an agent. Give the league's folder first.")
    held = stored.plan.cells[0] if stored else None
    played = rules_for(game or (held.rules if held else "crazy-eights"), rules)
    seats = (held.players if held else 2) if players is None else players
    request = _request("league", listed(agents), played, seats, _known(options))
    names = [str(getattr(each, "name", each)) for each in listed([drop])]
    return League(update_league(place, request, names, write_summaries))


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
    if mode not in ("tournament", "league"):
        for folder in filter(is_folder, [*agents, *panel]):
            if folder not in BUILT_IN:
                raise CardsimError(f"{folder} is a folder. Name one agent, or hold a tournament.")
    cell = CellRequest(mode, rules, check_table(rules, players), agents, panel)
    return Request([cell], RunOptions(**keywords))
