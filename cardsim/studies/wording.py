"""A study in sentences, and as columns of text."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.results import tables, wording
from cardsim.results.columns import take
from cardsim.rules.measures import COUNTERS, IN_DETAIL, WINS, Measure
from cardsim.rules.options import is_set
from cardsim.rules.words import difference_in_words
from cardsim.runs.planning.plan import Cell
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.estimates import edge, side_of
from cardsim.runs.sums.tally import Array
from cardsim.stats.intervals import ALPHA, X, Y, paired_difference
from cardsim.studies.sweep import (
    Records,
    baselines,
    comparisons,
    counterparts,
    differences,
    differences_of_cell,
)
from cardsim.support.text import figure, in_words, interval, listing, share, span

_TOLD = {
    "mean_turns": "The mean number of turns",
    "blocked_rate": "The share of blocked games",
    "capped_rate": "The share of capped games",
    "win_rate": "The win rate",
    "mean_place": "The mean place",
    "mean_points": "The mean score",
} | {f"{each.name}_per_seat": f"The number of {each.name} for each player" for each in COUNTERS}
"""The measures whose changes a conclusion names, beside the one that the study is ranked by."""
_UNFINISHED_MATTER = 0.005
_COUNTER = f"mean {IN_DETAIL.name}"
_OPENS_A_CHOICE = {"voluntary_draw": True, "wild_optional": True, "play_drawn": "may"}
_UNCHANGED = {("rules", "as they are"): "the usual rules", ("deck", "{}"): "the usual deck"}


def _value_in_words(axis: str, value: Any) -> str:
    return _UNCHANGED.get((axis, value), in_words(value))


def label(coordinates: dict[str, Any]) -> str:
    """A cell's coordinates in words."""
    return ", ".join(
        _value_in_words(axis, value)
        if axis in ("rules", "agents", "game") or (axis, value) in _UNCHANGED
        else f"{axis}={in_words(value)}"
        for axis, value in coordinates.items()
    )


def warnings(records: Records) -> Iterator[str]:
    baseline, unused = records[records[0].plan.baseline], set[int]()
    for option in _OPENS_A_CHOICE:
        opened = [record for record in records if _opens(record.cell, option)]
        idle = [record for record in opened if not record.tally.declined]
        if idle and not all(is_set(record.cell.rules, option) for record in records):
            unused.update(record.layout.index for record in idle)
            cells = "; ".join(label(record.cell.coordinates) for record in idle[:3])
            cells += " and others" if len(idle) > 3 else ""
            where = f"with {cells}, " if len(idle) < len(opened) else ""
            yield (
                f"Warning: {where}no agent took the choice that "
                f"{option} opens, so this says nothing about that rule. "
                "Enter an agent that draws by choice."
            )
    for record in records:
        is_alike = np.array_equal(record.tally.folds, baseline.tally.folds)
        if is_alike and record is not baseline and record.layout.index not in unused:
            yield f"No deal came out differently with {label(record.cell.coordinates)}."


def _opens(cell: Cell, option: str) -> bool:
    return bool(getattr(cell.rules, option) == _OPENS_A_CHOICE[option])


def conclusion(records: Records) -> list[str]:
    plan = records[0].plan
    if len(records) == 1:
        return wording.conclusion(records[0])
    bases = baselines(records)
    sentences = list(_changes(records)) if comparisons(records) else []
    if any(base is not records[plan.baseline] for base in bases):
        sentences += _across_sizes(records)
    sentences += _in_other_measures(records, bases)
    unfinished = sum(
        tables.outcomes(record)[o] for record in records for o in ("blocked", "capped")
    )
    if unfinished:
        sentences.append(f"In all, {unfinished:,} ended blocked or capped, with no winner.")
    return [*sentences, *wording.on_unfinished_hands(records), *wording.unrepeatable(records)]


