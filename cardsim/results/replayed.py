"""Replaying a run's games into the tables of `events` and `counts`, or to find some of them."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.loading import AgentLike
from cardsim.engine.native.records import Array
from cardsim.games.logs import labels_of
from cardsim.results.columns import with_cells
from cardsim.rules.measures import SEAT_COUNTS
from cardsim.rules.words import unit
from cardsim.runs.planning.plan import Cell
from cardsim.runs.playing.job import per_game_labels, schedule_games
from cardsim.runs.replaying.jobs import CountsJob, EventsJob, ReplayJob
from cardsim.runs.replaying.replay import replay_rows
from cardsim.runs.replaying.selection import Games, SelectedGames, game_numbers, parts_of
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.tally import bin_values
from cardsim.support.errors import CardsimError, unknown
from cardsim.support.memory import refuse_unless_it_fits, usable_bytes
from cardsim.support.text import counted

_GROWTH = 1.125


class GrowingColumns:
    """Room is set aside for the rows that are expected, and costs nothing until it is filled."""

    def __init__(self, expected: int, kinds: Mapping[str, Any], advice: str) -> None:
        """A column has the dtype that `kinds` gives it, or else that of its first piece."""
        self._room, self._kinds, self._advice = expected, kinds, advice
        self._columns: dict[str, Array] = {}
        self._filled = 0

    def add(self, piece: Mapping[str, Array]) -> None:
        if not self._columns:
            for name, values in piece.items():
                self._columns[name] = np.empty(self._room, self._kinds.get(name, values.dtype))
        end = self._filled + len(piece["game"])
        if end > self._room:
            room = int(end * _GROWTH)
            a_row = sum(column.itemsize for column in self._columns.values())
            refuse_unless_it_fits((room - self._room) * a_row, "The rest", self._advice)
            self._resize(room)
        for name, values in piece.items():
            self._columns[name][self._filled : end] = values
        self._filled = end

    def finished(self, in_order_of: str | None = None) -> dict[str, Array]:
        self._resize(self._filled)
        columns = self._columns
        if in_order_of:
            order = np.argsort(columns[in_order_of], kind="stable")
            for name in columns:
                columns[name] = columns[name][order]
        return columns

    def _resize(self, rows: int) -> None:
        self._room = rows
        for column in self._columns.values():
            column.resize(rows, refcheck=False)


@dataclass(frozen=True)
class Kind:
    """One of the two tables."""

    name: str
    job: type[ReplayJob]
    labels: Callable[[Cell], Mapping[str, Sequence[str]]]
    """The columns that are indexes of texts, with those texts."""
    rows_a_game: Callable[[CellRecord], float]
    bytes_a_row: int
    widened: tuple[str, ...] = ()
    """These are 64 bits wide, as in `per_game`."""
    may_be_missing: tuple[str, ...] = ()


def _events_a_game(record: CellRecord) -> float:
    """Roughly: a turn has a play, and about one other event."""
    games = record.tally.lengths.sum(axis=0)
    turns = games @ bin_values(len(games)) / record.games
    return float(2 * turns + record.cell.players * record.cell.rules.hand_size)


COUNTS = Kind(
    "counts",
    CountsJob,
    per_game_labels,
    rows_a_game=lambda record: record.cell.players,
    bytes_a_row=160,
    widened=("rotation", "seat", "turns", "hands", *SEAT_COUNTS),
)
EVENTS = Kind(
    "events",
    EventsJob,
    lambda cell: labels_of(cell.rules) | {"agent": cell.names},
    rows_a_game=_events_a_game,
    bytes_a_row=46,
    may_be_missing=("seat", "hand_size"),
)


def replayed_table(
    kind: Kind,
    records: Sequence[CellRecord],
    games: Games,
    agents: Sequence[AgentLike],
    workers: int | None,
    by_cell: bool = False,
) -> pd.DataFrame:
    """The rows of these games in the order of their numbers; `by_cell`, cell after cell."""
    numbers = game_numbers(games, records)
    cells = {record.layout.index: record for record in records}
    parts = {index: parts_of(record, numbers) for index, record in cells.items()}
    rows = {n: sum(map(len, parts[n])) * kind.rows_a_game(cells[n]) for n in cells}
    size = sum(rows.values()) * kind.bytes_a_row * (2.5 if by_cell else 1)  # Stacking copies them.
    all_parts = [part for each in parts.values() for part in each]
    if not all_parts:  # The first game gives the columns.
        return replayed_table(kind, records, records[0].layout.index, agents, workers, by_cell)[:0]

    asked = sum(map(len, all_parts))
    advice = _in_parts(kind, asked / size)
    what = f"The {kind.name} of {counted(asked, unit(records[0].cell.rules))}"
    refuse_unless_it_fits(size, what, advice)

    pieces, tables = replay_rows(kind.job, records[0], all_parts, agents, workers), {}
    for index, own in itertools.groupby(pieces, lambda piece: piece[0].record.layout.index):
        columns = GrowingColumns(math.ceil(rows[index]), dict.fromkeys(kind.widened, "i8"), advice)
        for piece in _as_in_the_run(own):
            columns.add(piece)
        order = "game" if len(parts[index]) > 1 else None
        tables[index] = _as_table(kind, columns.finished(order), cells[index].cell)
    if by_cell:
        sizes = [len(table) for table in tables.values()]
        return with_cells([cells[n] for n in tables], sizes, _stacked(list(tables.values())))
    return tables[records[0].layout.index]


def _in_parts(kind: Kind, games_a_byte: float) -> str:
    games = 10 ** int(math.log10(max(games_a_byte * usable_bytes() / 2, 1)))
    return (
        f"Take them in parts: {kind.name}(range(0, {games:_})), then "
        f"{kind.name}(range({games:_}, {2 * games:_})), and so on."
    )


def _as_in_the_run(
    pieces: Iterator[tuple[SelectedGames, dict[str, Array]]],
) -> Iterator[dict[str, Array]]:
    for part, piece in pieces:
        if part.league:
            piece["game"], agents = part.numbers_in_the_run(piece["game"]), piece["agent"]
            piece["agent"] = np.where(agents < 0, agents, part.entrants_in_the_run(agents)).astype(
                agents.dtype
            )
        yield piece


def _as_table(kind: Kind, columns: dict[str, Any], cell: Cell) -> pd.DataFrame:
    for name, labels in kind.labels(cell).items():
        columns[name] = pd.Categorical.from_codes(columns[name], pd.Index(labels))
    for name in kind.may_be_missing:
        columns[name] = pd.arrays.IntegerArray(columns[name], columns[name] < 0)
    return pd.DataFrame(columns, copy=False)


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Cells may have other cards and agents. Their text stays categorical only if they share it."""
    for name in tables[0].select_dtypes("category"):
        labels = list(
            dict.fromkeys(text for table in tables for text in table[name].cat.categories)
        )
        for table in tables:
            table[name] = table[name].cat.set_categories(labels)
    return pd.concat(tables, ignore_index=True)


