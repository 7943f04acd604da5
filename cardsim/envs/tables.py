"""What the environments share: their settings, their spaces, and the batches behind them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

import numpy as np
from gymnasium import spaces

from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, load_agent
from cardsim.agents.seating import Roster, SeatedGames
from cardsim.engine import rng
from cardsim.engine.effects import FOR_A_FAILED_CHALLENGE
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import PENALTY, RuleTables, compile_rules
from cardsim.engine.state import CAPPED
from cardsim.games.batch import Batch
from cardsim.games.context import GameContext
from cardsim.games.view import View
from cardsim.games.views import whole_moves
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.support.errors import CardsimError, one_of, whole_number

_SETTINGS = (
    "rivals", "rival_pool", "game", "players", "rules", "reward", "seat", "on_illegal",
    "true_bounds",
)  # fmt: skip


def refuse_a_setting(name: str) -> None:
    if name not in _SETTINGS:
        return
    message = f"{name} can't be changed. Make a new environment with it."
    if name.startswith("rival"):
        message += " For self-play, give it a policy_agent that calls your latest model."
    raise CardsimError(message)


class FixedSettings:
    """Refuses an assignment to a setting, which would be kept and have no effect."""

    def __setattr__(self, name: str, value: Any) -> None:
        if type(self).__module__.startswith("cardsim."):  # A user's subclass may have its own.
            refuse_a_setting(name)
        super().__setattr__(name, value)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """What Gymnasium's vectors call, through any wrappers, which would else keep the value."""
        if not hasattr(self, name):
            refuse_a_setting(name)
        if is_set := force or hasattr(self, name):
            setattr(self, name, value)
        return is_set


def action_space(batch: Batch) -> "spaces.Discrete[Any]":
    return spaces.Discrete(batch.legal.shape[1])


def observation_space(batch: Batch, true_bounds: bool) -> spaces.Box:
    """Nothing in an observation is negative. No true bound is 0, as wrappers divide by them."""
    if not true_bounds:
        return spaces.Box(0, 2.0**40, batch.observation.shape[1:], np.float32)
    tables = compile_rules(batch.rules, batch.players)
    copies = tables.copies[: len(batch.rules.cards)]
    counts = dict.fromkeys(["stock_size", "drawn", "hand_sizes", "off_suit"], tables.deck_size)
    highest: dict[str, Any] = counts | {
        "hand": copies,
        "discards": copies,
        "debt": _most_owed(tables),
        "scores": _most_points(tables),
        "drinks": _most_drinks(tables),
    }
    high = np.ones(batch.observation.shape[1], np.float32)
    for part, columns in batch.views.fields.items():
        high[columns] = np.maximum(highest.get(part, 1), 1)
    return spaces.Box(np.zeros_like(high), high, dtype=np.float32)


def _most_owed(tables: RuleTables) -> int:
    """Every penalty in the deck; and again in each turn, if caught players can draw them back."""
    passed_on = tables.answers.any() or tables.lay_several
    owed = tables.draws @ tables.copies if passed_on else tables.draws.max()
    return int(owed * (tables.max_turns if passed_on and tables.forget_call else 1))


def _most_points(tables: RuleTables) -> int:
    """What a leader can have with the match still open, and then the whole deck's points."""
    deck = int(tables.points @ tables.copies * tables.multiplies.max())
    deck *= tables.players if tables.hand_limit else 1  # Knocked-out seats' cards come back.
    if tables.scoring == PENALTY and (tables.target or tables.hands):
        return deck * int(tables.max_hands)  # While the lowest total is shared, the others grow.
    return max(int(tables.target), int(tables.hands) * deck) + deck


def _most_drinks(tables: RuleTables) -> float:
    """As if every turn that the caps allow did its worst to one seat."""
    if not tables.drinks:
        return 0
    by_table_rules = float(tables.rule_drinks.sum())
    triggers = (
        2 + tables.draws.max() + tables.falling.max() + FOR_A_FAILED_CHALLENGE + tables.call_penalty
    )
    a_card = (
        2
        + tables.next_drinks.max()
        + tables.gives.max()
        + tables.falling.max()
        + triggers * by_table_rules
    )
    laid = tables.deck_size if tables.lay_several else 1
    a_turn = laid * a_card + min(tables.draw_limit, tables.deck_size) * by_table_rules
    hands = tables.max_hands if tables.target or tables.hands else 1
    return float(a_turn * (tables.max_turns + 1) * hands)


_MODES = ["ansi", "human", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": _MODES, "render_fps": 1}


def check_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, _MODES)


def render(view: View, mode: str | None) -> str | Array | None:
    if mode == "rgb_array":
        from cardsim.charts import frame

        return frame(repr(view))
    if mode == "human":
        print(view)
    return repr(view) if mode == "ansi" else None


Rivals = AgentLike | Sequence[AgentLike]
SeatChoice = int | Literal["random"] | None

_MOST_LOGGED = 1024
"""A game's log takes 30 kB, so a larger batch keeps none."""


def _no_history() -> Any:
    raise CardsimError(f"Views have a history only with num_envs of {_MOST_LOGGED:,} or fewer.")


