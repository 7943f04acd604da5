"""Every seat as a PettingZoo agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from cardsim.envs import tables
from cardsim.envs.tables import FixedSettings, Tables
from cardsim.games.view import View
from cardsim.games.views import Views
from cardsim.rules import GameLike, rules_for
from cardsim.support.errors import one_of


class PettingZooEnv(FixedSettings, AECEnv):  # type: ignore[misc]
    """An AEC environment. A seat is selected only when it has a choice; illegal moves raise."""

    metadata = tables.METADATA | {"name": "cardsim_v0"}

    def __init__(
        self,
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        rules: Mapping[str, Any] | None = None,
        reward: str = "wins",
        render_mode: str | None = None,
        true_bounds: bool = False,
    ) -> None:
        super().__init__()
        self.render_mode = tables.check_mode(render_mode)
        self._batch = batch = Tables(1, rules_for(game, rules), players, reward)
        self.possible_agents = [f"player_{seat}" for seat in range(batch.players)]
        self.action_spaces = {name: tables.action_space(batch) for name in self.possible_agents}
        self.observation_spaces = {
            name: Dict(
                observation=tables.observation_space(batch, true_bounds),
                action_mask=Box(0, 1, batch.legal.shape[1:], np.int8),
            )
            for name in self.possible_agents
        }

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[Any]":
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
        views = Views(batch.rules, batch.players, records)
        return {"observation": views.observation[0], "action_mask": views.legal[0].astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        rewards, _ = self._batch.step(np.array([action]))
        self._take_stock(rewards[0].tolist())
        self._accumulate_rewards()

    def view(self, agent: str | None = None) -> View:
        """What a seat knows now, as an agent would get it; by default, the seat that is to move."""
        names = self.possible_agents
        seat = None if agent is None else names.index(one_of("agent", agent, names))
        return self._batch.view(0, seat)

    def render(self) -> Any:
        return tables.render(self.view(), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _take_stock(self, rewards: list[float]) -> None:
        terminated, truncated = (bool(flags[0]) for flags in self._batch.endings())
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self.terminations: dict[str, bool] = dict.fromkeys(self.agents, terminated)
        self.truncations: dict[str, bool] = dict.fromkeys(self.agents, truncated)
        self.agent_selection: str = self.agents[self._batch.seat[0]]
        if self.render_mode == "human":
            self.render()
