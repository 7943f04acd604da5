"""What a study gives back."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results.base import Part, RunResult, sentences, sheet
from cardsim.results.estimates import Keys, Statistic, estimate_by_cell
from cardsim.results.result import Result, result_of
from cardsim.results.wording import absentees, unrepeatable
from cardsim.studies import sweep, wording
from cardsim.support.errors import CardsimError
from cardsim.support.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class StudyResult(RunResult):
    """The figures of a study. Its tables start with each cell's number and coordinates."""

    _is_by_cell = True

    @property
    def cells(self) -> list[Result]:
        """Each cell's own result."""
        return [result_of(record) for record in self._records]

    def cell(self, **place: Any) -> Result:
        """The result of the one cell at these coordinates, such as `cell(players=3)`."""
        found = [r for r in self._records if place.items() <= r.cell.coordinates.items()]
        if len(found) != 1:
            first = self._plan.cells[0].coordinates
            raise CardsimError(f"{len(found)} cells are at {place}. Name one, as in {first}.")
        return result_of(found[0])

    def _sentences(self) -> list[str]:
        return wording.conclusion(self._records)

    @property
    def warnings(self) -> list[str]:
        """Agents that don't repeat, and cells whose change made no difference or went unused."""
        return [*unrepeatable(self._records), *wording.warnings(self._records)]

    @property
    def estimates(self) -> pd.DataFrame:
        """A row for each cell, agent and measure. The whole table's measures have no agent."""
        return sweep.estimates.stacked(self._records)

    @property
    def differences(self) -> pd.DataFrame:
        """Those measures less the baseline cell's, with intervals that use the shared deals."""
        return sweep.differences(self._records)

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        measure: str | None = None,
        x: str | None = None,
        agent: str | None = None,
        agents: str | Sequence[str] | None = None,
    ) -> "Axes":
        """Draw a "sweep" along the axis `x`, a "heatmap", or the "differences" from the baseline.

        `measure` is "edge", "rating" or one of those in `estimates`. Any of a `Result`'s kinds
        draws the baseline cell. `agent` or `agents` limits the chart.
        """
        from cardsim.studies import page as study_plots

        return study_plots.plot(self._records, kind, ax, measure, x, agents or agent)

    def estimate(
        self, statistic: Statistic, by: Keys = "agent", *, rows: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """As `Result.estimate`, for each cell. The rows are by default `counts()`."""
        return estimate_by_cell(
            statistic, by, self._records, self.counts() if rows is None else rows
        )

    def _summary(self) -> dict[str, Any]:
        cells = [{"place": r.cell.coordinates} | result_of(r).to_dict() for r in self._records]
        return {
            "title": self._plan.title,
            "seed": self.seed,
            "games": self.games,
            "conclusion": self.conclusion,
            "warnings": self.warnings,
            "baseline": self._plan.baseline,
            "cells": cells,
            "differences": self.differences,
            "command": self.command,
        }

    def _size(self) -> str:
        matches = all(cell.rules.is_match for cell in self._plan.cells)
        size = counted(len(self._records), "cell")
        played = counted(self.games, "match" if matches else "game")
        return f"{size}, {played}, seed {self.seed}"

    def _parts(self) -> Iterator[Part]:
        plan, records = self._plan, self._records
        if len(records) == 1:
            yield from (sentences([str(plan.title)]), *self.cells[0]._parts())
            return
        yield sheet(f"{plan.title}: {self._size()}", wording.main_table(records))
        found = [wording.rivals(records), *self._sentences(), *wording.warnings(records)]
        yield sentences([*found, *absentees(plan)])

    def _files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from super()._files()
        if len(self._records) > 1:
            yield "differences", self.differences

    def _page(self) -> str:
        from cardsim.studies.page import render

        is_swept = len(self._records) > 1
        return render(self._records, self._size()) if is_swept else self.cells[0]._page()
