"""The file from which training resumes."""

import base64
import binascii
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.builtin.network.layers import OPTION_INPUTS, POSITION_INPUTS, Network
from cardsim.migrations.networks import upgrade_checkpoint
from cardsim.rules import Rules
from cardsim.support.errors import CardsimError, brief
from cardsim.support.files import read_json, write_whole
from cardsim.training.trainer import Adam, TrainingState

FORMAT = 3
NAME = "training.json"
CURVE = ["games", "players", "value", "low", "high"]


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def save(folder: Path, settings: dict[str, Any], state: TrainingState, curve: pd.DataFrame) -> None:
    optimiser = state.optimiser
    arrays = np.stack([state.weights, optimiser.mean, optimiser.square, *state.earlier])
    body = {
        "settings": settings,
        "inputs": state.network.inputs,
        "widths": state.network[1:],
        "rounds": state.rounds,
        "steps": optimiser.steps,
        "curve": curve.to_numpy().tolist(),
        "arrays": base64.b64encode(arrays.astype("<f4").tobytes()).decode(),
    }
    text = json.dumps({"format": FORMAT, "checksum": _checksum(body)} | body)
    write_whole(folder / NAME, text.encode())


def load(folder: Path) -> tuple[dict[str, Any], TrainingState, pd.DataFrame] | None:
    """The settings, the progress and the curve; None if there is no checkpoint."""
    path = folder / NAME
    if not path.exists():
        return None
    body = read_json(path, "a training checkpoint", FORMAT, 16 << 20)
    try:
        if body.pop("checksum") != _checksum({k: v for k, v in body.items() if k != "format"}):
            raise ValueError
        upgrade_checkpoint(body, POSITION_INPUTS, OPTION_INPUTS)
        network = Network(tuple(body["inputs"]), *body["widths"]).checked()
        arrays = np.frombuffer(base64.b64decode(body["arrays"]), "<f4")
        weights, mean, square, *earlier = arrays.reshape(-1, network.shape.size).copy()
        optimiser = Adam(mean, square, body["steps"])
        state = TrainingState(network, weights, optimiser, earlier, body["rounds"])
        settings = body["settings"]
        # Options that are newer than the checkpoint take their defaults, as they did then.
        settings["rules"] = Rules.model_validate(settings["rules"]).model_dump(mode="json")
        return settings, state, pd.DataFrame(body["curve"], columns=CURVE)
    except (KeyError, TypeError, ValueError, binascii.Error):
        raise CardsimError(
            f"{path} is damaged. It is left as it is: restore it, or use another --out."
        ) from None


def check_same(folder: Path, stored: dict[str, Any], asked: dict[str, Any]) -> None:
    for key, now in json.loads(json.dumps(asked)).items():
        before = stored.get(key)
        if isinstance(before, dict) and before != now:
            key = next(name for name in before | now if before.get(name) != now.get(name))
            before, now = before.get(key), now.get(key)
        if before != now:
            raise CardsimError(
                f"{folder} holds another training run: {key} was {brief(before)} and is now "
                f"{brief(now)}. Use another --out."
            )
