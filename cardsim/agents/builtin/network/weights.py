"""The file that holds a trained network, and the choice among those that come with cardsim."""

import functools
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.builtin.network import layers, rule_features
from cardsim.engine.decisions import DECISIONS
from cardsim.engine.loop import Player
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import RuleTables
from cardsim.migrations.networks import RELEASED_WEIGHTS, upgrade_weights
from cardsim.rules import Rules, load_rules
from cardsim.rules.cards import MAX_TURNS
from cardsim.rules.measures import ranked_measure
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import json_in, read_text

FORMAT = 2
SHIPPED = Path(__file__).with_name("trained")
_SPECIALISTS = {"crazy-eights": {"target"}, "last-card": set()}
"""The presets with weights of their own, and the options that may differ besides these."""
_NO_BEARING = {"name", "max_players", "max_turns", "max_hands", "rule_menu", "scoring"}
_MAX_BYTES = 4 << 20
_LARGEST_WEIGHT = 1e6


@dataclass(frozen=True, eq=False)
class Weights:
    values: Array
    objective: str
    checksum: str
    """The name by which stored runs know them."""
    text: str
    """Their file, as it was read or would be written."""
    patience: int | None = 200
    """After so many turns the agent lays a card whenever it can. Training cuts such games short, so
    it has learned nothing of them, and two of its kind could go on drawing for ever."""
    decisions: tuple[str, ...] = ("play", "name_suit", "pick_rule", "swap_with", "challenge")
    """Those that they were trained for. Any other is left to the defaults."""

    @classmethod
    def of(cls, values: Array, game: str, objective: str, training: dict[str, Any]) -> "Weights":
        """`training` says how they were made."""
        checksum = checksum_of(values)
        fields = {"format": FORMAT, "game": game, "objective": objective, "training": training}
        # The shortest decimals that give each float32 back.
        fields |= {"checksum": checksum, "weights": [float(str(v)) for v in values.astype("f4")]}
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
        return cls(values.copy(), objective, checksum, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: Path) -> "Weights":
        text = read_text(path, _MAX_BYTES)
        data = json_in(text, path, "a file of weights", FORMAT)
        try:
            stored = np.array(data["weights"], float)
            if not (abs(stored) < _LARGEST_WEIGHT).all() or checksum_of(stored) != data["checksum"]:
                raise ValueError
            upgrade_weights(data)
            values, patience = np.array(data["weights"], "f4"), data.get("patience", cls.patience)
            decisions = tuple(data.get("decisions", cls.decisions))
            if values.shape != (layers.SIZE,) or not DECISIONS.keys() >= set(decisions):
                raise ValueError
            patience = patience and whole_number("patience", patience, 1, MAX_TURNS)
            objective = ranked_measure(data["objective"]).name
        except (KeyError, TypeError, ValueError, OverflowError):
            raise CardsimError(
                f"{path} is damaged, or is not a file of weights. "
                "Restore it, or make a new one with `cardsim train`."
            ) from None
        return cls(values, objective, data["checksum"], text, patience, decisions)

    def install(self, player: Player, rules: RuleTables) -> None:
        player.weights[: layers.SIZE], player.patience = self.values, self.patience or MAX_TURNS
        player.scored_phases = sum(1 << DECISIONS[name].phase for name in set(self.decisions))
        player.about_rules[:] = rule_features.about_rules(rules)


def checksum_of(values: Array) -> str:
    return hashlib.sha256(values.astype("<f4").tobytes()).hexdigest()


@functools.cache
def shipped(name: str) -> Weights:
    return Weights.load(SHIPPED / f"{name}.json")


def shipped_for(rules: Rules, is_large_table: bool = False) -> Weights:
    """Among many, a low total is best had by minding one's own cards, whatever the rivals' cost."""
    if rules.play_on:
        return shipped("places")
    if rules.is_match and rules.scoring == "penalty":
        return shipped("own-points" if is_large_table else "penalty")
    for preset, free in _SPECIALISTS.items():
        bearing = Rules.model_fields.keys() - _NO_BEARING - free
        if all(getattr(rules, option) == getattr(load_rules(preset), option) for option in bearing):
            return shipped(preset)
    return shipped("family")


@functools.cache
def released(checksum: str) -> Weights | None:
    """The weights with this checksum, if any release of cardsim came with them."""
    paths = [*SHIPPED.glob("*.json"), *RELEASED_WEIGHTS.glob("*.json")]
    found = (Weights.load(path) for path in paths if checksum in path.read_text("utf-8"))
    return next((each for each in found if each.checksum == checksum), None)
