"""The commands that are about one's own moves: what to do, and a seat of one's own."""

import itertools
import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.advice_text import advice_as_text, assumptions
from cardsim.cli.calling import call, house_rules, whole_numbers, with_flags
from cardsim.cli.watching import check_page, write_page
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import user_path


def advise(
    hand: Annotated[str, Option(metavar="CARDS", help='Your cards, such as "8S KH 3D".')],
    top: Annotated[str, Option(metavar="CARD", help="The top card.")],
    rivals: Annotated[
        list[str],
        Option(metavar="SIZES", help="Rivals' hand sizes in the order of play, such as 4,2."),
    ],
    suit: Annotated[str | None, Option(help="The suit in force, after a wild.")] = None,
    seen: Annotated[str, Option(metavar="CARDS", help="The discards under the top card.")] = "",
    drew: Annotated[
        list[str] | None,
        Option(
            metavar="[RIVAL:]ON[:CARDS]",
            help="A rival had to draw on this suit or card, as in hearts or 2:5H. May be repeated.",
        ),
    ] = None,
    owed: Annotated[
        int, Option(metavar="N", help="The cards of a penalty that you may answer or take.")
    ] = 0,
    suit_before: Annotated[
        str | None, Option(metavar="SUIT", help="The suit under a wild that you may challenge.")
    ] = None,
    scores: Annotated[
        list[str] | None,
        Option(metavar="POINTS", help="In a match: yours, and then the rivals', such as 40,85."),
    ] = None,
    hands_played: Annotated[int, Option(help="In a match: the games already finished.")] = 0,
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    against: Annotated[
        str | None, Option(metavar="AGENT", help="The rival to play on with.  [default: learned]")
    ] = None,
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="Play on with these, and not learned's.")
    ] = None,
    simulations: Annotated[int, flags.how_many("Games to play out for each move.")] = 10_000,
    seed: flags.Seed = None,
    as_json: flags.Json = False,
) -> None:
    """List each legal move in a position with its chance of winning."""
    given = locals() | {"rivals": whole_numbers("--rivals", rivals), "drew": drew or None}
    given["scores"] = whole_numbers("--scores", scores) if scores else None
    table = call(cardsim.advise, **given)
    if as_json:
        from cardsim.results.formats import jsonable

        print(json.dumps(table.attrs | {"moves": jsonable(table)}, indent=2))
        return
    print(f"{advice_as_text(table)}\n\n{assumptions(table)}")
    print("Each move was tried {simulations:,} times, with the seed {seed}.".format(**table.attrs))
    for warning in table.attrs["warnings"]:
        print(with_flags(warning, given))
    if not drew and not cardsim.load_rules(game, **house_rules(rule)).voluntary_draw:
        print("It knows of no draws. If a rival had to draw, say so with --drew.")


def play(
    rivals: Annotated[
        list[str] | None, Argument(metavar="[RIVAL...]", help="Your rivals. By default, learned.")
    ] = None,
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: Annotated[
        int | None, Option(help="The size of the table. The rivals are repeated to fill it.")
    ] = None,
    seat: Annotated[int, Option(help="Your seat. Seat 0 moves first.")] = 0,
    seed: flags.Seed = None,
    out: flags.Replay = None,
) -> None:
    """Take a seat yourself, with hints, and afterwards a review of your moves."""
    from cardsim.cli.terminal import Sitting, wants_another

    named = rivals or ["learned"]
    size = 1 + len(named) if players is None else players
    table = call(cardsim.Game, game, size, seed=seed, rule=rule)
    if len(named) >= size:
        raise CardsimError(
            f"{len(named)} rivals and you need {len(named) + 1} seats. Raise --players."
        )
    seat = whole_number("seat", seat, 0, size - 1)
    check_page(out)
    agents = [call(cardsim.load_agent, each) for each in named]
    for deal in itertools.count(1):
        Sitting(table, seat, agents).play(deal)
        if out and (deal == 1 or table.turns):
            write_page(table, _unused(out))
        if not (table.is_over and wants_another()):
            break
        table = cardsim.Game(table.rules, size, seed=table.seed, deal=deal)


def _unused(out: Path) -> Path:
    """A person's game can't be played again, so its page never takes the place of another."""
    numbered = (out.with_stem(f"{out.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([out], numbered) if not user_path(path).exists())
