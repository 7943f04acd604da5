"""The commands that play runs, and those that read their folders."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call, show
from cardsim.support.errors import CardsimError
from cardsim.support.text import counted

Games = Annotated[int | None, flags.how_many("Rounded up to whole rotations.  [default: 10000]")]


def _play(function: Callable[..., Any], *agents: Any, **given: Any) -> None:
    if given["per_game"] and not given["out"]:
        raise CardsimError("--per-game stores its rows in a folder. Add --out FOLDER.")
    show(call(function, *agents, **given), given["as_json"])
    if given["out"]:
        print(f"Report: {given['out'] / 'report.html'}", file=sys.stderr)


@flags.with_run_flags
def simulate(
    agents: Annotated[list[str], Argument(metavar="AGENT AGENT...", help="One for each seat.")],
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    games: Games = None,
    **shared: Any,
) -> None:
    """Play games with fixed seats, in the order given."""
    _play(cardsim.simulate, agents, game=game, rule=rule, games=games, **shared)


@flags.with_run_flags
def compare(
    agent: Annotated[str, Argument(metavar="A", help="The agent in question.")],
    rival: Annotated[str, Argument(metavar="B", help="The agent in every other seat.")],
    against: Annotated[
        str | None,
        Option(metavar="RIVAL", help="Have A and B each play this agent, on the same deals."),
    ] = None,
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    games: Games = None,
    until_decided: Annotated[
        bool,
        Option("--until-decided", help="Stop once the answer is known. --games is then a cap."),
    ] = False,
    margin: Annotated[
        float | None, Option(help="With --until-decided: a difference too small to matter.")
    ] = None,
    **shared: Any,
) -> None:
    """Say whether A gets more than its fair share against B, or does better than B --against."""
    shared |= {"against": against, "until_decided": until_decided, "margin": margin}
    _play(
        cardsim.compare, agent, rival, game=game, rule=rule, players=players, games=games, **shared
    )


@flags.with_run_flags
def tournament(
    agents: Annotated[
        list[str] | None,
        Argument(
            metavar="[AGENT...]", help="Agents, or folders of them. By default, the quick four."
        ),
    ] = None,
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    games: Annotated[
        int | None,
        flags.how_many(
            "For each pairing with two players, and in all with more.  [default: 10000]"
        ),
    ] = None,
    on_error: flags.OnError = "stop",
    **shared: Any,
) -> None:
    """Rank agents in a round robin, or at mixed tables."""
    shared |= {"players": players, "on_error": on_error}
    _play(cardsim.tournament, agents or [], game=game, rule=rule, games=games, **shared)


def league(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="The league's, or a new one.")],
    agents: Annotated[
        list[str] | None,
        Argument(
            metavar="[AGENT...]",
            help="Agents to enter or update, or folders of them. By default, every member.",
        ),
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="NAME", help="Remove this member. May be repeated.")
    ] = None,
    replace: Annotated[
        bool,
        Option("--replace", help="Make each agent the new version of the member with its name."),
    ] = False,
    title: Annotated[str | None, Option(help="A name for the league and its report.")] = None,
    on_error: flags.OnError = None,  # type: ignore[assignment]
    game: flags.Game = None,  # type: ignore[assignment]
    rule: flags.Rule = None,
    players: flags.Players = None,  # type: ignore[assignment]
    games: Annotated[int | None, flags.how_many("For each pairing; 10000 in a new league.")] = None,
    rank_by: flags.RankBy = None,
    seed: flags.Seed = None,
    as_json: flags.Json = False,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    move_timeout: flags.MoveTimeout = None,
) -> None:
    """Keep a round robin up to date, playing only the pairings of new or changed agents."""
    given = {name: flag for name, flag in locals().items() if name not in ("folder", "agents")}
    show(call(cardsim.league, folder, agents or [], **given), as_json)
    print(f"Report: {folder / 'report.html'}", file=sys.stderr)


@flags.with_run_flags
def run(
    study: Annotated[Path, Argument(metavar="STUDY.toml", help="The study's file.")],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the cells and estimate the time.")
    ] = False,
    games: Annotated[int | None, flags.how_many("In place of the study's.")] = None,
    on_error: flags.OnError = "stop",
    **shared: Any,
) -> None:
    """Run a study, with its sweeps."""
    shared |= {"games": games, "per_game": shared["per_game"] or None}
    if not dry_run:
        _play(cardsim.run, study, on_error=on_error, **shared)
        return
    if on_error != "stop" or shared["move_timeout"]:
        raise CardsimError(
            "--dry-run tries every agent unwatched. Leave out --on-error and --move-timeout, "
            "and find broken agents with `cardsim check`."
        )
    table = call(cardsim.dry_run, study, **shared)
    total, seconds = int(table["games_in_all"].sum()), float(table["seconds"].sum())
    if shared["as_json"]:
        cells = table.to_dict("records")
        print(json.dumps({"cells": cells, "games": total, "seconds": seconds}, indent=2))
    else:
        print(table.to_string(index=False, formatters={"seconds": "{:.1f}".format}))
        size = f"{counted(len(table), 'cell')}, {counted(total, 'game')} at most"
        amount, unit = (seconds, "second") if seconds < 120 else (seconds / 60, "minute")
        print(f"\n{size}: an estimated {counted(math.ceil(amount), unit)}.")


def report(folder: flags.Folder, as_json: flags.Json = False) -> None:
    """Rebuild the page of a stored run, league or review, and show its result."""
    result = cardsim.load(folder)
    page = cardsim.write_report(result, folder / "report.html")
    show(result, as_json)
    print(f"Report: {page}", file=sys.stderr)
