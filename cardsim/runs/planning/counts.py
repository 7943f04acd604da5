"""What a cell counts, by name. Its manifest keeps these lists, and its sums are laid out by them.

So a new figure needs no new format. A folder that lacks its name goes on without it, and has it as
unknown.
"""

from typing import Annotated, Self

from pydantic import Field, model_validator

from cardsim.rules import Rules
from cardsim.rules.measures import IN_DETAIL, MEASURES, PLACE, Measure, measures_of
from cardsim.support.stored import Stored, Text

OF_EVERY_TABLE = ("turns", "finished_turns", "blocked", "capped", "hands")
OF_HANDS = ("blocked_hands", "capped_hands")
IN_FINISHED_GAMES = f"finished_{IN_DETAIL.name}"
CAME_LAST = "came_last"

Names = Annotated[tuple[Text, ...], Field(max_length=64)]


class Counts(Stored):
    table: Names
    """The ratios of the table as a whole."""
    group: Names
    """The ratios that each entrant and each seat has."""
    histograms: Names
    """The measures whose spread is kept for each entrant."""

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        if any(len(set(names)) < len(names) for _, names in self):
            raise ValueError("a count is listed twice")
        return self

    def has(self, measure: Measure) -> bool:
        """Whether all of a measure's counts are here."""
        return not _of_measures([measure]).beyond(self)

    def beyond(self, other: "Counts") -> list[str]:
        """The names that are here, and not in the other."""
        return [name for part, names in self for name in names if name not in getattr(other, part)]


def edge_name(measure: Measure) -> str:
    return f"{measure.name}_edge"


def counts_for(rules: Rules) -> Counts:
    """What a new run counts under these rules."""
    return _counts(measures_of(rules), has_hidden_endings=rules.is_match or rules.play_on)


def _counts(measures: list[Measure], has_hidden_endings: bool) -> Counts:
    """An ending is hidden where there is a winner although play was blocked or capped."""
    counts = _of_measures(measures)
    table = (*OF_EVERY_TABLE, *counts.table, *(OF_HANDS if has_hidden_endings else ()))
    return counts.model_copy(update={"table": table})


def _of_measures(measures: list[Measure]) -> Counts:
    group: list[str] = []
    for measure in measures:
        group += [measure.name, edge_name(measure)] if measure.sign else [measure.name]
    if PLACE in measures:
        group.append(CAME_LAST)
    if IN_DETAIL in measures:
        group.append(IN_FINISHED_GAMES)
    return Counts(
        table=tuple(measure.name for measure in measures if measure.is_counter),
        group=tuple(group),
        histograms=tuple(measure.name for measure in measures if not measure.is_rate),
    )


KNOWN_COUNTS = _counts(list(MEASURES.values()), has_hidden_endings=True)
