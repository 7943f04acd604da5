"""The commands that play runs, and those that read their folders."""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli import common
from cardsim.cli.common import call, show
from cardsim.support.errors import CardsimError
from cardsim.support.files import user_path
from cardsim.support.text import counted, listing

Games = Annotated[int | None, common.how_many("Rounded up to whole rotations.  [default: 10000]")]


def _play(function: Callable[..., Any], *agents: Any, **given: Any) -> None:
    if given["per_game"] and not given["out"]:
        raise CardsimError("--per-game stores its rows in a folder. Add --out FOLDER.")
    show(call(function, *agents, **given), given["as_json"])
    if given["out"]:
        print(f"Report: {given['out'] / 'report.html'}", file=sys.stderr)


@common.with_run_flags
def simulate(
    agents: Annotated[list[str], Argument(metavar="AGENT AGENT...", help="One for each seat.")],
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    games: Games = None,
    **shared: Any,
) -> None:
    """Play games with fixed seats, in the order given."""
    _play(cardsim.simulate, agents, game=game, rule=rule, games=games, **shared)


@common.with_run_flags
def compare(
    agent: Annotated[str, Argument(metavar="A", help="The agent in question.")],
    rival: Annotated[str, Argument(metavar="B", help="The agent in every other seat.")],
    against: Annotated[
        str | None,
        Option(metavar="RIVAL", help="Have A and B each play this agent, on the same deals."),
    ] = None,
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: common.Players = 2,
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


@common.with_run_flags
def tournament(
    agents: Annotated[
        list[str] | None,
        Argument(
            metavar="[AGENT...]", help="Agents, or folders of them. By default, the quick four."
        ),
    ] = None,
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: common.Players = 2,
    games: Annotated[
        int | None,
        common.how_many(
            "For each pairing with two players, and in all with more.  [default: 10000]"
        ),
    ] = None,
    on_error: common.OnError = "stop",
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
    on_error: common.OnError = None,  # type: ignore[assignment]
    game: common.Game = None,  # type: ignore[assignment]
    rule: common.Rule = None,
    players: common.Players = None,  # type: ignore[assignment]
    games: Annotated[
        int | None, common.how_many("For each pairing; 10000 in a new league.")
    ] = None,
    rank_by: common.RankBy = None,
    seed: common.Seed = None,
    as_json: common.Json = False,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    move_timeout: common.MoveTimeout = None,
) -> None:
    """Keep a round robin up to date, playing only the pairings of new or changed agents."""
    given = {name: flag for name, flag in locals().items() if name not in ("folder", "agents")}
    show(call(cardsim.league, folder, agents or [], **given), as_json)
    print(f"Report: {folder / 'report.html'}", file=sys.stderr)


@common.with_run_flags
def run(
    study: Annotated[Path, Argument(metavar="STUDY.toml", help="The study's file.")],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the cells and estimate the time.")
    ] = False,
    games: Annotated[int | None, common.how_many("In place of the study's.")] = None,
    on_error: common.OnError = "stop",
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


def assess(
    variants: Annotated[
        list[str] | None,
        Argument(
            metavar="[GAME...]",
            help="Presets or game files. The first is the baseline.  [default: crazy-eights]",
        ),
    ] = None,
    tries: Annotated[
        list[str] | None,
        Option("--try", metavar="NAME=VALUE", help="A change to the baseline. May be repeated."),
    ] = None,
    rule: common.Rule = None,
    players: common.Players = 2,
    agent: Annotated[str, Option(metavar="AGENT", help="The agent in every seat.")] = "learned",
    games: Annotated[int | None, common.how_many("Behind each figure.  [default: 20000]")] = None,
    seed: common.Seed = None,
    out: common.Out = None,
    as_json: common.Json = False,
    workers: common.Workers = None,
) -> None:
    """Say what a rule does to a game's length, fairness, luck and skill."""
    given = {name: flag for name, flag in locals().items() if name != "variants"}
    show(call(cardsim.assess, *(variants or []), **given), as_json)
    if out:
        print(f"Report: {out / 'report.html'}", file=sys.stderr)


def report(folder: common.Folder, as_json: common.Json = False) -> None:
    """Rebuild the page of a stored run, league or review, and show its result."""
    result = cardsim.load(folder)
    page = cardsim.write_report(result, folder / "report.html")
    show(result, as_json)
    print(f"Report: {page}", file=sys.stderr)


_NAMED = 6
_MARK_OF_A_REPLAY = b'<meta name="generator" content="cardsim replay">'


def replay(
    folder: common.Folder,
    game: Annotated[
        int | None, Argument(metavar="[GAME]", help="The game's number, from 0.")
    ] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="Find a game of this agent.")] = None,
    against: Annotated[str | None, Option(metavar="NAME", help="Find one against this.")] = None,
    won: Annotated[bool, Option("--won", help="Find one that the agent won.")] = False,
    lost: Annotated[bool, Option("--lost", help="Find one that it lost.")] = False,
    out: common.Replay = None,
    turn: Annotated[int | None, Option(metavar="N", help="Open the page at this turn.")] = None,
    hand: Annotated[int | None, Option(metavar="N", help="In a match: of this hand.")] = None,
) -> None:
    """Show one game of a stored run, league or review. This runs its agents' code."""
    if won and lost:
        raise CardsimError("Give --won or --lost, and not both.")
    if game is not None and (agent or against or won or lost):
        raise CardsimError(
            "--agent, --against, --won and --lost find a game. Leave out its number, or them."
        )
    if not out and (turn is not None or hand is not None):
        raise CardsimError("--turn and --hand say where a page opens. Add --out game.html.")
    check_page(out)
    result = cardsim.load(folder)
    if game is None:
        from cardsim.results.replayed import find_games

        ending = won if won or lost else None
        game, *others = call(find_games, _records_of(result), agent, against, ending, _NAMED)
        more = f" Others like it are {listing(list(map(str, others)))}." if others else ""
        print(f"This is game {game}.{more}")
    played = call(result.replay, game)
    if out:
        write_page(played, out, turn=turn, hand=hand)
    else:
        print(played.transcript())


def _records_of(result: Any) -> list[Any]:
    if isinstance(result, cardsim.Review):
        return [result._replayable()]
    return result._records if result._is_by_cell else [result._record]


def check_page(out: Path | None) -> None:
    """A replay may take the place of another replay, and of nothing else."""
    if out is None or not (path := user_path(out)).exists():
        return
    if path.is_dir():
        raise CardsimError(f"{out} is a folder. Name a file, such as {out / 'game.html'}.")
    with path.open("rb") as file:
        if _MARK_OF_A_REPLAY not in (start := file.read(1000)) and start:
            raise CardsimError(f"{out} exists, and is no replay. Give --out another name.")


def write_page(game: "cardsim.Game", out: Path, **moment: int | None) -> None:
    print(f"Replay: {cardsim.write_report(game, out, **moment)}", file=sys.stderr)
