"""Thousands of games at once, as NumPy arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardsim.engine.native.records import Array
from cardsim.engine.rng import settle_seed
from cardsim.engine.rule_tables import RuleTables, compile_rules
from cardsim.engine.slots import GameSlots, scores_of
from cardsim.engine.state import OVER
from cardsim.games.views import MOVES, Views, whole_moves
from cardsim.rules import GameLike, rules_for
from cardsim.rules.measures import MEASURES, WINS, Measure, ranked_measure
from cardsim.support.errors import CardsimError, one_of, whole_number

MAX_BATCH = 1_000_000
_MAX_REDEALS = 1000
_WIN_LOSE = "win-lose"


def rewards_of(states: Array, players: int, measure: Measure) -> Array:
    """Each seat's reward in each of these finished games."""
    if measure.is_rate:
        return np.asarray(states["winners"][:, None] >> np.arange(players) & 1, np.float32)
    values = scores_of(states) if measure.field == "scores" else states["public"][measure.field]
    return np.asarray(measure.sign * values[:, :players], np.float32)


class Batch:
    """Games that move in step, each stopping wherever a seat has a choice.

    The reward comes when a game ends: 1 for the winner ("wins"), 1 for the winner and -1 for the
    losers ("win-lose"), the points scored ("points"; minus them under `scoring=penalty`), minus
    the place ("place"), or minus the drinks taken ("drinks"). A deal in which nobody gets a choice
    is passed over.
    """

    MOVES = MOVES

    def __init__(
        self,
        games: int,
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        seed: int | None = None,
        rules: Mapping[str, Any] | None = None,
        reward: str = "wins",
        auto_reset: bool = False,
    ) -> None:
        self.rules = rules_for(game, rules)
        tables = compile_rules(self.rules, players)
        self.players = int(players)
        self.seed = settle_seed(seed)
        reward = one_of("reward", reward, [*(n for n, m in MEASURES.items() if m.sign), _WIN_LOSE])
        self._losers_pay, self._auto_reset = reward == _WIN_LOSE, auto_reset
        self._reward = WINS if self._losers_pay else ranked_measure(reward, self.rules)
        self._slots = np.arange(whole_number("games", games, 1, MAX_BATCH))
        self._games = self._make_games(tables)
        self._views: Views | None = None
        self._seeds, self._next_deals, self._strides = np.zeros((3, len(self)), np.int64)
        self.outcome = np.full(len(self), -1)
        """How the last step ended each game: 0 won, 1 blocked, 2 capped, or -1 if it didn't."""
        self.reset(self.seed)

    def __len__(self) -> int:
        return len(self._slots)

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} games of {self.rules.name}, seed {self.seed}>"

    @property
    def views(self) -> Views:
        """What the seat to move sees in each game."""
        if self._views is None:
            records = self._games.views_for(self._slots, self._viewers())
            self._views = Views(self.rules, self.players, records)
        return self._views

    @property
    def seat(self) -> Array:
        """The seat to move in each game."""
        return self.views.seat

    @property
    def legal(self) -> Array:
        """A row of booleans for each game, one for each move. A finished game has none set."""
        return self.views.legal

    @property
    def observation(self) -> Array:
        """A float32 vector for each game, as the seat to move sees it."""
        return self.views.observation

    @property
    def done(self) -> Array:
        """Which games are over."""
        return np.asarray(self._games.public["phase"] == OVER)

    def reset(self, seed: int | None = None) -> Array:
        """Deal new games, from the start of `seed`'s if it is given. Returns the observations."""
        if seed is not None:
            self.seed = settle_seed(seed)
            self._start_over(self._slots, self.seed)
        self.outcome[:] = -1
        self._deal(self._slots)
        return self.observation

    def step(self, moves: ArrayLike) -> tuple[Array, Array]:
        """Make a move in each game that isn't over; if one is illegal, none is made.

        Returns the rewards by game and seat, and which games this step ended.
        """
        return self._step(whole_moves(moves, len(self)), np.flatnonzero(~self.done))

    def _step(self, numbers: Array, live: Array) -> tuple[Array, Array]:
        options = self.views._options(numbers)
        if len(refused := live[options[live] < 0]):
            game = refused[0]
            raise CardsimError(
                f"Move {numbers[game]} is illegal in game {game}. "
                f"Legal moves: {np.flatnonzero(self.legal[game]).tolist()}."
            )
        self._games.public["rng"][live] = self.views._records["rng"][live]
        self._views = None
        self._games.advance(live, options[live])
        ended = live[self.done[live]]
        finals = self._games.states[ended]
        rewards = np.zeros((len(self), self.players), np.float32)
        rewards[ended] = rewards_of(finals, self.players, self._reward)
        if self._losers_pay:
            rewards = 2 * rewards - rewards.max(axis=1, keepdims=True)
        self.outcome = np.full(len(self), -1)
        self.outcome[ended] = finals["outcome"]
        if self._auto_reset:
            self._deal(ended)
        return rewards, self.outcome >= 0

    def _start_over(self, slots: Array, seed: int) -> None:
        """Slot i plays the seed's deals i, i + games, i + 2 * games and so on."""
        self._seeds[slots], self._next_deals[slots], self._strides[slots] = seed, slots, len(self)

    def _deal(self, slots: Array) -> None:
        self._views = None
        for _ in range(_MAX_REDEALS):
            deals = self._next_deals[slots]
            self._next_deals[slots] += self._strides[slots]
            self._games.seat(slots, self._seeds[slots], deals, self._lineups(slots, deals))
            self._games.advance(slots)
            slots = slots[self.done[slots]]
            if not len(slots):
                return
        raise CardsimError(
            f"{_MAX_REDEALS:,} deals in a row ended before there was a choice to make. "
            "Raise hand_size or max_turns."
        )

    def _make_games(self, tables: RuleTables) -> GameSlots:
        return GameSlots(tables, len(self))

    def _lineups(self, slots: Array, deals: Array) -> Array | None:
        return None

    def _viewers(self) -> Array:
        return np.asarray(self._games.public["seat"])
