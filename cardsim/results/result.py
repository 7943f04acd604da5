"""What a run gives back. Reading a result needs no engine and runs no agent."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results import tables, wording
from cardsim.results.base import Part, RunResult, sentences, sheet
from cardsim.results.estimates import Keys, Statistic, estimate, estimate_from_the_run
from cardsim.rules import Rules
from cardsim.rules.measures import COUNTERS
from cardsim.rules.words import unit
from cardsim.runs.storing.folder import CellRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cardsim.agents.loading import AgentLike
    from cardsim.engine.native.records import Array


class Result(RunResult):
    """The figures of one simulation, comparison or tournament. Intervals are 95% ones.

    Where the rules call for matches, every "game" here is a match.
    """

    def __init__(self, record: CellRecord) -> None:
        super().__init__([record])
        self._record, self._cell = record, record.cell

    @property
    def rules(self) -> Rules:
        """The rules that were played."""
        return self._cell.rules

    @property
    def players(self) -> int:
        """The size of the table."""
        return self._cell.players

    def _sentences(self) -> list[str]:
        return wording.conclusion(self._record)

    @property
    def warnings(self) -> list[str]:
        """Why the figures won't repeat with the same seed, if that is known."""
        return wording.unrepeatable([self._record])

    @property
    def head_to_head(self) -> pd.DataFrame:
        """The row's share of the shared games that it or the column won."""
        return tables.head_to_head(self._record)

    @property
    def pairs(self) -> pd.DataFrame:
        """The same as a row for each pair, with verdicts corrected for their number."""
        return tables.pairs(self._record)

    @property
    def ratings(self) -> pd.DataFrame:
        """Bradley-Terry ratings on the Elo scale, around a mean of 1500."""
        return tables.elo(self._record)

    @property
    def cycles(self) -> list[list[str]]:
        """Rings of agents in which each is shown to beat the next, and the last the first."""
        return tables.cycles(self._record)

    @property
    def outcomes(self) -> dict[str, int]:
        """How many games were won, blocked and capped."""
        return tables.outcomes(self._record)

    @property
    def overall(self) -> pd.DataFrame:
        """The table as a whole: turns, unfinished games and drinks, as means and medians."""
        return tables.overall(self._record)

    @property
    def lengths(self) -> pd.DataFrame:
        """How many games took each number of turns."""
        return tables.length_counts(self._record)

    @property
    def distributions(self) -> pd.DataFrame:
        """How often each agent had each number of points, drinks and shots, and each place."""
        return tables.distributions(self._record)

    @property
    def drinks_by_cause(self) -> pd.DataFrame:
        """Each agent's drinks by cause, in all and for each seat played."""
        return tables.by_cause(self._record)

    @property
    def running(self) -> pd.DataFrame:
        """Each agent's figures as the games accumulated."""
        return tables.running(self._record)

    @property
    def notable(self) -> dict[str, int]:
        """Numbers of games worth a replay: "longest", "highest_score", "blocked", "capped"."""
        return tables.notable(self._record)

    @property
    def disqualified(self) -> dict[str, str]:
        """The agents that failed, with the reasons."""
        reasons: dict[str, list[str]] = {}
        for failure in self._record.plan.disqualified:
            reasons.setdefault(failure.agent, []).append(failure.reason)
        return {name: "\n".join(dict.fromkeys(each)) for name, each in reasons.items()}

    @property
    def not_entered(self) -> dict[str, str]:
        """What a folder of hand-ins held besides the entrants, with the reasons."""
        return dict(self._record.plan.not_entered)

    @property
    def per_game(self) -> pd.DataFrame:
        """A row for each game and seat, if the run was made with `per_game=True`."""
        table: pd.DataFrame = self._record.per_game().to_pandas()
        return table.astype(dict.fromkeys(table.select_dtypes("integer"), "int64"))

    def estimate(
        self, statistic: Statistic, by: Keys = "agent", *, rows: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The mean of your own statistic over `rows`, with an interval clustered by deal.

        Give an expression such as `"points > 50"`, or a function from the rows to a value for
        each. Rows whose value is missing are left out. `by` takes names, functions and arrays.
        The rows are by default `per_game`, or `counts()` where that has too little.
        """
        if rows is not None:
            return estimate(statistic, by, [self._record], rows)
        per_game = (lambda: self.per_game) if self._record.plan.per_game else None
        return estimate_from_the_run(statistic, by, [self._record], per_game, self.counts)

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        agents: str | Sequence[str] | None = None,
    ) -> "Axes":
        """Draw a chart; by default, the measure that the run is ranked by. `agents` limits it.

        The kinds: win_rates, head_to_head, ratings, points, scores, lengths, seats, convergence,
        with `play_on`: place, places, and with drinks: drinks, shots, drink_causes, drink_counts,
        shot_counts. A league also has equilibrium and history.
        """
        from cardsim.results import plots

        return plots.plot(self._record, kind, ax, agents)

    def decision_arrays(
        self, games: int | Iterable[int], agents: "Sequence[AgentLike]" = ()
    ) -> "dict[str, Array]":
        """Replay games into `observations`, `masks`, `moves`, `results`, `games` and `agents`."""
        from cardsim.games.context import GameContext
        from cardsim.results.decisions import decision_arrays, replay_decisions

        context = GameContext(self._cell.rules, self._cell.players)
        return decision_arrays(replay_decisions([self._record], games, agents), context)

    def _summary(self) -> dict[str, Any]:
        record, cell = self._record, self._cell
        uncounted = {m.columns[0]: 0.0 for m in COUNTERS if m not in cell.measures}
        summary: dict[str, Any] = {
            "game": cell.rules.name,
            "players": cell.players,
            "seed": cell.seed,
            "games": self.games,
            "unit": unit(cell.rules),
            "rank_by": record.plan.rank_by,
            "stopped": record.reason_to_stop,
        }
        if cell.has_one_verdict:
            own = tables.entrants(record).assign(**uncounted).drop(columns="played")
            summary |= own.iloc[0].to_dict() | {"rival": cell.names[-1]}  # type: ignore[arg-type]
        if cell.mode == "against":
            summary |= self.paired_differences.iloc[0].to_dict()  # type: ignore[arg-type]
        summary |= {"conclusion": self.conclusion, "warnings": self.warnings}
        summary |= self.overall["value"].to_dict()  # type: ignore[arg-type]
        summary |= {
            "outcomes": self.outcomes,
            "standings": self.standings.assign(**uncounted),
            "seats": self.seats.assign(**uncounted),
        }
        if cell.mode != "simulate":
            summary |= {"pairs": self.pairs, "ratings": self.ratings, "cycles": self.cycles}
        if cell.has_alternatives:
            summary["paired_differences"] = self.paired_differences
        dropped = [{"agent": name, "reason": why} for name, why in self.disqualified.items()]
        left_out = [{"path": path, "reason": why} for path, why in self.not_entered.items()]
        summary |= {"disqualified": dropped, "not_entered": left_out}
        return summary | {"notable": self.notable, "command": self.command}

    def _parts(self) -> Iterator[Part]:
        yield sheet(wording.heading(self._record), wording.main_table(self._record))
        yield sentences(self._sentences())
        yield sentences([wording.lengths(self._record)])
        yield sentences(wording.absentees(self._plan))

    def _page(self) -> str:
        from cardsim.results.page import render

        return render(self._record)


class Comparison(Result):
    """The result of `compare`. The verdict and the difference are by the run's measure."""

    def _own(self, column: str) -> Any:
        return tables.entrants(self._record)[column].iloc[0]

    @property
    def win_rate(self) -> float:
        """The first agent's share of its games."""
        return float(self._own("win_rate"))

    @property
    def low(self) -> float:
        """The lower end of that win rate's interval."""
        return float(self._own("low"))

    @property
    def high(self) -> float:
        """The upper end."""
        return float(self._own("high"))

    @property
    def verdict(self) -> str:
        """ "better" or "worse" than its fair share, or "undecided".

        With `against`, it is on the difference.
        """
        is_paired = self._cell.mode == "against"
        return str(self.paired_differences["verdict"][0] if is_paired else self._own("verdict"))

    @property
    def difference(self) -> float:
        """The first agent's mean less the second's."""
        return float(self.paired_differences["difference"][0])

    @property
    def difference_low(self) -> float:
        """The lower end of that difference's interval."""
        return float(self.paired_differences["difference_low"][0])

    @property
    def difference_high(self) -> float:
        """The upper end."""
        return float(self.paired_differences["difference_high"][0])


def result_of(record: CellRecord) -> Result:
    return (Comparison if record.cell.has_one_verdict else Result)(record)
