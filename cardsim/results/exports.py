"""The CSV files of a run's folder."""

from collections.abc import Iterator, Sequence

import pandas as pd

from cardsim.results import league, tables
from cardsim.results.columns import Table
from cardsim.results.formats import as_csv
from cardsim.results.study import sweep
from cardsim.runs.storing.record import CellRecord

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
