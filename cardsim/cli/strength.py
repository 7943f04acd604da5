"""The commands that make agents stronger."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call, house_rules, show, whole_numbers

Agent = Annotated[str, Argument(metavar="AGENT")]
TrainingGames = Annotated[int, flags.how_many("Games to train on.")]


def train(
    out: Annotated[
        Path,
        Option(metavar="FOLDER", help="For the weights, the learning curve and the checkpoint."),
    ],
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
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
    objective: flags.RankBy = None,
    games: TrainingGames = 1_000_000,
    rivals: Annotated[
        list[str] | None,
        Option("--rival", metavar="AGENT", help="In place of the usual pool. May be repeated."),
    ] = None,
    self_play: Annotated[bool, Option(help="Also play itself and its earlier versions.")] = True,
    start: Annotated[
        str | None, Option(metavar="AGENT", help="Go on from learned, or from a weights file.")
    ] = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Train a network agent for any rules, table size and objective."""
    given = locals() | {
        "players": whole_numbers("--players", players or ["2"]),
        "rivals": rivals or None,
        "variants": [_variant(text) for text in variants or ()],
    }
    show(call(cardsim.train, **given), as_json)


def _variant(text: str) -> object:
    words = {"none": {}, "random": "random"}
    return words[text.lower()] if text.lower() in words else house_rules([text])


def tune(
    agent: Agent,
    rival: Annotated[str, Option(metavar="AGENT", help="Whom to tune against.")] = "save-the-eight",
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    rank_by: flags.RankBy = None,
    parameters: Annotated[
        list[str] | None,
        Option("--parameter", metavar="NAME", help="Tune only this one. May be repeated."),
    ] = None,
    generations: Annotated[int, Option(help="Rounds of the search.")] = 30,
    games: Annotated[int, flags.how_many("For each candidate of a generation.")] = 10_000,
    test_games: Annotated[int | None, flags.how_many("By default, ten times --games.")] = None,
    seed: flags.Seed = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Store the final test here.")] = None,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Optimise an agent's numeric parameters, and test the gain on fresh deals."""
    show(call(cardsim.tune, **locals()), as_json)


def exploit(
    agent: Agent,
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    games: TrainingGames = 1_000_000,
    test_games: Annotated[int, flags.how_many("Fresh games to test on.")] = 200_000,
    search: Annotated[
        bool, Option("--search", help="Also try search, on 8,000 games. That takes some minutes.")
    ] = False,
    seed: flags.Seed = None,
    out: flags.Out = None,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Train a best response to an agent, and report how much it wins."""
    show(call(cardsim.exploit, **locals()), as_json)
