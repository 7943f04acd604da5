"""What a league gives back."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.leagues import tables
from cardsim.results import wording
from cardsim.results.base import Part, sentences, sheet
from cardsim.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class League(Result):
    """A league as it stands: a tournament's figures, an equilibrium and a history."""

    @property
    def equilibrium(self) -> pd.DataFrame:
        """Each member's weight in the mixture that none beats, and its share of wins against it."""
        return tables.equilibrium(self._record)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each new version of a member, against the version before."""
        return tables.history(self._record)

    @property
    def pairings_played(self) -> int:
        """How many pairings the latest call had to play."""
        return tables.state(self._record).played

    @property
    def pairings_kept(self) -> int:
        """How many it found in the folder."""
        return self._cell.pairings - self.pairings_played

    def _summary(self) -> dict[str, Any]:
        return super()._summary() | {
            "title": self._record.plan.title,
            "pairings_played": self.pairings_played,
            "pairings_kept": self.pairings_kept,
            "equilibrium": self.equilibrium,
            "changes": tables.changes(self._record),
            "history": self.history,
        }

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        agents: str | Sequence[str] | None = None,
    ) -> "Axes":
        """Draw any of a `Result`'s charts, or "equilibrium" or "history"."""
        from cardsim.leagues.page import plot

        return plot(self._record, kind, ax, agents)

    def _sentences(self) -> list[str]:
        record = self._record
        found = [
            *tables.on_the_changes(record),
            *wording.finding(record),
            *wording.on_counters(record),
        ]
        return [*found, *tables.on_the_mixture(record), *wording.caveats(record), *self.warnings]

    def _parts(self) -> Iterator[Part]:
        record = self._record
        heading = "\n".join(filter(None, [self._plan.title, wording.heading(record)]))
        yield sheet(heading, tables.standings_as_text(record) | tables.mixture_columns(record))
        yield sentences(self._sentences())
        yield sentences([wording.lengths(record)])
        yield sentences(wording.absentees(self._plan, partial(tables.failure_title, record)))
        played, kept = self.pairings_played, self.pairings_kept
        yield sentences([f"Pairings played: {played:,}. Kept: {kept:,}."])

    def _files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from super()._files()
        yield from (("equilibrium", self.equilibrium), ("history", self.history))

    def _page(self) -> str:
        from cardsim.leagues.page import render

        return render(self._record)
