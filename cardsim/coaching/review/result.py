"""What a review gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.coaching.review import wording
from cardsim.coaching.review.decisions import Details, costs_by, size_classes
from cardsim.results.base import Part, Played, sentences, sheet
from cardsim.results.estimates import Keys, groups_of, listed_keys
from cardsim.results.wording import heading
from cardsim.rules.positions import Example, drawn_list
from cardsim.runs.storing.folder import CellRecord
from cardsim.support.errors import CardsimError, one_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cardsim.agents.loading import AgentLike
    from cardsim.coaching.review.suggestions import Departures, PlacedTip, Suggestion
    from cardsim.games.game import Game


KINDS = {
    "departure": "how the move departs from the reference's",
    "decision": "decision",
    "hand_size": "the size of its own hand",
    "next_hand_size": "the size of the next player's hand",
}
"""The standard groupings, each with what it groups by."""
IN_THE_TEXT = ("departure", "decision")
_OF_A_SUGGESTION = [
    "tip", "place", "sentence", "gain", "gain_low", "gain_high", "decisions", "cost", "low", "high",
    "example", "game", "turn",
]  # fmt: skip


@dataclass(frozen=True)
class Findings:
    """What a review has beside its rows."""

    win_rate: float
    reference_win_rate: float
    mean: float
    """The agent's, in the review's measure."""
    caveats: Sequence[str]
    warnings: Sequence[str]


class Review(Played):
    """Where an agent loses to a reference in the same seat. Intervals are 95% ones, by deal.

    A cost is for each game played, in the review's measure, and a positive one is a loss. The costs
    of any grouping add up to the `gap`.
    """

    def __init__(
        self,
        record: CellRecord,
        findings: Findings,
        decisions: pd.DataFrame,
        mistakes: pd.DataFrame,
        details: Details | None = None,
    ) -> None:
        """A review that was read from its summary has no `details`."""
        assert record.plan.review is not None
        super().__init__([record])
        self._record, self._findings = record, findings
        self._reference, self._rollouts = record.plan.review.reference, record.plan.review.rollouts
        self._decisions, self._mistakes, self._details = decisions, mistakes, details
        self._tips: Sequence[PlacedTip] = ()
        """Those that it suggests."""
        self._replays: Sequence[wording.Replay] = ()
        """One for each mistake."""
        self._tables: dict[str, pd.DataFrame] = {}

    @property
    def win_rate(self) -> float:
        """The agent's share of its games."""
        return self._findings.win_rate

    @property
    def reference_win_rate(self) -> float:
        """The reference's, in the same seats and on the same deals."""
        return self._findings.reference_win_rate

    @property
    def gap(self) -> float:
        """How much better the reference does, in the review's measure."""
        return float(self._decisions["cost"].sum() / self.games)

    @property
    def low(self) -> float:
        """The lower end of the gap's interval."""
        return float(self._whole["low"].iloc[0])

    @property
    def high(self) -> float:
        """The upper end."""
        return float(self._whole["high"].iloc[0])

    @property
    def decisions(self) -> pd.DataFrame:
        """A row for each of the agent's decisions, with its cost. One alone is mostly luck.

        It has the `hand`, and each trait of both moves, as in `move_wild` and `reference_wild`.
        """
        return (
            self._decisions.join(self._details.table()) if self._details else self._decisions.copy()
        )

    @property
    def suggestions(self) -> pd.DataFrame:
        """Up to three tips that explain most of the cost, each with its gain and an example."""
        return pd.DataFrame([each.figures for each in self._suggestions], columns=_OF_A_SUGGESTION)

    @cached_property
    def _suggestions(self) -> "list[Suggestion]":
        return list(self._departures().suggestions(self._tips)) if self._tips else []

    def _departures(self) -> "Departures":
        from cardsim.coaching.review.suggestions import Departures

        assert self._details is not None
        return Departures(self._record, self._decisions, self._details)

    @property
    def by_decision(self) -> pd.DataFrame:
        """The cost of each kind of decision."""
        return self._standard("decision")

    @property
    def by_departure(self) -> pd.DataFrame:
        """The cost of each way in which moves depart from the reference's, greatest first."""
        return self._standard("departure")

    @property
    def by_hand_size(self) -> pd.DataFrame:
        """The cost by the size of the agent's hand."""
        return self._standard("hand_size")

    @property
    def by_next_hand_size(self) -> pd.DataFrame:
        """The cost by the size of the next player's hand."""
        return self._standard("next_hand_size")

    @property
    def mistakes(self) -> pd.DataFrame:
        """The worst few moves, each with a better one, its cost measured afresh, and the view."""
        return self._mistakes.copy()

    @property
    def warnings(self) -> list[str]:
        """Why the figures won't repeat with the same seed, if that is known."""
        return list(self._findings.warnings)

    def costs(self, by: Keys) -> pd.DataFrame:
        """The cost of each group of `decisions`, with its interval.

        Group by a column's name, by a function from the rows to a value for each, by an array or
        Series of such values, or by a list of these.
        """
        is_plain = all(
            isinstance(key, pd.Series) or (isinstance(key, str) and key in self._decisions)
            for key in listed_keys(by)
        )
        rows = self._decisions if is_plain else self.decisions
        return costs_by(self._decisions, groups_of(rows, by), self._record)

    @cached_property
    def _whole(self) -> pd.DataFrame:
        return self.costs([])

    def _standard(self, kind: str) -> pd.DataFrame:
        if kind not in self._tables:
            column = self._decisions[kind]
            table = self.costs(size_classes(column) if kind.endswith("size") else column)
            if kind == "departure":
                table = table[table[kind] != "agrees"]
                table = table.sort_values("cost", ascending=False, kind="stable")
            self._tables[kind] = table.astype({kind: str}).reset_index(drop=True)
        return self._tables[kind].copy()

    def _means(self) -> tuple[float, float]:
        """The agent's mean and the reference's, in the review's measure."""
        own = self._findings.mean
        return own, own + self._record.plan.measure.sign * self.gap

    def _sentences(self) -> list[str]:
        record, reference = self._record, self._reference.agent
        opening = list(wording.opening(record, reference, self._means(), self._decisions))
        if self._details and not self._tips and self.low > 0:
            opening = [*opening, "No one tip is shown to close this gap. More games may find one."]
        return [*opening, *self._findings.caveats, *self.warnings]

    def replay(self, game: int, agents: "Sequence[AgentLike]" = ()) -> "Game":
        """Play one of its games again. A loaded review needs any `agents` from no file."""
        self._replayable()
        return super().replay(game, agents)

    def _replayable(self) -> CellRecord:
        if self._details is None:
            raise CardsimError(
                "This review's folder holds too little to replay its games. "
                f"Make it again, with a new FOLDER:\n  {self.command} --out FOLDER"
            )
        return self._record

    def plot(self, kind: str = "departure", ax: "Axes | None" = None) -> "Axes":
        """Chart the costs by "departure", "decision", "hand_size" or "next_hand_size"."""
        from cardsim import charts

        kind, measure = one_of("plot", kind, KINDS), self._record.plan.measure
        table = self._standard(kind)
        table = table if len(table) else self._whole.assign(**{kind: "no departures"})
        labels = table[kind].map(partial(wording.label, rules=self._record.cell.rules))
        table = table.set_index(labels).rename(columns={"cost": "value"})
        what = "Win rate lost" if measure.is_rate else f"Cost in {wording.unit_of(self._record)}"
        caption = f"{what}, by {kind if kind == 'departure' else KINDS[kind]}"
        zero = (f"as good as {charts.shorten(self._reference.agent, 30)}", 0.0)
        return charts.intervals(table, caption, reference=zero, percent=measure.is_rate, ax=ax)

    def _summary(self) -> dict[str, Any]:
        cell, measure = self._record.cell, self._record.plan.measure
        column, (own, reference) = measure.columns[0], self._means()
        summary = {
            "agent": cell.entrants[0].agent,
            "against": cell.entrants[1].agent,
            "reference": self._reference.agent,
            "game": cell.rules.name,
            "players": cell.players,
            "seed": self.seed,
            "games": self.games,
            "rank_by": measure.name,
            "rollouts": self._rollouts,
            "conclusion": self.conclusion,
            "warnings": self.warnings,
            column: own,
            f"reference_{column}": reference,
        }
        figures = ("win_rate", "reference_win_rate", "gap", "low", "high")
        summary |= {key: getattr(self, key) for key in (*figures, *(f"by_{k}" for k in KINDS))}
        summary["suggestions"] = self.suggestions
        summary["mistakes"] = self._mistakes.drop(columns="view")
        return summary | {"command": self.command}

    def _table(self, kind: str) -> dict[str, list[str]]:
        return wording.cost_columns(self._standard(kind), kind, self._record)

    def _what_to_change(self) -> list[Example]:
        return wording.of_suggestions(self._suggestions, self._record)

    def _worst_mistakes(self) -> list[Example]:
        return wording.of_mistakes(self._mistakes, self._record, self._replays)

    def __repr__(self) -> str:
        """Drawing a mistake takes its whole game, and so is left to a notebook."""
        return "\n\n".join(part.text for part in self._parts(draws=False) if part.text)

    def _parts(self, draws: bool = True) -> Iterator[Part]:
        record = self._record
        tips = drawn_list("What to change", self._what_to_change() if draws else [])
        worst = drawn_list("The worst mistakes", self._worst_mistakes() if draws else [])
        measure, rules = record.plan.measure, record.cell.rules
        yield Part(wording.suggestions_as_text(self.suggestions, record), tips)
        yield sentences(self._sentences())
        yield Part(wording.mistakes_as_text(self._mistakes, measure, rules), worst)
        yield sentences([f"{heading(record)}. Costs are in {wording.unit_of(record)}."])
        yield from (
            sheet("", self._table(kind), 1) for kind in IN_THE_TEXT if len(self.by_departure)
        )

    def _page(self) -> str:
        from cardsim.results.page_parts import Page, Section, draw_picture

        record = self._record
        cell, unit = record.cell, wording.unit_of(record)
        first, *later = self._sentences()
        on_mistakes = "Each cost is that of one move, in its own position."
        sections = [
            Section("What to change", examples=self._what_to_change()),
            Section("The worst mistakes", on_mistakes, examples=self._worst_mistakes()),
            Section(
                "Where the gap comes from",
                sentences=[each for each in later if each not in self.warnings],
            ),
        ]
        for kind, words in KINDS.items():
            if len(self._standard(kind)):
                chart, is_folded = draw_picture(partial(self.plot, kind)), kind not in IN_THE_TEXT
                sections.append(
                    Section(f"By {words}", "", [chart], self._table(kind), is_folded=is_folded)
                )
        return Page(
            f"Review of {cell.entrants[0].agent}",
            f"{heading(record)}. Costs are in {unit}.",
            [first, *self.warnings],
            sections,
            entrants=[*cell.entrants, self._reference],
            rules=cell.rules,
            method=wording.METHOD,
            command=self.command,
            repeats=not self.warnings,
        ).html()
