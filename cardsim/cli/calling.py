"""How every command calls the API, and prints what it returns."""

import contextlib
import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from cardsim.cli.ahead import compiling_ahead
from cardsim.support.errors import CardsimError, brief, reworded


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
