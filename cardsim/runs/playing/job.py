"""One chunk of deals, as a worker plays it: in a thread, in a process or on a cluster."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cloudpickle

from cardsim.agents.heartbeat import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.repeating import play_trial, trial_roster
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.files import file_of, forget_files
from cardsim.agents.user.packing import pack, unpack
from cardsim.agents.user.watchdog import HeartbeatSlot, loading
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.runs.playing.rows import per_game_table
from cardsim.runs.playing.schedule import schedule_deals
from cardsim.runs.playing.signature import signature
from cardsim.runs.sums.counting import tally_games
from cardsim.runs.sums.layout import Layout, next_milestone
from cardsim.runs.sums.tally import Tally
from cardsim.support.errors import AgentError, CardsimError
from cardsim.support.notices import Notice, held_back
from cardsim.support.version import __version__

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
