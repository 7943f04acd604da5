"""The command that shows one game of a stored run, and the writing of replays."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call
from cardsim.support.errors import CardsimError
from cardsim.support.files import user_path
from cardsim.support.text import listing

_NAMED = 6
_MARK_OF_A_REPLAY = b'<meta name="generator" content="cardsim replay">'


def replay(
    folder: flags.Folder,
    game: Annotated[
        int | None, Argument(metavar="[GAME]", help="The game's number, from 0.")
    ] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="Find a game of this agent.")] = None,
    against: Annotated[str | None, Option(metavar="NAME", help="Find one against this.")] = None,
    won: Annotated[bool, Option("--won", help="Find one that the agent won.")] = False,
    lost: Annotated[bool, Option("--lost", help="Find one that it lost.")] = False,
    out: flags.Replay = None,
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
        from cardsim.results.inside.finding import find_games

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
    return result._records if isinstance(result, cardsim.StudyResult) else [result._record]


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
