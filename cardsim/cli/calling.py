"""How every command calls the API, and prints what it returns."""

import contextlib
import json
import sys
from collections.abc import Callable
from typing import Any


def house_rules(pairs: list[str] | None) -> dict[str, Any]:
    from cardsim.rules import parse_options

    return parse_options(pairs or [])


def call(function: Callable[..., Any], /, *arguments: Any, **flags: Any) -> Any:
    """Call the API with those flags that were given. What agents print meanwhile goes to stderr."""
    if "rule" in flags:
        flags["rules"] = house_rules(flags.pop("rule"))
    given = {name: flag for name, flag in flags.items() if name != "as_json" and flag is not None}
    with contextlib.redirect_stdout(sys.stderr):
        return function(*arguments, **given)


def show(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2, default=str) if as_json else result)
