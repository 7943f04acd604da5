"""The kind of agent that comes with cardsim."""

from collections.abc import Callable, Mapping
from typing import Any

from cardsim.agents.identity import Identity
from cardsim.agents.interface import Agent
from cardsim.engine.players import Player, Policy
from cardsim.engine.rule_tables import RuleTables
from cardsim.games.context import GameContext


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
