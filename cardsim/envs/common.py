"""What the environments have in common: their spaces, and how they show a position."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cardsim.engine.native.records import Array
from cardsim.engine.state import CAPPED
from cardsim.games.batch import Batch
from cardsim.games.context import GameContext
from cardsim.games.view import view_of_record
from cardsim.support.errors import one_of

RENDER_MODES = ["ansi", "human"]


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def observation_space(batch: Batch) -> spaces.Box:
    """Nothing in an observation is negative. Scores and drinks have no tighter bound."""
    return spaces.Box(0, 2.0**40, batch.observation.shape[1:], np.float32)


def action_space(batch: Batch) -> "spaces.Discrete[Any]":
    return spaces.Discrete(batch.legal.shape[1])


def endings(batch: Batch) -> tuple[Array, Array]:
    """Which games the last step terminated, and which it truncated at the cap."""
    return (batch.outcome >= 0) & (batch.outcome != CAPPED), batch.outcome == CAPPED


def render(batch: Batch, mode: str | None, game: int = 0) -> str | None:
    text = repr(view_of_record(GameContext(batch.rules, batch.players), batch.views._records[game]))
    if mode == "human":
        print(text)
    return text if mode == "ansi" else None
