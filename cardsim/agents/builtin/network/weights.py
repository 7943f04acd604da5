"""The file that holds a trained network: JSON, with a version and a checksum."""

import functools
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.builtin.network import layers
from cardsim.engine.native.records import Array
from cardsim.rules import Rules
from cardsim.rules.measures import ranked_measure
from cardsim.support.errors import CardsimError
from cardsim.support.files import read_json, write_whole

FORMAT = 1
SHIPPED = Path(__file__).with_name("trained")
_MAX_BYTES = 4 << 20
_LARGEST_WEIGHT = 1e6


def cards_of(rules: Rules) -> list[str]:
    """What tells one deck from another. Effects, points and copies may change under a network."""
    return [str(card) for card in rules.cards]


@dataclass(frozen=True, eq=False)
class Weights:
    values: Array
    game: str
    cards: list[str]
    objective: str
    training: dict[str, Any]
    """How they were made."""

    def checksum(self) -> str:
        return hashlib.sha256(self.values.astype("<f4").tobytes()).hexdigest()

    def save(self, path: Path) -> None:
        head = {"format": FORMAT, "game": self.game, "objective": self.objective}
        head |= {"training": self.training, "cards": self.cards, "checksum": self.checksum()}
        # The shortest decimals that give each float32 back.
        numbers = [float(str(value)) for value in self.values.astype("f4")]
        lines = (
            f"{json.dumps(k)}: {json.dumps(v)}" for k, v in (head | {"weights": numbers}).items()
        )
        write_whole(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())

    @classmethod
    def load(cls, path: Path) -> "Weights":
        data = read_json(path, "a file of weights", FORMAT, _MAX_BYTES)
        try:
            values = np.array(data["weights"], float)
            if values.shape != (layers.SIZE,) or not (abs(values) < _LARGEST_WEIGHT).all():
                raise ValueError
            weights = cls(
                values.astype("f4"), *(data[k] for k in ("game", "cards", "objective", "training"))
            )
            if weights.checksum() != data["checksum"]:
                raise ValueError
            ranked_measure(weights.objective)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise CardsimError(
                f"{path} is damaged, or is not a file of weights. "
                "Restore it, or make a new one with `cardsim train`."
            ) from None
        return weights


@functools.cache
def shipped() -> list[Weights]:
    return [Weights.load(path) for path in sorted(SHIPPED.glob("*.json"))]


def shipped_for(rules: Rules) -> Weights | None:
    return next((weights for weights in shipped() if weights.cards == cards_of(rules)), None)
