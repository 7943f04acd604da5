"""Every seat as a PettingZoo agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardsim.envs import common
from cardsim.games.batch import Batch
from cardsim.games.views import Views
from cardsim.rules import GameLike


class PettingZooEnv(AECEnv):  # type: ignore[misc]
    """An AEC environment. A seat is selected only when it has a choice; illegal moves raise."""

    metadata = {"name": "cardsim_v0", "render_modes": common.RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        rules: Mapping[str, Any] | None = None,
        reward: str = "wins",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self.render_mode = common.check_render_mode(render_mode)
        self._batch = batch = Batch(1, game, players, rules=rules, reward=reward)
        self.possible_agents = [f"player_{seat}" for seat in range(batch.players)]
        self.action_spaces = {name: common.action_space(batch) for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=common.observation_space(batch),
                action_mask=spaces.Box(0, 1, batch.legal.shape[1:], np.int8),
            )
            for name in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._batch.reset(seed)
        self.agents = list(self.possible_agents)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._take_stock([0.0] * len(self.agents))

    def observe(self, agent: str) -> dict[str, Any]:
        batch, seat = self._batch, self.possible_agents.index(agent)
        records = batch._games.views_for(np.zeros(1, np.int64), np.array([seat]))
        views = Views(batch.rules, batch.players, records, batch._is_wide)
        return {"observation": views.observation[0], "action_mask": views.legal[0].astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        rewards, _ = self._batch.step(np.array([action]))
        self._take_stock(rewards[0].tolist())
        self._accumulate_rewards()

    def render(self) -> str | None:
        return common.render(self._batch, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _take_stock(self, rewards: list[float]) -> None:
        terminated, truncated = (bool(flags[0]) for flags in common.endings(self._batch))
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self.terminations: dict[str, bool] = dict.fromkeys(self.agents, terminated)
        self.truncations: dict[str, bool] = dict.fromkeys(self.agents, truncated)
        self.agent_selection: str = self.agents[self._batch.seat[0]]
        if self.render_mode == "human":
            self.render()
