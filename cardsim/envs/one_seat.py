"""One seat against cardsim's agents, as a Gymnasium environment and as a vector of them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardsim.agents.loading import AgentLike
from cardsim.engine.native.records import Array
from cardsim.envs import tables
from cardsim.envs.tables import FixedSettings, OneSeat, Rivals, SeatChoice
from cardsim.games.view import View
from cardsim.rules import GameLike
from cardsim.support.errors import CardsimError, one_of, whole_number


class Window(FixedSettings, gymnasium.Env[Array, Any]):
    """What can be seen of one game of a batch."""

    metadata = tables.METADATA

    def __init__(
        self,
        batch: OneSeat,
        game: int,
        observation_space: gymnasium.Space[Array],
        render_mode: str | None,
    ) -> None:
        self._batch, self._game = batch, game
        self.observation_space, self.action_space = observation_space, tables.action_space(batch)
        self.render_mode = tables.check_mode(render_mode)

    def action_masks(self) -> Array:
        """A boolean for each action."""
        return np.array(self._batch.legal[self._game])

    def view(self) -> View:
        """What the seat knows now, as an agent would get it."""
        return self._batch.view(self._game)

    def render(self) -> Any:
        return tables.render(self.view(), self.render_mode)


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
        super().__init__(batch, 0, tables.observation_space(batch, true_bounds), render_mode)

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


_MODES = {mode.value.casefold(): mode for mode in AutoresetMode}


class GymVectorEnv(FixedSettings, VectorEnv[Array, Array, Array]):
    """What Gymnasium's `SyncVectorEnv` over many `GymEnv`s does, in one compiled batch.

    By default a game that ends is dealt anew in the same step.
    """

    metadata = tables.METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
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
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        self.render_mode = tables.check_mode(render_mode)
        if not isinstance(autoreset_mode, AutoresetMode):
            autoreset_mode = _MODES[one_of("autoreset_mode", autoreset_mode, _MODES)]
        self.autoreset_mode = autoreset_mode
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self._most_steps = np.inf
        if max_episode_steps is not None:
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        self._batch = OneSeat(
            num_envs, rivals, rival_pool, game, players, rules, reward, seat, on_illegal
        )
        self.num_envs = len(self._batch)
        self._steps, self._ended = np.zeros(self.num_envs, np.int64), np.zeros(self.num_envs, bool)
        self.single_observation_space = tables.observation_space(self._batch, true_bounds)
        self.single_action_space = tables.action_space(self._batch)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> Array:
        """A row of booleans for each game."""
        return self._batch.legal.copy()

    def view(self) -> tuple[View, ...]:
        """What the seat knows now in each game, as an agent would get it."""
        return self.call("view")

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Deal new games: all, or those in `options["reset_mask"]`. `seed` may be one for each."""
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.dtype != bool or chosen.shape != (self.num_envs,):
            raise CardsimError(f"reset_mask must be {self.num_envs:,} booleans, one for each game.")
        if isinstance(seed, Sequence | np.ndarray):
            seed = list(seed)
            if len(seed) != self.num_envs:
                raise CardsimError(f"Give one seed, or one for each of {self.num_envs:,} games.")
        else:
            super().reset(seed=seed)
        self._restart(chosen, seed)
        return self._observe(), _for_games(self._batch.info(), chosen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch, waiting = self._batch, self._ended
        if self.autoreset_mode == AutoresetMode.DISABLED and waiting.any():
            raise CardsimError(
                f"Game {waiting.argmax()} is over. "
                'Call reset(options={"reset_mask": terminated | truncated}).'
            )
        rewards, illegal = batch.move(actions, ~waiting)
        terminated, truncated = batch.endings()
        self._steps += 1
        truncated |= (self._steps >= self._most_steps) & ~waiting
        self._ended, finals = terminated | truncated, {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            waiting = terminated | truncated
            finals = self._finals(waiting, illegal)
        if waiting.any():
            self._restart(waiting, None)
        info = _for_games(batch.info(illegal), np.ones(self.num_envs, bool)) | finals
        return self._observe(), rewards, terminated, truncated, info

    def render(self) -> Any:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, what a `GymEnv`'s method returns, or the value of its attribute."""
        if name in ("reset", "step"):
            raise CardsimError(f"The games move together. Use the vector environment's {name}.")
        found = (getattr(window, name) for window in self._windows)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call` with no arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each game, to one value or from a list."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise CardsimError(f"Give one value, or one for each of {self.num_envs:,} games.")
        for window, value in zip(self._windows, values, strict=True):
            setattr(window, name, value)

    @cached_property
    def _windows(self) -> list[Window]:
        shared = self.single_observation_space, self.render_mode
        return [Window(self._batch, game, *shared) for game in range(self.num_envs)]

    def _restart(self, chosen: Array, seed: int | Sequence[int | None] | None) -> None:
        self._batch.restart(np.flatnonzero(chosen), seed)
        self._steps[chosen], self._ended[chosen] = 0, False

    def _observe(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self._batch.observation.copy()

    def _finals(self, ended: Array, illegal: Array) -> dict[str, Any]:
        last = np.full(self.num_envs, None)
        for game in np.flatnonzero(ended):
            last[game] = self._batch.observation[game].copy()
        finals = {"final_obs": last, "final_info": _for_games(self._batch.info(illegal), ended)}
        return finals | {f"_{key}": ended.copy() for key in finals}


def _for_games(info: dict[str, Array], games: Array) -> dict[str, Array]:
    """Gymnasium's form: zeros for the other games, and beside each key a mask of these."""
    if not games.all():
        info = {key: (values.T * games).T for key, values in info.items()}
    return info | {f"_{key}": games.copy() for key in info}
