"""One chunk of deals, as a worker plays it. Who sits where follows from a deal's number alone.

A deal is played at each of the cell's tables, and at each table in every rotation of the seats.
Games are numbered in that order. The cells of a study take turns in one numbering.

A game with an agent that doesn't repeat has a deal of its own, which no other game shares.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from cardsim.agents.failures import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.repeating import play_trial, trial_roster
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.files import file_of, forget_files, with_its_latest_memory
from cardsim.agents.user.processes import HeartbeatSlot, loading, pack, unpack
from cardsim.engine import loop, rng
from cardsim.engine.native.jit import inline, kernel
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.rules.measures import COUNTED, OUTCOMES
from cardsim.runs.planning.plan import Cell
from cardsim.runs.playing.signature import signature
from cardsim.runs.sums.counting import tally_games
from cardsim.runs.sums.tally import Layout, Tally, next_milestone
from cardsim.support.errors import AgentError, CardsimError
from cardsim.support.notices import Notice, held_back
from cardsim.support.version import __version__

_BEYOND_SHARED_DEALS = 1 << 48


def schedule_deals(layout: Layout, first: int, last: int) -> Schedule:
    """The games of the deals from `first` up to `last`."""
    cell, deals = layout.cell, np.arange(first, last)
    if layout.seatings is None:
        lineups = _mixed_tables(layout, deals)[:, layout.rotations].reshape(-1, cell.players)
    else:
        one_deal = layout.seatings[:, layout.rotations].reshape(-1, cell.players)
        repeated = bytearray(one_deal.tobytes()) * len(deals)  # Many times faster than np.tile.
        lineups = np.frombuffer(repeated, one_deal.dtype).reshape(-1, cell.players)
    start, stop = (layout.number(deal * layout.games_a_deal) for deal in (first, last))
    numbers = np.arange(start, stop, layout.cells)
    deals = deals.repeat(layout.games_a_deal) if layout.games_a_deal > 1 else deals
    return _schedule(cell, numbers, deals, np.ascontiguousarray(lineups))


def schedule_games(layout: Layout, indexes: Array) -> Schedule:
    """Any of a cell's games, by their indexes among its own."""
    deals, within = np.divmod(indexes, layout.games_a_deal)
    table, rotation = np.divmod(within, len(layout.rotations))
    tables = _mixed_tables(layout, deals) if layout.seatings is None else layout.seatings[table]
    lineups = np.take_along_axis(tables, layout.rotations[rotation], axis=1)
    return _schedule(layout.cell, indexes * layout.cells + layout.index, deals, lineups)


def _schedule(cell: Cell, numbers: Array, deals: Array, lineups: Array) -> Schedule:
    needs_fresh_deals = np.array([entrant.deal_seed is not None for entrant in cell.entrants])
    if needs_fresh_deals.any():
        first_fresh = _BEYOND_SHARED_DEALS + int.from_bytes(cell.stamp()[:6])
        deals = np.where(needs_fresh_deals[lineups].any(axis=1), first_fresh + numbers, deals)
    return Schedule(cell.seed, numbers, deals, lineups)


def _mixed_tables(layout: Layout, deals: Array) -> Array:
    cell = layout.cell
    tables = np.empty((len(deals), cell.sides), np.int64)
    _mix_tables(cell.seed, deals, np.empty(len(cell.entrants), np.int64), tables)
    return tables


@inline
def _shuffle(items: Array, stream: int) -> None:
    for last in range(len(items) - 1, 0, -1):
        stream = rng.step(stream)
        other = rng.below(stream, last + 1)
        items[last], items[other] = items[other], items[last]


@kernel
def _mix_tables(seed: int, deals: Array, circle: Array, tables: Array) -> None:
    """Seat mixed tables so that, within each block of as many deals as entrants, all play alike.

    A block puts the entrants in a random circle, and each of its deals takes the next stretch of
    that circle, in a random order.
    """
    entrants, block = len(circle), -1
    for n in range(len(deals)):
        if deals[n] // entrants != block:
            block = deals[n] // entrants
            for entrant in range(entrants):
                circle[entrant] = entrant
            _shuffle(circle, rng.derive(rng.derive(seed, -1 - block), rng.LINEUP))
        for seat in range(tables.shape[1]):
            tables[n, seat] = circle[(deals[n] + seat) % entrants]
        _shuffle(tables[n], rng.derive(rng.derive(seed, deals[n]), -rng.LINEUP))


