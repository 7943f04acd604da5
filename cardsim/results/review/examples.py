"""A review's suggestions and mistakes as positions to draw."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from cardsim.results.review import wording
from cardsim.rules import Rules
from cardsim.rules.options import pack_of
from cardsim.rules.positions import BAD, GOOD, Example, Mark, Position
from cardsim.runs.storing.record import CellRecord

if TYPE_CHECKING:
    from cardsim.results.review.suggestions import Suggestion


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
            wording.loss_from(each.figures, record),
            each.example,
            wording.how_to_add(each.figures),
        )
        for each in suggestions
    ]


def of_mistakes(
    mistakes: pd.DataFrame, record: CellRecord, replays: Sequence[Replay]
) -> list[Example]:
    from cardsim.games.replay.page import render

    measure, rules, examples = record.plan.measure, record.cell.rules, []
    for number, row in enumerate(mistakes.to_dict("records")):
        cost = f"It cost {wording.cost_of(row, measure)} {wording.scale_of(measure, rules)}"
        headline = (
            f"{wording.moment(row, rules)}: {row['better_move']} was better than {row['move']}."
        )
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
    notes += view._owed_in_words() if view else []
    notes += [f"The last moves: {row['last_moves']}"] if row["last_moves"] else []
    hand, (top,) = view.hand if view else pack.parse(row["hand"]), pack.parse(row["top"])
    return Position(rules, hand, top, wording.named_suit(row, rules), marks, notes)