_MOST_SEATINGS, _MOST_REPLAYS = 20_000_000, 20_000
"""The games of a cell whose seats are looked at, and those that are played again."""
_FIRST_BATCH, _SEATINGS_AT_ONCE = 32, 100_000


def find_games(
    records: Sequence[CellRecord],
    agent: str | None,
    against: str | None,
    won: bool | None,
    most: int,
) -> list[int]:
    """The numbers of the first few. `won` is about `agent`, which in a duel needs no naming."""
    if agent is None and won is not None:
        if not records[0].cell.is_duel:
            raise CardsimError("--won and --lost need to know whose games. Add --agent NAME.")
        names = records[0].cell.names
        agent = names[1] if against and _known_as(against, records) == names[0] else names[0]
    wanted = [_known_as(name, records) for name in (agent, against) if name is not None]
    for record in records:
        if found := _in_cell(record, wanted, won, most):
            return found
    meeting = " against ".join(wanted)
    ending = "" if won is None else f" that {wanted[0]} {'won' if won else 'lost'}"
    among = "" if won is None else f", among the first {_MOST_REPLAYS:,} that were tried"
    is_cut = any(record.games > _MOST_REPLAYS for record in records)
    raise CardsimError(
        f"There is no {unit(records[0].cell.rules)} of {meeting}{ending}{among if is_cut else ''}. "
        "Ask for less, or give a game's number."
    )


def _known_as(name: str, records: Sequence[CellRecord]) -> str:
    """An entrant's name or its agent's, which may have been typed in another letter case."""
    entrants = [entrant for record in records for entrant in record.cell.entrants]
    known = list(dict.fromkeys(each for e in entrants for each in (e.name, e.agent)))
    alike = [each for each in known if each.casefold() == name.casefold()]
    if name in known or len(alike) == 1:
        return name if name in known else alike[0]
    if any(failure.agent == name for failure in records[0].plan.disqualified):
        raise CardsimError(f"{name} was disqualified, and has no games. Name another agent.")
    raise unknown("agent", name, known)


def _in_cell(record: CellRecord, wanted: list[str], won: bool | None, most: int) -> list[int]:
    found: list[int] = []
    tried = 0
    for numbers in _meetings(record, wanted):
        while len(numbers) and len(found) < most and tried < _MOST_REPLAYS:
            size = max(_FIRST_BATCH, 3 * tried)
            batch, numbers = numbers[:size], numbers[size:]
            found += (
                batch.tolist() if won is None else _filter_by_result(record, batch, wanted[0], won)
            )
            tried += len(batch)
        if len(found) >= most or tried >= _MOST_REPLAYS:
            break
    return found[:most]


def _entrants_called(record: CellRecord, name: str) -> list[int]:
    entrants = list(enumerate(record.cell.entrants))
    return [n for n, e in entrants if e.name == name] or [n for n, e in entrants if e.agent == name]


def _meetings(record: CellRecord, wanted: list[str]) -> Iterator[Array]:
    """The numbers of the games at which all of these sat, stretch by stretch."""
    sides, games = (
        [_entrants_called(record, name) for name in wanted],
        min(record.games, _MOST_SEATINGS),
    )
    for first in range(0, games if all(sides) else 0, _SEATINGS_AT_ONCE):
        indexes = np.arange(first, min(first + _SEATINGS_AT_ONCE, games))
        schedule, fits = schedule_games(record.layout, indexes), np.ones(len(indexes), bool)
        for side in sides:
            fits &= np.isin(schedule.lineups, side).sum(axis=1) >= sides.count(side)
        yield schedule.numbers[fits]


def _filter_by_result(record: CellRecord, numbers: Array, agent: str, won: bool) -> list[int]:
    """A game is lost only if somebody else has won it."""
    rows = replayed_table(COUNTS, [record], numbers, (), None)
    winners = rows[rows["won"]]
    is_own = winners["agent"].cat.codes.isin(_entrants_called(record, agent))
    return list(winners["game"][is_own == won].unique().tolist())