def _changes(whole: Records) -> Iterator[str]:
    plan, compared = whole[0].plan, comparisons(whole)
    measure, records = plan.measure, [record for pair in compared for record in pair]
    no_winner = [1 - tables.outcomes(record)["won"] / record.games for record in records]
    # Where only winners score, a rule that leaves games unfinished would seem to harm everybody.
    is_of_won_games = measure.sign > 0 and max(no_winner) - min(no_winner) > _UNFINISHED_MATTER
    pairs = [(a, b, *agents) for a, b in compared for agents in counterparts(a.cell, b.cell)]

    def change(
        record: CellRecord, baseline: CellRecord, own: int, base: int, alpha: float
    ) -> list[float]:
        here, there = _folds(record, own, is_of_won_games), _folds(baseline, base, is_of_won_games)
        deals = min(record.tally.deals, baseline.tally.deals)
        return [float(part) for part in paired_difference(here, there, deals, alpha)]

    strict = [change(*pair, ALPHA / len(pairs)) for pair in pairs]  # A large grid has flukes.
    clear = [
        (size, pair)
        for (size, low, high), pair in zip(strict, pairs, strict=True)
        if low > 0 or high < 0
    ]
    what = f"{measure.label} in the games that had a winner" if is_of_won_games else measure.label
    changed = len({record.layout.index for _, (record, *_) in clear})
    found = f"clearly changes in {changed or 'none'} of the {len(compared)} other cells"
    if len(compared) == 1:
        verb = "clearly changes" if changed else "shows no clear change"
        found = f"{verb} in the other cell"
    yield f"Against {name_of_baseline(whole)}, the {what} {found}."
    if not changed and len(pairs) > 1:
        yield "That allows for the number of comparisons. More games can show smaller changes."
    for word, sign in (("rise", 1), ("fall", -1)):
        if side := [each for each in clear if sign * each[0] > 0]:
            _, (record, baseline, own, base) = max(side, key=lambda each: abs(each[0]))
            size, low, high = change(record, baseline, own, base, ALPHA)
            yield (
                f"The largest {word} is for {record.cell.names[own]}{_where(record.cell)}: "
                f"{figure(size, measure.is_rate, True)} "
                f"{interval(low, high, measure.is_rate, True)}."
            )
    if is_of_won_games:
        worst = records[int(np.argmax(no_winner))].cell.coordinates
        yield f"With {label(worst)}, {share(max(no_winner))} of the games have no winner."


def name_of_baseline(records: Records) -> str:
    baseline, bases = records[records[0].plan.baseline], baselines(records)
    place = baseline.cell.coordinates
    if all(base is baseline for base in bases):
        return f"the baseline ({label(place)})"
    rest = label({axis: at for axis, at in place.items() if axis != "players"})
    return f"the baseline ({rest or label(place)}) at the same size of table"


def _in_other_measures(records: Records, bases: Sequence[CellRecord | None]) -> Iterator[str]:
    """The largest clear rise and fall in each. Only the whole table's are told across sizes."""
    baseline, is_by_size = records[records[0].plan.baseline], bool(comparisons(records))
    for_tables = [base if base and is_by_size else baseline for base in bases]

    def rows_to_tell(alpha: float) -> pd.DataFrame:
        of_agents = differences(records, bases, alpha)
        of_tables = differences(records, for_tables, alpha)
        parts = of_agents[of_agents["agent"].notna()], of_tables[of_tables["agent"].isna()]
        rows = pd.concat(parts, ignore_index=True)
        return rows[rows["measure"].isin(_TOLD.keys() - {baseline.plan.measure.columns[0]})]

    usual = rows_to_tell(ALPHA)
    strict = rows_to_tell(ALPHA / max(len(usual), 1))
    clear = usual[(strict["low"] > 0) | (strict["high"] < 0)]
    for measure, name in _TOLD.items():
        rows, is_rate, parts = clear[clear["measure"] == measure], measure.endswith("rate"), []
        for word, sign in (("rises", 1), ("falls", -1)):
            if (sign * rows["difference"] > 0).any():
                row = rows.iloc[int((sign * rows["difference"]).argmax())]
                who = "" if pd.isna(row["agent"]) else f" for {row['agent']}"
                where = label(baseline.plan.cells[row["cell"]].coordinates)
                size = figure(row["difference"], is_rate, True)
                parts.append(f"{word} most{who} with {where} ({size})")
        if parts:
            yield f"{name} {', and '.join(parts)}."


def _folds(record: CellRecord, entrant: int, is_of_won_games: bool) -> Array:
    """An entrant's total and its seats by fold; if asked, only its seats in games that were won."""
    layout, folds = record.layout, record.tally.folds
    group = layout.entrant_groups[entrant]
    found = folds[..., group + layout.mean(record.plan.measure)].copy()
    if is_of_won_games:
        wins, edges = (folds[:, X, group + at] for at in (layout.mean(WINS), layout.edge(WINS)))
        found[:, Y] = (record.cell.players * wins - edges) / (1 + record.cell.rules.partners)
    return np.asarray(found)


def rivals(records: Records) -> str:
    """A sentence on whom the figures are against."""
    cells, what = [record.cell for record in records], records[0].plan.measure.label
    panels = {tuple(cell.names[cell.contenders :]) for cell in cells}
    if panels == {()}:
        return f"Each agent's {what} is against the other agents of its cell."
    if len(panels) > 1:
        return f"Each agent's {what} is against the rivals of its cell."
    rest = " in every rival's seat" if any(cell.players > 2 for cell in cells) else ""
    panel = panels.pop()
    if len(panel) > 1:
        rest = f", one at a time,{rest}" if rest else ", one at a time"
    return f"Each {what} is against {listing(panel, most=5)}{rest}."


