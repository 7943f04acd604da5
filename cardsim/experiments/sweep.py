"""A study's cells side by side: their tables, their differences, and what these say."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.experiments import frames, wording
from cardsim.experiments import layout as ratios
from cardsim.experiments.frames import COLUMNS
from cardsim.experiments.layout import MEASURES
from cardsim.experiments.plan import Cell
from cardsim.experiments.record import CellRecord
from cardsim.rules.words import counted
from cardsim.stats.intervals import paired_difference

Records = Sequence[CellRecord]

_OF_THE_TABLE = {
    "mean_turns": ratios.TURNS,
    "mean_turns_finished": ratios.FINISHED_TURNS,
    "blocked_rate": ratios.BLOCKED,
    "capped_rate": ratios.CAPPED,
    "drinks_per_seat": ratios.TABLE_DRINKS,
    "shots_per_seat": ratios.TABLE_SHOTS,
}
_OPENS_A_CHOICE = {"voluntary_draw": True, "wild_optional": True, "play_drawn": "may"}


def label(place: dict[str, Any]) -> str:
    """A cell's coordinates in words."""
    return ", ".join(
        spell(value) if axis in ("rules", "agents", "game") else f"{axis}={spell(value)}"
        for axis, value in place.items()
    )


def spell(value: Any) -> str:
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def stacked(records: Records, table_of: Callable[[CellRecord], pd.DataFrame]) -> pd.DataFrame:
    """One table of each cell, below one another, after columns for the cell's coordinates."""
    parts = []
    for record in records:
        table = table_of(record)
        place = {"cell": record.layout.index} | record.layout.cell.place
        # A swept `games` or `drinks` must not hide the table's own column of that name.
        place = {f"cell_{axis}" if axis in table else axis: value for axis, value in place.items()}
        parts.append(pd.concat([pd.DataFrame(place, index=table.index), table], axis=1))
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def estimates(record: CellRecord) -> pd.DataFrame:
    """A row for each agent and measure, and for each measure of the whole table."""
    agents = frames.contenders(record).head(record.layout.cell.contenders)
    rows = [
        (row["agent"], COLUMNS[measure][0], *(row[column] for column in COLUMNS[measure]))
        for measure in frames.measures(record)
        for row in agents.to_dict("records")
    ]
    rows += [(None, *row) for row in frames.overall(record).itertuples()]
    return pd.DataFrame(rows, columns=["agent", "measure", "value", "low", "high"])


def differences(record: CellRecord, baseline: CellRecord) -> pd.DataFrame:
    """The same rows as differences from the baseline cell. Agents are matched by their place."""
    cells = record.layout.cell, baseline.layout.cell
    both = min(cell.contenders for cell in cells)
    rows: list[tuple[str | None, str, int, int]] = [
        (name, COLUMNS[measure][0], own, base)
        for measure in frames.measures(record)
        if measure in frames.measures(baseline)
        for name, own, base in zip(
            cells[0].names[:both],
            record.layout.of_entrants(MEASURES[measure]),
            baseline.layout.of_entrants(MEASURES[measure]),
            strict=False,
        )
    ]
    drinks = all(cell.rules.drinks for cell in cells)
    rows += [(None, k, r, r) for k, r in _OF_THE_TABLE.items() if drinks or "per_seat" not in k]
    agents, measures, own, base = map(list, zip(*rows, strict=True))
    value, low, high = paired_difference(
        record.tally.folds[..., own], baseline.tally.folds[..., base]
    )
    table = {"agent": agents, "measure": measures, "difference": value, "low": low, "high": high}
    return pd.DataFrame(table).head(0 if record is baseline else len(rows))


def warnings(records: Records) -> Iterator[str]:
    baseline = records[records[0].plan.baseline]
    cells = [record.layout.cell for record in records]
    for record, cell in zip(records, cells, strict=True):
        opened = [option for option in _OPENS_A_CHOICE if _opens(cell, option)]
        swept = [option for option in opened if not all(_opens(each, option) for each in cells)]
        if swept and not record.tally.declined:
            yield (
                f"Warning: with {label(cell.place)}, no agent took the choice that {swept[0]} "
                "opens, so this says nothing about it. Enter an agent that draws by choice."
            )
        elif record is not baseline and np.array_equal(record.tally.folds, baseline.tally.folds):
            yield f"No deal came out differently with {label(cell.place)}."


def _opens(cell: Cell, option: str) -> bool:
    return bool(getattr(cell.rules, option) == _OPENS_A_CHOICE[option])


def conclusion(records: Records) -> list[str]:
    plan = records[0].plan
    if len(records) == 1:
        return wording.conclusion(records[0])
    baseline, measure = records[plan.baseline], COLUMNS[plan.rank_by][0]
    is_rate, words = plan.rank_by == "wins", measure.replace("_", " ")
    table = stacked(records, lambda record: differences(record, baseline))
    table = table[table["measure"] == measure]
    clear = table[(table["low"] > 0) | (table["high"] < 0)]
    sentences = [
        f"Against the baseline ({label(baseline.layout.cell.place)}), an agent's {words} differs "
        f"in {clear['cell'].nunique()} of the {counted(len(records) - 1, 'other cell')}."
    ]
    for word, side in (
        ("rise", clear[clear["difference"] > 0]),
        ("fall", clear[clear["difference"] < 0]),
    ):
        for row in side.loc[side["difference"].abs().nlargest(1).index].to_dict("records"):
            sentences.append(
                f"The largest {word} is for {row['agent']} with "
                f"{label(plan.cells[row['cell']].place)}: "
                f"{wording.figure(row['difference'], is_rate, True)} "
                f"(95% interval {wording.span(row['low'], row['high'], is_rate, True)})."
            )
    unfinished = sum(
        frames.outcomes(record)[o] for record in records for o in ("blocked", "capped")
    )
    if unfinished:
        sentences.append(f"{unfinished:,} ended blocked or capped, with no winner.")
    return sentences


def main_table(records: Records) -> dict[str, list[str]]:
    """Each cell's agents by the study's measure, with the change from the baseline."""
    plan = records[0].plan
    value, low, high = COLUMNS[plan.rank_by]
    is_rate, rows = plan.rank_by == "wins", []
    for record in records:
        changes = differences(record, records[plan.baseline])
        changes = changes[changes["measure"] == value].set_index("agent")
        overall = frames.overall(record)["value"]
        for row in frames.contenders(record).head(record.layout.cell.contenders).to_dict("records"):
            change = "baseline" if record.layout.index == plan.baseline else ""
            if row["agent"] in changes.index:
                size, *ends = changes.loc[row["agent"], ["difference", "low", "high"]]
                interval = wording.span(ends[0], ends[1], is_rate, True)
                change = f"{wording.figure(size, is_rate, True)} ({interval})"
            rows.append(
                {axis: spell(at) for axis, at in record.layout.cell.place.items()}
                | {
                    "agent": row["agent"],
                    value.replace("_", " "): wording.figure(row[value], is_rate),
                    "95% interval": wording.span(row[low], row[high], is_rate),
                    "change": change,
                    "turns": f"{overall['mean_turns']:,.1f}",
                    "median": f"{overall['median_turns']:,.0f}",
                    "no winner": wording.figure(
                        overall["blocked_rate"] + overall["capped_rate"], True
                    ),
                }
            )
    return {title: [row[title] for row in rows] for title in rows[0]}
