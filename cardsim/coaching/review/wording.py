"""A review in sentences, as columns of text, and as positions to draw."""

import tomllib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import pandas as pd

from cardsim.agents.tips.tip import KEEP_WILDS, read_tip, stand_in_for
from cardsim.coaching.review.decisions import costs_by
from cardsim.engine.decisions import DECISIONS
from cardsim.results import wording
from cardsim.rules import Rules
from cardsim.rules.declarations import in_terms_of
from cardsim.rules.measures import Measure
from cardsim.rules.options import pack_of
from cardsim.rules.positions import BAD, GOOD, Example, Mark, Position
from cardsim.rules.words import unit
from cardsim.runs.storing.folder import CellRecord
from cardsim.stats.intervals import ALPHA
from cardsim.support.text import figure, listing, plural

if TYPE_CHECKING:
    from cardsim.coaching.review.suggestions import Suggestion

METHOD = [
    "A decision's cost is what the reference would get by taking over just before it, less what it "
    "would get by taking over just after. The costs add up to the whole gap. They are means for "
    "each game played, with 95% intervals taken across deals.",
    "A tip is suggested if the agent loses at the decisions where the reference follows it and the "
    "agent doesn't. Its gain comes from new games against save-the-eight, in which it was added to "
    "the agent's own list of tips, or else to that of a simple player.",
    "The worst mistakes were picked from a sample of the early moves unlike the reference's. "
    "Each was played out over hidden hands that agree with what the agent could see, and then "
    "measured again in new ones. So neither hindsight nor luck has chosen them.",
]
_HABITS = {each.departure: f"choosing badly in {each.activity}" for each in DECISIONS.values()} | {
    "names another suit": "naming the wrong {suit}",
    "challenges": "challenging when it should accept",
    "accepts": "accepting a wild that it should challenge",
    "draws": "drawing when it should lay a card",
    "passes": "passing when it should lay a card",
    "lays a card": "laying a card that it should keep",
    "spends a wild": "spending {a_wild} too early",
    "keeps a wild": "holding on to {a_wild} for too long",
    "attacks": "using a skip or a penalty card too early",
    "holds back an attack": "holding back a skip or a penalty card",
    "stays in the suit": "following {suit} when a change is better",
    "leaves the suit": "changing the {suit} when following is better",
    "lays another wild": "picking the wrong one of its {wilds}",
    "lays another card of the suit": "picking the wrong card of the {suit}",
    "changes to another suit": "changing to the wrong {suit}",
}
"""Each departure from the reference, for when it is shown to cost something."""
_HEADS = {
    "hand_size": "its own cards",
    "next_hand_size": "the next player's cards",
    "departure": "beside the reference, it",
}
_LABELS = {
    "lays a card": "lays a card, and doesn't draw",
    "changes to another suit": "changes to a different suit",
}
_DEEDS = {"draw": "drawing", "pass": "passing", "accept": "accepting", "challenge": "challenging"}


def _activity(decision: str, rules: Rules) -> str:
    return in_terms_of(rules, DECISIONS[decision].activity)


def label(group: str, rules: Rules) -> str:
    if group in DECISIONS:
        return _activity(group, rules).removeprefix("the ")
    return in_terms_of(rules, _LABELS.get(group, group).replace("suit", "{suit}"))


def _made(row: Any) -> str:
    move = row["move"]
    return _DEEDS.get(move) or DECISIONS[row["decision"]].move.format(move)


def _as_subject(move: str) -> str:
    """A move such as "8S, naming clubs" needs a second comma before the verb."""
    return f"{move}," if ", " in move else move


def unit_of(record: CellRecord) -> str:
    return wording.unit_of(record.plan.measure, record.cell.rules)


def _span(row: Any, measure: Measure, sign: int = 1) -> str:
    low, high = sorted((sign * row["low"], sign * row["high"]))
    return f"{wording.amount(low, measure)} to {wording.amount(high, measure)}"


def cost_of(row: Any, measure: Measure, sign: int = 1) -> str:
    return f"{wording.amount(sign * row['cost'], measure)} ({_span(row, measure, sign)})"


def _with_unit(row: Any, measure: Measure, unit: str, sign: int = 1) -> str:
    return f"{wording.amount(sign * row['cost'], measure)} {unit} ({_span(row, measure, sign)})"


