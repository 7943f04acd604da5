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
from cardsim.rules import Rules, load_rules
from cardsim.rules.measures import ranked_measure
from cardsim.support.errors import CardsimError
from cardsim.support.files import read_json, write_whole

FORMAT = 2
SHIPPED = Path(__file__).with_name("trained")
_SPECIALISTS = {"crazy-eights": {"target"}, "last-card": set()}
"""The presets with weights of their own, and the options that may differ besides these."""
_NO_BEARING = {"name", "max_players", "max_turns", "max_hands", "rule_menu", "scoring"}
_OTHER_GOALS = "2-other-goals"
"""The sets for places and for the lowest total lie apart, so that stored digests stay true."""
_MAX_BYTES = 4 << 20
_LARGEST_WEIGHT = 1e6


def cards_of(rules: Rules) -> list[str]:
    """What tells one deck from another. Weights of format 1 are for one deck only."""
    return [str(card) for card in rules.cards]


@dataclass(frozen=True, eq=False)
class Weights:
    values: Array
    game: str
    cards: list[str]
    objective: str
    training: dict[str, Any]
    """How they were made."""
    format: int = FORMAT

    def checksum(self) -> str:
        return hashlib.sha256(self.values.astype("<f4").tobytes()).hexdigest()

    def save(self, path: Path) -> None:
        head = {"format": self.format, "game": self.game, "objective": self.objective}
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
            if (
                values.shape != layers.POSITIONS[data["format"]].shape
                or not (abs(values) < _LARGEST_WEIGHT).all()
            ):
                raise ValueError
            about = (data[key] for key in ("game", "cards", "objective", "training", "format"))
            weights = cls(values.astype("f4"), *about)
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
def shipped(folder: int | str) -> dict[str, Weights]:
    """The sets of a format, which make up an agent's digest; or those for `_OTHER_GOALS`."""
    paths = sorted((SHIPPED / str(folder)).glob("*.json"))
    return {path.stem: Weights.load(path) for path in paths}


def shipped_for(rules: Rules, version: int, at_a_large_table: bool = False) -> Weights | None:
    """Among many, a low total is best had by minding one's own cards, whatever the rivals' cost."""
    if version == 1:
        return next((each for each in shipped(1).values() if each.cards == cards_of(rules)), None)
    if rules.play_on:
        return shipped(_OTHER_GOALS)["places"]
    if rules.is_match and rules.scoring == "penalty":
        return shipped(_OTHER_GOALS)["own-points" if at_a_large_table else "penalty"]
    for preset, free in _SPECIALISTS.items():
        bearing = Rules.model_fields.keys() - _NO_BEARING - free
        if all(getattr(rules, option) == getattr(load_rules(preset), option) for option in bearing):
            return shipped(version)[preset]
    return shipped(version)["family"]