def per_game_labels(cell: Cell) -> dict[str, list[str]]:
    """The columns that are indexes of texts, with those texts."""
    return {"agent": cell.names, "outcome": list(OUTCOMES)}


def per_game_columns(
    layout: Layout, schedule: Schedule, games: Array, seats: Array
) -> dict[str, Array]:
    cell = layout.cell

    def each_seat(values: Array, kind: str) -> Array:
        return values.astype(kind).repeat(cell.players)

    seat = np.tile(np.arange(cell.players, dtype="i1"), len(games))
    columns = {
        "game": each_seat(schedule.numbers, "i8"),
        "deal": each_seat(schedule.deals, "i8"),
        "rotation": each_seat(schedule.numbers // layout.cells % len(layout.rotations), "i1"),
        "seat": seat,
        "agent": schedule.lineups.astype("i2").ravel(),
        "won": each_seat(games[:, loop.WINNERS], "i4") >> seat & 1 != 0,
        "points": seats[:, :, loop.POINTS].flatten(),
        "turns": each_seat(games[:, loop.TURNS], "i4"),
        "outcome": each_seat(games[:, loop.OUTCOME], "i1"),
    }
    if cell.rules.is_match:
        columns["hands"] = each_seat(games[:, loop.HANDS_PLAYED], "i4")
    for column, measure in enumerate(COUNTED):
        if measure in cell.measures:
            columns.setdefault(measure.name, seats[:, :, column].flatten())
    return columns


def per_game_table(layout: Layout, schedule: Schedule, games: Array, seats: Array) -> Any:
    """The same as an Arrow table."""
    import pyarrow as pa

    columns = per_game_columns(layout, schedule, games, seats)
    for name, labels in per_game_labels(layout.cell).items():
        columns[name] = pa.DictionaryArray.from_arrays(columns[name], labels)
    return pa.table(columns)


Played = tuple[Array, Array, Callable[[slice], Any]]
"""A row for each game, one for each of its seats, and what to keep of any stretch of the games."""


@dataclass(frozen=True)
class Piece:
    """The outcome of some deals. A chunk is cut into pieces at the milestones that it passes."""

    tally: Tally
    positions: Array | slice
    """Where in the layout the tally's ratios belong."""
    rows: Any
    """What the job keeps of these games, such as an Arrow table of each game and seat."""


class Trial(NamedTuple):
    """Some games of the entrant at this index against `random`; see `repeating`."""

    agent: int
    schedule: Schedule
    is_last: bool = False


class Task(NamedTuple):
    """What a worker is sent: the deals from `first` up to `last`, and any trials after them."""

    first: int
    last: int
    trials: Sequence[Trial] = ()


@dataclass(frozen=True)
class Chunk:
    """What a worker sends back."""

    pieces: list[Piece]
    seconds: float
    notices: list[Notice]
    trials: list[tuple[Trial, list[int], float]]
    """Each with its results and its seconds."""
    data_files: dict[int, dict[str, str]] = field(default_factory=dict)
    """From another process: the files that each agent has opened there."""


class Job:
    """A cell with its agents seated, ready to play any chunk of its deals."""

    def __init__(self, layout: Layout, agents: Sequence[Agent], per_game: bool) -> None:
        self.layout, self.agents, self.per_game = layout, agents, per_game
        seated = list(agents)
        if layout.cell.mode != "simulate":  # So that an error tells two namesakes apart.
            seated[: len(layout.cell.names)] = map(_renamed, agents, layout.cell.names)
        self.roster = Roster(GameContext(layout.cell.rules, layout.cell.players), seated)
        self.names = layout.cell.names
        self._settings: tuple[Any, ...] = (per_game,)
        """The arguments after the agents, from which a worker makes the same job."""

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        games, seats = play(self.roster, schedule, heartbeat)

        def rows_of(part: slice) -> Any:
            played = schedule[part], games[part], seats[part]
            return per_game_table(self.layout, *played) if self.per_game else None

        return games, seats, rows_of

    def play(self, task: Task, heartbeat: Heartbeat | None = None) -> Chunk:
        started, trials = time.perf_counter(), []
        with held_back() as notices:
            has_deals = task.first < task.last
            pieces = self._play_deals(task.first, task.last, heartbeat) if has_deals else []
            seconds = time.perf_counter() - started
            for trial in task.trials:
                with contextlib.suppress(AgentError):  # Only the run's own games count against it.
                    trials.append(self._play_trial(trial, heartbeat))
        return Chunk(pieces, seconds, [*notices.values()], trials)

    def _play_deals(self, first: int, last: int, heartbeat: Heartbeat | None) -> list[Piece]:
        layout, schedule = self.layout, schedule_deals(self.layout, first, last)
        games, seats, rows_of = self._play_games(schedule, heartbeat)
        pieces, start = [], first
        while start < last:
            stop = min(next_milestone(start), last)
            part = slice(
                (start - first) * layout.games_a_deal, (stop - first) * layout.games_a_deal
            )
            tally, positions = tally_games(layout, schedule[part], games[part], seats[part])
            pieces.append(Piece(tally, positions, rows_of(part)))
            start = stop
        return pieces

    def _play_trial(
        self, trial: Trial, heartbeat: Heartbeat | None
    ) -> tuple[Trial, list[int], float]:
        agent = _renamed(self.agents[trial.agent], self.names[trial.agent])
        agent = with_its_latest_memory(agent) if trial.is_last else agent
        roster, started = trial_roster(self.roster.context, agent, trial.agent), time.perf_counter()
        results = play_trial(roster, trial.schedule, heartbeat)
        return trial, results, time.perf_counter() - started

    def pack(self) -> bytes:
        """This job as bytes for `play_packed`, with its agents' files in them."""
        agents = []
        for name, agent in zip(self.names, self.agents, strict=True):
            try:
                agents.append(pack(agent))
            except CardsimError:
                raise
            except Exception as error:
                raise CardsimError(
                    f"{name} can't be sent to another process ({error}). Put it in a file."
                ) from None
        engine = __version__, signature([self.layout.cell])
        return bytes(cloudpickle.dumps((type(self), self.layout, agents, self._settings, engine)))


def _renamed(agent: Agent, name: str) -> Agent:
    if agent.name != name:
        agent = agent._copy()
        agent._label = name
    return agent


_unpacked: dict[bytes, Job] = {}
_UNPACKING = threading.Lock()


def play_packed(packed: bytes, task: Task, slot: HeartbeatSlot | None = None) -> Chunk:
    """`Job.play` in another process, which keeps its last job for the next chunk."""
    heartbeat = slot.open() if slot else None
    with held_back() as notices, _UNPACKING:
        job = _unpacked.get(packed) or _unpack_job(packed, heartbeat)
    chunk = job.play(task, heartbeat)
    chunk.notices.extend(notices.values())
    for index, agent in enumerate(job.agents):
        if (file := file_of(agent)) and (opened := file.data.digests()):
            chunk.data_files[index] = opened
    return chunk


def _unpack_job(packed: bytes, heartbeat: Heartbeat | None) -> Job:
    kind, layout, pickles, settings, engine = cloudpickle.loads(packed)
    if engine != (__version__, signature([layout.cell])):
        raise CardsimError("A worker has another cardsim or engine. Install this cardsim there.")
    context, agents = GameContext(layout.cell.rules, layout.cell.players), []
    forget_files()
    for index, pickled in enumerate(pickles):
        with loading(heartbeat, index):
            agents.append(unpack(pickled))
            Roster(context, agents[-1:])
    job: Job = kind(layout, agents, *settings)
    _unpacked.clear()
    _unpacked[packed] = job
    return job