class Tables(Batch):
    """A batch that gives each seat's `View`. The caller plays the roster's first entry."""

    _games: SeatedGames

    def __init__(
        self, games: int, rules: Rules, players: int, reward: str, rivals: Sequence[Agent] = ()
    ) -> None:
        self._roster = Roster(GameContext(rules, players), [None, *rivals])
        super().__init__(games, rules, players, reward=reward)

    def _make_games(self, tables: RuleTables) -> SeatedGames:
        return SeatedGames(self._roster, len(self), logged=len(self) <= _MOST_LOGGED)

    def view(self, game: int, seat: int | None = None) -> View:
        view = self._games.view(game, self.seat[game] if seat is None else seat)
        if self._games.logs is None:
            view._memory.history = _no_history
        return view

    def endings(self) -> tuple[Array, Array]:
        """Which games the last step terminated, and which it truncated at the cap."""
        is_capped = self.outcome == CAPPED
        if self.rules.play_on:  # A game that has a winner may yet be capped for those still in.
            has_cards = self._games.public["sizes"][self._slots, self.seat] > 0
            is_capped = (self.outcome >= 0) & has_cards & (self._games.states["capped_hands"] > 0)
        return (self.outcome >= 0) & ~is_capped, is_capped


class OneSeat(Tables):
    """Only one seat waits for moves. Unless it is fixed, the seed picks it, and it goes round."""

    def __init__(
        self,
        games: int,
        rivals: Rivals,
        rival_pool: Sequence[AgentLike] | None,
        game: GameLike,
        players: int,
        rules: Mapping[str, Any] | None,
        reward: str,
        seat: SeatChoice,
        on_illegal: str,
    ) -> None:
        context = GameContext(rules_for(game, rules), players)
        agents = [load_agent(each) for each in _rivals(rivals, rival_pool, context.players - 1)]
        self._pool = 0 if rival_pool is None else len(agents)
        if isinstance(seat, str):
            one_of("seat", seat, ["random"])
        elif seat is not None:
            whole_number("seat", seat, 0, players - 1)
        self._choice_of_seat = seat
        self._forgives = one_of("on_illegal", on_illegal, ("replace", "raise")) == "replace"
        super().__init__(games, context.rules, players, reward, agents)

    def restart(self, games: Array, seeds: int | Sequence[int | None] | None) -> None:
        """Deal these games anew. One with a seed of its own plays as it would in a batch of one."""
        if isinstance(seeds, Sequence):
            given = {n: rng.settle_seed(seeds[n]) for n in games.tolist() if seeds[n] is not None}
            for game, seed in given.items():
                self._seeds[game], self._next_deals[game], self._strides[game] = seed, 0, 1
        elif seeds is not None:
            self._start_over(games, rng.settle_seed(seeds))
        self._deal(games)

    def move(self, actions: Any, live: Array) -> tuple[Array, Array]:
        """Step the games in a mask. Returns the seat's rewards, and which moves were illegal."""
        moves, games = whole_moves(actions, len(self)), np.arange(len(self))
        known = (moves >= 0) & (moves < self.legal.shape[1])
        illegal = known & ~self.legal[games, moves * known] & live
        if self._forgives:
            moves = np.where(illegal, self.legal.argmax(axis=1), moves)
        seats = self.seat
        return self._step(moves, games[live])[0][games, seats], illegal

    def info(self, illegal: Array | None = None) -> dict[str, Array]:
        info = {
            "action_mask": self.legal.astype(np.int8),
            "seat": self.seat.copy(),
            "illegal": np.zeros(len(self), bool) if illegal is None else illegal,
        }
        if self._pool:
            info["rivals"] = self.views._from_own_seat(self._games.states["lineup"])[:, 1:] - 1
        return info

    def _lineups(self, slots: Array, deals: Array) -> Array:
        """The roster's entries from the caller's seat up, turned round to where that seat is."""
        seats, drawn = np.arange(self.players), np.zeros((len(deals), self.players), np.int64)
        if self._pool or isinstance(self._choice_of_seat, str):
            _draw_table(self._seeds[slots], deals, self._pool, drawn)
        if self._choice_of_seat is None:
            first = np.zeros_like(drawn)
            _draw_table(self._seeds[slots], np.zeros_like(deals), 0, first)
            own = first[:, 0] + np.add(*np.divmod(deals, self._strides[slots]))
        else:
            own = (
                drawn[:, 0]
                if isinstance(self._choice_of_seat, str)
                else np.full(len(deals), self._choice_of_seat)
            )
        ahead = (seats - own[:, None]) % self.players
        if not self._pool:
            return np.asarray(ahead)
        return np.where(ahead, np.take_along_axis(drawn, ahead, 1) + 1, 0)

    def _viewers(self) -> Array:
        return np.asarray(self._games.states["lineup"][:, : self.players].argmin(axis=1))


def _rivals(rivals: Rivals, pool: Sequence[AgentLike] | None, seats: int) -> Sequence[AgentLike]:
    if pool is not None:
        if not isinstance(pool, list | tuple) or not pool:
            raise CardsimError('rival_pool must be a list of agents, such as ["random", "greedy"].')
        if rivals != "random":
            raise CardsimError("Give rivals or rival_pool, and not both.")
        return pool
    if not isinstance(rivals, list | tuple):
        return [cast(AgentLike, rivals)] * seats
    if len(rivals) != seats:
        raise CardsimError(
            f"Give one rival, or one for each of the {seats} other seats. "
            "To draw them anew for each game, pass the list as rival_pool."
        )
    return rivals


@kernel
def _draw_table(seeds: Array, deals: Array, pool: int, drawn: Array) -> None:
    """For each deal, a random seat and then a random member of the pool for each other seat."""
    players = drawn.shape[1]
    for n in range(len(deals)):
        stream = rng.derive(rng.derive(seeds[n], deals[n]), -rng.LINEUP)
        for column in range(players):
            stream = rng.step(stream)
            drawn[n, column] = rng.below(stream, pool if column else players)
