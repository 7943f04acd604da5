"""Jobs that play games again, and keep what happened in them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from cardsim.agents.failures import Heartbeat
from cardsim.agents.interface import Agent, Question
from cardsim.agents.seating import Roster, Schedule, SeatedGames, play_with_pauses
from cardsim.engine.native.records import Array
from cardsim.games.context import Move
from cardsim.games.logs import Logs, event_columns, seat_counts
from cardsim.games.view import View
from cardsim.runs.playing.job import Job, Piece, Played, per_game_columns, schedule_games
from cardsim.runs.sums.counting import fingerprints_of
from cardsim.runs.sums.tally import Layout, Tally

_COMPILED_AT_ONCE = 256
"""Games in play where no agent is asked from Python. Their logs stay in the processor's cache."""


class ReplayJob(Job):
    """Plays a cell's deals as its run did, or else some `chosen` games.

    Each of those stands for a deal, and their tallies hold only that count and fingerprints.
    """

    stays_here = False
    """Whether its rows are of no use if they come from another process."""

    def __init__(self, layout: Layout, agents: Sequence[Agent], chosen: Array | None) -> None:
        super().__init__(layout, agents, per_game=False)
        self._chosen, self._settings = chosen, (chosen,)

    def _play_deals(self, first: int, last: int, heartbeat: Heartbeat | None) -> list[Piece]:
        if self._chosen is None:
            return super()._play_deals(first, last, heartbeat)
        schedule = schedule_games(self.layout, self._chosen[first:last])
        games, seats, rows_of = self._play_games(schedule, heartbeat)
        tally = Tally.empty(self.layout, ratios=1)
        tally.counts[0], tally.fingerprints = len(schedule), fingerprints_of(games, seats)
        return [Piece(tally, slice(0), rows_of(slice(0, len(schedule))))]


class CountsJob(ReplayJob):
    """Its rows are columns with an entry for each game and seat."""

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats, seated = play_logged(LoggedGames, self.roster, schedule, heartbeat)
        logs = seated.all_logs()

        def rows_of(part: slice) -> dict[str, Array]:
            results = per_game_columns(self.layout, schedule[part], games[part], seats[part])
            return results | seat_counts(logs[part], self.roster.context)

        return games, seats, rows_of


class EventsJob(ReplayJob):
    """Its rows are columns with an entry for each event."""

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats, seated = play_logged(LoggedGames, self.roster, schedule, heartbeat)
        logs = seated.all_logs()

        def rows_of(part: slice) -> dict[str, Array]:
            own, lengths = schedule[part], logs[part].lengths
            about = {"game": own.numbers.repeat(lengths), "deal": own.deals.repeat(lengths)}
            return about | event_columns(logs[part], own.lineups, self.roster.context)

        return games, seats, rows_of


@dataclass(frozen=True)
class Replayed:
    """One game's decisions, with who made them and how it ended."""

    number: int
    agents: list[str]
    """The name of the agent in each seat."""
    choices: list[tuple[View, Move]]
    row: Array
    seat_rows: Array


class DecisionsJob(ReplayJob):
    """Its rows are a `Replayed` for each game."""

    stays_here = True

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats, choices = play_recorded(self.roster, schedule, heartbeat)
        replayed = [
            Replayed(number, [self.names[n] for n in lineup], choices[number], row, seat_rows)
            for number, lineup, row, seat_rows in zip(
                schedule.numbers.tolist(), schedule.lineups, games.copy(), seats.copy(), strict=True
            )
        ]
        return games, seats, replayed.__getitem__


def play_recorded(
    roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None = None
) -> tuple[Array, Array, dict[int, list[tuple[View, Move]]]]:
    """Also returns each game's decisions, by its number."""
    size = roster.slots_for(len(schedule))
    games, seats, seated = play_with_pauses(
        lambda: _RecordedGames(roster, size, heartbeat), schedule
    )
    return games, seats, seated.choices


class _RecordedGames(SeatedGames):
    def __init__(self, roster: Roster, size: int, heartbeat: Heartbeat | None) -> None:
        super().__init__(roster, size, heartbeat, logged=True)
        self.players["code"] = self.players["preferred_cards"] = 0  # So all games pause for all.
        self.choices: defaultdict[int, list[tuple[View, Move]]] = defaultdict(list)

    def _note_answers(self, question: Question, options: Array) -> None:
        for row, (game, option) in enumerate(
            zip(question.games.tolist(), options.tolist(), strict=True)
        ):
            move = question.context.move(question.phase, option)
            self.choices[game].append((question.view(row)._snapshot(), move))


Logging = TypeVar("Logging", bound="LoggedGames")


def play_logged(
    kind: type[Logging], roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None
) -> tuple[Array, Array, Logging]:
    size = roster.slots_for(len(schedule)) if roster.uncompiled else _COMPILED_AT_ONCE
    return play_with_pauses(
        lambda: kind(roster, min(size, len(schedule)), heartbeat, len(schedule)), schedule
    )


class LoggedGames(SeatedGames):
    """Keeps each game's log, before its slot goes to the next."""

    def __init__(self, roster: Roster, size: int, heartbeat: Heartbeat | None, games: int) -> None:
        super().__init__(roster, size, heartbeat, logged=True)
        self.finished: list[Any] = []
        self.starts, self.lengths, self.turns_with_a_choice = np.zeros((3, games), np.int64)
        self._logged = 0

    def write_rows(self, slots: Array, rows: Array, games: Array, seats: Array) -> None:
        super().write_rows(slots, rows, games, seats)
        if len(slots) and self.logs is not None:
            self.turns_with_a_choice[rows[slots]] = self.logs["turns_with_a_choice"][slots]
            events, lengths = self.whole_logs(slots)
            self.lengths[rows[slots]] = lengths
            self.starts[rows[slots]] = self._logged + lengths.cumsum() - lengths
            self.finished.append(events)
            self._logged += len(events)

    def all_logs(self) -> Logs:
        return Logs(np.concatenate(self.finished), self.starts, self.lengths)
