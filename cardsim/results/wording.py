"""Results in sentences and in plain-text tables."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from cardsim.results import tables
from cardsim.rules import Rules
from cardsim.rules.measures import IN_DETAIL, MEASURES, PLACE, Measure
from cardsim.rules.words import unit
from cardsim.runs.planning.plan import Plan
from cardsim.runs.storing.folder import CellRecord
from cardsim.support.text import counted, figure, interval, listing, plural, share, span


def heading(record: CellRecord) -> str:
    cell = record.cell
    rules, games = cell.rules, record.games
    played = counted(games, unit(rules))
    if rules.is_match:
        played += f" to {rules.target} points" if rules.target else f" of {rules.hands} hands"
        played += " (the lowest total wins)" if rules.scoring == "penalty" else ""
    in_pairs = " in pairs" if rules.partners else ""
    return f"{rules.name}, {cell.players} players{in_pairs}, {played}, seed {cell.seed}"


def rivals(name: str, rules: Rules, players: int) -> str:
    if rules.partners:
        return f"a pair of {name}" if players == 4 else f"pairs of {name}"
    return name if players == 2 else f"a table of {name}"


def _never_apart(who: str) -> str:
    return (
        f"No deal came out differently for {who}, so they can't be told apart. "
        "Do they ever make different moves?"
    )


def _result_of(row: Any, measure: Measure, noun: str) -> str:
    value, low, high = (row[column] for column in measure.columns)
    deed = measure.phrase.format(mean=figure(value, measure.is_rate), game=noun, games=plural(noun))
    return f"{deed} {interval(low, high, measure.is_rate)}"


def _against_share(row: Any, measure: Measure) -> str:
    fair = f"its fair share of {measure.name} ({figure(row['fair_share'], measure.is_rate)})"
    if measure.is_counter:  # An agent can change how much its whole table drinks.
        fair = f"the mean at its own tables ({figure(row['fair_share'], False)})"
    if measure is PLACE:
        fair = f"the table's mean ({figure(row['fair_share'], False)})"
    if row["verdict"] == "undecided":
        seems_clear = row["edge_low"] > 0 or row["edge_high"] < 0
        allowing = (
            ", allowing for the number of agents" if seems_clear and row["rivals"] > 1 else ""
        )
        return f"which can't be told from {fair} yet{allowing}"
    side = "above" if row["edge"] > 0 else "below"
    if measure.is_rate:
        return f"which is {side} {fair}"
    # Whole deals are long or short, so this interval is much narrower than that of the mean.
    low, high = sorted((abs(row["edge_low"]), abs(row["edge_high"])))
    side = f"{row['verdict']} than" if measure is PLACE else side
    return (
        f"which is {side} {fair} by {figure(abs(row['edge']), False)} {interval(low, high, False)}"
    )


def conclusion(record: CellRecord) -> list[str]:
    """What the run found, the main thing first."""
    return [*finding(record), *on_counters(record), *caveats(record), *unrepeatable([record])]


def unrepeatable(records: Sequence[CellRecord]) -> list[str]:
    """A sentence on the agents that don't repeat their games."""
    entrants = [entrant for record in records for entrant in record.unrepeatable]
    if not (names := list(dict.fromkeys(entrant.agent for entrant in entrants))):
        return []
    if any(entrant.deal_seed is None for entrant in entrants):
        return [wont_repeat(names)]
    deed, own = (
        ("doesn't repeat its", "its") if len(names) == 1 else ("don't repeat their", "their")
    )
    return [
        f"{listing(names, most=10)} {deed} games, as happens with a memory between games or a "
        f"random generator of {own} own, so each of {own} games had a new deal, and the same seed "
        "will give other figures."
    ]


def wont_repeat(names: Sequence[str]) -> str:
    """For a folder of an earlier release, which gave such agents the same deals as any other."""
    return (
        f"These figures won't repeat with the same seed: {listing(names, most=10)} did not take "
        "all randomness from the view."
    )


def finding(record: CellRecord) -> Iterator[str]:
    cell, measure = record.cell, record.plan.measure
    noun, table = unit(cell.rules), tables.standings(record).assign(rivals=len(cell.names) - 1)
    if not tables.outcomes(record)["won"] and measure.sign > 0:  # Only winners get those.
        yield f"Nobody won any {noun}, so the agents can't be told apart by {measure.name}."
    elif cell.mode != "simulate" and tables.never_differed(record):
        yield _never_apart(" and ".join(cell.names) if len(cell.names) == 2 else "the agents")
    elif cell.mode == "against":
        yield from _paired_finding(record)
    elif cell.is_duel:
        row, rival = (
            table.set_index("agent", drop=False).loc[cell.names[0]],
            rivals(cell.names[1], cell.rules, cell.players),
        )
        yield (
            f"Against {rival}, {row['agent']} {_result_of(row, measure, noun)}, "
            f"{_against_share(row, measure)}."
        )
        if row["verdict"] != "undecided":
            yield f"By {measure.name}, {row['agent']} is {row['verdict']}."
        if measure.is_counter:
            yield (
                f"That sets it beside those at its own table, whose {measure.name} it changes too. "
                f"To learn which of the two has fewer {measure.name} among the same rivals, "
                "name those with --against."
            )
    else:
        row = table.iloc[0].copy()
        if partner := tables.partner_in(record, row["agent"], measure):
            row["agent"] = f"the pair of {row['agent']} and {partner}"
        result = f"{_result_of(row, measure, noun)}, {_against_share(row, measure)}."
        if level := tables.level_with_the_first(record, measure):
            yield (
                f"By {measure.name}, no agent is shown to be ahead: {row['agent']} can't be told "
                f"from {listing(level, 'or', most=3)} yet."
            )
            yield f"With the best figure so far, {row['agent']} {result}"
        elif len(table) > 1:
            yield f"By {measure.name}, {row['agent']} leads: it {result}"
        else:
            yield f"Against the panel, {row['agent']} {result}"
        if cell.mode == "simulate":
            yield "The seats were fixed, so this mixes skill with the advantage of a seat."
        elif not cell.panel:
            yield from _pairwise(record, row["agent"], list(table["agent"]))


