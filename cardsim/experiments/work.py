"""One chunk of deals, as a worker plays it: in a thread, in a process or on a cluster."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np

from cardsim.agents.base import Agent
from cardsim.agents.pulse import Pulse
from cardsim.agents.table import Fixtures, Lineup, play
from cardsim.agents.watchdog import Ticket, loading
from cardsim.engine import loop
from cardsim.engine.records import Array
from cardsim.errors import CardsimError
from cardsim.experiments.counting import count
from cardsim.experiments.layout import Layout, next_milestone
from cardsim.experiments.plan import Cell
from cardsim.experiments.schedule import fixtures
from cardsim.experiments.signature import signature
from cardsim.experiments.tally import Tally
from cardsim.rules.measures import OUTCOMES
from cardsim.view import Setting


@dataclass(frozen=True)
class Piece:
    """The outcome of some deals. A piece ends at a milestone or before the next."""

    tally: Tally
    rows: Any
    """An Arrow table with a row for each game and seat, if they are wanted."""


class Job:
    """A cell with its agents seated."""

    def __init__(self, layout: Layout, agents: Sequence[Agent], per_game: bool) -> None:
        self.layout, self.per_game = layout, per_game
        self.lineup = Lineup(Setting(layout.cell.rules, layout.cell.players), agents)

    def play(self, first: int, last: int, pulse: Pulse | None = None) -> tuple[list[Piece], float]:
        """Play the deals from `first` up to `last`. Also returns the seconds that it took."""
        started, layout = time.perf_counter(), self.layout
        schedule = fixtures(layout, first, last)
        games, seats = play(self.lineup, schedule, pulse)
        pieces, start = [], first
        while start < last:
            stop = min(next_milestone(start), last)
            part = slice(
                (start - first) * layout.games_a_deal, (stop - first) * layout.games_a_deal
            )
            played = layout, schedule[part], games[part], seats[part]
            pieces.append(Piece(count(*played), _rows(*played) if self.per_game else None))
            start = stop
        return pieces, time.perf_counter() - started

    def pack(self) -> bytes:
        """This job as bytes for `play_packed`, with its agents' files in them."""
        agents = []
        for name, agent in zip(self.layout.cell.names, self.lineup.agents, strict=True):
            try:
                agents.append(cloudpickle.dumps(agent))
            except Exception as error:
                raise CardsimError(
                    f"{name} can't be sent to another process ({error}). Put it in a file."
                ) from None
        return bytes(cloudpickle.dumps((self.layout, agents, self.per_game, signature())))


_unpacked: dict[bytes, Job] = {}


def play_packed(
    packed: bytes, first: int, last: int, ticket: Ticket | None = None
) -> tuple[list[Piece], float]:
    """`Job.play` in another process, which keeps its last job for the next chunk."""
    pulse = ticket.open() if ticket else None
    job = _unpacked.get(packed)
    if job is None:
        layout, pickles, per_game, engine = cloudpickle.loads(packed)
        if engine != signature():
            raise CardsimError("A worker's engine plays other games. Install this cardsim there.")
        setting, agents = Setting(layout.cell.rules, layout.cell.players), []
        for index, pickled in enumerate(pickles):
            with loading(pulse, index):
                agents.append(cloudpickle.loads(pickled))
                Lineup(setting, agents[-1:])
        job = Job(layout, agents, per_game)
        _unpacked.clear()
        _unpacked[packed] = job
    return job.play(first, last, pulse)


def _rows(layout: Layout, schedule: Fixtures, games: Array, seats: Array) -> Any:
    import pyarrow as pa

    cell: Cell = layout.cell

    def each_seat(values: Array, kind: str) -> Array:
        return values.astype(kind).repeat(cell.players)

    seat = np.tile(np.arange(cell.players, dtype="i1"), len(games))
    columns = {
        "game": each_seat(schedule.numbers, "i8"),
        "deal": each_seat(schedule.deals, "i8"),
        "rotation": each_seat(schedule.numbers // layout.cells % len(layout.rotations), "i1"),
        "seat": seat,
        "agent": pa.DictionaryArray.from_arrays(schedule.lineups.astype("i2").ravel(), cell.names),
        "won": each_seat(games[:, loop.WINNER], "i1") == seat,
        "points": seats[:, :, loop.POINTS].flatten(),
        "turns": each_seat(games[:, loop.TURNS], "i4"),
        "outcome": pa.DictionaryArray.from_arrays(
            each_seat(games[:, loop.OUTCOME], "i1"), OUTCOMES
        ),
    }
    if cell.rules.is_match:
        columns["hands"] = each_seat(games[:, loop.GAMES], "i4")
    if cell.rules.drinks:
        columns["drinks"] = seats[:, :, loop.DRINKS].flatten()
        columns["shots"] = seats[:, :, loop.SHOTS].flatten()
    return pa.table(columns)
