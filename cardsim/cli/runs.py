"""The commands that play runs, and those that read their folders."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli.shared import (
    Game,
    Json,
    MoveTimeout,
    OnError,
    Out,
    PerGame,
    Players,
    Precision,
    RankBy,
    Rule,
    Scheduler,
    Seed,
    Workers,
    house_rules,
    how_many,
    quietly,
    show,
)
from cardsim.errors import CardsimError

Games = Annotated[int | None, how_many("Rounded up to whole rotations.  [default: 10000]")]
Folder = Annotated[Path, Argument(metavar="FOLDER", help="A folder that --out wrote.")]


def _play(function: Callable[..., Any], *agents: Any, **flags: Any) -> None:
    """Call the API with a command's flags, which have the names of its arguments."""
    as_json = flags.pop("as_json")
    if "rule" in flags:
        flags["rules"] = house_rules(flags.pop("rule"))
    if flags["per_game"] and not flags["out"]:
        raise CardsimError("--per-game stores its rows in a folder. Add --out FOLDER.")
    show(quietly(lambda: function(*agents, **flags)), as_json)
    if flags["out"]:
        print(f"Report: {flags['out'] / 'report.html'}", file=sys.stderr)


def simulate(
    agents: Annotated[list[str], Argument(metavar="AGENT AGENT...", help="One for each seat.")],
    game: Game = "crazy-eights",
    rule: Rule = None,
    games: Games = None,
    precision: Precision = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    per_game: PerGame = False,
    as_json: Json = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    move_timeout: MoveTimeout = None,
) -> None:
    """Play games with fixed seats, in the order given."""
    flags = locals().copy()
    _play(cardsim.simulate, flags.pop("agents"), **flags)


def compare(
    agent: Annotated[str, Argument(metavar="A", help="The agent in question.")],
    rival: Annotated[str, Argument(metavar="B", help="The agent in every other seat.")],
    game: Game = "crazy-eights",
    rule: Rule = None,
    players: Players = 2,
    games: Games = None,
    precision: Precision = None,
    until_decided: Annotated[
        bool,
        Option("--until-decided", help="Stop once the answer is known. --games is then a cap."),
    ] = False,
    margin: Annotated[
        float | None, Option(help="With --until-decided: a difference too small to matter.")
    ] = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    per_game: PerGame = False,
    as_json: Json = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    move_timeout: MoveTimeout = None,
) -> None:
    """Say whether A gets more than its fair share against B."""
    flags = locals().copy()
    _play(cardsim.compare, **flags)


def tournament(
    agents: Annotated[
        list[str] | None,
        Argument(
            metavar="[AGENT...]", help="Agents, or folders of them. By default, the quick four."
        ),
    ] = None,
    game: Game = "crazy-eights",
    rule: Rule = None,
    players: Players = 2,
    games: Annotated[
        int | None,
        how_many("For each pairing with two players, and in all with more.  [default: 10000]"),
    ] = None,
    precision: Precision = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    per_game: PerGame = False,
    as_json: Json = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    on_error: OnError = "stop",
    move_timeout: MoveTimeout = None,
) -> None:
    """Rank agents in a round robin, or at mixed tables."""
    flags = locals().copy()
    _play(cardsim.tournament, flags.pop("agents") or [], **flags)


def run(
    study: Annotated[Path, Argument(metavar="STUDY.toml", help="The study's file.")],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the cells and estimate the time.")
    ] = False,
    games: Annotated[int | None, how_many("In place of the study's.")] = None,
    precision: Precision = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    per_game: PerGame = False,
    as_json: Json = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    on_error: OnError = "stop",
    move_timeout: MoveTimeout = None,
) -> None:
    """Run a study, with its sweeps."""
    flags: dict[str, Any] = locals() | {"per_game": per_game or None}
    if not flags.pop("dry_run"):
        _play(cardsim.run, **flags)
        return
    if on_error != "stop" or move_timeout:
        raise CardsimError(
            "--dry-run tries every agent unwatched. Leave out --on-error and --move-timeout, "
            "and find broken agents with `cardsim check`."
        )
    del flags["as_json"], flags["on_error"]
    table = quietly(lambda: cardsim.dry_run(**flags))
    total, seconds = int(table["games_in_all"].sum()), float(table["seconds"].sum())
    if as_json:
        cells = table.to_dict("records")
        print(json.dumps({"cells": cells, "games": total, "seconds": seconds}, indent=2))
    else:
        from cardsim.rules.words import counted

        print(table.to_string(index=False, formatters={"seconds": "{:.1f}".format}))
        size = f"{counted(len(table), 'cell')}, {counted(total, 'game')} at most"
        amount, unit = (seconds, "second") if seconds < 120 else (seconds / 60, "minute")
        print(f"\n{size}: an estimated {counted(math.ceil(amount), unit)}.")


def report(folder: Folder, as_json: Json = False) -> None:
    """Rebuild a stored run's page, and show its result."""
    result = cardsim.load(folder)
    page = cardsim.write_report(result, folder / "report.html")
    show(result, as_json)
    print(f"Report: {page}", file=sys.stderr)


def replay(
    folder: Folder,
    game: Annotated[int, Argument(metavar="GAME", help="The game's number, from 0.")],
) -> None:
    """Print the transcript of one game of a stored run. This runs its agents' code."""
    print(quietly(lambda: cardsim.load(folder).replay(game)).transcript())
