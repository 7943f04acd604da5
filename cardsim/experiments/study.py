"""Studies: reading one, and spreading its sweep into cells."""

import itertools
import math
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from cardsim.agents.base import Agent
from cardsim.errors import CardsimError, brief, unknown, whole_number
from cardsim.experiments.plan import MAX_CELLS, MAX_GAMES, Cell, Plan
from cardsim.experiments.planning import Goal, Ready, make_cell
from cardsim.experiments.sweep import spell
from cardsim.files import plain_key, plain_keys, read_toml
from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import names_a_file
from cardsim.rules.model import check_table
from cardsim.rules.settings import ANY_CASE, Number, Settings, Whole

StudyLike = str | os.PathLike[str] | Mapping[str, Any]
Admit = Callable[[Sequence[Any], Path, Rules, int], list[Agent]]
"""Loads a list of agents, with paths counted from a folder, for some rules and table size."""

_SETTINGS = ("game", "players", "games", "seed", "agents", "rules")
MAX_SEATINGS = 20_000
"""Entrants over all cells."""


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
        self.path = None if isinstance(source, Mapping) else Path(source)
        self.base = self.path.parent if self.path else Path()
        self._overrides = overrides
        table = source if isinstance(source, Mapping) else read_toml(Path(source))
        try:
            self.study = Study._checked(plain_keys(table) | dict(overrides))
        except CardsimError as error:
            raise self._located(error) from None

    def _located(self, error: CardsimError) -> CardsimError:
        return type(error)(f"{self.path or 'The study'}: {error}")

    def ready(self, seed: int, admit: Admit) -> Ready:
        try:
            return self._ready(seed, admit)
        except CardsimError as error:
            raise self._located(error) from None

    def _ready(self, seed: int, admit: Admit) -> Ready:
        study, axes = self.study, _axes(self.study)
        goal = Goal(study.rank_by, study.precision)
        cells, agents, settings = [], [], {}
        for values in itertools.product(*axes.values()):
            chosen = dict(zip(axes, values, strict=True))
            cell, seated = self._cell(chosen, seed, goal, admit)
            settings = _under("rank_by or precision", goal.settings, cell.rules)
            cells.append(cell)
            agents.append(seated)
            if sum(map(len, agents)) > MAX_SEATINGS:
                raise CardsimError(
                    f"The cells have over {MAX_SEATINGS:,} entrants. Split the study."
                )
        flags = {"seed": seed} | {k: v for k, v in self._overrides.items() if k != "per_game"}
        words = [word for k, v in flags.items() for word in (f"--{k.replace('_', '-')}", str(v))]
        plan = Plan(
            cells=tuple(cells),
            seed=seed,
            title=study.title or (self.path.stem if self.path else "Study"),
            study=self.path.as_posix() if self.path else "",
            baseline=_baseline(study, cells),
            per_game=study.per_game,
            command=shlex.join(["cardsim", "run", self.path.as_posix(), *words])
            if self.path
            else "",
            **settings,
        )
        return Ready(plan, agents)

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
        rules = _under(key, load_rules, self.base / game if in_file else game)
        swept = {axis: value for axis, value in chosen.items() if _is_option(axis)}
        options = plain_keys(study.rules) | plain_keys(chosen.get("rules", {})) | swept
        where = "rules or sweep" if swept or "rules" in chosen else "rules"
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
        raise type(error)(f"{key}: {error}") from None


def _is_option(axis: str) -> bool:
    return axis in Rules.model_fields


def _axes(study: Study) -> dict[str, list[Any]]:
    """Each axis of the grid with its values."""
    axes: dict[str, list[Any]] = {}
    listed = {"players": study.players} if isinstance(study.players, list) else {}
    for axis, values in [*listed.items(), *_flattened(study.sweep)]:
        if axis in axes:
            raise CardsimError(f"sweep.{axis} is given twice. Keep one.")
        if axis not in _SETTINGS and not _is_option(axis) and "." not in axis:
            error = unknown("axis", axis, [*_SETTINGS, *Rules.model_fields])
            raise CardsimError(f"sweep: {error} An agent's parameter is AGENT.PARAMETER.")
        values = list(values) if isinstance(values, range | tuple) else values
        if not isinstance(values, list) or not values:
            raise CardsimError(f"sweep.{axis} should be a list of values, not {brief(values)}.")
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
        changes = (f"{k}={_coordinate(k, v, rules)}" for k, v in plain_keys(value).items())
        return ", ".join(changes).replace("True", "yes").replace("False", "no") or "as they are"
    if _is_option(axis) and axis not in ("deck", "rule_menu"):
        value = getattr(rules, axis)
    if isinstance(value, list | tuple):
        return ", ".join(getattr(item, "name", spell(item)) for item in value) or "none"
    return (
        value if isinstance(value, bool | int | float | str) else str(value).replace("None", "none")
    )


def _baseline(study: Study, cells: Sequence[Cell]) -> int:
    """The first cell at the coordinates under [baseline]."""
    places = [cell.place for cell in cells]
    if len({repr(place) for place in places}) < len(places):
        raise CardsimError("sweep has two values that mean the same, or have one name. Keep one.")
    wanted = dict(_flattened(study.baseline))
    for axis in wanted.keys() - places[0].keys():
        raise CardsimError(f"baseline: {unknown('axis', axis, places[0] or ['a [sweep]'])}")
    for index, place in enumerate(places):
        if all(_same(place[axis], value) for axis, value in wanted.items()):
            return index
    raise CardsimError(f"baseline: no cell is at {brief(wanted)}. Use values from the sweep.")


def _same(coordinate: Any, value: Any) -> bool:
    text = ", ".join(map(spell, value)) if isinstance(value, list) else spell(value)
    return bool(coordinate == value) or plain_key(spell(coordinate)) == plain_key(text)
