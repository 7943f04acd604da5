"""The tables of `events` and `counts`."""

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
from cardsim.results.inside.growing import GrowingColumns
from cardsim.rules.measures import SEAT_COUNTS
from cardsim.rules.words import unit
from cardsim.runs.planning.plan import Cell
from cardsim.runs.playing.rows import per_game_labels
from cardsim.runs.replaying.checked import replay_rows
from cardsim.runs.replaying.jobs import CountsJob, EventsJob, ReplayJob
from cardsim.runs.replaying.selection import Games, Part, game_numbers, parts_of
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.tally import bin_values
from cardsim.support.memory import refuse_unless_it_fits, usable_bytes
from cardsim.support.text import counted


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


def _as_in_the_run(pieces: Iterator[tuple[Part, dict[str, Array]]]) -> Iterator[dict[str, Array]]:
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
