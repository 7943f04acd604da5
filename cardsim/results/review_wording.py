"""A review in sentences, and as columns of text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results import wording
from cardsim.results.review_costs import costs_by
from cardsim.rules import Rules
from cardsim.rules.cards import Card, spell
from cardsim.rules.measures import Measure
from cardsim.rules.words import unit
from cardsim.runs.record import CellRecord
from cardsim.stats.intervals import ALPHA
from cardsim.support.text import figure, listing, plural

if TYPE_CHECKING:
    from cardsim.games.view import View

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
    return "points of win rate" if measure.is_rate else f"{measure.name} a {noun}"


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
    for place, row in enumerate(losses[:3]):
        start = "It also loses" if place else "It loses"
        if not place and _is_the_greatest(record, rows, row["departure"]):
            start = "Most is lost"
        unlike = "" if place else f", unlike {reference}"
        yield f"{start} where it {row['departure']}{unlike}: {_cost(row, measure)}."
    for row in table[strict["high"] < 0].nsmallest(1, "cost").to_dict("records"):
        yield f"It gains where it {row['departure']}: {_cost(row, measure, -1)}."
    if not (losses or (strict["high"] < 0).any()):
        yield f"No one way of departing from {reference} is shown to cost anything yet."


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


def position(view: "View") -> dict[str, Any]:
    """What a mistake's position has to be set up again, or understood."""
    return {
        "seat": view.seat,
        "hand": spell(view.hand),
        "top": str(view.top),
        "suit": view.suit,
        "hand_sizes": view.hand_sizes,
        "others": _others(view),
    }


def _others(view: "View") -> str:
    """The others' hand sizes, with what the play has shown of at least half of a hand."""
    lacking, parts = view._as_batch()._off_suit()[0], []
    for seat in view._rivals():
        offset, size = (seat - view.seat) % view.players, view.hand_sizes[seat]
        limits = [
            f"no {suit}" if count >= size else f"at most {size - count} in {suit}"
            for suit, count in zip(view.rules.suits, lacking[offset].tolist(), strict=True)
            if 2 * count >= size
        ]
        if len(possible := _possible(view, seat)) <= size + 2:
            limits = [spell(possible) if len(possible) == size else f"among {spell(possible)}"]
        parts.append(f"seat {seat} has {size}" + (f" ({listing(limits)})" if limits else ""))
    return ", ".join(parts)


def _possible(view: "View", seat: int) -> list[Card]:
    """The unseen cards that a seat may hold. Once the stock has run out, they can be very few."""
    record = view._records[view._row]
    covers_hand = record["clue_sizes"][seat] >= view.hand_sizes[seat]
    ruled_out = record["clue_cards"][seat][covers_hand]
    return [card for card in view.unseen if not (ruled_out >> card.id & 1).any()]


def _top(view: "View") -> str:
    named = view._named_suit()
    if view.suit_before:
        named = f"{named}, after {view.suit_before}"
    return f"{view.top} ({named})" if named else str(view.top)


def mistake_columns(mistakes: pd.DataFrame, measure: Measure) -> dict[str, list[str]]:
    rows = mistakes.to_dict("records")
    return {
        "hand": [spell(row["view"].hand) for row in rows],
        "top": [_top(row["view"]) for row in rows],
        "others' cards": [_others(row["view"]) for row in rows],
        "move": [row["move"] for row in rows],
        "better": [row["better_move"] for row in rows],
        "cost": [_cost(row, measure) for row in rows],
    }


def mistakes_as_text(
    mistakes: pd.DataFrame, measure: Measure, rules: Rules, games: bool = True
) -> str:
    """Each as a position. With `games`, each is also given its game's number."""
    chance = f"points of the chance to win the {unit(rules)}"
    scale, lines = chance if measure.is_rate else measure.name, []
    for row in mistakes.to_dict("records"):
        view, place = row["view"], f"Game {row['game']}, turn" if games else "Turn"
        form = {
            "name_suit": "naming {}",
            "give_drink": "a drink for {}",
            "pick_rule": '"{}"',
            "swap_with": "swapping with {}",
        }
        made = form.get(row["decision"], "{}").format(row["move"])
        lines += [
            f"{place} {row['turn']}: {made} cost {_cost(row, measure)}. "
            f"Better: {row['better_move']}.",
            f"  {spell(view.hand)} on {_top(view)}. Others' cards: {_others(view)}.",
        ]
    return "\n".join([f"The worst mistakes, in {scale}:", *lines]) if lines else ""
