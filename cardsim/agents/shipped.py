"""The kind of agent that comes with cardsim."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from cardsim.agents.base import Agent
from cardsim.agents.revisions import digest_of_revision
from cardsim.engine.players import Player, Policy
from cardsim.engine.tables import Tables
from cardsim.view import Setting


@dataclass(frozen=True)
class Shipped:
    """The origin of a built-in agent."""

    name: str

    def load(self) -> Agent:
        from cardsim.agents.builtin import BUILT_IN

        return BUILT_IN[self.name]

    def __str__(self) -> str:
        return self.name


class BuiltIn(Agent):
    """An agent whose policies are kernels, which find its numeric parameters by position."""

    def __init__(
        self,
        name: str,
        description: str,
        policies: Mapping[int, Policy],
        defaults: Mapping[str, Any] | None = None,
        *,
        revision: int,
        reads_clues: bool = True,
        habit: Callable[[Tables], int] | None = None,
    ) -> None:
        super().__init__(name, description, policies, defaults or {})
        self._origin, self._reads_clues, self._habit = Shipped(name), reads_clues, habit
        self._revision = revision

    def _policy(self, phase: int) -> Policy:
        return self._hooks[phase]

    def _install(self, player: Player, setting: Setting) -> None:
        super()._install(player, setting)
        player.habit = self._habit(setting.tables) if self._habit else 0
        numbers = [value for value in self.parameters.values() if not isinstance(value, str)]
        player.parameters[: len(numbers)] = numbers

    def _digest(self) -> str:
        return digest_of_revision(self._title, self._revision)
