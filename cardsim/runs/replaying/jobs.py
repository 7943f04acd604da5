"""Jobs that play games again, and keep what happened in them."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardsim.agents.heartbeat import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, SeatedGames, play, play_with_pauses
from cardsim.engine.native.records import Array
from cardsim.games.context import Move
from cardsim.games.event_columns import event_columns
from cardsim.games.logs import Logs
from cardsim.games.seat_counts import seat_counts
from cardsim.games.view import View
from cardsim.runs.playing.job import Chunk, Job, Piece, Played
from cardsim.runs.playing.rows import per_game_columns
from cardsim.runs.playing.schedule import schedule_games
from cardsim.runs.sums.counting import fingerprints_of
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Tally
from cardsim.support.notices import held_back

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

    def play(self, first: int, last: int, heartbeat: Heartbeat | None = None) -> Chunk:
        if self._chosen is None:
            return super().play(first, last, heartbeat)
        started, schedule = (
            time.perf_counter(),
            schedule_games(self.layout, self._chosen[first:last]),
        )
        with held_back() as notices:
            games, seats, rows_of = self._play_games(schedule, heartbeat)
        tally = Tally.empty(self.layout, ratios=1)
        tally.counts[0], tally.fingerprints = len(schedule), fingerprints_of(games, seats)
        self._flag_generators(tally)
        piece = Piece(tally, slice(0), rows_of(slice(0, len(schedule))))
        return Chunk([piece], time.perf_counter() - started, [*notices.values()])


class CountsJob(ReplayJob):
    """Its rows are columns with an entry for each game and seat."""

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats, logs = _play_logged(self.roster, schedule, heartbeat)

        def rows_of(part: slice) -> dict[str, Array]:
            results = per_game_columns(self.layout, schedule[part], games[part], seats[part])
            return results | seat_counts(logs[part], self.roster.context)

        return games, seats, rows_of


class EventsJob(ReplayJob):
    """Its rows are columns with an entry for each event."""

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats, logs = _play_logged(self.roster, schedule, heartbeat)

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
        choices: defaultdict[int, list[tuple[View, Move]]] = defaultdict(list)
        games, seats = play(
            self.roster, schedule, heartbeat, lambda game, *choice: choices[game].append(choice)
        )
        replayed = [
            Replayed(number, [self.names[n] for n in lineup], choices[number], row, seat_rows)
            for number, lineup, row, seat_rows in zip(
                schedule.numbers.tolist(), schedule.lineups, games.copy(), seats.copy(), strict=True
            )
        ]
        return games, seats, replayed.__getitem__


def _play_logged(
    roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None
) -> tuple[Array, Array, Logs]:
    size = roster.slots_for(len(schedule)) if roster.uncompiled else _COMPILED_AT_ONCE
    seated = _LoggedGames(roster, min(size, len(schedule)), heartbeat, len(schedule))
    games, seats = play_with_pauses(seated, schedule)
    return games, seats, Logs(np.concatenate(seated.finished), seated.starts, seated.lengths)


class _LoggedGames(SeatedGames):
    """Keeps each game's log, before its slot goes to the next."""

    def __init__(self, roster: Roster, size: int, heartbeat: Heartbeat | None, games: int) -> None:
        super().__init__(roster, size, heartbeat, logged=True)
        self.finished: list[Any] = []
        self.starts, self.lengths, self._kept = *np.zeros((2, games), np.int64), 0

    def write_rows(self, slots: Array, rows: Array, games: Array, seats: Array) -> None:
        super().write_rows(slots, rows, games, seats)
        if len(slots):
            events, lengths = self.whole_logs(slots)
            self.lengths[rows[slots]] = lengths
            self.starts[rows[slots]] = self._kept + lengths.cumsum() - lengths
            self.finished.append(events)
            self._kept += len(events)
