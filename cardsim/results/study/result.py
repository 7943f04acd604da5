"""What a study gives back."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results import tables, wording
from cardsim.results.estimating import Statistic, estimate_by_cell
from cardsim.results.formats import jsonable
from cardsim.results.grouping import Keys
from cardsim.results.result import Result, result_of
from cardsim.results.study import sweep
from cardsim.runs.storing.record import CellRecord
from cardsim.support import html
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.text import counted, plain_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cardsim.agents.loading import AgentLike
    from cardsim.games.game import Game
    from cardsim.runs.replaying.selection import Games


class StudyResult:
    """The figures of a study. Its tables start with each cell's number and coordinates."""

    def __init__(self, records: Sequence[CellRecord]) -> None:
        self._records, self._plan = list(records), records[0].plan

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

    @property
    def seed(self) -> int:
        """The seed, given or drawn."""
        return self._plan.seed

    @property
    def games(self) -> int:
        """The games played in all cells."""
        return sum(cell.games for cell in self.cells)

    @property
    def command(self) -> str:
        """The command that gives these figures again."""
        return self._plan.command

    @property
    def conclusion(self) -> str:
        """What the study found, in sentences."""
        return " ".join(sweep.conclusion(self._records))

    @property
    def warnings(self) -> list[str]:
        """Agents that don't repeat, and cells whose change made no difference or went unused."""
        return [*wording.unrepeatable(self._records), *sweep.warnings(self._records)]

    @property
    def standings(self) -> pd.DataFrame:
        """Every cell's standings."""
        return tables.standings.stacked(self._records)

    @property
    def seats(self) -> pd.DataFrame:
        """Every cell's figures by seat."""
        return tables.seats.stacked(self._records)

    @property
    def estimates(self) -> pd.DataFrame:
        """A row for each cell, agent and measure. The whole table's measures have no agent."""
        return sweep.estimates.stacked(self._records)

    @property
    def differences(self) -> pd.DataFrame:
        """Those measures less the baseline cell's, with intervals that use the shared deals."""
        baseline = self._records[self._plan.baseline]
        return sweep.differences(self._records, baseline)

    @property
    def paired_differences(self) -> pd.DataFrame:
        """Within each cell, each agent's mean less each later agent's."""
        return tables.paired_differences.stacked(self._records)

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
        from cardsim.results.study import plots as study_plots

        return study_plots.plot(self._records, kind, ax, measure, x, agents or agent)

    def replay(self, game: int, agents: "Sequence[AgentLike]" = ()) -> "Game":
        """Play one game again, from whichever cell it is in."""
        number = whole_number("The game's number", game, 0, 2**63 - 1)
        return result_of(self._records[number % len(self._records)]).replay(game, agents)

    def counts(
        self,
        games: "Games" = None,
        agents: "Sequence[AgentLike]" = (),
        *,
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Replay games, by default all, into a row for each game and seat, cell after cell."""
        from cardsim.results.inside.tables import COUNTS, replayed_table

        return replayed_table(COUNTS, self._records, games, agents, workers, by_cell=True)

    def events(
        self,
        games: "Games" = None,
        agents: "Sequence[AgentLike]" = (),
        *,
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Replay games, by default all, into a row for each event, cell after cell."""
        from cardsim.results.inside.tables import EVENTS, replayed_table

        return replayed_table(EVENTS, self._records, games, agents, workers, by_cell=True)

    def estimate(
        self, statistic: Statistic, by: Keys = "agent", *, rows: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """As `Result.estimate`, for each cell. The rows are by default `counts()`."""
        return estimate_by_cell(
            statistic, by, self._records, self.counts() if rows is None else rows
        )

    def decisions(
        self,
        games: int | Iterable[int],
        agents: "Sequence[AgentLike]" = (),
        *,
        as_text: bool = False,
    ) -> pd.DataFrame:
        """Forced moves are not in this table. It replays games into a row for each decision."""
        from cardsim.results.inside.decisions import decision_table, replay_decisions

        return decision_table(replay_decisions(self._records, games, agents), as_text)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        cells = [{"place": r.cell.coordinates} | result_of(r).to_dict() for r in self._records]
        summary = {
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
        return dict(jsonable(summary))

    def _heading(self) -> str:
        matches = all(cell.rules.is_match for cell in self._plan.cells)
        size = counted(len(self._records), "cell")
        played = counted(self.games, "match" if matches else "game")
        return f"{self._plan.title}: {size}, {played}, seed {self.seed}"

    def _notes(self) -> list[str]:
        dropped = wording.absentees(self._records[0])
        found = [*sweep.conclusion(self._records), *sweep.warnings(self._records)]
        return [sweep.rivals(self._records), *found, *dropped]

    def __repr__(self) -> str:
        if len(self._records) == 1:
            return f"{self._plan.title}\n{self.cells[0]}"
        labels = len(self._plan.cells[0].coordinates) + 1
        table = plain_table(sweep.main_table(self._records), labels)
        return "\n\n".join([self._heading(), table, "\n".join(self._notes())])

    def _repr_html_(self) -> str:
        if len(self._records) == 1:
            return self.cells[0]._repr_html_()
        return html.sheet(self._heading(), sweep.main_table(self._records), self._notes())
