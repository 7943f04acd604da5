"""What the commands share: their flags, how they call the API, and how they print."""

import contextlib
import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from cardsim.cli.ahead import compiling_ahead
from cardsim.support.errors import CardsimError, brief, reworded

Game = Annotated[
    str,
    Option(
        metavar="GAME",
        help="crazy-eights, last-card (or drinky), uno, action-eights, uno-official, uno-party, "
        "mau-mau, prsi, pesten, switch, nz-last-card, makao, or a TOML file.",
    ),
]
Rule = Annotated[
    list[str] | None, Option("--rule", metavar="NAME=VALUE", help="A house rule. May be repeated.")
]
Players = Annotated[int, Option(help="The size of the table.")]
Seed = Annotated[int | None, Option(help="Without one, a seed is drawn and shown.")]
Workers = Annotated[int | None, Option(help="By default, one for each core.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="Store the run and its report here, or resume it.")
]
Folder = Annotated[Path, Argument(metavar="FOLDER", help="A folder that --out wrote.")]
Replay = Annotated[
    Path | None, Option(metavar="FILE.html", help="Write the game as a page to step through.")
]
RankBy = Annotated[
    str | None,
    Option(
        metavar="wins|points|place|drinks",
        help="What counts.  [default: wins; with play_on, place]",
    ),
]
Precision = Annotated[
    float | None,
    Option(
        help="Play until the intervals are at most this much either way. --games is then a cap."
    ),
]
PerGame = Annotated[bool, Option("--per-game", help="Also store a row for each game and seat.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
MoveTimeout = Annotated[
    float | None, Option(metavar="SECONDS", help="The longest that an agent may take over a move.")
]
OnError = Annotated[
    str, Option(metavar="stop|disqualify", help="What to do about an agent that fails.")
]


def count(typed: str | int) -> int:
    """Read a large number in the ways that people type one: 1000000, 1,000,000 or 1e6."""
    text = str(typed)
    plain = text.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else text
    with contextlib.suppress(ValueError):
        if "e" not in plain.lower():
            return int(plain)
        if float(plain).is_integer():
            return int(float(plain))
    raise BadParameter(f"Write a whole number, such as 100000 or 1e5, not {text[:60]!r}")


def how_many(text: str) -> Any:
    """An option for a number of games."""
    return Option(parser=count, metavar="N", help=text)


def _of_every_run(
    precision: Precision = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    per_game: PerGame = False,
    as_json: Json = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    move_timeout: MoveTimeout = None,
) -> None: ...


def with_run_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Tell Typer that a command's last parameter, `**shared`, stands for those flags."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = inspect.signature(_of_every_run).parameters.values()
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command


def house_rules(pairs: list[str] | None) -> dict[str, Any]:
    from cardsim.rules import parse_options

    return parse_options(pairs or [])


def call(function: Callable[..., Any], /, *arguments: Any, **flags: Any) -> Any:
    """Call the API with those flags that were given. What agents print meanwhile goes to stderr."""
    if "rule" in flags:
        flags["rules"] = house_rules(flags.pop("rule"))
    given = {name: flag for name, flag in flags.items() if name != "as_json" and flag is not None}
    with contextlib.redirect_stdout(sys.stderr), compiling_ahead(given.get("workers")):
        try:
            return function(*arguments, **given)
        except CardsimError as error:
            raise reworded(error, with_flags(str(error), flags)) from None


def with_flags(text: str, arguments: Iterable[str]) -> str:
    """Spell arguments as flags, where a message has them in backticks or with an underscore."""
    first, newline, rest = text.partition("\n")  # The further lines quote users' own code.
    for name in arguments:
        bare = rf"|(?<![\w'\"/.-]){name}(?![\w=(/]|\.\w)" if "_" in name else ""
        first = re.sub(f"`{name}`{bare}", f"--{name.replace('_', '-')}", first)
    return first + newline + rest


def show(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2, default=str) if as_json else result)


def whole_numbers(flag: str, texts: list[str]) -> list[int]:
    """Read numbers given as "3,4", as "3 4", or with the flag repeated."""
    words = [word for text in texts for word in re.split(r"[\s,]+", text) if word]
    if not words or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise CardsimError(
            f"{flag} takes whole numbers, such as 3,4, not {brief(' '.join(texts))}."
        )
    return [int(word) for word in words]
