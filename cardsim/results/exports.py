"""A result's tables as CSV and as JSON."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.results import league, sweep, tables
from cardsim.results.columns import Table
from cardsim.runs.record import CellRecord

DISQUALIFIED = "disqualified.csv"
_TABLES: dict[str, Table] = {
    "standings": tables.standings,
    "seats": tables.seats,
    "head_to_head": tables.pairs,
    "ratings": tables.elo,
    "outcomes": Table(lambda record: {k: [n] for k, n in tables.outcomes(record).items()}),
    "overall": tables.of_the_whole,
    "lengths": tables.length_counts,
    "distributions": tables.distributions,
    "running": tables.running,
    "drinks_by_cause": tables.drinks_by_cause,
}


def csv_files(records: Sequence[CellRecord]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and contents."""
    plan, wanted = records[0].plan, dict(_TABLES)
    if not any(cell.rules.drinks for cell in plan.cells):
        del wanted["drinks_by_cause"]
    if any(cell.has_alternatives for cell in plan.cells):
        wanted["paired_differences"] = tables.paired_differences
    if plan.league:
        wanted |= {"equilibrium": league.equilibrium, "history": league.history}
    for name, table_of in wanted.items():
        table = table_of(records[0]) if plan.study is None else table_of.stacked(records)
        yield f"{name}.csv", as_csv(table)
    if len(records) > 1:
        yield "differences.csv", as_csv(sweep.differences(records, records[plan.baseline]))
    if plan.disqualified:
        rows = [(each.agent, each.reason) for each in plan.disqualified]
        yield DISQUALIFIED, as_csv(pd.DataFrame(rows, columns=["agent", "reason"]))


def as_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would take for a formula."""
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(_as_text)
    return table.to_csv(index=False, lineterminator="\n").encode()


def _as_text(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def jsonable(value: Any) -> Any:
    """Tables as lists of rows, and null for a figure that is unknown."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
