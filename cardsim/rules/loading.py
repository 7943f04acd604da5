"""From a preset's name, a game file or NAME=VALUE options to rules, and back."""

import functools
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from cardsim.rules.model import Rules, tell_of_futile_settings
from cardsim.support.errors import CardsimError, brief, located, unknown
from cardsim.support.files import parse_toml, plain_key, plain_keys, read_toml, user_path

GameLike: TypeAlias = str | os.PathLike[str] | Rules

PRESETS = (
    "crazy-eights", "last-card", "uno", "action-eights",
    "uno-official", "uno-party", "mau-mau", "prsi", "pesten", "switch", "nz-last-card", "makao",
)  # fmt: skip
_ALIASES = {"drinky": "last-card", "prší": "prsi", "macao": "makao"}


def load_rules(game: GameLike = "crazy-eights", /, **options: Any) -> Rules:
    """The rules of a preset or of a game file, with any options changed."""
    if isinstance(game, Rules):
        rules = game
    elif isinstance(game, os.PathLike) or names_a_file(str(game)):
        rules = _from_file(user_path(game))
    else:
        rules = _preset(_preset_name(game))
    return rules.change(**options) if options else rules


def rules_for(game: GameLike, changes: Mapping[str, Any] | None) -> Rules:
    """The rules that a function's arguments `game` and `rules` stand for."""
    if not isinstance(changes, Mapping | None):
        raise CardsimError(
            'rules takes changes, such as {"hand_size": 7}. A whole game goes in game=.'
        )
    return load_rules(game, **plain_keys(changes or {}))


def names_a_file(game: str) -> bool:
    """Whether a game's name is a path and not a preset."""
    return any(mark in game for mark in "./\\")


def parse_options(pairs: Iterable[str]) -> dict[str, Any]:
    """Read options written as NAME=VALUE. A value in brackets or braces is TOML."""
    options: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not name or not text or len(pair) > 10_000:
            raise CardsimError(f"Write a rule as NAME=VALUE, like hand_size=7, not {brief(pair)}.")
        if plain_key(name) in options:
            raise CardsimError(f"{brief(name)} is given twice. Keep one.")
        try:
            value = parse_toml(f"value = {text}")["value"] if text[0] in "[{\"'" else text
        except (ValueError, RecursionError):
            raise CardsimError(
                f'{brief(pair)} is not valid TOML. Write a list as ["a", "b"], '
                "and a table as {key = value}."
            ) from None
        options[plain_key(name)] = value
    return options


def _preset_name(game: object) -> str:
    name = plain_key(game).replace("_", "-")
    name = _ALIASES.get(name, name)
    if name not in PRESETS:
        raise unknown("game", game, [*PRESETS, *_ALIASES])
    return name


@functools.cache
def _preset(name: str) -> Rules:
    return _from_file(Path(__file__).with_name("presets") / f"{name}.toml")


def _from_file(path: Path) -> Rules:
    table = read_toml(path)
    with located(path):
        options = plain_keys(table)
        section = options.pop("rules", {})
        if not isinstance(section, Mapping):
            raise CardsimError("rules should be a table of options.")
        if twice := options.keys() & plain_keys(section):
            raise CardsimError(f"{brief(twice.pop())} is given twice. Keep one.")
        options = {"name": path.stem} | options | plain_keys(section)
        if "preset" in options:
            preset = _preset(_preset_name(options.pop("preset")))
            return preset.change(**options)
        if not isinstance(options.get("deck"), list):
            raise CardsimError(f'Start with preset = "NAME", one of: {", ".join(PRESETS)}.')
        rules = Rules._checked(options)
        tell_of_futile_settings(None, rules)
        return rules


def changes_to_a_preset(rules: Rules) -> tuple[str, list[str]]:
    """The nearest preset, and each change to it as `--rule` takes it."""
    wanted = rules.model_dump()

    def changed(preset: str) -> list[str]:
        return [
            key for key, value in load_rules(preset).model_dump().items() if wanted[key] != value
        ]

    preset = rules.name if rules.name in PRESETS else min(PRESETS, key=lambda p: len(changed(p)))
    shortest = wanted | rules.model_dump(exclude_defaults=True)
    return preset, spell_options({option: shortest[option] for option in changed(preset)})


def spell_options(options: Mapping[str, Any]) -> list[str]:
    """Each as NAME=VALUE, for `parse_options`."""
    return [
        f"{name}={value if isinstance(value, str) and value[:1].isalnum() else _as_toml(value)}"
        for name, value in options.items()
    ]


def split_options(text: str) -> list[str]:
    """Several NAME=VALUE in one text, parted by spaces or commas outside any braces."""
    pairs = [""]
    for piece in re.split(r"([\s,]+)(?=[\w-]+=)", text[:10_001]):
        if not piece.strip(", \t") and pairs[-1].count("{") == pairs[-1].count("}"):
            pairs.append("")
        else:
            pairs[-1] += piece
    return [pair for pair in pairs if pair] or [text]


def _as_key(key: object) -> str:
    return str(key) if re.fullmatch(r"[A-Za-z0-9_-]+", str(key)) else _as_toml(str(key))


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{_as_key(key)}={_as_toml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_toml, value))}]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
