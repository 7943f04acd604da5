"""A review in sentences, and as columns of text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from cardsim.results import wording
from cardsim.results.review.costs import costs_by
from cardsim.rules import Rules
from cardsim.rules.measures import PLACE, Measure
from cardsim.rules.options import pack_of
from cardsim.rules.words import unit
from cardsim.runs.storing.record import CellRecord
from cardsim.stats.intervals import ALPHA
from cardsim.support.text import figure, listing, plural

_DECISIONS = {
    "play": "the choice of card",
    "name_suit": "naming a suit",
    "give_drink": "giving a drink",
    "pick_rule": "picking a rule",
    "swap_with": "swapping hands",
    "challenge": "accepting or challenging",
}
_HEADS = {"hand_size": "its own cards", "next_hand_size": "the next player's cards"}


def label(group: str) -> str:
    return _DECISIONS.get(group, group).removeprefix("the ")


def unit_of(record: CellRecord) -> str:
    measure, noun = record.plan.measure, unit(record.cell.rules)
    return "points of win rate" if measure.is_rate else f"{_plural_of(measure)} a {noun}"


def _plural_of(measure: Measure) -> str:
    return "places" if measure is PLACE else measure.name


def _amount(cost: float, measure: Measure) -> str:
    if not pd.notna(cost) or abs(cost) == float("inf"):
        return "?"
    return f"{100 * cost:z.1f}" if measure.is_rate else f"{cost:z,.2f}"


def _span(row: Any, measure: Measure, sign: int = 1) -> str:
    low, high = sorted((sign * row["low"], sign * row["high"]))
    return f"{_amount(low, measure)} to {_amount(high, measure)}"


def _cost(row: Any, measure: Measure, sign: int = 1) -> str:
    return f"{_amount(sign * row['cost'], measure)} ({_span(row, measure, sign)})"


def opening(
    record: CellRecord, reference: str, means: tuple[float, float], rows: pd.DataFrame
) -> Iterator[str]:
    cell, measure, noun = record.cell, record.plan.measure, unit(record.cell.rules)
    agent, rival = (entrant.agent for entrant in cell.entrants)
    own, usual = (figure(mean, measure.is_rate) for mean in means)
    result = measure.phrase.format(mean=own, game=noun, games=plural(noun))
    rivals = wording.rivals(rival, cell.players)
    yield f"Against {rivals}, {agent} {result}. For {reference} in its seat, that is {usual}."
    if (rows["departure"] == "agrees").all():
        yield f"It made the same move as {reference} at every decision, so these games show no gap."
        return
    gap = costs_by(rows, [], record).iloc[0]
    sign = -1 if gap["high"] < 0 else 1
    size = f"{_amount(sign * gap['cost'], measure)} {unit_of(record)}"
    size += f" (95% interval {_span(gap, measure, sign)})"
    if gap["low"] > 0 or gap["high"] < 0:
        yield f"The gap is {size}." if sign > 0 else f"So it is ahead of {reference}, by {size}."
    else:
        yield f"The gap, {size}, can't be told from zero yet."
    decisions = costs_by(rows, [rows["decision"]], record).to_dict("records")
    if len(decisions) > 1:
        parts = [f"{_DECISIONS[row['decision']]} costs {_cost(row, measure)}" for row in decisions]
        yield f"By decision, {listing(parts)}."
    yield from _habits(record, reference, rows[rows["departure"] != "agrees"])


def _habits(record: CellRecord, reference: str, rows: pd.DataFrame) -> Iterator[str]:
    """Name only the departures whose cost is shown, allowing for their number."""
    measure, kinds = record.plan.measure, rows["departure"]
    table = costs_by(rows, [kinds], record)
    strict = costs_by(rows, [kinds], record, ALPHA / len(table))
    losses = table[strict["low"] > 0].sort_values("cost", ascending=False).to_dict("records")
    for rank, row in enumerate(losses[:3]):
        start = "It also loses" if rank else "It loses"
        if not rank and _is_the_greatest(record, rows, row["departure"]):
            start = "Most is lost"
        unlike = "" if rank else f", unlike {reference}"
        yield f"{start} where it {row['departure']}{unlike}: {_cost(row, measure)}."
    for row in table[strict["high"] < 0].nsmallest(1, "cost").to_dict("records"):
        yield f"It gains where it {row['departure']}: {_cost(row, measure, -1)}."
    if not (losses or (strict["high"] < 0).any()):
        yield (f"No one way of departing from {reference} is shown to cost anything yet.")


def _is_the_greatest(record: CellRecord, rows: pd.DataFrame, departure: str) -> bool:
    """Whether it is shown to cost more than each other departure, deal by deal."""
    rows = rows.groupby(["departure", "deal"], observed=True)["cost"].sum().reset_index()
    kinds = rows["departure"]
    leads = (
        rows.assign(cost=rows["cost"] * ((kinds == departure) * 1 - (kinds == other)))
        for other in set(kinds.unique()) - {departure}
    )
    return all(costs_by(lead, [], record)["low"].iloc[0] > 0 for lead in leads)


def cost_columns(table: pd.DataFrame, kind: str, record: CellRecord) -> dict[str, list[str]]:
    rows, measure = table.to_dict("records"), record.plan.measure
    return {
        _HEADS.get(kind, kind): [label(row[kind]) for row in rows],
        f"times a {unit(record.cell.rules)}": [
            f"{row['decisions'] / record.games:.2f}" for row in rows
        ],
        "cost": [_amount(row["cost"], measure) for row in rows],
        "95% interval": [_span(row, measure) for row in rows],
    }


def _top(row: Any, rules: Rules) -> str:
    """The top card, with the suit that was named for it. An earlier release's row has no view."""
    if (view := row["view"]) is None:
        top = pack_of(rules).find(row["top"])
        named = row["suit"] if top and top.is_wild and row["decision"] != "name_suit" else None
    elif view.suit_before:
        named = f"{view._named_suit()}, after {view.suit_before}"
    else:
        named = view._named_suit()
    return f"{row['top']} ({named})" if named else str(row["top"])


def mistake_columns(mistakes: pd.DataFrame, measure: Measure, rules: Rules) -> dict[str, list[str]]:
    rows = mistakes.to_dict("records")
    return {
        "hand": [row["hand"] for row in rows],
        "top": [_top(row, rules) for row in rows],
        "others' cards": [row["others"] for row in rows],
        "move": [row["move"] for row in rows],
        "better": [row["better_move"] for row in rows],
        "cost": [_cost(row, measure) for row in rows],
    }


def mistakes_as_text(
    mistakes: pd.DataFrame, measure: Measure, rules: Rules, games: bool = True
) -> str:
    """Each as a position. With `games`, each is also given its game's number."""
    chance = f"points of the chance to win the {unit(rules)}"
    scale, lines = chance if measure.is_rate else _plural_of(measure), []
    for row in mistakes.to_dict("records"):
        when = f"Game {row['game']}, turn" if games else "Turn"
        form = {
            "name_suit": "naming {}",
            "give_drink": "a drink for {}",
            "pick_rule": '"{}"',
            "swap_with": "swapping with {}",
        }
        made = form.get(row["decision"], "{}").format(row["move"])
        lines += [
            f"{when} {row['turn']}: {made} cost {_cost(row, measure)}. "
            f"Better: {row['better_move']}.",
            f"  {row['hand']} on {_top(row, rules)}. Others' cards: {row['others']}.",
        ]
    return "\n".join([f"The worst mistakes, in {scale}:", *lines]) if lines else ""
