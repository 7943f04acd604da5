"""A study's cells side by side: their tables, their differences, and what these say."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.results import tables, wording
from cardsim.results.tables import Columns, Table, from_rows, stack, take
from cardsim.rules.measures import COUNTERS, PLACE, WINS
from cardsim.rules.words import difference_in_words
from cardsim.runs.planning.plan import Cell
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.estimates import edge, side_of
from cardsim.runs.sums.tally import Array
from cardsim.stats.intervals import ALPHA, X, Y, paired_difference
from cardsim.support.text import figure, in_words, interval, listing, share, span

Records = Sequence[CellRecord]

_OF_THE_TABLE = {
    "mean_turns": "turns",
    "mean_turns_finished": "finished_turns",
    "blocked_rate": "blocked",
    "capped_rate": "capped",
}
_OF_HANDS = {"blocked_hand_rate": "blocked_hands", "capped_hand_rate": "capped_hands"}
"""Measures of the whole table, each with the name of its count."""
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
_OPENS_A_CHOICE = {"voluntary_draw": True, "wild_optional": True, "play_drawn": "may"}


def label(coordinates: dict[str, Any]) -> str:
    """A cell's coordinates in words."""
    return ", ".join(
        in_words(value) if axis in ("rules", "agents", "game") else f"{axis}={in_words(value)}"
        for axis, value in coordinates.items()
    )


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


def _counterparts(cell: Cell, baseline: Cell) -> Iterator[tuple[int, int]]:
    """Each contender's index, and in the baseline that of its namesake or the one it replaces."""
    own, base = (each.names[: each.contenders] for each in (cell, baseline))
    for index, name in enumerate(own):
        if name in base:
            yield index, base.index(name)
        elif index < len(base) and base[index] not in own:
            yield index, index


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


def warnings(records: Records) -> Iterator[str]:
    baseline = records[records[0].plan.baseline]
    cells = [record.cell for record in records]
    for record, cell in zip(records, cells, strict=True):
        opened = [option for option in _OPENS_A_CHOICE if _opens(cell, option)]
        swept = [option for option in opened if not all(_opens(each, option) for each in cells)]
        if swept and not record.tally.declined:
            yield (
                f"Warning: with {label(cell.coordinates)}, no agent took the choice that "
                f"{swept[0]} opens, so this says nothing about it. "
                "Enter an agent that draws by choice."
            )
        elif record is not baseline and np.array_equal(record.tally.folds, baseline.tally.folds):
            yield f"No deal came out differently with {label(cell.coordinates)}."


def _opens(cell: Cell, option: str) -> bool:
    return bool(getattr(cell.rules, option) == _OPENS_A_CHOICE[option])


def conclusion(records: Records) -> list[str]:
    plan = records[0].plan
    if len(records) == 1:
        return wording.conclusion(records[0])
    baseline = records[plan.baseline]
    # That win rates fall and places rise as the table grows is no finding.
    follows_the_size = plan.measure in (WINS, PLACE)
    size = baseline.cell.players, baseline.cell.sides
    alike = [r for r in records if not follows_the_size or (r.cell.players, r.cell.sides) == size]
    sentences = list(_changes(alike, baseline)) if len(alike) > 1 else []
    if len(alike) < len(records):
        sentences += _across_sizes(records)
    sentences += _in_other_measures(records, alike, baseline)
    unfinished = sum(
        tables.outcomes(record)[o] for record in records for o in ("blocked", "capped")
    )
    if unfinished:
        sentences.append(f"In all, {unfinished:,} ended blocked or capped, with no winner.")
    return [*sentences, *wording.on_unfinished_hands(records), *wording.unrepeatable(records)]


def _changes(records: Records, baseline: CellRecord) -> Iterator[str]:
    plan = baseline.plan
    measure, others = plan.measure, [record for record in records if record is not baseline]
    no_winner = [1 - tables.outcomes(record)["won"] / record.games for record in records]
    # Where only winners score, a rule that leaves games unfinished would seem to harm everybody.
    is_of_won_games = measure.sign > 0 and max(no_winner) - min(no_winner) > _UNFINISHED_MATTER
    pairs = [(each, *pair) for each in others for pair in _counterparts(each.cell, baseline.cell)]

    def change(record: CellRecord, own: int, base: int, alpha: float) -> list[float]:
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
    changed = len({record.layout.index for _, (record, _, _) in clear})
    of_its_size = " of its table size" if len(records) < len(plan.cells) else ""
    cells = f"{changed or 'none'} of the {len(others)} other cells{of_its_size}"
    found = f"clearly changes in {cells}"
    if len(others) == 1:
        verb = "clearly changes" if changed else "shows no clear change"
        found = f"{verb} in the other cell{of_its_size}"
    yield f"Against the baseline ({label(baseline.cell.coordinates)}), the {what} {found}."
    if not changed and len(pairs) > 1:
        yield "That allows for the number of comparisons. More games can show smaller changes."
    for word, sign in (("rise", 1), ("fall", -1)):
        if side := [each for each in clear if sign * each[0] > 0]:
            _, (record, own, base) = max(side, key=lambda each: abs(each[0]))
            size, low, high = change(record, own, base, ALPHA)
            yield (
                f"The largest {word} is for {record.cell.names[own]}{_where(record.cell)}: "
                f"{figure(size, measure.is_rate, True)} "
                f"{interval(low, high, measure.is_rate, True)}."
            )
    if is_of_won_games:
        worst = records[int(np.argmax(no_winner))].cell.coordinates
        yield f"With {label(worst)}, {share(max(no_winner))} of the games have no winner."


def _in_other_measures(records: Records, alike: Records, baseline: CellRecord) -> Iterator[str]:
    """The largest clear rise and fall in each. Agents are compared only at tables of one size."""
    main, usual = baseline.plan.measure.columns[0], differences(records, baseline)
    told = usual["measure"].isin(_TOLD) & (usual["measure"] != main)
    told &= usual["agent"].isna() | usual["cell"].isin([each.layout.index for each in alike])
    strict = differences(records, baseline, ALPHA / max(told.sum(), 1))
    clear = usual[told & ((strict["low"] > 0) | (strict["high"] < 0))]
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
    return f"Each {what} is against {listing(panels.pop(), most=5)}{rest}."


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
                {axis: in_words(at) for axis, at in record.cell.coordinates.items()}
                | {
                    "agent": row["agent"],
                    plan.measure.label: figure(row[value], is_rate),
                    "95% interval": span(row[low], row[high], is_rate),
                    "change": change,
                    "turns": f"{overall['mean_turns']:,.1f}",
                    "median": f"{overall['median_turns']:,.0f}",
                    unfinished: share(overall["blocked_rate"] + overall["capped_rate"]),
                }
                | ({"hands not won": _hands_not_won(overall)} if has_matches else {})
            )
    return {title: [row[title] for row in rows] for title in rows[0]}


def _hands_not_won(overall: dict[str, float]) -> str:
    if "capped_hand_rate" not in overall:
        return ""
    return share(overall["blocked_hand_rate"] + overall["capped_hand_rate"])
