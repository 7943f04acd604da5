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
from cardsim.stats.intervals import ALPHA, paired_difference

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


def _counterparts(cell: Cell, baseline: Cell) -> Iterator[tuple[int, int]]:
    """Each contender's place, and in the baseline that of its namesake or the one it replaces."""
    own, base = (each.names[: each.contenders] for each in (cell, baseline))
    for place, name in enumerate(own):
        if name in base:
            yield place, base.index(name)
        elif place < len(base) and base[place] not in own:
            yield place, place


def differences(record: CellRecord, baseline: CellRecord, alpha: float = ALPHA) -> pd.DataFrame:
    """The same rows as differences from the baseline cell."""
    cells = record.layout.cell, baseline.layout.cell
    names, matched = cells[0].names, list(_counterparts(*cells))
    rows: list[tuple[str | None, str, int, int]] = []
    for measure in (m for m in frames.measures(record) if m in frames.measures(baseline)):
        here, there = (each.layout.of_entrants(MEASURES[measure]) for each in (record, baseline))
        rows += [(names[a], COLUMNS[measure][0], here[a], there[b]) for a, b in matched]
    drinks = all(cell.rules.drinks for cell in cells)
    rows += [(None, k, r, r) for k, r in _OF_THE_TABLE.items() if drinks or "per_seat" not in k]
    agents, measures, own, base = map(list, zip(*rows, strict=True))
    deals = min(record.tally.deals, baseline.tally.deals)
    value, low, high = paired_difference(
        record.tally.folds[..., own], baseline.tally.folds[..., base], deals, alpha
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
    baseline = records[plan.baseline]
    # That win rates fall as the table grows is no finding.
    players = baseline.layout.cell.players
    alike = [r for r in records if plan.rank_by != "wins" or r.layout.cell.players == players]
    sentences = list(_changes(alike, baseline)) if alike[1:] else []
    if len(alike) < len(records):
        sentences += _across_sizes(records)
    unfinished = sum(
        frames.outcomes(record)[o] for record in records for o in ("blocked", "capped")
    )
    if unfinished:
        sentences.append(f"{unfinished:,} ended blocked or capped, with no winner.")
    return sentences


def _changes(records: Records, baseline: CellRecord) -> Iterator[str]:
    plan = baseline.plan
    measure, is_rate = COLUMNS[plan.rank_by][0], plan.rank_by == "wins"

    def changes(alpha: float) -> pd.DataFrame:
        table = stacked(records, lambda record: differences(record, baseline, alpha))
        return table[table["measure"] == measure]

    table = changes(ALPHA)
    strict = changes(ALPHA / max(len(table), 1))  # Bonferroni: a large grid has flukes.
    clear = table[(strict["low"] > 0) | (strict["high"] < 0)]
    yield (
        f"Against the baseline ({label(baseline.layout.cell.place)}), a change in "
        f"{measure.replace('_', ' ')} is shown in {clear['cell'].nunique()} of "
        f"{counted(len(records) - 1, 'other cell')}"
        f"{' of its table size' * (len(records) < len(plan.cells))}."
    )
    for word, side in (
        ("rise", clear[clear["difference"] > 0]),
        ("fall", clear[clear["difference"] < 0]),
    ):
        for row in side.loc[side["difference"].abs().nlargest(1).index].to_dict("records"):
            yield (
                f"The largest {word} is for {row['agent']}{_where(plan.cells[row['cell']])}: "
                f"{wording.figure(row['difference'], is_rate, True)} "
                f"(95% interval {wording.span(row['low'], row['high'], is_rate, True)})."
            )


def _across_sizes(records: Records) -> Iterator[str]:
    table = stacked(records, lambda r: frames.entrants(r).head(r.layout.cell.contenders))
    row = table.nlargest(1, "edge").to_dict("records")[0]
    yield (
        f"Across table sizes, the largest lead over a fair share of wins is for {row['agent']}"
        f"{_where(records[0].plan.cells[row['cell']])}: {wording.figure(row['edge'], True, True)} "
        f"(95% interval {wording.span(row['edge_low'], row['edge_high'], True, True)})."
    )


def _where(cell: Cell) -> str:
    """A cell's coordinates, to follow an agent's name. A lone contender needs no second naming."""
    named = cell.contenders == 1 and "," not in str(cell.place.get("agents"))
    place = {axis: at for axis, at in cell.place.items() if not (named and axis == "agents")}
    return f" with {label(place)}" if place else ""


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
                    "no winner": wording.share(overall["blocked_rate"] + overall["capped_rate"]),
                }
            )
    return {title: [row[title] for row in rows] for title in rows[0]}
