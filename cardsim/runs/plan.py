"""What a run plays: its cells, each with rules, a table size, entrants and a seating design."""

import hashlib
import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cardsim.rules import Rules
from cardsim.rules.measures import MEASURES, Measure, ranked_measure
from cardsim.rules.model import check_table
from cardsim.support.errors import CardsimError

MAX_GAMES = 10**12
MAX_ENTRANTS = 1000
MAX_ROUND_ROBIN = 200
MAX_CELLS = 1000
# Over all cells, since each entrant and each pair that meets takes memory for its sums.
MAX_IN_ALL, MAX_PAIRINGS = 20_000, 100_000

Mode = Literal["simulate", "compare", "against", "tournament", "league"]
Text = Annotated[str, Field(max_length=1 << 20)]
"""Text that is shown. A constraint also makes pydantic refuse what UTF-8 can't hold."""


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


class Entrant(Stored):
    name: Text
    """Unique within its cell."""
    agent: Text
    """The agent's own name, which several entrants may share."""
    spec: str | None
    """The text that loads it again, if there is one."""
    parameters: dict[str, Any]
    digest: str
    description: str


class Cell(Stored):
    """One set of rules, table size and entrants. A study has a cell for each point of its sweep.

    In "simulate" the entrants are the seats. In "compare" the last `panel` entrants are the
    rivals: each of the others takes one seat against a table full of each. "against" is that with
    two entrants and one rival, and its question is the difference between the two. In "league"
    every entrant takes one seat against a table full of every other.
    """

    mode: Mode
    rules: Rules
    players: int
    entrants: Annotated[tuple[Entrant, ...], Field(min_length=2, max_length=MAX_ENTRANTS)]
    panel: Annotated[int, Field(ge=0)] = 0
    games: Annotated[int, Field(ge=1, le=MAX_GAMES)]
    """As asked for: for each pairing, or in all at mixed tables."""
    seed: Annotated[int, Field(ge=0, lt=2**63)]
    place: dict[str, bool | int | float | Text] = Field(default_factory=dict)
    """Its coordinates in a sweep."""

    @model_validator(mode="after")
    def _can_be_seated(self) -> Self:
        check_table(self.rules, self.players)
        if (self.mode in ("compare", "against")) != (self.panel > 0) or self.contenders < 1:
            raise ValueError("the panel doesn't suit the mode")
        if self.mode == "against" and (self.contenders, self.panel) != (2, 1):
            raise ValueError("there are not two agents and one rival")
        if self.mode == "simulate" and len(self.entrants) != self.players:
            raise ValueError("the entrants don't fill the seats")
        if not self.panel and len(self.entrants) > MAX_ROUND_ROBIN:
            raise ValueError("there are too many entrants")
        if len(set(self.names)) != len(self.entrants):
            raise ValueError("two entrants have one name")
        return self

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def contenders(self) -> int:
        """How many of the entrants, from the first, the run is about."""
        return len(self.entrants) - self.panel

    @property
    def pairings(self) -> int:
        return self.contenders * self.panel or self.contenders * (self.contenders - 1) // 2

    @property
    def is_duel(self) -> bool:
        return self.mode == "compare" and len(self.entrants) == 2

    @property
    def has_one_verdict(self) -> bool:
        """Whether it asks one question: is the first entrant better than the second?"""
        return self.is_duel or self.mode == "against"

    @property
    def has_alternatives(self) -> bool:
        """Whether several entrants face the same rivals, and not one another."""
        return self.panel > 0 and self.contenders > 1

    def stamp(self) -> bytes:
        """A digest of all that decides its games. Later options, at their defaults, don't count."""
        entrants = [
            (each.name, each.digest, _comparable(each.parameters)) for each in self.entrants
        ]
        rules = self.rules.model_dump(mode="json", exclude_defaults=True)
        parts = self.mode, rules, self.players, self.panel, self.seed, entrants
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).digest()


