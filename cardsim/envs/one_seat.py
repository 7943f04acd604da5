"""One seat against cardsim's agents, as a Gymnasium environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from cardsim.agents.loading import AgentLike
from cardsim.engine.native.records import Array
from cardsim.envs import rendering, spaces
from cardsim.envs.settings import FixedSettings
from cardsim.envs.tables import OneSeat, Rivals, SeatChoice
from cardsim.games.view import View
from cardsim.rules import GameLike
from cardsim.support.errors import CardsimError


class Window(FixedSettings, gymnasium.Env[Array, Any]):
    """What can be seen of one game of a batch."""

    metadata = rendering.METADATA

    def __init__(
        self,
        batch: OneSeat,
        game: int,
        observation_space: gymnasium.Space[Array],
        render_mode: str | None,
    ) -> None:
        self._batch, self._game = batch, game
        self.observation_space, self.action_space = observation_space, spaces.action_space(batch)
        self.render_mode = rendering.check_mode(render_mode)

    def action_masks(self) -> Array:
        """A boolean for each action."""
        return np.array(self._batch.legal[self._game])

    def view(self) -> View:
        """What the seat knows now, as an agent would get it."""
        return self._batch.view(self._game)

    def render(self) -> Any:
        return rendering.render(self.view(), self.render_mode)


class GymEnv(Window):
    """One seat against `rivals`. The mask is in `info["action_mask"]` and `action_masks()`.

    Gymnasium's own tools sample actions without a mask, so an illegal action is replaced by the
    lowest legal one and flagged in `info["illegal"]`. With `on_illegal="raise"` it is an error.
    """

    def __init__(
        self,
        rivals: Rivals = "random",
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        rules: Mapping[str, Any] | None = None,
        reward: str = "wins",
        seat: SeatChoice = None,
        on_illegal: str = "replace",
        render_mode: str | None = None,
        rival_pool: Sequence[AgentLike] | None = None,
        true_bounds: bool = False,
    ) -> None:
        batch = OneSeat(1, rivals, rival_pool, game, players, rules, reward, seat, on_illegal)
        super().__init__(batch, 0, spaces.observation_space(batch, true_bounds), render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.reset(seed)
        return self._observe()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._batch.done[0]:
            raise CardsimError("The game is over. Call reset.")
        rewards, illegal = self._batch.move([action], np.ones(1, bool))
        terminated, truncated = (flags.item() for flags in self._batch.endings())
        observation, info = self._observe(illegal.item())
        return observation, rewards.item(), terminated, truncated, info

    def _observe(self, illegal: bool = False) -> tuple[Array, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {key: values[0] for key, values in self._batch.info().items()}
        return self._batch.observation[0].copy(), info | {"illegal": illegal}
