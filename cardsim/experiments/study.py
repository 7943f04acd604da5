"""Studies: reading one, and spreading its sweep into cells."""

import itertools
import math
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from cardsim.agents.base import Agent
from cardsim.errors import CardsimError, brief, reworded, unknown, whole_number
from cardsim.experiments.plan import MAX_CELLS, MAX_GAMES, Cell, Plan, check_size
from cardsim.experiments.planning import Goal, Ready, make_cell
from cardsim.experiments.sweep import spell
from cardsim.files import plain_key, plain_keys, read_toml, user_path
from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import names_a_file
from cardsim.rules.model import check_table
from cardsim.rules.settings import ANY_CASE, Number, Settings, Whole

StudyLike = str | os.PathLike[str] | Mapping[str, Any]
Admit = Callable[[Sequence[Any], Path, Rules, int], list[Agent]]
"""Loads a list of agents, with paths counted from a folder, for some rules and table size."""

_SETTINGS = ("game", "players", "games", "seed", "agents", "rules")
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
    rank_by: str = "wins"
    precision: Number | None = None
    per_game: bool = False
    sweep: dict[str, Any] = Field(default_factory=dict)
    baseline: dict[str, Any] = Field(default_factory=dict)


class StudyFile:
    """A study and where it came from. Its errors name the file."""

    def __init__(self, source: StudyLike, overrides: Mapping[str, Any]) -> None:
        self.path = None if isinstance(source, Mapping) else user_path(source)
        self.base = self.path.parent if self.path else Path()
        self._overrides = overrides
        table = source if isinstance(source, Mapping) else read_toml(user_path(source))
        try:
            keys = plain_keys(table)
            for key in filter(_is_option, keys.keys() - {"name"}):
                raise CardsimError(f"{key} is a house rule. Put it under [rules] or [sweep].")
            self.study = Study._checked(keys | dict(overrides))
        except CardsimError as error:
            raise self._located(error) from None

    def _located(self, error: CardsimError) -> CardsimError:
        return reworded(error, f"{self.path or 'The study'}: {error}")

    def ready(self, seed: int, admit: Admit) -> Ready:
        try:
            return self._ready(seed, admit)
        except CardsimError as error:
            raise self._located(error) from None

    def _ready(self, seed: int, admit: Admit) -> Ready:
        study, axes = self.study, _axes(self.study)
        goal = Goal(study.rank_by, study.precision)
        for key in axes.keys() & self._overrides.keys():
            raise CardsimError(f"{key} is swept, so --{key} can't replace it. Edit sweep.{key}.")
        grid = [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]
        cells, agents = [], []
        for chosen in grid:
            cell, seated = self._cell(chosen, seed, goal, admit)
            cells.append(cell)
            agents.append(seated)
            check_size(cells)
        stem = self.path.stem if self.path else "Study"
        plan = Plan(
            cells=tuple(cells),
            seed=cells[0].seed,
            title=study.title or stem.encode(errors="replace").decode(),
            study=self.path.as_posix() if self.path else "",
            baseline=_baseline(study, grid, cells),
            per_game=study.per_game,
            command=self._command(None if "seed" in axes else seed),
            **goal.settings(cells[0].rules),
        )
        return Ready(plan, agents)

    def _command(self, seed: int | None) -> str:
        if self.path is None:
            return ""
        words = ["cardsim", "run", self.path.as_posix()]
        flags = {key: getattr(self.study, key) for key in self._overrides} | {"seed": seed}
        for key, value in flags.items():
            flag = f"--{key.replace('_', '-')}"
            words += [] if value is None else [flag] if value is True else [flag, str(value)]
        return shlex.join(words)

    def _cell(
        self,
        chosen: dict[str, Any],
        seed: int,
        goal: Goal,
        admit: Admit,
    ) -> tuple[Cell, list[Agent]]:
        study = self.study

        def setting(key: str) -> tuple[str, Any]:
            return (f"sweep.{key}", chosen[key]) if key in chosen else (key, getattr(study, key))

        key, game = setting("game")
        in_file = isinstance(game, str) and names_a_file(game)
        source = self.base / _under(key, user_path, game) if in_file else game
        rules = _under(key, load_rules, source)
        swept = {axis: value for axis, value in chosen.items() if _is_option(axis)}
        where = "rules or sweep" if swept or "rules" in chosen else "rules"
        options = _under(where, _merged, study.rules, chosen.get("rules", {}), swept)
        rules = _under(where, lambda: rules.change(**options))

        agents_key, named = setting("agents")
        named = _as_list(named)
        mode = study.mode or ("compare" if study.panel else "tournament")
        if not named:
            raise CardsimError('agents is missing. Add a list, such as ["greedy", "random"].')
        if study.panel and mode != "compare":
            raise CardsimError(f"panel doesn't go with mode = {mode!r}. Leave out one of them.")
        key, players = setting("players")
        if players is None:
            players = max(len(named), 2) if mode == "simulate" else 2
        players = _under(key, check_table, rules, players)

        agents = _under(agents_key, admit, named, self.base, rules, players)
        panel = (
            _under("panel", admit, study.panel, self.base, rules, players) if study.panel else []
        )
        if mode == "compare" and not study.panel:
            if len(agents) != 2:
                raise CardsimError(
                    f"{agents_key}: compare takes two agents. For more, add a panel."
                )
            agents, panel = agents[:1], agents[1:]
        if mode == "simulate":
            if len(agents) > players:
                raise CardsimError(f"{agents_key} has more agents than the {players} seats.")
            agents = list(itertools.islice(itertools.cycle(agents), players))
        agents = [*agents, *panel]
        for axis, value in chosen.items():
            if axis not in _SETTINGS and not _is_option(axis):
                _under(f"sweep.{axis}", _set_parameter, agents, axis, value, mode == "simulate")

        _under("rank_by or precision", goal.settings, rules)
        key, games = setting("games")
        games = _under(key, goal.games, games, rules, players, len(agents))
        seed = _under("sweep.seed", whole_number, "seed", chosen.get("seed", seed), 0, 2**63 - 1)
        place = {axis: _coordinate(axis, value, rules) for axis, value in chosen.items()}
        cell = _under(
            agents_key, make_cell, mode, rules, players, agents, games, seed, len(panel), place
        )
        return cell, agents


