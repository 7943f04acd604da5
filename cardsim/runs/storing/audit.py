"""Whether a cell's agents still play the games that its tally holds.

An identity can't cover all that an agent depends on: it may hold a model that has since been
trained, or read a file through C code. So before games are shown, extended or replayed, the first
are played again.
"""

import contextlib
import time
from collections.abc import Iterator

import numpy as np

from cardsim.agents.user.processes import HASH_SEEDS, Processes
from cardsim.runs.playing.job import Job
from cardsim.runs.playing.schedule import schedule_deals
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import MILESTONES
from cardsim.runs.sums.tally import PLAYED_DIFFERENTLY, USES_GLOBAL_GENERATOR, Array, Tally
from cardsim.support.errors import CardsimError
from cardsim.support.text import listing

SECONDS = 1.0
"""For a whole run. However slow the agents, at least 64 games of each cell are played."""
_LEAST_GAMES = 64
_FEW_GAMES = 2
"""So many can differ by chance for an agent that draws on a global generator only now and then."""


def audit(record: CellRecord, pool: WorkerPool, seconds: float) -> str | None:
    """Say what has changed, if anything. An agent that disagrees with itself is only flagged."""
    stored, agents = record.tally, record.agents or []
    job = Job(record.layout, agents, per_game=False)
    again = _play_again(job, pool, stored, seconds)
    stored.unrepeatable |= again.unrepeatable
    if stored.begins_with(again):
        return None
    is_users = np.array([not agent._is_built_in for agent in agents])
    draws = stored.unrepeatable & USES_GLOBAL_GENERATOR != 0
    changed = _who_sat_where_they_differ(record, stored, again)

    def unexplained() -> Array:
        """The changed games at which no agent sat that is known to disagree with itself."""
        return changed[~changed[:, stored.unrepeatable & PLAYED_DIFFERENTLY != 0].any(axis=1)]

    for one, other in _repeats(job, pool, again) if (unexplained() & is_users).any() else ():
        if not one.begins_with(other):
            unsteady = _who_sat_where_they_differ(record, one, other)
            drawing = unsteady[:, draws].any(axis=1)
            blamed = unsteady[drawing].any(axis=0) & draws | _blame(unsteady[~drawing] & is_users)
            stored.unrepeatable[blamed] |= PLAYED_DIFFERENTLY
        if not len(unexplained()):
            break
    games = unexplained()
    by_chance = len(games) <= _FEW_GAMES and games[:, draws].any(axis=1).all()
    if not len(games) or (by_chance and len(stored.fingerprints)):
        return None
    blamed = np.flatnonzero(_blame(games & is_users))
    if not len(blamed):
        return "its sums are not those of this run's games"
    names = list(dict.fromkeys(record.cell.entrants[index].agent for index in blamed))
    return f"{listing(names, 'or')} now plays differently, as if a data file or a model had changed"


def _play_again(job: Job, pool: WorkerPool, stored: Tally, seconds: float) -> Tally:
    """Double the deals while there is time. Powers of two are milestones, from the first of those.

    Fewer deals than that can be compared only if the stored fingerprints cover them.
    """
    tally, started, games = Tally.empty(job.layout), 0.0, job.layout.games_a_deal
    for last in (min(2**power, stored.deals) for power in range(64)):
        is_covered = _LEAST_GAMES <= last * games <= len(stored.fingerprints)
        if last < min(MILESTONES[0], stored.deals) and not is_covered:
            continue
        if started and (time.monotonic() - started) * last / tally.deals > seconds:
            break
        for piece in pool.play(job, tally.deals, last):
            tally.extend(piece.tally, piece.positions)
            started = started or time.monotonic()  # Starting workers and compiling don't count.
        if last == stored.deals:
            break
    return tally


def _repeats(job: Job, pool: WorkerPool, first: Tally) -> Iterator[tuple[Tally, Tally]]:
    """Pairs of plays of the same deals: here, and in processes whose sets differ in order."""

    def once_more(pool: WorkerPool) -> Tally:
        tally = Tally.empty(job.layout)
        for piece in pool.play(job, 0, first.deals):
            tally.extend(piece.tally, piece.positions)
        return tally

    def in_a_new_process(hash_seed: int) -> Tally:
        with Processes(1, pool.processes.timeout, hash_seed) as processes:
            return once_more(WorkerPool(processes))

    yield first, once_more(pool)
    with contextlib.suppress(CardsimError):  # An agent can't be sent, or can't play there.
        if job.roster.uncompiled:
            yield in_a_new_process(HASH_SEEDS[0]), in_a_new_process(HASH_SEEDS[1])


def _who_sat_where_they_differ(record: CellRecord, one: Tally, other: Tally) -> Array:
    """A row for each game that differs, true for its entrants; or one for all, if none is known."""
    entrants, known = len(record.cell.entrants), min(len(one.fingerprints), len(other.fingerprints))
    games = np.flatnonzero(one.fingerprints[:known] != other.fingerprints[:known])
    if not len(games):
        return np.ones((1, entrants), bool)
    deals = int(games[-1]) // record.layout.games_a_deal + 1
    lineups = schedule_deals(record.layout, 0, deals).lineups[games]
    return np.asarray((lineups[:, :, None] == np.arange(entrants)).any(axis=1))


def _blame(games: Array) -> Array:
    """The fewest entrants that between them sat at all of these games, with any that tie."""
    blamed = np.zeros(games.shape[1], bool)
    while (sittings := games.sum(axis=0)).any():
        blamed |= sittings == sittings.max()
        games = games[~games[:, blamed].any(axis=1)]
    return blamed
