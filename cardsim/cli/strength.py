"""The commands that make agents stronger, and that ask the strongest."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call, show
from cardsim.support.errors import CardsimError, brief
from cardsim.support.text import figure, plain_table, span

Agent = Annotated[str, Argument(metavar="AGENT")]
Measure = Annotated[str, Option(metavar="wins|points|drinks", help="What to do well at.")]
TrainingGames = Annotated[int, flags.how_many("Games to train on.")]


def _sizes(flag: str, texts: list[str]) -> list[int]:
    """Read sizes given as "3,4", as "3 4", or with the flag repeated."""
    words = [word for text in texts for word in re.split(r"[\s,]+", text) if word]
    if not words or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise CardsimError(
            f"{flag} takes whole numbers, such as 3,4, not {brief(' '.join(texts))}."
        )
    return [int(word) for word in words]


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
    objective: Measure = "wins",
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
    given = locals() | {"players": _sizes("--players", players or ["2"]), "rivals": rivals or None}
    show(call(cardsim.train, **given), as_json)


def tune(
    agent: Agent,
    rival: Annotated[str, Option(metavar="AGENT", help="Whom to tune against.")] = "save-the-eight",
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    rank_by: Measure = "wins",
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
    seed: flags.Seed = None,
    out: flags.Out = None,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Train a best response to an agent, and report how much it wins."""
    show(call(cardsim.exploit, **locals()), as_json)
    if not as_json:
        print("\nThis is a lower bound: a better response may win more.")


def advise(
    hand: Annotated[str, Option(metavar="CARDS", help='Your cards, such as "8S KH 3D".')],
    top: Annotated[str, Option(metavar="CARD", help="The top card.")],
    rivals: Annotated[
        list[str],
        Option(metavar="SIZES", help="Rivals' hand sizes in the order of play, such as 4,2."),
    ],
    suit: Annotated[str | None, Option(help="The suit in force, after a wild.")] = None,
    seen: Annotated[str, Option(metavar="CARDS", help="The discards under the top card.")] = "",
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    weights: Annotated[Path | None, Option(metavar="FILE", help="For a deck of your own.")] = None,
    simulations: Annotated[int, flags.how_many("Games to play out for each move.")] = 10_000,
    seed: flags.Seed = None,
    as_json: flags.Json = False,
) -> None:
    """List each legal move in a position with its chance of winning."""
    table = call(cardsim.advise, **locals() | {"rivals": _sizes("--rivals", rivals)})
    _print_advice(table, as_json)


def _print_advice(table: Any, as_json: bool) -> None:
    from cardsim.results.exports import jsonable

    if as_json:
        print(json.dumps(table.attrs | {"moves": jsonable(table)}, indent=2))
        return
    rows = table.to_dict("records")
    behind = [
        f"{figure(r['behind'], True)} +/- {figure(r['behind_error'], True)}" for r in rows[1:]
    ]
    columns = {
        "move": [row["move"] for row in rows],
        "chance of winning": [figure(row["win_rate"], True) for row in rows],
        "95% interval": [span(row["low"], row["high"], True) for row in rows],
        "behind the first": ["", *behind],
    }
    print(plain_table(columns, 1))
    footer = "{simulations:,} games a move, played on as `learned` would; seed {seed}."
    print(f"\n{footer.format(**table.attrs)}")