def meanings(records: Records) -> dict[str, str]:
    """Under each swept change to the rules, the sentences of the rules that it alters."""
    plan, found = records[0].plan, {}
    baseline = plan.cells[plan.baseline]
    for cell in plan.cells:
        moved = {k: v for k, v in cell.coordinates.items() if v != baseline.coordinates[k]}
        if len(moved) == 1 and "game" not in moved and cell.rules != baseline.rules:
            found[label(moved)] = difference_in_words(baseline.rules, cell.rules)
    return found


def _across_sizes(records: Records) -> Iterator[str]:
    table = tables.contenders.stacked(records)
    alpha = ALPHA / len(table)  # Bonferroni again: the largest of many edges is positive by chance.

    measure = records[0].plan.measure

    def is_ahead(record: CellRecord) -> Any:
        groups = record.layout.entrant_groups[: record.cell.contenders]
        gap = edge(record.layout, record.tally.sums, groups, measure, record.multiplier, alpha)
        return side_of(gap) == measure.sign

    shown = table[np.concatenate(list(map(is_ahead, records)))]
    fair = "fair share of wins" if measure.is_rate else "fair mean place"
    has_sizes = len({record.cell.players for record in records}) > 1
    across = "Across table sizes" if has_sizes else "With and without partners"
    if shown.empty:
        side = "above" if measure.is_rate else "better than"
        yield f"{across}, no agent is shown to be {side} its {fair}."
        return
    row = shown.iloc[int(shown["edge"].abs().argmax())]
    yield (
        f"{across}, the largest lead over a {fair} is for {row['agent']}"
        f"{_where(records[0].plan.cells[row['cell']])}: "
        f"{figure(row['edge'], measure.is_rate, True)} "
        f"{interval(row['edge_low'], row['edge_high'], measure.is_rate, True)}."
    )


def _where(cell: Cell) -> str:
    """A cell's coordinates, to follow an agent's name. A lone contender needs no second naming."""
    named = cell.contenders == 1 and "," not in str(cell.coordinates.get("agents"))
    shown = {axis: at for axis, at in cell.coordinates.items() if not (named and axis == "agents")}
    return f" with {label(shown)}" if shown else ""


def main_table(records: Records) -> dict[str, list[str]]:
    """Each cell's agents by the study's measure, with the change from the baseline."""
    plan = records[0].plan
    value, low, high = plan.measure.columns
    is_rate, rows = plan.measure.is_rate, []
    has_matches = any(cell.rules.is_match for cell in plan.cells)
    unfinished = "cut short" if any(cell.rules.play_on for cell in plan.cells) else "no winner"
    for record, base in zip(records, baselines(records), strict=True):
        found = zip(*differences_of_cell(record, base or record).values(), strict=True)
        changes = {agent: (a, b, c) for agent, measure, a, b, c in found if measure == value}
        whole, agents = tables.of_the_whole.columns(record), tables.contenders.columns(record)
        overall = dict(zip(whole["measure"], whole["value"], strict=True))
        for n in range(record.cell.contenders):
            row = take(agents, n)
            change = "baseline" if record is base else ""
            if row["agent"] in changes:
                change = wording.change(*changes[row["agent"]], plan.measure)
            rows.append(
                {axis: _value_in_words(axis, at) for axis, at in record.cell.coordinates.items()}
                | {
                    "agent": row["agent"],
                    plan.measure.label: figure(row[value], is_rate),
                    "95% interval": span(row[low], row[high], is_rate),
                    "change": change,
                    "turns": f"{overall['mean_turns']:,.1f}",
                    "median": f"{overall['median_turns']:,.0f}",
                    _COUNTER: _mean_of(IN_DETAIL, row) if plan.measure is not IN_DETAIL else "",
                    unfinished: share(overall["blocked_rate"] + overall["capped_rate"]),
                }
                | ({"hands not won": _hands_not_won(overall)} if has_matches else {})
            )
    columns = {title: [row[title] for row in rows] for title in rows[0]}
    if not comparisons(records):
        del columns["change"]
    del columns["median" if any(columns[_COUNTER]) else _COUNTER]  # A page has room for one.
    return columns


def _mean_of(measure: Measure, row: dict[str, Any]) -> str:
    return figure(row[measure.columns[0]], False) if measure.columns[0] in row else ""


def _hands_not_won(overall: dict[str, float]) -> str:
    if "capped_hand_rate" not in overall:
        return ""
    return share(overall["blocked_hand_rate"] + overall["capped_hand_rate"])
