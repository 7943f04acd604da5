"""What a run tries as it goes: whether its agents repeat, and whether its games ever end.

An agent's trials go on from cell to cell. Together they take a few hundredths of a run's time.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.agents.repeating import NotRepeating, Trials
from cardsim.agents.seating import Roster, Schedule, against_a_table, play
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.rules.model import sides_at
from cardsim.runs.playing.job import Chunk, Job, Trial
from cardsim.support.errors import CardsimError

_SHARE_FOR_A_TRIAL, _LEAST_SECONDS, _MOST_DEALS = 0.02, 0.03, 32
_PLAY_BETWEEN_TRIALS = 50
"""At least this many times a trial's seconds."""


@dataclass
class _Watch:
    """One agent under one set of rules."""

    trials: Trials
    begun: int = 0
    played: float = 0.0
    """Seconds of the chunks that it has had a part in."""
    played_at_last_trial: float = 0.0
    seconds_a_trial: float = 0.0

    @property
    def is_due(self) -> bool:
        last = self.played_at_last_trial
        wait = max(_PLAY_BETWEEN_TRIALS * self.seconds_a_trial, last / 10)
        return self.begun < 2 or bool(self.seconds_a_trial and self.played > last + wait)


class RepeatCheck:
    """Hands out the trials of a whole run, and raises `NotRepeating` when one disagrees."""

    def __init__(self, workers: int) -> None:
        self._share = _SHARE_FOR_A_TRIAL / max(1, workers / 2)  # Each plays the last trial.
        self._watches: dict[object, _Watch] = {}

    def for_job(self, job: Job, jobs_to_follow: int) -> "JobTrials":
        cell, watches = job.layout.cell, {}
        for index, (entrant, agent) in enumerate(zip(cell.entrants, job.agents, strict=False)):
            if not agent._is_built_in and entrant.deal_seed is None:
                key = agent, cell.rules, cell.players
                # The deals are new each time, as an agent may remember those of an earlier run.
                fresh = _Watch(Trials(cell.players, secrets.randbits(62)))
                watches[index] = self._watches.setdefault(key, fresh)
        return JobTrials(job, watches, jobs_to_follow, self._share)


class JobTrials:
    """The trials that go with one job."""

    def __init__(
        self, job: Job, watches: dict[int, _Watch], jobs_to_follow: int, share: float
    ) -> None:
        self._cell, self._watches, self._share = job.layout.cell, watches, share
        self._at_the_end = [
            n for n, watch in watches.items() if not (watch.begun and jobs_to_follow)
        ]

    def __bool__(self) -> bool:
        return bool(self._watches)

    def due(self, seconds_a_game: float, seconds_in_all: float) -> list[Trial]:
        """Those to play now, each of a size that suits the length of the job."""
        seconds = max(_LEAST_SECONDS, self._share * seconds_in_all)
        games_a_new_deal = (1 + 2 * self._cell.players) * max(len(self._watches), 1)
        deals = min(int(seconds / seconds_a_game / games_a_new_deal) + 1, _MOST_DEALS)
        return [self._next(index, deals) for index, watch in self._watches.items() if watch.is_due]

    def closing(self) -> list[Trial]:
        """Those for each worker to play when it has finished."""
        return [self._next(index, 0)._replace(is_last=True) for index in self._at_the_end]

    def note(self, chunk: Chunk) -> None:
        for watch in self._watches.values():
            watch.played += chunk.seconds
        names = []
        for (index, schedule, _), results, seconds in chunk.trials:
            watch = self._watches[index]
            watch.seconds_a_trial = seconds * len(self._watches)
            if not watch.trials.agree(schedule, results):
                names.append(self._cell.entrants[index].agent)
        if names:
            raise NotRepeating(list(dict.fromkeys(names)))

    def _next(self, index: int, new_deals: int) -> Trial:
        watch = self._watches[index]
        watch.begun, watch.played_at_last_trial = watch.begun + 1, watch.played
        return Trial(index, watch.trials.next(new_deals))


TRIAL_GAMES = 40


def is_slow(agent: Agent) -> bool:
    """Whether it is `search`, which plays thousands of games for each of its moves."""
    return agent._is_built_in and "simulations" in agent.parameters


def _duel(pair: Sequence[Agent], rules: Rules, players: int, games: int) -> tuple[Array, Array]:
    """Single games of the first agent against a table of the second, and whether it won each."""
    context = GameContext(
        rules.change(target=None, hands=None) if rules.is_match else rules, players
    )
    deals, sides = np.arange(games), context.tables.sides
    rows, _ = play(
        Roster(context, pair), Schedule(0, deals, deals, against_a_table(context, deals))
    )
    return rows, rows[:, loop.WINNERS] >> deals % sides & 1


def capped_share(
    pair: Sequence[Agent], rules: Rules, players: int, games: int = TRIAL_GAMES
) -> float:
    """About how many games of the first agent against a table of the second are capped."""
    return float(np.mean(_duel(pair, rules, players, games)[0][:, loop.CAPPED_HANDS]))


def is_beaten(pair: Sequence[Agent], rules: Rules, players: int, games: int) -> bool:
    """Whether the first is three standard errors below its share of the games that are won."""
    rows, wins = _duel(pair, rules, players, games)
    won, share = np.count_nonzero(rows[:, loop.WINNERS]), 1 / sides_at(rules, players)
    return bool(wins.sum() - won * share < -3 * np.sqrt(won * share * (1 - share)))


def stalls(pair: Sequence[Agent], rules: Rules, players: int) -> bool:
    return not any(map(is_slow, pair)) and capped_share(pair, rules, players) > 0.5


def mostly_capped(names: Sequence[str], where: str = "Under these rules") -> CardsimError:
    return CardsimError(
        f"{where}, most games of {' against '.join(names)} are capped, which says nothing of "
        "winning. Use agents and rivals that finish their games, or change draw_limit or max_turns."
    )


def refuse_stalling(pair: Sequence[Agent], rules: Rules, players: int) -> None:
    if stalls(pair, rules, players):
        raise mostly_capped([agent.name for agent in pair])
