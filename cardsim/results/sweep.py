"""A study's cells side by side: their tables, their differences, and what these say."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.results import tables, wording
from cardsim.results.columns import Columns, Table, from_rows, stack, take
from cardsim.rules.measures import measures_of
from cardsim.runs import layout as ratios
from cardsim.runs.layout import MEAN, PER_SEAT
from cardsim.runs.plan import Cell
from cardsim.runs.record import CellRecord
from cardsim.stats.intervals import ALPHA, critical_value, paired_difference
from cardsim.support.text import counted, figure, in_words, interval, share, span

Records = Sequence[CellRecord]

_OF_THE_TABLE = {
    "mean_turns": ratios.TURNS,
    "mean_turns_finished": ratios.FINISHED_TURNS,
    "blocked_rate": ratios.BLOCKED,
    "capped_rate": ratios.CAPPED,
}
_OPENS_A_CHOICE = {"voluntary_draw": True, "wild_optional": True, "play_drawn": "may"}


def label(place: dict[str, Any]) -> str:
    """A cell's coordinates in words."""
    return ", ".join(
        in_words(value) if axis in ("rules", "agents", "game") else f"{axis}={in_words(value)}"
        for axis, value in place.items()
    )


@Table
def estimates(record: CellRecord) -> Columns:
    """A row for each agent and measure, and for each measure of the whole table."""
    agents, whole = tables.contenders.columns(record), tables.of_the_whole.columns(record)
    rows = [
        (name, measure.columns[0], *(agents[column][n] for column in measure.columns))
        for measure in measures_of(record.cell.rules)
        for n, name in enumerate(agents["agent"])
    ]
    rows += [(None, *row) for row in zip(*whole.values(), strict=True)]
    return from_rows(("agent", "measure", "value", "low", "high"), rows, labels=2)


def _counterparts(cell: Cell, baseline: Cell) -> Iterator[tuple[int, int]]:
    """Each contender's place, and in the baseline that of its namesake or the one it replaces."""
    own, base = (each.names[: each.contenders] for each in (cell, baseline))
    for place, name in enumerate(own):
        if name in base:
            yield place, base.index(name)
        elif place < len(base) and base[place] not in own:
            yield place, place


def differences(records: Records, baseline: CellRecord, alpha: float = ALPHA) -> pd.DataFrame:
    """The same rows as differences from the baseline cell."""
    return stack(records, [_differences(record, baseline, alpha) for record in records])


def _differences(record: CellRecord, baseline: CellRecord, alpha: float = ALPHA) -> Columns:
    key = "differences", baseline.layout.index, alpha
    if key not in record.computed:
        rows = [] if record is baseline else _subtract(record, baseline, alpha)
        record.computed[key] = from_rows(("agent", "measure", "difference", "low", "high"), rows, 2)
    return dict(record.computed[key])


def _subtract(record: CellRecord, baseline: CellRecord, alpha: float) -> list[tuple[Any, ...]]:
    cells = record.cell, baseline.cell
    names, matched = cells[0].names, list(_counterparts(*cells))
    rows: list[tuple[str | None, str, int, int]] = []
    shared = [m for m in measures_of(cells[0].rules) if m in measures_of(cells[1].rules)]
    for measure in shared:
        here, there = (each.layout.entrant_groups + MEAN[measure] for each in (record, baseline))
        rows += [(names[a], measure.columns[0], here[a], there[b]) for a, b in matched]
    per_seat = {f"{m.name}_per_seat": ratio for m, ratio in PER_SEAT.items() if m in shared}
    rows += [(None, name, ratio, ratio) for name, ratio in (_OF_THE_TABLE | per_seat).items()]
    agents, measures, own, base = map(list, zip(*rows, strict=True))
    deals = min(record.tally.deals, baseline.tally.deals)
    value, low, high = paired_difference(
        record.tally.folds[..., own], baseline.tally.folds[..., base], deals, alpha
    )
    return list(zip(agents, measures, value, low, high, strict=True))