def _under(key: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function, and put the study's key before its error."""
    try:
        return function(*arguments)
    except CardsimError as error:
        raise reworded(error, f"{key}: {error}") from None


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
            error = unknown("axis", axis, [*_SETTINGS, *Rules.model_fields])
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


def _set_parameter(agents: list[Agent], axis: str, value: Any, everywhere: bool) -> None:
    """Change the first agent of that name, which keeps its name in every cell."""
    name, _, parameter = axis.rpartition(".")
    places = [n for n, agent in enumerate(agents) if plain_key(agent.name) == plain_key(name)]
    if not places:
        raise unknown("agent", name, (agent.name for agent in agents))
    for n in places if everywhere and len(set(agents)) > 1 else places[:1]:
        known = {plain_key(key): key for key in agents[n].parameters}
        key = (
            parameter if parameter in known.values() else known.get(plain_key(parameter), parameter)
        )
        agents[n] = agents[n]._variant(agents[n].name, {key: value})


def _coordinate(axis: str, value: Any, rules: Rules) -> Any:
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
    return "none" if value is None else getattr(value, "__name__", None) or spell(value)


def _baseline(study: Study, grid: Sequence[dict[str, Any]], cells: Sequence[Cell]) -> int:
    """The first cell with the values under [baseline], as swept or as the results show them."""
    places = [cell.place for cell in cells]
    if len({repr(place) for place in places}) < len(places):
        raise CardsimError("sweep has two values that mean the same, or have one name. Keep one.")
    whole = {plain_key(k): v for k, v in study.baseline.items() if plain_key(k) in places[0]}
    nested = {k: v for k, v in study.baseline.items() if plain_key(k) not in whole}
    wanted = whole | dict(_flattened(nested))
    for axis in wanted.keys() - places[0].keys():
        raise CardsimError(f"baseline: {unknown('axis', axis, places[0] or ['a [sweep]'])}")
    for index, (chosen, place) in enumerate(zip(grid, places, strict=True)):
        if all(_same(chosen[a], v) or _same(place[a], v) for a, v in wanted.items()):
            return index
    raise CardsimError(f"baseline: no cell is at {brief(wanted)}. Use values from the sweep.")


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return one == other
    return plain_key(_text(one)) == plain_key(_text(other))
