"""What all results have in common: they show themselves as JSON, text, in a notebook, as a page."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from cardsim.results import tables
from cardsim.results.columns import Table
from cardsim.rules.measures import IN_DETAIL
from cardsim.runs.storing.folder import REPORT, CellRecord
from cardsim.support import html
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import remove, write_whole
from cardsim.support.text import plain_table

if TYPE_CHECKING:
    from cardsim.agents.loading import AgentLike
    from cardsim.games.game import Game
    from cardsim.runs.replaying.selection import Games


def as_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would take for a formula."""
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(_as_text)
    return table.to_csv(index=False, lineterminator="\n").encode()


def _as_text(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def jsonable(value: Any) -> Any:
    """Tables as lists of rows, and null for a figure that is unknown."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


_DISQUALIFIED = "disqualified"


class Part(NamedTuple):
    """A piece of what a result shows, for a terminal and for a notebook."""

    text: str
    html: str


def sentences(lines: Iterable[str]) -> Part:
    lines = [line for line in lines if line]
    return Part("\n".join(lines), html.paragraphs(lines))


def sheet(heading: str, columns: Mapping[str, Sequence[str]], names: int | None = None) -> Part:
    """A table of figures. Its first columns are `names`, by default those up to `agent`."""
    names = names or list(columns).index("agent") + 1
    text = "\n\n".join(filter(None, [heading, plain_table(columns, names)]))
    return Part(text, html.sheet(heading, columns, names))


class Shown:
    """A subclass gives its summary and its parts, and a page if it has one."""

    def _summary(self) -> dict[str, Any]:
        raise NotImplementedError

    def _parts(self) -> Iterable[Part]:
        raise NotImplementedError

    def _page(self) -> str:
        raise CardsimError(f"A {type(self).__name__} has no page. Print it.")

    def _write_page(self, folder: Path) -> None:
        write_whole(folder / REPORT, self._page().encode())

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(jsonable(self._summary()))

    def __repr__(self) -> str:
        return "\n\n".join(part.text for part in self._parts() if part.text)

    def _repr_html_(self) -> str:
        return "".join(part.html for part in self._parts())


class Played(Shown):
    """The result of playing some cells, whose games can be played again."""

    _is_by_cell = False
    """Whether its tables start with each cell's number and coordinates."""

    def __init__(self, records: Sequence[CellRecord]) -> None:
        self._records, self._plan = list(records), records[0].plan

    @property
    def seed(self) -> int:
        """The seed, given or drawn."""
        return self._plan.seed if self._is_by_cell else self._records[0].cell.seed

    @property
    def games(self) -> int:
        """The games played in all."""
        return sum(record.games for record in self._records)

    @property
    def command(self) -> str:
        """The command that gives these figures again."""
        return self._plan.command

    @property
    def conclusion(self) -> str:
        """What it found, in sentences."""
        return " ".join(self._sentences())

    def _sentences(self) -> list[str]:
        raise NotImplementedError

    def replay(self, game: int, agents: "Sequence[AgentLike]" = ()) -> "Game":
        """Play one game again. A loaded result needs those `agents` that came from no file."""
        from cardsim.runs.replaying.replay import replay

        cell = whole_number("The game's number", game, 0, 2**63 - 1) % len(self._records)
        return replay(self._records[cell], game, agents)


class RunResult(Played):
    """What a run of one cell and a study have in common."""

    def _of_each_cell(self, table: Table) -> pd.DataFrame:
        return table.stacked(self._records) if self._is_by_cell else table(self._records[0])

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each agent, best first: means for each seat played, intervals, a verdict."""
        return self._of_each_cell(tables.standings)

    @property
    def seats(self) -> pd.DataFrame:
        """The same figures for each seat."""
        return self._of_each_cell(tables.seats)

    @property
    def paired_differences(self) -> pd.DataFrame:
        """Each agent's mean less each later agent's, with intervals that use the shared deals."""
        return self._of_each_cell(tables.paired_differences)

    def counts(
        self,
        games: "Games" = None,
        agents: "Sequence[AgentLike]" = (),
        *,
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Replay games, by default all, into a row for each game and seat.

        It has the columns of `per_game`, and counts such as `drawn` and `wilds_dealt`.
        """
        from cardsim.results.replayed import COUNTS, replayed_table

        return replayed_table(COUNTS, self._records, games, agents, workers, self._is_by_cell)

    def events(
        self,
        games: "Games" = None,
        agents: "Sequence[AgentLike]" = (),
        *,
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Replay games, by default all, into a row for each event, hidden cards included."""
        from cardsim.results.replayed import EVENTS, replayed_table

        return replayed_table(EVENTS, self._records, games, agents, workers, self._is_by_cell)

    def decisions(
        self,
        games: int | Iterable[int],
        agents: "Sequence[AgentLike]" = (),
        *,
        as_text: bool = False,
    ) -> pd.DataFrame:
        """Forced moves are not in this table: to count moves, use `events` or `counts`.

        It replays games into a row for each decision, with the view, the choice and the result.
        """
        from cardsim.results.decisions import decision_table, replay_decisions

        return decision_table(replay_decisions(self._records, games, agents), as_text)

    def _files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """The tables that its folder holds as CSV, by name."""
        wanted, cells = dict(_STORED_TABLES), self._plan.cells
        if any(IN_DETAIL in cell.measures for cell in cells):
            wanted[f"{IN_DETAIL.name}_by_cause"] = tables.by_cause
        if any(cell.has_alternatives for cell in cells):
            wanted["paired_differences"] = tables.paired_differences
        yield from ((name, self._of_each_cell(table)) for name, table in wanted.items())
        if rows := [(each.agent, each.reason) for each in self._plan.disqualified]:
            yield _DISQUALIFIED, pd.DataFrame(rows, columns=["agent", "reason"])

    def _write_summaries(self, folder: Path) -> None:
        if not self._plan.disqualified:
            remove(folder / f"{_DISQUALIFIED}.csv")  # The broken file may have been taken out.
        for name, table in self._files():
            write_whole(folder / f"{name}.csv", as_csv(table))
        self._write_page(folder)


_STORED_TABLES: dict[str, Table] = {
    "standings": tables.standings,
    "seats": tables.seats,
    "head_to_head": tables.pairs,
    "ratings": tables.elo,
    "outcomes": Table(lambda record: {k: [n] for k, n in tables.outcomes(record).items()}),
    "overall": tables.of_the_whole,
    "lengths": tables.length_counts,
    "distributions": tables.distributions,
    "running": tables.running,
}