def opening(
    record: CellRecord, reference: str, means: tuple[float, float], rows: pd.DataFrame
) -> Iterator[str]:
    cell, measure, noun = record.cell, record.plan.measure, unit(record.cell.rules)
    agent, rival = (entrant.agent for entrant in cell.entrants)
    own, usual = (figure(mean, measure.is_rate) for mean in means)
    result = measure.phrase.format(mean=own, game=noun, games=plural(noun))
    rivals = wording.rivals(rival, cell.rules, cell.players)
    yield f"Against {rivals}, {agent} {result}. For {reference} in its seat, that is {usual}."
    if (rows["departure"] == "agrees").all():
        yield f"It made the same move as {reference} at every decision, so these games show no gap."
        return
    gap = costs_by(rows, [], record).iloc[0]
    sign = -1 if gap["high"] < 0 else 1
    size = f"{wording.amount(sign * gap['cost'], measure)} {unit_of(record)}"
    size += f" (95% interval {_span(gap, measure, sign)})"
    if gap["low"] > 0 or gap["high"] < 0:
        yield f"The gap is {size}." if sign > 0 else f"So it is ahead of {reference}, by {size}."
    else:
        yield f"The gap, {size}, can't be told from zero yet."
    decisions = costs_by(rows, [rows["decision"]], record).to_dict("records")
    if len(decisions) > 1:
        parts = [
            f"{_activity(row['decision'], cell.rules)} "
            f"{'gains' if row['cost'] < 0 else 'costs'} "
            f"{cost_of(row, measure, -1 if row['cost'] < 0 else 1)}"
            for row in decisions
        ]
        yield f"By decision, {listing(parts)}."
    yield from _habits(record, reference, rows[rows["departure"] != "agrees"])


def _habits(record: CellRecord, reference: str, rows: pd.DataFrame) -> Iterator[str]:
    """Name only the departures whose cost is shown, allowing for their number."""
    measure, kinds = record.plan.measure, rows["departure"]
    table = costs_by(rows, [kinds], record)
    strict = costs_by(rows, [kinds], record, ALPHA / len(table))
    losses = table[strict["low"] > 0].sort_values("cost", ascending=False).to_dict("records")
    for rank, row in enumerate(losses[:3]):
        habit = in_terms_of(record.cell.rules, _HABITS[row["departure"]])
        cost = _with_unit(row, measure, unit_of(record))
        if not rank and _is_the_greatest(record, rows, row["departure"]):
            yield f"Its costliest habit is {habit}, which costs {cost}."
        else:
            yield f"{habit[0].upper()}{habit[1:]} costs {cost}."
    for row in table[strict["high"] < 0].nsmallest(1, "cost").to_dict("records"):
        gain = _with_unit(row, measure, unit_of(record), -1)
        deed = label(row["departure"], record.cell.rules)
        yield f"It does better than {reference} where it {deed}, by {gain}."
    if not (losses or (strict["high"] < 0).any()):
        yield "These games were too few to say which habit costs most."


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
        _HEADS.get(kind, kind): [label(row[kind], record.cell.rules) for row in rows],
        f"times a {unit(record.cell.rules)}": [
            f"{row['decisions'] / record.games:.2f}" for row in rows
        ],
        "cost": [wording.amount(row["cost"], measure) for row in rows],
        "95% interval": [_span(row, measure) for row in rows],
    }


def worth_of(suggestion: Any, record: CellRecord) -> str:
    """A stored review may know only what the moves against the tip cost."""
    measure, unit = record.plan.measure, unit_of(record)
    if pd.isna(suggestion["gain"]):
        return f"The moves that went against this cost {_with_unit(suggestion, measure, unit)}"
    gain = {key: suggestion[f"gain_{key}"] for key in ("low", "high")} | {
        "cost": suggestion["gain"]
    }
    whom = "a player who saves wilds" if _follows_keeping_wilds(suggestion) else "a random player"
    whom = "this list" if pd.notna(suggestion["place"]) else whom
    verb = "gained" if measure.sign > 0 else "saved"
    return f"In a trial, {whom} {verb} {_with_unit(gain, measure, unit)} by adding this tip"


def _follows_keeping_wilds(suggestion: Any) -> bool:
    tip = read_tip(tomllib.loads(f"tip = {suggestion['tip']}")["tip"])
    return KEEP_WILDS in stand_in_for(tip)


def how_to_add(suggestion: Any) -> str:
    if pd.notna(suggestion["place"]):
        return f"Make it tip {suggestion['place']} of the list: {suggestion['tip']}"
    after = f", to go after {KEEP_WILDS}" if _follows_keeping_wilds(suggestion) else ""
    return f"As a tip{after}: {suggestion['tip']}"


