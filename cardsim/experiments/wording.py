"""Results in sentences and in plain-text tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from cardsim.experiments import frames
from cardsim.experiments.frames import COLUMNS
from cardsim.experiments.record import CellRecord
from cardsim.experiments.stopping import reason_to_stop
from cardsim.rules import Rules
from cardsim.rules.words import counted, plural

_TITLES = {"wins": "win rate", "points": "points", "drinks": "drinks", "shots": "shots"}


def unit(rules: Rules) -> str:
    return "match" if rules.is_match else "game"


def figure(value: float, is_rate: bool, signed: bool = False) -> str:
    if not math.isfinite(value):
        return "?"
    sign = "+" if signed else ""
    return f"{value:{sign}.2%}" if is_rate else f"{value:{sign},.2f}"


def share(rate: float) -> str:
    """A percentage that reads as zero only if it is."""
    return "<0.01%" if 0 < rate < 1e-4 else figure(rate, True)


def span(low: float, high: float, is_rate: bool, signed: bool = False) -> str:
    """An interval, with as many digits as keep its ends apart."""
    if not math.isfinite(high - low):
        return "unknown"
    sign, kind = "+" if signed else "", "%" if is_rate else "f"
    for digits in range(2, 12):
        ends = [f"{end:{sign},.{digits}{kind}}" for end in (low, high)]
        if len({float(end.rstrip("%").replace(",", "")) for end in ends}) == 2:
            break
    return " to ".join(ends)


def heading(record: CellRecord) -> str:
    cell = record.layout.cell
    rules, games = cell.rules, record.tally.deals * record.layout.games_a_deal
    played = counted(games, unit(rules))
    if rules.is_match:
        played += f" to {rules.target} points" if rules.target else f" of {rules.hands} hands"
    return f"{rules.name}, {cell.players} players, {played}, seed {cell.seed}"


def _result_of(row: Any, measure: str, noun: str) -> str:
    value, low, high = (row[column] for column in COLUMNS[measure])
    amount = figure(value, measure == "wins")
    deed = {
        "wins": f"wins {amount} of its {plural(noun)}",
        "points": f"scores {amount} points a {noun}",
        "drinks": f"takes {amount} drinks a {noun}",
    }[measure]
    return f"{deed} (95% interval {span(low, high, measure == 'wins')})"


def _against_share(row: Any, measure: str) -> str:
    fair = f"its fair share of {measure} ({figure(row['fair_share'], measure == 'wins')})"
    if row["verdict"] == "undecided":
        return f"which can't be told from {fair} yet"
    return f"which is {'above' if row['edge'] > 0 else 'below'} {fair}"


def conclusion(record: CellRecord) -> list[str]:
    """What the run found, the main thing first."""
    return [*_finding(record), *_caveats(record)]


def _finding(record: CellRecord) -> Iterator[str]:
    cell, measure = record.layout.cell, record.plan.rank_by
    noun, table = unit(cell.rules), frames.standings(record)
    if not frames.outcomes(record)["won"] and measure != "drinks":
        yield f"Nobody won any {noun}, so the agents can't be told apart by {measure}."
    elif cell.mode != "simulate" and frames.never_differed(record):
        who = " and ".join(cell.names) if len(cell.names) == 2 else "the agents"
        yield (
            f"No deal came out differently for {who}, so they can't be told apart. "
            "Do they ever make different moves?"
        )
    elif cell.is_duel:
        row = frames.entrants(record).iloc[0]
        rival = cell.names[1] if cell.players == 2 else f"a table of {cell.names[1]}"
        yield (
            f"Against {rival}, {row['agent']} {_result_of(row, measure, noun)}, "
            f"{_against_share(row, measure)}."
        )
        if row["verdict"] != "undecided":
            yield f"By {measure}, {row['agent']} is {row['verdict']}."
    else:
        row = table.iloc[0]
        yield (
            f"By {measure}, {row['agent']} leads: it {_result_of(row, measure, noun)}, "
            f"{_against_share(row, measure)}."
        )
        if cell.mode == "simulate":
            yield "The seats were fixed, so this mixes skill with the advantage of a seat."
        elif not cell.panel:
            yield from _pairwise(record, row["agent"], list(table["agent"]))


def _pairwise(record: CellRecord, leader: str, order: list[str]) -> Iterator[str]:
    pairs = frames.pairs(record)
    beaten = {
        *pairs[(pairs["agent"] == leader) & (pairs["verdict"] == "better")]["rival"],
        *pairs[(pairs["rival"] == leader) & (pairs["verdict"] == "worse")]["agent"],
    }
    others = [name for name in order[1:] if name not in beaten]
    if others:
        listed = ", ".join(others[:3]) + (f" and {len(others) - 3} more" if others[3:] else "")
        yield f"In games won head to head, it has not been shown to beat {listed}."
    else:
        yield "In games won head to head, it beats every other agent."
    for cycle in frames.cycles(record)[:3]:
        yield f"There is a cycle: {' beats '.join([*cycle, cycle[0]])}."


def _caveats(record: CellRecord) -> Iterator[str]:
    plan, noun = record.plan, unit(record.layout.cell.rules)
    counts = frames.outcomes(record)
    for outcome in ("blocked", "capped"):
        if counts[outcome]:
            part = share(counts[outcome] / sum(counts.values()))
            yield f"{counted(counts[outcome], noun)} ({part}) ended {outcome}, with no winner."
    reason = reason_to_stop(plan, record.layout, record.tally)
    if reason is None:
        yield "The run is not finished: the same command goes on with it."
    elif reason == "decided":
        yield "It stopped as soon as that was known, with intervals that allow for such a stop."
    elif reason == "margin":
        yield f"It stopped because any difference is within the margin of {plan.margin:g}."
    elif reason == "games" and (plan.precision is not None or plan.margin is not None):
        yield f"It reached the cap on {plural(noun)} before its stopping rule was met."


def lengths(record: CellRecord) -> str:
    value, counts = frames.overall(record)["value"], frames.outcomes(record)
    text = f"Turns: mean {value['mean_turns']:,.1f}, median {value['median_turns']:,.0f}"
    unfinished = 0 < counts["won"] < sum(counts.values())
    text += f", mean when finished {value['mean_turns_finished']:,.1f}." if unfinished else "."
    if "mean_hands" in value:
        text += f" Hands: mean {value['mean_hands']:,.1f}."
    if "median_drinks" in value:
        text += f" Drinks a seat: mean {value['drinks_per_seat']:,.1f}"
        text += f", median {value['median_drinks']:,.0f}"
        text += (
            f", mean when finished {value['drinks_per_seat_finished']:,.1f}." if unfinished else "."
        )
    return f"{text} Blocked: {counts['blocked']:,}. Capped: {counts['capped']:,}."


def with_margin(value: float, low: float, high: float) -> str:
    reach = max(high - value, value - low)
    return f"{figure(value, False)} +/- {figure(max(reach, 0.01), False)}"


def figures(table: pd.DataFrame, labels: Sequence[str]) -> dict[str, list[str]]:
    """The columns to print for a table of entrants or seats."""
    columns = {label: [str(value) for value in table[label]] for label in labels}
    for measure, (value, low, high) in COLUMNS.items():
        if value not in table:
            continue
        rows = table[[value, low, high]].to_numpy()
        if measure == "wins":
            columns["win rate"] = [figure(row[0], True) for row in rows]
            columns["95% interval"] = [span(row[1], row[2], True) for row in rows]
        else:
            columns[_TITLES[measure]] = [with_margin(*row) for row in rows]
    return columns


def main_table(record: CellRecord) -> dict[str, list[str]]:
    cell = record.layout.cell
    if cell.mode == "simulate":
        return figures(frames.seats(record), ["seat", "agent"])
    table = frames.standings(record)
    columns = figures(table, ["agent"])
    if not cell.is_duel:
        elo = frames.elo(record).set_index("agent").loc[table["agent"]].to_numpy()
        columns["Elo"] = [
            f"{rating:.0f} +/- {math.ceil(high - rating) if math.isfinite(high) else '?'}"
            for rating, _, high in elo
        ]
    return columns


def plain_table(columns: Mapping[str, Sequence[str]], labels: int) -> str:
    """Columns of text side by side: the first `labels` to the left, and figures to the right."""
    aligned = []
    for number, (title, cells) in enumerate(columns.items()):
        width = max(map(len, [title, *cells]))
        align = str.ljust if number < labels else str.rjust
        aligned.append([align(cell, width) for cell in [title, *cells]])
    return "\n".join("  ".join(row).rstrip() for row in zip(*aligned, strict=True))


def disqualified(record: CellRecord) -> list[str]:
    return [
        f"Disqualified {dropped.agent}: {line}"
        for dropped in record.plan.disqualified
        for line in dropped.reason.splitlines()[:1]
    ]
