"""What a run plays: its cells, each with rules, a table size, entrants and what it counts.

So a new figure needs no new format. A folder that lacks its name goes on without it, and has it as
unknown.
"""

import datetime
import functools
import hashlib
import json
import secrets
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from cardsim.agents.identity import Identity
from cardsim.rules import Rules
from cardsim.rules.measures import (
    IN_DETAIL,
    MEASURES,
    PLACE,
    Measure,
    measure_under,
    measures_of,
    shared_measure,
)
from cardsim.rules.model import check_table, sides_at
from cardsim.support.errors import CardsimError
from cardsim.support.stored import Stored, Text

OF_EVERY_TABLE = ("turns", "finished_turns", "blocked", "capped", "hands")
OF_HANDS = ("blocked_hands", "capped_hands")
IN_FINISHED_GAMES = f"finished_{IN_DETAIL.name}"
CAME_LAST = "came_last"

Names = Annotated[tuple[Text, ...], Field(max_length=64)]


class Counts(Stored):
    table: Names
    """The ratios of the table as a whole."""
    group: Names
    """The ratios that each entrant and each seat has."""
    histograms: Names
    """The measures whose spread is kept for each entrant."""

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        if any(len(set(names)) < len(names) for _, names in self):
            raise ValueError("a count is listed twice")
        return self

    def has(self, measure: Measure) -> bool:
        """Whether all of a measure's counts are here."""
        return not _of_measures([measure]).beyond(self)

    def beyond(self, other: "Counts") -> list[str]:
        """The names that are here, and not in the other."""
        return [name for part, names in self for name in names if name not in getattr(other, part)]


def edge_name(measure: Measure) -> str:
    return f"{measure.name}_edge"


def counts_for(rules: Rules) -> Counts:
    """What a new run counts under these rules."""
    return _counts(measures_of(rules), has_hidden_endings=rules.is_match or rules.play_on)


def _counts(measures: list[Measure], has_hidden_endings: bool) -> Counts:
    """An ending is hidden where there is a winner although play was blocked or capped."""
    counts = _of_measures(measures)
    table = (*OF_EVERY_TABLE, *counts.table, *(OF_HANDS if has_hidden_endings else ()))
    return counts.model_copy(update={"table": table})


def _of_measures(measures: list[Measure]) -> Counts:
    group: list[str] = []
    for measure in measures:
        group += [measure.name, edge_name(measure)] if measure.sign else [measure.name]
    if PLACE in measures:
        group.append(CAME_LAST)
    if IN_DETAIL in measures:
        group.append(IN_FINISHED_GAMES)
    return Counts(
        table=tuple(measure.name for measure in measures if measure.is_counter),
        group=tuple(group),
        histograms=tuple(measure.name for measure in measures if not measure.is_rate),
    )


KNOWN_COUNTS = _counts(list(MEASURES.values()), has_hidden_endings=True)


MAX_GAMES = 10**12
MAX_ENTRANTS = 1000
MAX_ROUND_ROBIN = 200
MAX_CELLS = 1000
# Over all cells, since each entrant and each pair that meets takes memory for its sums.
MAX_IN_ALL, MAX_PAIRINGS = 20_000, 100_000

Mode = Literal["simulate", "compare", "against", "tournament", "league"]


