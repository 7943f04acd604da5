"""The one test of whether an agent repeats: some of its games are played again, and compared.

A trial seats the agent against `random`. It plays earlier deals again, in the opposite order and
from the other seats first. That shows a generator of its own, a memory of cards, and a change over
time. A cache that changes no move doesn't show, and needn't.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.failures import Heartbeat
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.games.context import GameContext
from cardsim.support.errors import CardsimError
from cardsim.support.text import listing

_MOST_GAMES_AGAIN = 64
"""Of any one earlier trial."""


class NotRepeating(CardsimError):
    """Some agents have played one game in two ways."""

    def __init__(self, names: Sequence[str], message: str = "") -> None:
        super().__init__(message or f"{dont_repeat(names)}.")
        self.names = names


def dont_repeat(names: Sequence[str]) -> str:
    deed = "doesn't repeat its games" if len(names) == 1 else "don't repeat their games"
    return f"{listing(names, most=10)} {deed}"


class Trials:
    """One agent's trials at one table, with the result of every game so far."""

    def __init__(self, players: int, seed: int) -> None:
        self._players, self._seed, self._deals = players, seed, 0
        self._first = self._latest = range(0)
        self._results: dict[int, int] = {}

    def next(self, new_deals: int) -> Schedule:
        """The first and the latest deals again, from every seat, and then each new deal once."""
        players, new = self._players, range(self._deals, self._deals + new_deals)
        again = sorted({*self._first, *self._latest})
        games = [deal * players + turn for deal in again for turn in range(players)][::-1]
        numbers = np.array(games + [deal * players for deal in new], np.int64)
        self._deals, self._latest = new.stop, new[: _MOST_GAMES_AGAIN // players] or self._latest
        self._first = self._first or self._latest
        deals, turns = np.divmod(numbers, players)
        is_rival = np.arange(players) != (deals + turns)[:, None] % players
        return Schedule(self._seed, -1 - numbers, deals, is_rival.astype(np.int64))

    def agree(self, schedule: Schedule, results: Sequence[int]) -> bool:
        """Take in a trial's results, and say whether each is as it was before."""
        pairs = zip(schedule.numbers.tolist(), results, strict=True)
        return all(self._results.setdefault(game, result) == result for game, result in pairs)


def trial_roster(context: GameContext, agent: Agent, index: int = 0) -> Roster:
    """`index` is the agent's number on the heartbeat."""
    roster = Roster(context, [agent, BUILT_IN["random"]])
    roster.indexes = index, index
    return roster


def play_trial(roster: Roster, schedule: Schedule, heartbeat: Heartbeat | None) -> list[int]:
    """A number for each game's result."""
    games, seats = play(roster, schedule, heartbeat)
    return [zlib.crc32(row) for row in np.hstack([games, seats.reshape(len(games), -1)])]
