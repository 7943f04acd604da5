"""The kinds of agent that come with cardsim: those with a policy, and those with weights too."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from cardsim.agents.builtin.network.layers import SCORE, VALUE, read_heads
from cardsim.agents.builtin.network.weights import Weights, shipped_for
from cardsim.agents.builtin.search import MAX_SIMULATIONS
from cardsim.agents.identity import Identity
from cardsim.agents.interface import Agent
from cardsim.engine.imagining import hand_model
from cardsim.engine.loop import Player, Policy
from cardsim.engine.rule_tables import RuleTables
from cardsim.games.context import GameContext, Move
from cardsim.games.view import View
from cardsim.rules import Rules
from cardsim.rules.measures import usual_measure
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import user_path


class BuiltIn(Agent):
    """An agent whose policies are kernels, which find its numeric parameters by position."""

    _is_built_in = True

    def __init__(
        self,
        name: str,
        description: str,
        policies: Mapping[int, Policy],
        defaults: Mapping[str, Any] | None = None,
        *,
        reads_clues: bool = True,
        prefers: Callable[[RuleTables], int] | None = None,
    ) -> None:
        super().__init__(name, description, policies, defaults or {})
        self._reads_clues, self._prefers = reads_clues, prefers

    def _policy(self, phase: int) -> Policy:
        return self._hooks[phase]

    def _install(self, player: Player, context: GameContext) -> None:
        super()._install(player, context)
        player.preferred_cards = self._prefers(context.tables) if self._prefers else 0
        numbers = [value for value in self.parameters.values() if not isinstance(value, str)]
        player.parameters[: len(numbers)] = numbers

    def _digest(self) -> str:
        """It has none. Whether it still plays a folder's games is found out by playing some."""
        return ""

    def _identity(self, earlier: Identity | None = None) -> Identity:
        return super()._identity().model_copy(update={"function": self._title})


class Evaluation(NamedTuple):
    """What a trained network makes of a view. A value is a chance to win, if it plays for wins."""

    value: float
    chances: dict[Move, float]
    """Those with which it explored each move in training. In play it makes the likeliest."""
    values: dict[Move, float]


_A_LARGE_TABLE = 4


class Trained(BuiltIn):
    """Its parameter `weights` names a file. Without one, it plays with those that cardsim ships."""

    _weights: Weights | None = None
    _has_own_weights = False
    """Whether they are the user's choice, which a folder's weights must not replace."""
    _reads_choices = _plays_like_learned = True

    @property
    def searches(self) -> bool:
        return "simulations" in self._defaults

    def with_weights(self, weights: Weights, name: str | None = None) -> Self:
        """This agent with these weights, whatever the rules."""
        twin = self._variant(name, {})
        twin._weights, twin._has_own_weights = weights, True
        return twin

    def weights_for(self, rules: Rules, players: int = 2) -> Weights:
        is_large_table = players >= _A_LARGE_TABLE and not self.searches
        weights, goal = (
            self._weights or shipped_for(rules, players, is_large_table),
            usual_measure(rules),
        )
        if self.searches and weights.objective != goal.name:  # Its values must be chances to win.
            raise CardsimError(f"{self.name} needs weights that were trained for {goal.name}.")
        return weights

    def evaluate(self, view: View) -> Evaluation:
        """The network's chance of making each legal move, and what it expects from the position."""
        if not isinstance(view, View) or len(view.legal_moves) < 2:  # It was trained on no others.
            raise CardsimError(
                "evaluate needs the view of a seat that has a choice. Make any forced move first."
            )
        context, moves = view._context, view.legal_moves
        if view.decision not in self.weights_for(context.rules, context.players).decisions:
            raise CardsimError(
                f"{self.name} leaves {view.decision} to the default, and has no opinion."
            )
        heads, records = np.empty((len(moves), 2)), view._records[view._row : view._row + 1]
        read_heads(records, context.tables_as_array, self._seated_at(context), heads)
        odds = np.exp(heads[:, SCORE] - heads[:, SCORE].max())
        chances, values = odds / odds.sum(), heads[:, VALUE]
        by_move = (dict(zip(moves, each.tolist(), strict=True)) for each in (chances, values))
        return Evaluation(float(chances @ values), *by_move)

    def _at_table(self, rules: Rules, players: int) -> Self:
        twin = self._copy()
        twin._weights = self.weights_for(rules, players)
        return twin

    def _variant(self, name: str | None, parameters: Mapping[str, Any]) -> Self:
        twin = super()._variant(name, parameters)
        if "weights" in parameters:
            path = parameters["weights"]
            twin._weights = Weights.load(user_path(path)) if path else None
            twin._has_own_weights = bool(path)
        return twin

    def _check_parameter(self, key: str, value: Any) -> Any:
        if key in ("simulations", "depth"):
            return whole_number(f"{self._title}: {key}", value, 1, MAX_SIMULATIONS)
        return super()._check_parameter(key, str(value) if isinstance(value, Path) else value)

    def _changes(self) -> dict[str, Any]:
        return super()._changes() | {
            "_weights": self._weights,
            "_has_own_weights": self._has_own_weights,
        }

    def _install(self, player: Player, context: GameContext) -> None:
        super()._install(player, context)
        weights = self.weights_for(context.rules, context.players)
        weights.install(player, context.tables)
        if self.searches:
            player.hand_model[: hand_model.SHAPE.size] = hand_model.shipped(weights.hand_model)

    def _identity(self, earlier: Identity | None = None) -> Identity:
        checksum = self._weights and self._weights.checksum
        return super()._identity().model_copy(update={"weights": checksum})
