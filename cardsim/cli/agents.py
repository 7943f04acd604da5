"""The commands that describe, check and strengthen agents, and the one that describes rules."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import cardsim
from cardsim.cli import common
from cardsim.cli.common import call, house_rules, show, whole_numbers
from cardsim.support.errors import CardsimError


def agents(as_json: common.Json = False) -> None:
    """List the built-in agents."""
    found = cardsim.list_agents()
    if as_json:
        listed = [
            {"agent": a.name, "description": a.description, "parameters": a.parameters}
            for a in found
        ]
        print(json.dumps({"agents": listed}, indent=2))
        return
    for agent in found:
        print(f"{agent.name:16}{agent.description}")
        if parameters := ", ".join(f"{key}={value!r}" for key, value in agent.parameters.items()):
            print(f"{'':16}({parameters})")


def rules(
    name: Annotated[str | None, Argument(metavar="[GAME]", help="A preset or a TOML file.")] = None,
    game: Annotated[
        str | None, Option(metavar="GAME", help="The same, as in other commands.")
    ] = None,
    rule: common.Rule = None,
    as_json: common.Json = False,
) -> None:
    """Print a game's rules in plain words."""
    if name and game:
        raise CardsimError("Name the game once: as GAME, or with --game.")
    found = cardsim.load_rules(name or game or "crazy-eights", **house_rules(rule))
    print(json.dumps(found.model_dump(mode="json"), indent=2) if as_json else found)


def check(
    agents: Annotated[list[str], Argument(metavar="AGENT...", help="Agents, or folders of them.")],
    game: Annotated[
        str | None, Option(metavar="GAME", help="Try variants of this game only.")
    ] = None,
    games: Annotated[int, Option(help="The most games at each table.")] = 40,
    seed: Annotated[int, Option(help="The deals to try it on.")] = 0,
    move_timeout: common.MoveTimeout = 10.0,
    as_json: common.Json = False,
) -> None:
    """Try agents on many rules and tables, and report what goes wrong."""
    checks = call(
        cardsim.check, *agents, game=game, games=games, seed=seed, move_timeout=move_timeout
    )
    if as_json:
        found = [dataclasses.asdict(each) | {"passed": each.passed} for each in checks]
        print(json.dumps({"agents": found}, indent=2))
    else:
        print(*checks, sep="\n")
    if not all(each.passed for each in checks):
        raise Exit(1)


Agent = Annotated[str, Argument(metavar="AGENT")]
TrainingGames = Annotated[int, common.how_many("Games to train on.")]


def train(
    out: Annotated[
        Path,
        Option(metavar="FOLDER", help="For the weights, the learning curve and the checkpoint."),
    ],
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: Annotated[
        list[str] | None, Option(metavar="SIZES", help="Table sizes, such as 2,3,4.  [default: 2]")
    ] = None,
    variants: Annotated[
        list[str] | None,
        Option(
            "--variant",
            metavar="none|random|NAME=VALUE",
            help="Rules for some of the tables: as they are, random, or changed. May be repeated.",
        ),
    ] = None,
    objective: common.RankBy = None,
    games: TrainingGames = 1_000_000,
    rivals: Annotated[
        list[str] | None,
        Option("--rival", metavar="AGENT", help="In place of the usual pool. May be repeated."),
    ] = None,
    self_play: Annotated[bool, Option(help="Also play itself and its earlier versions.")] = True,
    start: Annotated[
        str | None, Option(metavar="AGENT", help="Go on from learned, or from a weights file.")
    ] = None,
    inputs: Annotated[
        str | None,
        Option(metavar="NAMES", help="Its inputs, as in bias,is_wild,in_suit.  [default: all]"),
    ] = None,
    widths: Annotated[
        list[str] | None,
        Option(metavar="N,N", help="The widths of its two layers.  [default and most: 96,32]"),
    ] = None,
    seed: common.Seed = None,
    workers: common.Workers = None,
    as_json: common.Json = False,
) -> None:
    """Train a network agent for any rules, table size and objective."""
    given = locals() | {
        "players": whole_numbers("--players", players or ["2"]),
        "rivals": rivals or None,
        "inputs": inputs.replace(",", " ").split() if inputs else None,
        "widths": whole_numbers("--widths", widths) if widths else None,
        "variants": [_variant(text) for text in variants or ()],
    }
    show(call(cardsim.train, **given), as_json)


def _variant(text: str) -> object:
    words = {"none": {}, "random": "random"}
    return words[text.lower()] if text.lower() in words else house_rules([text])


def tune(
    agent: Agent,
    rival: Annotated[str, Option(metavar="AGENT", help="Whom to tune against.")] = "save-the-eight",
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: common.Players = 2,
    rank_by: common.RankBy = None,
    parameters: Annotated[
        list[str] | None,
        Option("--parameter", metavar="NAME", help="Tune only this one. May be repeated."),
    ] = None,
    generations: Annotated[int, Option(help="Rounds of the search.")] = 30,
    games: Annotated[int, common.how_many("For each candidate of a generation.")] = 10_000,
    test_games: Annotated[int | None, common.how_many("By default, ten times --games.")] = None,
    seed: common.Seed = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Store the final test here.")] = None,
    workers: common.Workers = None,
    as_json: common.Json = False,
) -> None:
    """Optimise an agent's numeric parameters, and test the gain on fresh deals."""
    show(call(cardsim.tune, **locals()), as_json)


def exploit(
    agent: Agent,
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: common.Players = 2,
    games: TrainingGames = 1_000_000,
    test_games: Annotated[int, common.how_many("Fresh games to test on.")] = 200_000,
    search: Annotated[
        bool, Option("--search", help="Also try search, on 8,000 games. That takes some minutes.")
    ] = False,
    seed: common.Seed = None,
    out: common.Out = None,
    workers: common.Workers = None,
    as_json: common.Json = False,
) -> None:
    """Train a best response to an agent, and report how much it wins."""
    show(call(cardsim.exploit, **locals()), as_json)
