"""PettingZoo and Gymnasium environments, from the extra `rl`.

Their observations and moves are `cardsim.Batch`'s, so `cardsim.policy_agent` takes what they train.
"""

from cardsim.support.errors import import_extra

import_extra("gymnasium", "rl")
import_extra("pettingzoo", "rl")

import gymnasium  # noqa: E402

from cardsim.envs.one_seat import GymEnv, GymVectorEnv  # noqa: E402
from cardsim.envs.whole_table import PettingZooEnv  # noqa: E402

__all__ = ["GymEnv", "GymVectorEnv", "PettingZooEnv"]

gymnasium.register(
    "cardsim/OneSeat-v0",
    entry_point="cardsim.envs:GymEnv",
    vector_entry_point="cardsim.envs:GymVectorEnv",
)