def on_counters(record: CellRecord) -> Iterator[str]:
    """Who does best by each counter, whatever the run is ranked by."""
    for measure in record.cell.measures:
        if not (measure.is_counter and measure.sign) or measure is record.plan.measure:
            continue
        first, *others = tables.in_order_of(record, measure)
        mean = tables.entrants(record).set_index("agent")[measure.columns[0]][first]
        deed = measure.phrase.format(mean=figure(mean, False), game=unit(record.cell.rules))
        if level := tables.level_with_the_first(record, measure):
            yield (
                f"Nobody is shown to have the fewest {measure.name}: {first} {deed}, and can't be "
                f"told from {listing(level, 'or', most=3)} yet."
            )
        elif others:
            gap, low, high = (part[0] for part in tables.gaps_to_the_first(record, measure))
            yield (
                f"{first} has the fewest {measure.name}: it {deed}, which is "
                f"{figure(gap, False)} fewer than {others[0]} {interval(low, high, False)}."
            )


def _paired_finding(record: CellRecord) -> Iterator[str]:
    cell, measure = record.cell, record.plan.measure
    (first, second, _), rival = cell.names, cell.entrants[2].agent
    row = tables.paired_differences(record).iloc[0]
    means = tables.entrants(record)[measure.columns[0]]
    size, low, high = row[list(tables.DIFFERENCE)]
    if tables.always_alike(record):
        yield _never_apart(f"{first} and {second}")
        return
    if row["verdict"] == "undecided":
        yield f"By {measure.name}, {first} can't be told from {second} yet."
    else:
        yield f"By {measure.name}, {first} is {row['verdict']} than {second}."
    against = "Against" if record.unrepeatable else "On the same deals against"
    yield (
        f"{against} {rivals(rival, cell.rules, cell.players)}, "
        f"its {measure.label} is {figure(means[0], measure.is_rate)} and the other's "
        f"{figure(means[1], measure.is_rate)}: a difference of "
        f"{figure(size, measure.is_rate, True)} {interval(low, high, measure.is_rate, True)}."
    )


def _pairwise(record: CellRecord, leader: str, order: list[str]) -> Iterator[str]:
    pairs = tables.pairs(record)
    beaten = {
        *pairs[(pairs["agent"] == leader) & (pairs["verdict"] == "better")]["rival"],
        *pairs[(pairs["rival"] == leader) & (pairs["verdict"] == "worse")]["agent"],
    }
    others = [name for name in order[1:] if name not in beaten]
    if others:
        listed = listing(others, "or", most=3)
        yield (
            f"In games won head to head, it has not been shown to beat {listed}, allowing for the "
            "number of pairings."
        )
    else:
        yield "In games won head to head, it beats every other agent."
    for cycle in tables.cycles(record)[:3]:
        yield f"There is a cycle: {' beats '.join([*cycle, cycle[0]])}."


def caveats(record: CellRecord) -> Iterator[str]:
    plan, noun = record.plan, unit(record.cell.rules)
    counts = tables.outcomes(record)
    for outcome in ("blocked", "capped"):
        if counts[outcome]:
            part = share(counts[outcome] / sum(counts.values()))
            yield f"{counted(counts[outcome], noun)} ({part}) ended {outcome}, with no winner."
    yield from on_unfinished_hands([record])
    reason = record.reason_to_stop
    if reason is None:
        yield "The run is not finished: the same command goes on with it."
    elif reason == "decided":
        yield "It stopped as soon as that was known, with intervals that allow for such a stop."
    elif reason == "margin":
        yield f"It stopped because any difference is within the margin of {plan.margin:g}."
    elif reason == "games" and plan.stops_early:
        yield f"It reached the cap on {plural(noun)} before its stopping rule was met."


