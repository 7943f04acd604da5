"""The commands that make agents stronger, and that ask the strongest."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli.shared import (
    Game,
    Json,
    Out,
    Players,
    Rule,
    Seed,
    Workers,
    house_rules,
    how_many,
    quietly,
    show,
)
from cardsim.errors import CardsimError, brief

Agent = Annotated[str, Argument(metavar="AGENT")]
Measure = Annotated[str, Option(metavar="wins|points|drinks", help="What to do well at.")]
TrainingGames = Annotated[int, how_many("Games to train on.")]


def _sizes(flag: str, texts: list[str]) -> list[int]:
    """Read sizes given as "3,4", as "3 4", or with the flag repeated."""
    words = [word for text in texts for word in re.split(r"[\s,]+", text) if word]
    if not words or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise CardsimError(
            f"{flag} takes whole numbers, such as 3,4, not {brief(' '.join(texts))}."
        )
    return [int(word) for word in words]


def _call(function: Any, flags: dict[str, Any]) -> Any:
    flags = {
        name: value for name, value in flags.items() if name != "as_json" and value is not None
    }
    flags["rules"] = house_rules(flags.pop("rule", None))
    return quietly(lambda: function(**flags))


def train(
    out: Annotated[
        Path,
        Option(metavar="FOLDER", help="For the weights, the learning curve and the checkpoint."),
    ],
    game: Game = "crazy-eights",
    rule: Rule = None,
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
    seed: Seed = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Train a network agent for any rules, table size and objective."""
    flags = locals() | {"players": _sizes("--players", players or ["2"]), "rivals": rivals or None}
    show(_call(cardsim.train, flags), as_json)


def tune(
    agent: Agent,
    rival: Annotated[str, Option(metavar="AGENT", help="Whom to tune against.")] = "save-the-eight",
    game: Game = "crazy-eights",
    rule: Rule = None,
    players: Players = 2,
    rank_by: Measure = "wins",
    parameters: Annotated[
        list[str] | None,
        Option("--parameter", metavar="NAME", help="Tune only this one. May be repeated."),
    ] = None,
    generations: Annotated[int, Option(help="Rounds of the search.")] = 30,
    games: Annotated[int, how_many("For each candidate of a generation.")] = 10_000,
    test_games: Annotated[int | None, how_many("By default, ten times --games.")] = None,
    seed: Seed = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Store the final test here.")] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Optimise an agent's numeric parameters, and test the gain on fresh deals."""
    show(_call(cardsim.tune, locals().copy()), as_json)


def exploit(
    agent: Agent,
    game: Game = "crazy-eights",
    rule: Rule = None,
    players: Players = 2,
    games: TrainingGames = 1_000_000,
    test_games: Annotated[int, how_many("Fresh games to test on.")] = 200_000,
    seed: Seed = None,
    out: Out = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Train a best response to an agent, and report how much it wins."""
    show(_call(cardsim.exploit, locals().copy()), as_json)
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
    game: Game = "crazy-eights",
    rule: Rule = None,
    weights: Annotated[Path | None, Option(metavar="FILE", help="For a deck of your own.")] = None,
    simulations: Annotated[int, how_many("Games to play out for each move.")] = 10_000,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """List each legal move in a position with its chance of winning."""
    table = _call(cardsim.advise, locals() | {"rivals": _sizes("--rivals", rivals)})
    _print_advice(table, as_json)


def _print_advice(table: Any, as_json: bool) -> None:
    from cardsim.experiments.result import jsonable
    from cardsim.experiments.wording import figure, plain_table, span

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
    print(
        "\n{simulations:,} games a move, played on as `learned` would; seed {seed}.".format(
            **table.attrs
        )
    )