def _comparable(parameters: dict[str, Any]) -> dict[str, Any]:
    """Parameters in one spelling, so that 1 is 1.0 and a missing one is None."""
    whole = {k: int(v) for k, v in parameters.items() if isinstance(v, int | float) and v % 1 == 0}
    return {key: value for key, value in (parameters | whole).items() if value is not None}


def check_size(cells: Sequence[Cell]) -> None:
    if sum(len(cell.entrants) for cell in cells) > MAX_IN_ALL:
        raise CardsimError(f"The cells have over {MAX_IN_ALL:,} entrants. Split the study.")
    if sum(cell.pairings for cell in cells) > MAX_PAIRINGS:
        raise CardsimError(f"The cells have over {MAX_PAIRINGS:,} pairings. Split the study.")


class Disqualification(Stored):
    """An agent that was disqualified."""

    agent: str
    reason: str
    digest: str | None = None


class Member(Stored):
    """What a league knows of an entrant besides."""

    is_built_in: bool
    workdir: str
    """The folder that its paths count from, relative to the league's."""
    file: str | None
    function: str
    """Its name within the file, or that of the built-in agent."""
    play: str
    """A digest of its sample of games; for a built-in agent, of its revision and parameters."""
    data: str = ""
    """A digest of the files that it read as it loaded."""

    @property
    def identity(self) -> tuple[str, str]:
        """What tells two versions apart, where their entrants are equal."""
        return self.function, self.play


class Gain(Stored):
    """The means of two versions, and the interval of the second less the first."""

    before: float
    after: float
    low: float | None
    high: float | None


class Change(Stored):
    """A new version of a league's member."""

    agent: Text
    version: int
    rivals: tuple[str, ...]
    gains: dict[str, Gain]
    """By measure. There are none if no rival stayed the same."""


class LeagueState(Stored):
    members: dict[str, Member]
    history: tuple[Change, ...] = ()
    changed: Annotated[int, Field(ge=0)] = 0
    """How many of the history's changes the latest call made."""
    played: Annotated[int, Field(ge=0)] = 0
    """How many pairings it played."""


class Plan(Stored):
    """A whole run. It is also the body of a stored folder's manifest."""

    cells: Annotated[tuple[Cell, ...], Field(min_length=1, max_length=MAX_CELLS)]
    seed: int
    title: Text | None = None
    study: str | None = None
    """The study's file, "" for a study given in Python, and None for any other run."""
    baseline: Annotated[int, Field(ge=0)] = 0
    rank_by: str = "wins"
    precision: Annotated[float, Field(gt=0)] | None = None
    margin: Annotated[float, Field(ge=0)] | None = None
    """Set when the run stops as soon as it is decided."""
    per_game: bool = False
    disqualified: tuple[Disqualification, ...] = ()
    command: str = ""
    league: LeagueState | None = None

    def member(self, entrant: Entrant) -> Member:
        assert self.league is not None
        return self.league.members[entrant.name]

    @property
    def measure(self) -> Measure:
        return MEASURES[self.rank_by]

    @property
    def stops_early(self) -> bool:
        """Whether it has a stopping rule, which makes each cell's `games` a cap."""
        return self.precision is not None or self.margin is not None

    @model_validator(mode="after")
    def _fits_its_cells(self) -> Self:
        if self.baseline >= len(self.cells):
            raise ValueError("the baseline is not one of the cells")
        if self.league and (
            self.cells[0].mode != "league" or self.cells[0].names != sorted(self.league.members)
        ):
            raise ValueError("the members are not the entrants")
        check_size(self.cells)
        for cell in self.cells:
            if ranked_measure(self.rank_by, cell.rules).name != self.rank_by:
                raise ValueError("the measure is misspelt")
            if cell.place.keys() != self.cells[0].place.keys():
                raise ValueError("the cells don't lie on one grid")
        return self