def suggestions_as_text(suggestions: pd.DataFrame, record: CellRecord) -> str:
    lines = []
    for number, row in enumerate(suggestions.to_dict("records"), 1):
        details = f"{worth_of(row, record)}.", row["example"], how_to_add(row)
        lines += [f"{number}. {row['sentence']}", *(f"   {line}" for line in details)]
    return "\n".join(["What to change:", *lines]) if lines else ""


def named_suit(row: Any, rules: Rules) -> str | None:
    """The suit that was named for a mistake's top card. An earlier release's row has no view."""
    if row["view"] is not None:
        return cast(str | None, row["view"]._named_suit())
    top = pack_of(rules).find(row["top"])
    return row["suit"] if top and top.is_wild and row["decision"] != "name_suit" else None


def _top(row: Any, rules: Rules) -> str:
    named = named_suit(row, rules)
    if row["view"] is not None and row["view"].suit_before:
        named = f"{named}, laid on {row['view'].suit_before}"
    return f"{row['top']} ({named})" if named else str(row["top"])


def scale_of(measure: Measure, rules: Rules) -> str:
    """The unit of one move's cost."""
    chance = f"wins in 100 {plural(unit(rules))} from that position"
    return chance if measure.is_rate else f"expected {wording.units(measure)}"


def moment(row: Any, rules: Rules, with_game: bool = True) -> str:
    parts = [f"{unit(rules)} {row['game']}"] if with_game else []
    if rules.is_match and row["hand_number"] is not None:
        parts.append(f"hand {row['hand_number'] + 1}")
    return ", ".join([*parts, f"turn {row['turn']}"]).capitalize()


def at_the_mistake(row: Any, measure: Measure, rules: Rules) -> str:
    made = _made(row)
    cost = _with_unit(row, measure, scale_of(measure, rules))
    return f"The move made here was {made}, which cost {cost}. {_better(row)}"


def _better(row: Any) -> str:
    move = _as_subject(_DEEDS.get(row["better_move"]) or row["better_move"])
    move = move.capitalize() if move.isalpha() and move.islower() else move
    return (
        f"{move} was better: {row['reason']}."
        if isinstance(row["reason"], str)
        else f"{move} was better."
    )


def mistakes_as_text(
    mistakes: pd.DataFrame, measure: Measure, rules: Rules, games: bool = True
) -> str:
    """Each as a position. With `games`, each is also given its game's number."""
    lines = []
    for row in mistakes.to_dict("records"):
        made = _as_subject(_made(row))
        lines += [
            f"{moment(row, rules, games)}: {made} cost {cost_of(row, measure)}. {_better(row)}",
            f"  Holding {row['hand']} on {_top(row, rules)}. Others' cards: {row['others']}.",
        ]
    heading = f"The worst mistakes, in {scale_of(measure, rules)}:"
    return "\n".join([heading, *lines]) if lines else ""


class Replay(NamedTuple):
    """A mistake's game, as a replay page shows it."""

    frames: list[dict[str, Any]]
    names: list[str]
    start: int
    seat: int


def of_suggestions(suggestions: "Sequence[Suggestion]", record: CellRecord) -> list[Example]:
    return [
        Example(
            each.figures["sentence"],
            worth_of(each.figures, record),
            each.example,
            how_to_add(each.figures),
        )
        for each in suggestions
    ]


def of_mistakes(
    mistakes: pd.DataFrame, record: CellRecord, replays: Sequence[Replay]
) -> list[Example]:
    from cardsim.games.replay import render

    measure, rules, examples = record.plan.measure, record.cell.rules, []
    for number, row in enumerate(mistakes.to_dict("records")):
        made = _made(row)
        cost = f"The move made, {made}, cost {_with_unit(row, measure, scale_of(measure, rules))}"
        headline = f"{moment(row, rules)}. {_better(row)}"
        example = Example(headline, cost, _position(row, rules))
        if replays:  # The folders of earlier releases have none.
            frames, names, start, seat = replays[number]
            example = example._replace(replay=render(frames, names, rules, start, seat))
        examples.append(example)
    return examples


def _position(row: Any, rules: Rules) -> Position:
    pack, view = pack_of(rules), row["view"]
    marks = [Mark(row["move"], "played", BAD), Mark(row["better_move"], "better", GOOD)]
    notes = [f"The agent is in seat {row['seat']}. Others' cards: {row['others']}."]
    notes += view._situation() if view else []
    notes += [f"The last moves: {row['last_moves']}"] if row["last_moves"] else []
    hand, (top,) = view.hand if view else pack.parse(row["hand"]), pack.parse(row["top"])
    return Position(rules, hand, top, named_suit(row, rules), marks, notes)