def warnings(records: Records) -> Iterator[str]:
    baseline = records[records[0].plan.baseline]
    cells = [record.cell for record in records]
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
    players = baseline.cell.players
    alike = [r for r in records if not plan.measure.is_rate or r.cell.players == players]
    sentences = list(_changes(alike, baseline)) if alike[1:] else []
    if len(alike) < len(records):
        sentences += _across_sizes(records)
    unfinished = sum(
        tables.outcomes(record)[o] for record in records for o in ("blocked", "capped")
    )
    if unfinished:
        sentences.append(f"{unfinished:,} ended blocked or capped, with no winner.")
    return [*sentences, *wording.unrepeatable(records)]


def _changes(records: Records, baseline: CellRecord) -> Iterator[str]:
    plan = baseline.plan
    measure, is_rate = plan.measure.columns[0], plan.measure.is_rate

    def changes(alpha: float) -> pd.DataFrame:
        table = differences(records, baseline, alpha)
        return table[table["measure"] == measure]

    table = changes(ALPHA)
    strict = changes(ALPHA / max(len(table), 1))  # Bonferroni: a large grid has flukes.
    clear = table[(strict["low"] > 0) | (strict["high"] < 0)]
    yield (
        f"Against the baseline ({label(baseline.cell.place)}), a change in "
        f"{plan.measure.label} is shown in {clear['cell'].nunique()} of "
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
                f"{figure(row['difference'], is_rate, True)} "
                f"{interval(row['low'], row['high'], is_rate, True)}."
            )


def _across_sizes(records: Records) -> Iterator[str]:
    table = tables.contenders.stacked(records)
    # Bonferroni again, as the largest of many edges is positive by chance.
    deals = max(min(record.tally.deals for record in records), 2)
    widening = critical_value(deals, ALPHA / len(table)) / critical_value(deals)
    shown = table[table["edge"] > (table["edge"] - table["edge_low"]) * widening]
    if shown.empty:
        yield "Across table sizes, no agent is shown to be above its fair share of wins."
        return
    row = shown.nlargest(1, "edge").to_dict("records")[0]
    yield (
        f"Across table sizes, the largest lead over a fair share of wins is for {row['agent']}"
        f"{_where(records[0].plan.cells[row['cell']])}: {figure(row['edge'], True, True)} "
        f"{interval(row['edge_low'], row['edge_high'], True, True)}."
    )


def _where(cell: Cell) -> str:
    """A cell's coordinates, to follow an agent's name. A lone contender needs no second naming."""
    named = cell.contenders == 1 and "," not in str(cell.place.get("agents"))
    place = {axis: at for axis, at in cell.place.items() if not (named and axis == "agents")}
    return f" with {label(place)}" if place else ""


def main_table(records: Records) -> dict[str, list[str]]:
    """Each cell's agents by the study's measure, with the change from the baseline."""
    plan = records[0].plan
    value, low, high = plan.measure.columns
    is_rate, rows = plan.measure.is_rate, []
    for record in records:
        found = zip(*_differences(record, records[plan.baseline]).values(), strict=True)
        changes = {agent: (a, b, c) for agent, measure, a, b, c in found if measure == value}
        whole, agents = tables.of_the_whole.columns(record), tables.contenders.columns(record)
        overall = dict(zip(whole["measure"], whole["value"], strict=True))
        for n in range(record.cell.contenders):
            row = take(agents, n)
            change = "baseline" if record.layout.index == plan.baseline else ""
            if row["agent"] in changes:
                change = wording.change(*changes[row["agent"]], plan.measure)
            rows.append(
                {axis: in_words(at) for axis, at in record.cell.place.items()}
                | {
                    "agent": row["agent"],
                    plan.measure.label: figure(row[value], is_rate),
                    "95% interval": span(row[low], row[high], is_rate),
                    "change": change,
                    "turns": f"{overall['mean_turns']:,.1f}",
                    "median": f"{overall['median_turns']:,.0f}",
                    "no winner": share(overall["blocked_rate"] + overall["capped_rate"]),
                }
            )
    return {title: [row[title] for row in rows] for title in rows[0]}