class Entrant(Identity):
    """An agent as a cell records it."""

    parameters: dict[str, Any]
    name: Text
    """Unique within its cell."""
    agent: Text
    """The agent's own name, which several entrants may share."""
    spec: str | None
    """The text that loads it again, if there is one."""
    description: str
    deal_seed: int | None = None
    """Set if it doesn't repeat its games. It then never meets a deal twice; see `schedule`."""
    needs_release: Text | None = None
    """Set for a built-in agent that plays otherwise today: the last cardsim that has this one."""

    @property
    def why_it_is_gone(self) -> str:
        release = f"cardsim {self.needs_release}"
        return f"{self.name} was an earlier {self.function}, which only {release} can play"

    def with_fresh_deals(self) -> Self:
        """It may remember any deal that it has ever played, so these don't follow from the seed."""
        return self.model_copy(update={"deal_seed": secrets.randbits(48)})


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
    coordinates: dict[str, bool | int | float | Text] = Field(default_factory=dict)
    """Where it lies in a sweep."""
    counts: Counts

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
        measures = {measure.name for measure in self.measures}
        if not ({"wins", "points"} <= measures and {*OF_EVERY_TABLE} <= {*self.counts.table}):
            raise ValueError("it lacks a count that every run has")
        return self

    @property
    def measures(self) -> list[Measure]:
        """The measures of its rules that it counts."""
        return _measures_counted(tuple(measures_of(self.rules)), self.counts)

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def sides(self) -> int:
        """How many entrants a table seats. With `partners` each plays a pair, but in "simulate"."""
        return self.players if self.mode == "simulate" else sides_at(self.rules, self.players)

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
        deal_seeds = [each.deal_seed for each in self.entrants if each.deal_seed is not None]
        parts = (
            self.mode,
            _unlike_the_defaults(self.rules),
            self.players,
            self.panel,
            self.seed,
            entrants,
        )
        return hashlib.sha256(json.dumps([*parts, *deal_seeds], sort_keys=True).encode()).digest()


@functools.lru_cache(maxsize=64)
def _measures_counted(measures: tuple[Measure, ...], counts: Counts) -> list[Measure]:
    return list(filter(counts.has, measures))


@functools.lru_cache(maxsize=64)
def _unlike_the_defaults(rules: Rules) -> dict[str, Any]:
    return rules.model_dump(mode="json", exclude_defaults=True)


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
    """An agent that failed, and why."""

    agent: str
    reason: str
    identity: Identity | None = None
    """In a run, of one that failed in play. It stays out for as long as it is the same."""
    file: str | None = None
    """In a league, the file that failed, as it was named."""


class Member(Stored):
    """Where a league's entrant is loaded from, and under which key its games are stored."""

    is_built_in: bool
    workdir: str
    """The folder that its paths count from, relative to the league's."""
    file: str | None
    key: tuple[str, ...] = ()
    """Goes into the names of its pairings' folders. Each version has its own."""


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
    benched: tuple[tuple[Entrant, Member], ...] = ()
    """Members that lack games and can't play them. The folder keeps those that they have."""
    history: tuple[Change, ...] = ()
    changed: Annotated[int, Field(ge=0)] = 0
    """How many of the history's changes the latest call made."""
    played: Annotated[int, Field(ge=0)] = 0
    """How many pairings it played."""
    date: datetime.date | None = None
    """The day on which its standings last changed."""
    on_error: Literal["stop", "disqualify"] = "stop"
    move_timeout: Annotated[float, Field(gt=0)] | None = None


class ReviewSettings(Stored):
    reference: Entrant
    rollouts: Annotated[int, Field(ge=1)]
    warnings: tuple[Text, ...] = ()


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
    not_entered: dict[Text, Text] = Field(default_factory=dict)
    """What its folders of hand-ins held besides the entrants, with the reasons."""
    command: str = ""
    league: LeagueState | None = None
    review: ReviewSettings | None = None

    @property
    def kind(self) -> str:
        return "league" if self.league else "review" if self.review else "run"

    @property
    def keeps_rows(self) -> bool:
        return self.per_game or self.review is not None

    def with_cells(self, cells: Iterable[Cell]) -> "Plan":
        return self.model_copy(update={"cells": tuple(cells)})

    def member(self, entrant: Entrant) -> Member:
        assert self.league is not None
        return self.league.members[entrant.name]

    @property
    def measure(self) -> Measure:
        return measure_under(self.cells[0].rules, self.rank_by)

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
        if self.review and (self.league or len(self.cells) > 1 or not self.cells[0].is_duel):
            raise ValueError("the review is not of one agent against one rival")
        check_size(self.cells)
        if shared_measure(self.rank_by, [cell.rules for cell in self.cells]).name != self.rank_by:
            raise ValueError("the measure is misspelt")
        for cell in self.cells:
            if self.measure not in cell.measures:
                raise ValueError("the measure is not counted")
            if cell.coordinates.keys() != self.cells[0].coordinates.keys():
                raise ValueError("the cells don't lie on one grid")
        return self
