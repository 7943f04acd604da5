"""Studies: reading one, and spreading its sweep into cells."""

import itertools
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from cardsim.agents.interface import Agent
from cardsim.engine.rng import MAX_SEED
from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import names_a_file
from cardsim.rules.measures import shared_measure
from cardsim.rules.model import check_table
from cardsim.rules.settings import ANY_CASE, Number, Settings, Whole, unknown_rule
from cardsim.runs.planning.plan import MAX_CELLS, MAX_GAMES
from cardsim.runs.planning.request import CellRequest, Request, RunOptions
from cardsim.support.errors import CardsimError, brief, located, unknown, whole_number
from cardsim.support.files import plain_key, plain_keys, read_toml, user_path
from cardsim.support.notices import each_logged_once
from cardsim.support.text import in_words, is_a_printable_name

StudyLike = str | os.PathLike[str] | Mapping[str, Any]

_SETTINGS = ("game", "players", "games", "seed", "agents", "rules")
_RUN_KEYS = ("games", "precision", "rank_by", "per_game", "seed")
_LISTS = (list, tuple, range, np.ndarray)


def _as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


AgentList = Annotated[list[Any], BeforeValidator(_as_list)]


class Study(Settings):
    """A study's keys. The manual's "Studies" explains them."""

    title: Annotated[str, Field(max_length=200)] | None = None
    mode: Annotated[Literal["simulate", "compare", "tournament"] | None, ANY_CASE] = None
    game: Any = "crazy-eights"
    rules: dict[str, Any] = Field(default_factory=dict)
    agents: AgentList = Field(default_factory=list)
    panel: AgentList = Field(default_factory=list)
    players: Any = None
    games: Annotated[Whole, Field(ge=1, le=MAX_GAMES)] | None = None
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] | None = None
    rank_by: str | None = None
    precision: Number | None = None
    per_game: bool = False
    sweep: dict[str, Any] = Field(default_factory=dict)
    baseline: dict[str, Any] = Field(default_factory=dict)


def read_study(source: StudyLike, keywords: Mapping[str, Any]) -> Request:
    """The request for a study. Those of a run's `keywords` that the study has replace its own."""
    path = None if isinstance(source, Mapping) else user_path(source)
    table = source if isinstance(source, Mapping) else read_toml(user_path(source))
    overrides = {key: keywords[key] for key in _RUN_KEYS if keywords.get(key) is not None}
    options = RunOptions(**{k: v for k, v in keywords.items() if k not in _RUN_KEYS})
    with located(path or "The study"), each_logged_once():
        keys = plain_keys(table)
        if misplaced := sorted(filter(_is_option, keys.keys() - {"name"})):
            raise CardsimError(f"{misplaced[0]} is a house rule. Put it under [rules] or [sweep].")
        study = Study._checked(keys | overrides)
        axes = _axes(study)
        if key := min(axes.keys() & overrides.keys(), default=None):
            raise CardsimError(f"{key} is swept, so --{key} can't replace it. Edit sweep.{key}.")
        grid = [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]
        cells = [_cell(study, chosen, path.parent if path else Path()) for chosen in grid]
        own = {key: getattr(study, key) for key in _RUN_KEYS}
        with located("rank_by"):
            own["rank_by"] = shared_measure(study.rank_by, [cell.rules for cell in cells]).name
        with located("precision"):
            options = replace(options, **own)
        baseline = _baseline(study, grid, [cell.coordinates for cell in cells])
    title = study.title or (path.stem if path else "Study").encode(errors="replace").decode()
    return Request(cells, options, path.as_posix() if path else "", title, baseline, [*overrides])


def _cell(study: Study, chosen: dict[str, Any], base: Path) -> CellRequest:
    """The cell that has these values of the sweep's axes."""

    def key_and_value(key: str) -> tuple[str, Any]:
        return (f"sweep.{key}", chosen[key]) if key in chosen else (key, getattr(study, key))

    key, game = key_and_value("game")
    with located(key):
        in_file = isinstance(game, str) and names_a_file(game)
        rules = load_rules(base / user_path(game) if in_file else game)
    changes = {axis: value for axis, value in chosen.items() if _is_option(axis)}
    if _name_of(changes.get("deck")):
        changes["deck"] = {k: v for k, v in changes["deck"].items() if plain_key(k) != "name"}
    with located("rules or sweep" if changes or "rules" in chosen else "rules"):
        rules = rules.change(**_merged(study.rules, chosen.get("rules", {}), changes))

    agents_key, agents = key_and_value("agents")
    mode = study.mode or ("compare" if study.panel else "tournament")
    if not (agents := _as_list(agents)):
        raise CardsimError('agents is missing. Add a list, such as ["greedy", "random"].')
    if study.panel and mode != "compare":
        raise CardsimError(f"panel doesn't go with mode = {mode!r}. Leave out one of them.")
    key, players = key_and_value("players")
    if players is None:
        players = max(len(agents), 2) if mode == "simulate" else 2
    with located(key):
        players = check_table(rules, players)

    swept = {axis: value for axis, value in chosen.items() if "." in axis or axis == "games"}
    for key, least, most in (("games", 1, MAX_GAMES), ("seed", 0, MAX_SEED)):
        if key in chosen and (key, chosen[key]) != ("games", None):
            swept[key] = whole_number(f"sweep.{key}: {key}", chosen[key], least, most)
    coordinates = {axis: _coordinate(axis, value, rules) for axis, value in chosen.items()}
    return CellRequest(mode, rules, players, agents, study.panel, swept, coordinates, agents_key)


