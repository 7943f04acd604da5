"""Whether a cell's agents still play the games that its tally holds.

An identity can't cover all that an agent depends on: it may hold a model that has since been
trained, or read a file through C code. So before games are shown, extended or replayed, the first
are played again.
"""

import time
from collections import deque

import numpy as np

from cardsim.runs.playing.chunker import Chunker
from cardsim.runs.playing.job import Job
from cardsim.runs.playing.schedule import schedule_games
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import MILESTONES
from cardsim.runs.sums.tally import Array, Tally
from cardsim.support.text import listing

SECONDS = 1.0
"""For a whole run. However slow the agents, at least 64 games of each cell are played."""
_LEAST_GAMES = 64


def audit(
    record: CellRecord, pool: WorkerPool, seconds: float, on_trial: bool = True
) -> str | None:
    """Say what has changed, if anything. With `on_trial`, it may also raise `NotRepeating`."""
    stored, agents = record.tally, record.agents or []
    job = Job(record.layout, agents, per_game=False)
    again = _play_again(job, pool, stored, seconds)
    if on_trial:
        deque(pool.play(Chunker(job, 0, 1, pool.repeat_check.for_job(job, 0))), maxlen=0)
    if stored.begins_with(again):
        return None
    sittings = _sittings_where_they_differ(record, again) * [not a._is_built_in for a in agents]
    if not sittings.any():
        return "its sums are not those of the games that these agents play today"
    blamed = np.flatnonzero(sittings == sittings.max())
    names = list(dict.fromkeys(record.cell.entrants[index].agent for index in blamed))
    return (
        f"{listing(names, 'or')} now plays differently, as if a setting, a data file or a model "
        "had changed (`cardsim check` can find other causes)"
    )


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
        for piece in pool.play(Chunker(job, tally.deals, last)):
            tally.extend(piece.tally, piece.positions)
            started = started or time.monotonic()  # Starting workers and compiling don't count.
        if last == stored.deals:
            break
    return tally


def _sittings_where_they_differ(record: CellRecord, again: Tally) -> Array:
    """At how many of the changed games each entrant sat; 1 for all, if those are unknown."""
    entrants, stored = np.arange(len(record.cell.entrants)), record.tally.fingerprints
    known = min(len(stored), len(again.fingerprints))
    games = np.flatnonzero(stored[:known] != again.fingerprints[:known])
    if not len(games):
        return np.ones_like(entrants)
    lineups = schedule_games(record.layout, games).lineups
    return np.asarray((lineups[:, :, None] == entrants).any(axis=1).sum(axis=0))
