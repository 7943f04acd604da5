"""The rows that a run can keep: one for each game and seat."""

from typing import Any

import numpy as np

from cardsim.agents.seating import Schedule
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.rules.measures import COUNTED, OUTCOMES
from cardsim.runs.planning.plan import Cell
from cardsim.runs.sums.layout import Layout


def per_game_labels(cell: Cell) -> dict[str, list[str]]:
    """The columns that are indexes of texts, with those texts."""
    return {"agent": cell.names, "outcome": list(OUTCOMES)}


def per_game_columns(
    layout: Layout, schedule: Schedule, games: Array, seats: Array
) -> dict[str, Array]:
    cell = layout.cell

    def each_seat(values: Array, kind: str) -> Array:
        return values.astype(kind).repeat(cell.players)

    seat = np.tile(np.arange(cell.players, dtype="i1"), len(games))
    columns = {
        "game": each_seat(schedule.numbers, "i8"),
        "deal": each_seat(schedule.deals, "i8"),
        "rotation": each_seat(schedule.numbers // layout.cells % len(layout.rotations), "i1"),
        "seat": seat,
        "agent": schedule.lineups.astype("i2").ravel(),
        "won": each_seat(games[:, loop.WINNER], "i1") == seat,
        "points": seats[:, :, loop.POINTS].flatten(),
        "turns": each_seat(games[:, loop.TURNS], "i4"),
        "outcome": each_seat(games[:, loop.OUTCOME], "i1"),
    }
    if cell.rules.is_match:
        columns["hands"] = each_seat(games[:, loop.HANDS_PLAYED], "i4")
    for column, measure in enumerate(COUNTED):
        if measure in cell.measures:
            columns.setdefault(measure.name, seats[:, :, column].flatten())
    return columns


def per_game_table(layout: Layout, schedule: Schedule, games: Array, seats: Array) -> Any:
    """The same as an Arrow table."""
    import pyarrow as pa

    columns = per_game_columns(layout, schedule, games, seats)
    for name, labels in per_game_labels(layout.cell).items():
        columns[name] = pa.DictionaryArray.from_arrays(columns[name], labels)
    return pa.table(columns)