def _merged(*tables: Mapping[str, Any]) -> dict[str, Any]:
    """Options from several tables, the later ones winning. Changes to the deck add up."""
    options: dict[str, Any] = {}
    for table in map(plain_keys, tables):
        decks = options.get("deck"), table.get("deck")
        if isinstance(decks[0], Mapping) and isinstance(decks[1], Mapping):
            table["deck"] = {**decks[0], **decks[1]}
        options |= table
    return options


def _is_option(axis: str) -> bool:
    return axis in Rules.model_fields


def _axes(study: Study) -> dict[str, list[Any]]:
    """Each axis of the grid with its values."""
    axes: dict[str, list[Any]] = {}
    listed = {"players": study.players} if isinstance(study.players, _LISTS) else {}
    for axis, values in [*listed.items(), *_flattened(study.sweep)]:
        if axis in axes:
            raise CardsimError(f"sweep.{axis} is given twice. Keep one.")
        if axis not in _SETTINGS and not _is_option(axis) and "." not in axis:
            error = unknown_rule("axis", axis, [*_SETTINGS, *Rules.model_fields])
            raise CardsimError(f"sweep: {error} An agent's parameter is AGENT.PARAMETER.")
        if not isinstance(values, _LISTS) or not len(values[:1]):
            raise CardsimError(f"sweep.{axis} should be a list of values, not {brief(values)}.")
        if len(values[MAX_CELLS:][:1]):
            raise CardsimError(f"sweep.{axis} is over the limit of {MAX_CELLS:,} cells. Split it.")
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        if axis == "rules" and not all(isinstance(value, Mapping) for value in values):
            raise CardsimError(
                "sweep.rules should be a list of tables, like [{}, {stacking = true}]."
            )
        if len(set(map(repr, values))) < len(values):
            raise CardsimError(f"sweep.{axis} lists a value twice. Keep one.")
        axes[axis] = values
    if (size := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise CardsimError(
            f"sweep makes {brief(size)} cells, and {MAX_CELLS:,} is the limit. Split it."
        )
    return axes


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and nested tables mean the same. `rules.` and `agents.` are optional."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            head, dot, rest = f"{prefix}{key}".partition(".")
            axis = rest if dot and plain_key(head) in ("rules", "agents") else f"{prefix}{key}"
            yield (axis if "." in axis else plain_key(axis)), value


def _name_of(table: object) -> str | None:
    """What a set of rules or a deck in a sweep calls itself."""
    names = (
        (v for k, v in table.items() if plain_key(k) == "name")
        if isinstance(table, Mapping)
        else ()
    )
    return next((name for name in names if isinstance(name, str)), None)


def _coordinate(axis: str, value: Any, rules: Rules) -> Any:
    if axis in ("rules", "deck") and (name := _name_of(value)):
        if not is_a_printable_name(name) or len(name) > 80:
            raise CardsimError(f"sweep.{axis}: a name is 1 to 80 printable characters.")
        return name
    if axis == "game":
        return rules.name
    if axis == "rules":
        changes = (f"{k}={_text(_coordinate(k, v, rules))}" for k, v in plain_keys(value).items())
        return ", ".join(changes) or "as they are"
    if _is_option(axis) and axis not in ("deck", "rule_menu"):
        value = getattr(rules, axis)
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value)) or "none"
    plain = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if plain else _text(value)


def _text(value: Any) -> str:
    """A swept value in words, the same in every process."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}={_text(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, Agent):
        return value.name
    return "none" if value is None else getattr(value, "__name__", None) or in_words(value)


def _baseline(study: Study, grid: Sequence[dict[str, Any]], shown: Sequence[dict[str, Any]]) -> int:
    """The first cell with the values under [baseline], as swept or as the results show them."""
    if len({repr(coordinates) for coordinates in shown}) < len(shown):
        raise CardsimError("sweep has two values that mean the same, or have one name. Keep one.")
    whole = {plain_key(k): v for k, v in study.baseline.items() if plain_key(k) in shown[0]}
    nested = {k: v for k, v in study.baseline.items() if plain_key(k) not in whole}
    wanted = whole | dict(_flattened(nested))
    if strays := sorted(wanted.keys() - shown[0].keys()):
        raise CardsimError(f"baseline: {unknown('axis', strays[0], shown[0] or ['a [sweep]'])}")
    for index, (chosen, coordinates) in enumerate(zip(grid, shown, strict=True)):
        if all(_same(chosen[a], v) or _same(coordinates[a], v) for a, v in wanted.items()):
            return index
    raise CardsimError(f"baseline: no cell is at {brief(wanted)}. Use values from the sweep.")


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return one == other
    return plain_key(_text(one)) == plain_key(_text(other))
