"""Whether a stored run can go on: its plan is the one asked for, and its agents play as they did.

An identity can't cover all that an agent depends on: it may hold a model that has since been
trained, or read a file through C code. So before games are shown, extended or replayed, the first
are played again.
"""

import time
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.runs.planning.entrants import changes_to
from cardsim.runs.planning.plan import Cell, Plan
from cardsim.runs.playing.job import Job, schedule_games
from cardsim.runs.playing.workers import Chunker, WorkerPool
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.tally import MILESTONES, Array, Tally
from cardsim.support.text import listing, was_and_is


def between_plans(stored: Plan, asked: Plan, agents: Sequence[list[Agent]]) -> Iterator[str]:
    if len(stored.cells) != len(asked.cells):
        yield was_and_is("the number of cells", len(stored.cells), len(asked.cells))
    for old, new, seated in zip(stored.cells, asked.cells, agents, strict=False):
        yield from in_play(old, new)
        yield from _in_the_field(old, new)
        for entrant, agent in zip(old.entrants, seated, strict=False):
            yield from changes_to(entrant, agent)
    if stored.per_game != asked.per_game:
        yield was_and_is("per_game", stored.per_game, asked.per_game)
    if (stored.margin is None) != (asked.margin is None):
        yield was_and_is("until_decided", stored.margin is not None, asked.margin is not None)
    elif stored.margin != asked.margin:
        yield was_and_is("margin", stored.margin, asked.margin)
    if stored.rank_by != asked.rank_by and (stored.stops_early or stored.review):
        yield was_and_is("rank_by", stored.rank_by, asked.rank_by)


def in_play(old: Cell, new: Cell) -> Iterator[str]:
    if old.mode != new.mode:
        commands = ({"against": "compare --against"}.get(c.mode, c.mode) for c in (old, new))
        yield was_and_is("the command", *commands)
    before, now = old.rules.model_dump(), new.rules.model_dump()
    for option in before:
        if before[option] != now[option]:
            name = "the game" if option == "name" else option
            yield was_and_is(name, before[option], now[option])
    for setting in ("players", "seed", "panel"):
        if getattr(old, setting) != getattr(new, setting):
            yield was_and_is(setting, getattr(old, setting), getattr(new, setting))


def _in_the_field(old: Cell, new: Cell) -> Iterator[str]:
    if old.names == new.names:
        return
    added = [name for name in new.names if name not in old.names]
    removed = [name for name in old.names if name not in new.names]
    changes = [
        f"{listing(names, most=5)} {'were' if len(names) > 1 else 'was'} {verb}"
        for names, verb in ((added, "added"), (removed, "removed"))
        if names
    ]
    yield ", and ".join(changes) or f"the agents were in the order {listing(old.names, most=10)}"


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