def on_unfinished_hands(records: Sequence[CellRecord]) -> Iterator[str]:
    """A match is won though few of its hands were, and a game though some never got out."""
    matches = [record for record in records if record.cell.rules.is_match]
    counted_cells = [hands for hands in map(tables.unfinished_hands, matches) if hands]
    for outcome in ("blocked", "capped"):
        if number := sum(tables.cut_short(record).get(outcome, 0) for record in records):
            part = share(number / sum(each.games for each in records if each.cell.rules.play_on))
            yield (
                f"{counted(number, 'game')} ({part}) had a winner but ended {outcome}, cut short "
                "before all were out. Those still in were placed by their numbers of cards."
            )
    for outcome in ("blocked", "capped"):
        if number := sum(hands[outcome] for hands in counted_cells):
            part = share(number / sum(hands["played"] for hands in counted_cells))
            yield f"{counted(number, 'hand')} ({part}) ended {outcome}, with no winner."


def lengths(record: CellRecord) -> str:
    value, counts = tables.overall(record)["value"], tables.outcomes(record)
    text = f"Turns: mean {value['mean_turns']:,.1f}, median {value['median_turns']:,.0f}"
    unfinished = 0 < counts["won"] < sum(counts.values())
    text += f", mean when finished {value['mean_turns_finished']:,.1f}." if unfinished else "."
    if "mean_hands" in value:
        text += f" Hands: mean {value['mean_hands']:,.1f}."
    if IN_DETAIL in record.cell.measures:
        name = IN_DETAIL.name
        text += f" {name.capitalize()} a seat: mean {value[f'{name}_per_seat']:,.1f}"
        text += f", median {value[f'median_{name}']:,.0f}"
        when_finished = f", mean when finished {value[f'{name}_per_seat_finished']:,.1f}"
        text += f"{when_finished}." if unfinished else "."
    hands = tables.unfinished_hands(record)
    if not record.cell.rules.is_match:
        endings = hands or counts
        return f"{text} Blocked: {endings['blocked']:,}. Capped: {endings['capped']:,}."
    blocked, capped = (f"{hands[key]:,}" if hands else "unknown" for key in ("blocked", "capped"))
    text += f" Blocked hands: {blocked}. Capped hands: {capped}."
    return f"{text} Capped matches: {counts['capped']:,}."


def units(measure: Measure) -> str:
    return "places" if measure is PLACE else measure.name


def unit_of(measure: Measure, rules: Rules) -> str:
    """That of a gain or a cost."""
    noun = unit(rules)
    return f"wins in 100 {plural(noun)}" if measure.is_rate else f"{units(measure)} a {noun}"


def amount(size: float, measure: Measure, digits: int = 1) -> str:
    """A gain or a cost in that unit, with so many decimals if it is wins."""
    if not math.isfinite(size):
        return "?"
    return f"{100 * size:z.{digits}f}" if measure.is_rate else f"{size:z,.{digits + 1}f}"


def with_margin(value: float, low: float, high: float) -> str:
    reach = max(high - value, value - low)
    return f"{figure(value, False)} +/- {figure(max(reach, 0.01), False)}"


def change(size: float, low: float, high: float, measure: Measure) -> str:
    """A difference with its interval, for a table."""
    return f"{figure(size, measure.is_rate, True)} ({span(low, high, measure.is_rate, True)})"


def figures(table: pd.DataFrame, labels: Sequence[str]) -> dict[str, list[str]]:
    """The columns to print for a table of entrants or seats."""
    columns = {label: [str(value) for value in table[label]] for label in labels}
    for measure in (each for each in MEASURES.values() if each.columns[0] in table):
        rows = table[list(measure.columns)].to_numpy()
        if measure.is_rate:
            columns["win rate"] = [figure(row[0], True) for row in rows]
            columns["95% interval"] = [span(row[1], row[2], True) for row in rows]
        else:
            columns[measure.name] = [with_margin(*row) for row in rows]
        if measure is PLACE and "last_rate" in table:
            columns["last"] = [figure(rate, True) for rate in table["last_rate"]]
    return columns


def main_table(record: CellRecord) -> dict[str, list[str]]:
    cell = record.cell
    if cell.mode == "simulate":
        return figures(tables.seats(record), ["seat", "agent"])
    table = tables.standings(record)
    columns = figures(table, ["agent"])
    if not cell.has_one_verdict:
        elo = tables.elo(record).set_index("agent").loc[table["agent"]].to_numpy()
        columns["Elo"] = [
            f"{rating:.0f} +/- {math.ceil(high - rating) if math.isfinite(high) else '?'}"
            for rating, _, high in elo
        ]
    if cell.has_alternatives and not cell.has_one_verdict:
        gaps = zip(*tables.gaps_to_the_first(record, record.plan.measure), strict=True)
        columns["less the first"] = ["", *(change(*gap, record.plan.measure) for gap in gaps)]
    return columns


def absentees(plan: Plan, title_of: Callable[[str], str] = str) -> list[str]:
    """A line for each agent that failed, and for each hand-in that was not entered."""

    def in_short(reason: str) -> str:
        first, *later = reason.splitlines() or [""]
        return " ".join([first, *(line for line in later if line.startswith("It was at "))])

    return [
        f"Disqualified {title_of(failure.agent)}: {in_short(failure.reason)}"
        for failure in plan.disqualified
    ] + [f"Not entered: {path}. {reason}" for path, reason in plan.not_entered.items()]
