"""The kind of agent that comes with cardsim."""

from collections.abc import Callable, Mapping
from typing import Any

from cardsim.agents.builtin.revisions import digest_of_revision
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
        revision: int,
        reads_clues: bool = True,
        prefers: Callable[[RuleTables], int] | None = None,
    ) -> None:
        super().__init__(name, description, policies, defaults or {})
        self._revision, self._reads_clues, self._prefers = revision, reads_clues, prefers

    def _policy(self, phase: int) -> Policy:
        return self._hooks[phase]

    def _install(self, player: Player, context: GameContext) -> None:
        super()._install(player, context)
        player.preferred_cards = self._prefers(context.tables) if self._prefers else 0
        numbers = [value for value in self.parameters.values() if not isinstance(value, str)]
        player.parameters[: len(numbers)] = numbers

    def _lineage(self) -> tuple[str, int]:
        """The name of its latest revision, and the revision that it plays as."""
        return self._title, self._revision

    def _digest(self) -> str:
        return digest_of_revision(*self._lineage())

    def _identity(self, earlier: Identity | None = None) -> Identity:
        name, revision = self._lineage()
        return super()._identity().model_copy(update={"function": name, "revision": revision})
