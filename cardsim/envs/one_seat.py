"""One seat against cardsim's agents, as Gymnasium environments."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardsim.agents.loading import AgentLike, load_agent
from cardsim.agents.seating import Roster, SeatedGames
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.slots import GameSlots
from cardsim.envs import common
from cardsim.games.batch import Batch
from cardsim.games.context import GameContext
from cardsim.games.views import whole_moves
from cardsim.rules import GameLike, rules_for
from cardsim.support.errors import CardsimError, one_of, whole_number

Rivals = AgentLike | Sequence[AgentLike]


class _Seat(Batch):
    """A batch in which only one seat waits for moves. Without a fixed place, it goes round."""

    def __init__(
        self,
        games: int,
        rivals: Rivals,
        game: GameLike,
        players: int,
        rules: Mapping[str, Any] | None,
        reward: str,
        seat: int | None,
        on_illegal: str,
    ) -> None:
        context = GameContext(rules_for(game, rules), players)
        named = list(rivals) if isinstance(rivals, list | tuple) else [rivals] * (players - 1)
        if len(named) != players - 1:
            raise CardsimError(f"Give one rival, or one for each of the {players - 1} other seats.")
        self._roster = Roster(context, [None, *map(load_agent, named)])  # type: ignore[arg-type]
        self._place = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._forgives = one_of("on_illegal", on_illegal, ("replace", "raise")) == "replace"
        super().__init__(games, context.rules, players, reward=reward)

    def _make_games(self, tables: RuleTables) -> GameSlots:
        return SeatedGames(self._roster, len(self))

    def _lineups(self, deals: Array) -> Array:
        rounds, slots = np.divmod(deals, len(self))
        places = rounds + slots if self._place is None else np.full(len(deals), self._place)
        return np.asarray((np.arange(self.players) - places[:, None]) % self.players)

    def _viewers(self) -> Array:
        return np.asarray(self._games.states["lineup"][:, : self.players].argmin(axis=1))

    def move(self, actions: Any) -> tuple[Array, Array, Array, Array]:
        """Step. Returns the seat's rewards, both kinds of ending, and which moves were illegal."""
        moves, games = whole_moves(actions, len(self)), np.arange(len(self))
        known = (moves >= 0) & (moves < self.legal.shape[1])
        illegal = known & ~self.legal[games, moves * known] & ~self.done
        if self._forgives:
            moves = np.where(illegal, self.legal.argmax(axis=1), moves)
        seats = self.seat
        rewards, _ = self.step(moves)
        return rewards[games, seats], *common.endings(self), illegal

    def info(self) -> dict[str, Any]:
        return {"action_mask": self.legal.astype(np.int8), "seat": self.seat.copy()}


class GymEnv(gymnasium.Env[Array, Any]):
    """One seat against `rivals`. The mask is in `info["action_mask"]` and `action_masks()`.

    Gymnasium's own tools sample actions without a mask, so an illegal action is replaced by the
    lowest legal one and flagged in `info["illegal"]`. With `on_illegal="raise"` it is an error.
    """

    metadata = {"render_modes": common.RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rivals: Rivals = "random",
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        rules: Mapping[str, Any] | None = None,
        reward: str = "wins",
        seat: int | None = None,
        on_illegal: str = "replace",
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = common.check_render_mode(render_mode)
        self._batch = _Seat(1, rivals, game, players, rules, reward, seat, on_illegal)
        self.observation_space = common.observation_space(self._batch)
        self.action_space = common.action_space(self._batch)

    def action_masks(self) -> Array:
        """A boolean for each action."""
        return np.array(self._batch.legal[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.reset(seed)
        return self._observe()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._batch.done[0]:
            raise CardsimError("The game is over. Call reset.")
        reward, terminated, truncated, illegal = (a[0].item() for a in self._batch.move([action]))
        observation, info = self._observe()
        return observation, reward, terminated, truncated, info | {"illegal": illegal}

    def render(self) -> Any:
        return common.render(self._batch, self.render_mode)

    def _observe(self) -> tuple[Array, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {key: values[0] for key, values in self._batch.info().items()}
        return self._batch.observation[0].copy(), info


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    """Many `GymEnv`s in one compiled batch. A game that ends is dealt anew in the same step."""

    metadata = GymEnv.metadata | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        rivals: Rivals = "random",
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        rules: Mapping[str, Any] | None = None,
        reward: str = "wins",
        seat: int | None = None,
        on_illegal: str = "replace",
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = common.check_render_mode(render_mode)
        self._batch = _Seat(num_envs, rivals, game, players, rules, reward, seat, on_illegal)
        self.num_envs = len(self._batch)
        self.single_observation_space = common.observation_space(self._batch)
        self.single_action_space = common.action_space(self._batch)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> Array:
        """A row of booleans for each game."""
        return self._batch.legal.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._batch.reset(seed).copy(), self._info({})

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        rewards, terminated, truncated, illegal = self._batch.move(actions)
        ended, finals = terminated | truncated, {}
        if ended.any():
            last = np.full(self.num_envs, None)
            for game in np.flatnonzero(ended):
                last[game] = self._batch.observation[game].copy()
            finals = {
                "final_obs": last,
                "_final_obs": ended,
                "final_info": {},
                "_final_info": ended,
            }
            self._batch._deal(np.flatnonzero(ended))
        info = self._info({"illegal": illegal}) | finals
        return self._batch.observation.copy(), rewards, terminated, truncated, info

    def render(self) -> Any:
        return tuple(common.render(self._batch, self.render_mode, n) for n in range(self.num_envs))

    def _info(self, more: dict[str, Array]) -> dict[str, Any]:
        """With Gymnasium's mask for each key, which says that every game has it."""
        info = self._batch.info() | more
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


gymnasium.register(
    "cardsim/OneSeat-v0",
    entry_point="cardsim.envs:GymEnv",
    vector_entry_point="cardsim.envs:GymVectorEnv",
)
