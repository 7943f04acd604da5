"""The file that holds a trained network, and the choice among those that come with cardsim."""

import functools
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.builtin.network.layers import OPTION_INPUTS, POSITION_INPUTS, Network
from cardsim.engine.decisions import DECISIONS
from cardsim.engine.loop import Player
from cardsim.engine.native.records import Array
from cardsim.engine.rule_tables import RuleTables, compile_rules
from cardsim.migrations.networks import RELEASED_WEIGHTS, hand_model_for, upgrade_weights
from cardsim.rules import Rules
from cardsim.rules.cards import MAX_TURNS
from cardsim.rules.measures import ranked_measure
from cardsim.rules.options import futile_options
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import json_in, read_text

FORMAT = 3
SHIPPED = Path(__file__).with_name("trained")
TRAINED_FOR = tuple(name for name in DECISIONS if name != "give_drink")
"""The decisions that training teaches. Whoever gets a drink, it isn't oneself."""
_MAX_BYTES = 4 << 20
_LARGEST_WEIGHT = 1e6


@dataclass(frozen=True, eq=False)
class Weights:
    network: Network
    values: Array
    objective: str
    checksum: str
    """The name by which stored runs know them."""
    text: str
    """Their file, as it was read or would be written."""
    patience: int | None = 200
    """After so many turns the agent lays a card whenever it can. Training cuts such games short, so
    it has learned nothing of them, and two of its kind could go on drawing for ever."""
    decisions: tuple[str, ...] = TRAINED_FOR
    """Those that they were trained for. Any other is left to the defaults."""
    hand_model: Path | None = None
    """The model of hands that `search` uses with them, if it isn't the shipped one."""

    @classmethod
    def of(
        cls, network: Network, values: Array, game: str, objective: str, training: dict[str, Any]
    ) -> "Weights":
        """`training` says how they were made."""
        fields = {"format": FORMAT, "game": game, "objective": objective, "training": training}
        fields |= {"inputs": network.inputs, "widths": network[1:], "decisions": TRAINED_FOR}
        checksum = checksum_of(values, fields)
        # The shortest decimals that give each float32 back.
        fields |= {"checksum": checksum, "weights": [float(str(v)) for v in values.astype("f4")]}
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
        return cls(network, values.copy(), objective, checksum, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: Path) -> "Weights":
        text = read_text(path, _MAX_BYTES)
        data = json_in(text, path, "a file of weights", FORMAT)
        try:
            values = np.array(data["weights"], float)
            is_sound = (abs(values) < _LARGEST_WEIGHT).all()
            if not is_sound or checksum_of(values, data) != data["checksum"]:
                raise ValueError
            upgrade_weights(data, POSITION_INPUTS, OPTION_INPUTS)
            network = Network(tuple(data["inputs"]), *data["widths"]).checked()
            patience, decisions = data.get("patience", cls.patience), tuple(data["decisions"])
            if values.shape != (network.shape.size,) or not DECISIONS.keys() >= set(decisions):
                raise ValueError
            patience = patience and whole_number("patience", patience, 1, MAX_TURNS)
            about = ranked_measure(data["objective"]).name, data["checksum"], text
        except (KeyError, TypeError, ValueError, OverflowError):
            raise CardsimError(
                f"{path} is damaged, or is not a file of weights. "
                "Restore it, or make a new one with `cardsim train`."
            ) from None
        hand_model = hand_model_for(data["format"])
        return cls(network, values.astype("f4"), *about, patience, decisions, hand_model)

    def install(self, player: Player, rules: RuleTables) -> None:
        self.network.install(self.values, player, rules)
        player.patience = self.patience or MAX_TURNS
        player.scored_phases = sum(1 << DECISIONS[name].phase for name in set(self.decisions))


def checksum_of(values: Array, fields: dict[str, Any]) -> str:
    """It covers the values, and whatever a file's fields say of their network."""
    network = "".join(json.dumps(fields[key]) for key in ("inputs", "widths") if key in fields)
    return hashlib.sha256(values.astype("<f4").tobytes() + network.encode()).hexdigest()


@functools.cache
def shipped(name: str) -> Weights:
    return Weights.load(SHIPPED / f"{name}.json")


def shipped_for(rules: Rules, players: int, minds_own_points: bool = False) -> Weights:
    """Among many, a low total is best had by minding one's own cards, whatever the rivals' cost."""
    if rules.play_on:
        return shipped("places")
    if rules.is_match and rules.scoring == "penalty":
        return shipped("own-points" if minds_own_points else "penalty")
    return shipped("crazy-eights" if is_like_crazy_eights(rules, players) else "family")


@functools.lru_cache(maxsize=256)
def is_like_crazy_eights(rules: Rules, players: int) -> bool:
    """Whether one draws until a card fits, from a deck like its own with no effects but wilds."""
    defaults = {name: Rules.model_fields[name].default for name in futile_options(rules)}
    rules = rules.change(**defaults)
    tables = compile_rules(rules, players)
    has_its_cards = len(rules.cards) == 52 and int(tables.wilds).bit_count() == 4
    is_one_game = not (rules.is_match or rules.partners or rules.forget_call)
    draws_on = tables.plain and rules.draw_limit is None and rules.refill != "never"
    return (
        has_its_cards
        and tables.copies.max() <= 2
        and is_one_game
        and draws_on
        and not tables.actions
    )


@functools.cache
def released(checksum: str) -> Weights | None:
    """The weights with this checksum, if any release of cardsim came with them."""
    paths = [*SHIPPED.glob("*.json"), *RELEASED_WEIGHTS.glob("*.json")]
    found = (Weights.load(path) for path in paths if checksum in path.read_text("utf-8"))
    return next((each for each in found if each.checksum == checksum), None)
