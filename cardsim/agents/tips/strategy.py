"""A list of tips as an agent, and the TOML file that holds one."""

import hashlib
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim.agents.interface import Agent
from cardsim.agents.tips import policy
from cardsim.agents.tips.tip import Tip, read_tip
from cardsim.agents.tips.wording import sentences
from cardsim.agents.user.sources import Source
from cardsim.engine.players import MAX_TIPS, Player, Policy
from cardsim.engine.state import CHALLENGE, PLAY, SUIT, SWAP
from cardsim.games.context import GameContext
from cardsim.games.traits.declaring import CHOICES, CLUES, DECLINING
from cardsim.rules import Rules
from cardsim.support.errors import AgentError, CardsimError, brief, located, unknown
from cardsim.support.files import plain_keys, toml_in
from cardsim.support.text import counted

FORMAT = 1
FILE_NAME = "strategy.toml"
_ON_TIPS = 'Write tips = [{ least = "wild" }, { most = "points" }], with its quotes and commas.'


class Strategy(Agent):
    _is_built_in = True
    """It runs no code of a user's, and its digest covers all of its play."""

    def __init__(self, name: str, tips: Sequence[Tip]) -> None:
        hooks = dict.fromkeys((PLAY, SUIT, SWAP, CHALLENGE), policy.follow_tips)
        super().__init__(name, f"Plays by a list of {counted(len(tips), 'tip')}.", hooks, {})
        self._tips = tuple(tips)
        self._reads_tells = any(tip.trait.memory & CHOICES for tip in tips)
        self._reads_clues = any(tip.trait.memory & (CHOICES | CLUES) for tip in tips)

    def _policy(self, phase: int) -> Policy:
        return self._hooks[phase]

    def _install(self, player: Player, context: GameContext) -> None:
        super()._install(player, context)
        player.tip_count = len(self._tips)
        player.may_decline = any(tip.trait.about == DECLINING for tip in self._tips)
        for row, tip in zip(player.tips, self._tips, strict=False):
            row[:] = policy.as_row(tip)

    def _digest(self) -> str:
        return hashlib.sha256(" ".join(map(str, self._tips)).encode()).hexdigest()


@dataclass(frozen=True)
class StrategyOrigin:
    """The origin of an agent that a strategy file holds."""

    source: Source

    def load(self) -> Strategy:
        path = Path(self.source.location)
        is_named_after_folder = path.name.casefold() == FILE_NAME and path.parent.name
        try:
            table = toml_in(self.source.text, self.source.path, _ON_TIPS)
            with located(self.source.path):
                name = path.parent.name if is_named_after_folder else Path(self.source.path).stem
                strategy = Strategy(name, _tips_in(plain_keys(table)))
        except CardsimError as error:
            raise AgentError(str(error)) from None
        strategy._origin = self
        return strategy

    def __str__(self) -> str:
        return self.source.path


def _tips_in(table: dict[str, Any]) -> list[Tip]:
    version = table.get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise CardsimError(f"format must be {FORMAT}, not {brief(version)}. It may be left out.")
    if version > FORMAT:
        raise CardsimError(
            f"It has format {brief(version)}, which is newer than this cardsim reads ({FORMAT}). "
            "Upgrade cardsim."
        )
    example = 'A strategy is a list, as in tips = [{ least = "wild" }].'
    if strays := table.keys() - {"format", "tips"}:
        raise CardsimError(f"{unknown('key', min(strays), ('tips', 'format'))} {example}")
    if not isinstance(table.get("tips"), list):
        raise CardsimError(f"It has no list of tips. {example}")
    if len(table["tips"]) > MAX_TIPS:
        raise CardsimError(f"A strategy has {MAX_TIPS} tips at most. Drop some.")
    tips = []
    for number, written in enumerate(table["tips"], 1):
        with located(f"tip {number}"):
            tips.append(read_tip(written))
    return tips


def as_file(tips: Sequence[Tip], rules: Rules, heading: str) -> str:
    """The text of a strategy file, with each tip's sentence above it."""
    lines = [f"# {line}" for line in heading.splitlines()] + [f"format = {FORMAT}", "tips = ["]
    for number, (tip, text) in enumerate(zip(tips, sentences(tips, rules), strict=True), 1):
        comment = textwrap.fill(
            f"{number}. {text}", 100, initial_indent="    # ", subsequent_indent="    # "
        )
        lines += [comment, f"    {tip},"]
    return "\n".join([*lines, "]\n"])
