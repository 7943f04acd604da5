"""What a run gives back. Reading a result needs no engine and runs no agent."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results import league, tables, wording
from cardsim.results.estimating import Statistic, estimate, estimate_from_the_run
from cardsim.results.formats import jsonable
from cardsim.results.grouping import Keys
from cardsim.rules import Rules
from cardsim.rules.measures import OF_DRINKS
from cardsim.rules.words import unit
from cardsim.runs.storing.record import CellRecord
from cardsim.support import html
from cardsim.support.text import plain_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cardsim.agents.loading import AgentLike
    from cardsim.engine.native.records import Array
    from cardsim.games.game import Game
    from cardsim.runs.replaying.selection import Games


class Result:
    """The figures of one simulation, comparison or tournament. Intervals are 95% ones.

    Where the rules call for matches, every "game" here is a match.
    """

    def __init__(self, record: CellRecord) -> None:
        self._record, self._cell = record, record.cell
        self._remarks: list[str] = []
        """Sentences that a subclass adds to the conclusion."""

    @property
    def rules(self) -> Rules:
        """The rules that were played."""
        return self._cell.rules

    @property
    def players(self) -> int:
        """The size of the table."""
        return self._cell.players

    @property
    def seed(self) -> int:
        """The seed, given or drawn."""
        return self._cell.seed

    @property
    def games(self) -> int:
        """The games played in all."""
        return self._record.games

    @property
    def command(self) -> str:
        """The command that gives these figures again."""
        return self._record.plan.command

    @property
    def conclusion(self) -> str:
        """What the run found, in sentences."""
        return " ".join([*wording.conclusion(self._record), *self._remarks])

    @property
    def warnings(self) -> list[str]:
        """Why the figures won't repeat with the same seed, if that is known."""
        return wording.unrepeatable([self._record])

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each agent, best first: means for each seat played, intervals, a verdict."""
        return tables.standings(self._record)

    @property
    def seats(self) -> pd.DataFrame:
        """The same figures for each seat."""
        return tables.seats(self._record)

    @property
    def head_to_head(self) -> pd.DataFrame:
        """The row's share of the shared games that it or the column won."""
        return tables.head_to_head(self._record)

    @property
    def pairs(self) -> pd.DataFrame:
        """The same as a row for each pair, with verdicts corrected for their number."""
        return tables.pairs(self._record)

    @property
    def paired_differences(self) -> pd.DataFrame:
        """Each agent's mean less each later agent's, with intervals that use the shared deals."""
        return tables.paired_differences(self._record)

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
        return tables.drinks_by_cause(self._record)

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
        from cardsim.results.inside.tables import COUNTS, replayed_table

        return replayed_table(COUNTS, [self._record], games, agents, workers)

    def events(
        self,
        games: "Games" = None,
        agents: "Sequence[AgentLike]" = (),
        *,
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Replay games, by default all, into a row for each event, hidden cards included."""
        from cardsim.results.inside.tables import EVENTS, replayed_table

        return replayed_table(EVENTS, [self._record], games, agents, workers)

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

    def replay(self, game: int, agents: "Sequence[AgentLike]" = ()) -> "Game":
        """Play one game again. A loaded result needs those `agents` that came from no file."""
        from cardsim.runs.replaying.single import replay

        return replay(self._record, game, agents)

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
        from cardsim.results.inside.decisions import decision_table, replay_decisions

        return decision_table(replay_decisions([self._record], games, agents), as_text)

    def decision_arrays(
        self, games: int | Iterable[int], agents: "Sequence[AgentLike]" = ()
    ) -> "dict[str, Array]":
        """Replay games into `observations`, `masks`, `moves`, `results`, `games` and `agents`."""
        from cardsim.games.context import GameContext
        from cardsim.results.inside.decisions import decision_arrays, replay_decisions

        context = GameContext(self._cell.rules, self._cell.players)
        return decision_arrays(replay_decisions([self._record], games, agents), context)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        record, cell = self._record, self._cell
        no_drinks = {m.columns[0]: 0.0 for m in OF_DRINKS if not cell.rules.drinks}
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
            own = tables.entrants(record).assign(**no_drinks).drop(columns="played")
            summary |= own.iloc[0].to_dict() | {"rival": cell.names[-1]}  # type: ignore[arg-type]
        if cell.mode == "against":
            summary |= self.paired_differences.iloc[0].to_dict()  # type: ignore[arg-type]
        summary |= {"conclusion": self.conclusion, "warnings": self.warnings}
        summary |= self.overall["value"].to_dict()  # type: ignore[arg-type]
        summary |= {
            "outcomes": self.outcomes,
            "standings": self.standings.assign(**no_drinks),
            "seats": self.seats.assign(**no_drinks),
        }
        if cell.mode != "simulate":
            summary |= {"pairs": self.pairs, "ratings": self.ratings, "cycles": self.cycles}
        if cell.has_alternatives:
            summary["paired_differences"] = self.paired_differences
        dropped = [{"agent": name, "reason": why} for name, why in self.disqualified.items()]
        left_out = [{"path": path, "reason": why} for path, why in self.not_entered.items()]
        summary |= {"disqualified": dropped, "not_entered": left_out}
        summary |= {"notable": self.notable, "command": self.command}
        return dict(jsonable(summary))

    def __repr__(self) -> str:
        record = self._record
        parts = [
            wording.heading(record),
            plain_table(wording.main_table(record), wording.label_columns(record)),
            "\n".join([*wording.conclusion(record), *self._remarks]),
            wording.lengths(record),
            "\n".join(wording.absentees(record)),
        ]
        return "\n\n".join(part for part in parts if part)

    def _repr_html_(self) -> str:
        record = self._record
        notes = [self.conclusion, wording.lengths(record), *wording.absentees(record)]
        title = record.plan.title if record.plan.league else None
        heading = ": ".join(filter(None, [title, wording.heading(record)]))
        return html.sheet(heading, wording.main_table(record), notes)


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


class League(Result):
    """A league as it stands: a tournament's figures, an equilibrium and a history."""

    @property
    def equilibrium(self) -> pd.DataFrame:
        """Each member's weight in the mixture that none beats, and its share of wins against it."""
        return league.equilibrium(self._record)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each new version of a member, against the version before."""
        return league.history(self._record)

    @property
    def pairings_played(self) -> int:
        """How many pairings the latest call had to play."""
        return league.state(self._record).played

    @property
    def pairings_kept(self) -> int:
        """How many it found in the folder."""
        return self._cell.pairings - self.pairings_played

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        more = {
            "title": self._record.plan.title,
            "pairings_played": self.pairings_played,
            "pairings_kept": self.pairings_kept,
            "equilibrium": self.equilibrium,
            "changes": league.changes(self._record),
            "history": self.history,
        }
        return super().to_dict() | dict(jsonable(more))

    def __repr__(self) -> str:
        counts = f"Pairings played: {self.pairings_played:,}. Kept: {self.pairings_kept:,}."
        return "\n".join(filter(None, [self._record.plan.title, super().__repr__(), counts]))


def result_of(record: CellRecord) -> Result:
    if record.plan.league:
        return League(record)
    return (Comparison if record.cell.has_one_verdict else Result)(record)
