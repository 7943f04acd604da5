"""A study's cells side by side: their estimates, and their differences."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from cardsim.results import tables
from cardsim.results.columns import Columns, Table, from_rows, stack
from cardsim.rules.measures import COUNTERS, PLACE, WINS
from cardsim.runs.planning.plan import Cell
from cardsim.runs.storing.folder import CellRecord
from cardsim.stats.intervals import ALPHA, paired_difference

Records = Sequence[CellRecord]

_OF_THE_TABLE = {
    "mean_turns": "turns",
    "mean_turns_finished": "finished_turns",
    "blocked_rate": "blocked",
    "capped_rate": "capped",
}
_OF_HANDS = {"blocked_hand_rate": "blocked_hands", "capped_hand_rate": "capped_hands"}
"""Measures of the whole table, each with the name of its count."""


def baselines(records: Records) -> list[CellRecord | None]:
    """For each cell, the one that its agents are set against, if any.

    That win rates fall and places rise as the table grows is no finding. So by those measures a
    cell is set against the baseline's counterpart at its own size of table.
    """
    plan = records[0].plan
    baseline = records[plan.baseline]
    if plan.measure not in (WINS, PLACE):
        return [baseline] * len(records)

    def size(record: CellRecord) -> tuple[int, int]:
        return record.cell.players, record.cell.sides

    def but_for_size(record: CellRecord) -> dict[str, Any]:
        return record.cell.coordinates | {"players": None}

    by_size = {size(each): each for each in records if but_for_size(each) == but_for_size(baseline)}
    return [by_size.get(size(record)) for record in records]


def comparisons(records: Records) -> list[tuple[CellRecord, CellRecord]]:
    """Each cell that is set against another, with that other."""
    pairs = zip(records, baselines(records), strict=True)
    return [(record, base) for record, base in pairs if base and base is not record]


@Table
def estimates(record: CellRecord) -> Columns:
    """A row for each agent and measure, and for each measure of the whole table."""
    agents, whole = tables.contenders.columns(record), tables.of_the_whole.columns(record)
    rows = [
        (name, measure.columns[0], *(agents[column][n] for column in measure.columns))
        for measure in record.cell.measures
        for n, name in enumerate(agents["agent"])
    ]
    rows += [(None, *row) for row in zip(*whole.values(), strict=True)]
    return from_rows(("agent", "measure", "value", "low", "high"), rows, labels=2)


def counterparts(cell: Cell, baseline: Cell) -> Iterator[tuple[int, int]]:
    """Each contender's index, and in the baseline that of its namesake or the one it replaces."""
    own, base = (each.names[: each.contenders] for each in (cell, baseline))
    for index, name in enumerate(own):
        if name in base:
            yield index, base.index(name)
        elif index < len(base) and base[index] not in own:
            yield index, index


def differences(
    records: Records, bases: Sequence[CellRecord | None] = (), alpha: float = ALPHA
) -> pd.DataFrame:
    """The same rows as differences: each cell's from its base, by default the baseline cell."""
    pairs = zip(records, bases or [records[records[0].plan.baseline]] * len(records), strict=True)
    return stack(
        records, [differences_of_cell(record, base or record, alpha) for record, base in pairs]
    )


def differences_of_cell(record: CellRecord, baseline: CellRecord, alpha: float = ALPHA) -> Columns:
    key = "differences", baseline.layout.index, alpha
    if key not in record.computed:
        rows = [] if record is baseline else _subtract(record, baseline, alpha)
        record.computed[key] = from_rows(("agent", "measure", "difference", "low", "high"), rows, 2)
    return dict(record.computed[key])


def _subtract(record: CellRecord, baseline: CellRecord, alpha: float) -> list[tuple[Any, ...]]:
    cells = record.cell, baseline.cell
    names, matched = cells[0].names, list(counterparts(*cells))
    rows: list[tuple[str | None, str, int, int]] = []
    shared = [measure for measure in cells[0].measures if measure in cells[1].measures]
    layouts = record.layout, baseline.layout
    for measure in shared:
        here, there = (layout.entrant_groups + layout.mean(measure) for layout in layouts)
        rows += [(names[a], measure.columns[0], here[a], there[b]) for a, b in matched]
    per_seat = {f"{m.name}_per_seat": m.name for m in COUNTERS if m in shared}
    of_hands = _OF_HANDS if all(cell.rules.is_match for cell in cells) else {}
    rows += [
        (None, measure, _position(record, count), _position(baseline, count))
        for measure, count in (_OF_THE_TABLE | per_seat | of_hands).items()
        if all(count in layout.table for layout in layouts)
    ]
    agents, measures, own, base = map(list, zip(*rows, strict=True))
    deals = min(record.tally.deals, baseline.tally.deals)
    value, low, high = paired_difference(
        record.tally.folds[..., own], baseline.tally.folds[..., base], deals, alpha
    )
    return list(zip(agents, measures, value, low, high, strict=True))


def _position(record: CellRecord, count: str) -> int:
    return record.layout.table[tables.count_of(record, count)]
