"""Tables as plain columns, which are quicker than DataFrames, and stacking them by cell."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cardsim.runs.storing.folder import CellRecord

Columns = dict[str, Any]


class Table:
    """Decorates a function from a cell to its columns. They are computed once for each cell."""

    def __init__(self, compute: Callable[[CellRecord], Columns]) -> None:
        self._compute = compute

    def columns(self, record: CellRecord) -> Columns:
        if self not in record.computed:
            record.computed[self] = self._compute(record)
        return dict(record.computed[self])

    def __call__(self, record: CellRecord) -> pd.DataFrame:
        return pd.DataFrame(self.columns(record))

    def stacked(self, records: Sequence[CellRecord]) -> pd.DataFrame:
        """The table of each of a study's cells, with verdicts that allow for them all."""
        if len(records) > 1 and "verdict" in self.columns(records[0]):
            records = [replace(each, alpha=each.alpha / len(records)) for each in records]
        return stack(records, list(map(self.columns, records)))


def from_rows(names: Sequence[str], rows: Iterable[Sequence[Any]], labels: int) -> Columns:
    """The first `labels` columns are text, and the others are floats."""
    cells = np.array(list(rows), object).reshape(-1, len(names))
    return {
        name: cells[:, n] if n < labels else cells[:, n].astype(float)
        for n, name in enumerate(names)
    }


def take(columns: Columns, rows: Any) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def stack(records: Sequence[CellRecord], parts: Sequence[Columns]) -> pd.DataFrame:
    """One table of each cell, below one another, after columns for the cell's coordinates."""
    alike = (list(group) for _, group in itertools.groupby(parts, key=list))
    joined = [{name: np.concatenate([p[name] for p in each]) for name in each[0]} for each in alike]
    table = pd.concat(map(pd.DataFrame, joined), ignore_index=True)
    return with_cells(records, [len(next(iter(part.values()))) for part in parts], table, False)


def with_cells(
    records: Sequence[CellRecord], sizes: Sequence[int], table: pd.DataFrame, is_long: bool = True
) -> pd.DataFrame:
    """Put each cell's number and coordinates before its rows, of which it has so many.

    If the table `is_long`, coordinates that are text become categorical.
    """
    front = pd.DataFrame(
        [{"cell": record.layout.index} | record.cell.coordinates for record in records]
    )
    if is_long:
        texts = front.columns.difference(front.select_dtypes(["number", "bool"]).columns)
        front[texts] = front[texts].astype(str).astype("category")
    front = front.take(np.arange(len(front)).repeat(sizes)).reset_index(drop=True)
    # A swept `games` or `hands` must not hide the table's own column of that name.
    front = front.rename(columns={axis: f"cell_{axis}" for axis in table})
    return pd.concat([front, table], axis=1)
