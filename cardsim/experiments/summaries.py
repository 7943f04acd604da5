"""A result's tables as CSV files."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from cardsim.experiments import frames, sweep
from cardsim.experiments.record import CellRecord

_TABLES: dict[str, Callable[[CellRecord], pd.DataFrame]] = {
    "standings": frames.standings,
    "seats": frames.seats,
    "head_to_head": frames.pairs,
    "ratings": frames.elo,
    "outcomes": lambda record: pd.DataFrame([frames.outcomes(record)]),
    "overall": lambda record: frames.overall(record).reset_index(),
    "lengths": frames.length_counts,
    "distributions": frames.distributions,
    "running": frames.running,
    "drinks_by_cause": frames.drinks_by_cause,
}


def csv_files(records: Sequence[CellRecord]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and contents."""
    plan, tables = records[0].plan, dict(_TABLES)
    if not any(cell.rules.drinks for cell in plan.cells):
        del tables["drinks_by_cause"]
    if len(records) > 1:
        tables["differences"] = lambda record: sweep.differences(record, records[plan.baseline])
    for name, table_of in tables.items():
        table = table_of(records[0]) if plan.study is None else sweep.stacked(records, table_of)
        yield f"{name}.csv", as_csv(table)


def as_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would take for a formula."""
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(_as_text)
    return table.to_csv(index=False, lineterminator="\n").encode()


def _as_text(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
