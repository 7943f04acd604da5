"""The built-in agents that play from a network's weights."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from cardsim.agents.builtin.agent import BuiltIn
from cardsim.agents.builtin.network import layers
from cardsim.agents.builtin.network.weights import FORMAT, Weights, cards_of, shipped, shipped_for
from cardsim.agents.builtin.search import MAX_SIMULATIONS
from cardsim.engine.imagining import hand_model
from cardsim.engine.players import Player
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.rules.measures import usual_measure
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import user_path

_A_LARGE_TABLE = 4
_FIRST_TO_WEIGH_CHOICES = 3
"""The revision of `search`."""


class Trained(BuiltIn):
    """Its parameter `weights` names a file; without one it uses those of its revision."""

    _weights: Weights | None = None
    _plays_like_learned = True

    @property
    def _family(self) -> str:
        """The name of its latest revision."""
        return self._title.partition("-")[0]

    @property
    def _reads_tells(self) -> bool:  # type: ignore[override]
        return self._lineage()[1] > 1

    @property
    def _has_hand_model(self) -> bool:
        return self._lineage()[1] >= _FIRST_TO_WEIGH_CHOICES

    def with_weights(self, weights: Weights, name: str) -> Self:
        """This agent with weights that are in no file."""
        twin = self._variant(name, {})
        twin._weights = weights
        return twin

    def weights_for(self, rules: Rules, players: int = 2) -> Weights:
        searches = "simulations" in self._defaults  # So it needs values that are chances to win.
        at_a_large_table = players >= _A_LARGE_TABLE and not searches
        weights = self._weights or shipped_for(rules, min(self._revision, FORMAT), at_a_large_table)
        if weights is None:
            raise CardsimError(
                f"{self.name} has no weights for the deck of {rules.name}. "
                f"Use {self._family}, which plays any deck."
            )
        if weights.format == 1 and weights.cards != cards_of(rules):
            raise CardsimError(
                f"{self.name} has weights for the deck of {str(weights.game)[:80]}, and "
                f"{rules.name} has another. Make some for it with `cardsim train`."
            )
        goal = usual_measure(rules).name
        if searches and weights.objective != goal:
            raise CardsimError(f"{self.name} needs weights that were trained for {goal}.")
        return weights

    def _variant(self, name: str | None, parameters: Mapping[str, Any]) -> Self:
        twin = super()._variant(name, parameters)
        if "weights" in parameters:
            path = parameters["weights"]
            twin._weights = Weights.load(user_path(path)) if path else None
        return twin

    def _check_parameter(self, key: str, value: Any) -> Any:
        if key in ("simulations", "depth"):
            return whole_number(f"{self._title}: {key}", value, 1, MAX_SIMULATIONS)
        return super()._check_parameter(key, str(value) if isinstance(value, Path) else value)

    def _changes(self) -> dict[str, Any]:
        return super()._changes() | {"_weights": self._weights}

    def _install(self, player: Player, context: GameContext) -> None:
        weights = self.weights_for(context.rules, context.players)
        super()._install(player, context)
        layers.install(player, context.tables, weights.values, weights.format)
        if self._has_hand_model:
            player.has_hand_model = True
            player.hand_model[: hand_model.SIZE] = hand_model.shipped()

    def _lineage(self) -> tuple[str, int]:
        """With other weights, it plays as the revision that goes with their format."""
        if self._weights is None:
            return self._family, self._revision
        return self._family, 1 if self._weights.format == 1 else max(self._revision, FORMAT)

    def _digest(self) -> str:
        usual = shipped(min(self._revision, FORMAT)).values()
        checksums = [each.checksum() for each in ([self._weights] if self._weights else usual)]
        checksums += [hand_model.checksum()] if self._has_hand_model else []
        return hashlib.sha256(f"{super()._digest()}{checksums}".encode()).hexdigest()
