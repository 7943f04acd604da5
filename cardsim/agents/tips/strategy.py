"""A list of tips as an agent, and its TOML file. The tips are data, so no list needs compiling."""

import hashlib
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.agents.tips.tip import ADVISED, EQUAL, LESS, MORE, OPERATORS, Tip, read_tip
from cardsim.agents.tips.wording import sentences
from cardsim.agents.user.files import Source
from cardsim.engine.decisions import DECISIONS, usual_option, usual_options
from cardsim.engine.legal import suits_for
from cardsim.engine.loop import MAX_TIPS, TIP_FIELDS, Player, Policy
from cardsim.engine.native.jit import inline, kernel, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, scratch
from cardsim.engine.outcome import OUTCOME, Outcome, foresee, stand_still
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, longest_suits, lowest, only, playable, rest
from cardsim.engine.state import CARDS, NO_SUIT, PLAY, SUIT, WIDTH, ViewRecord
from cardsim.games.context import GameContext
from cardsim.games.trait_declarations import (
    CARD,
    CHOICES,
    CLUES,
    DECLINING,
    QUANTITIES,
    TURN,
    quantity_of,
)
from cardsim.games.traits import TRAITS, value_of
from cardsim.rules import Rules
from cardsim.support.errors import AgentError, CardsimError, brief, located, unknown
from cardsim.support.files import plain_keys, toml_in
from cardsim.support.text import counted

TRAIT, SIGN, ABOUT, ITS_PHASES, COMPARISONS, FIRST_COMPARISON = range(6)
_LEFT, _WAYS, _RIGHT, _NUMBER, _A_COMPARISON = range(5)
"""The fields of a tip's row, and of each comparison in it. A number's _RIGHT is -1."""


class _Values(Record):
    by_option: Array = array("i8", WIDTH)


_VALUES = _Values.dtype


def as_row(tip: Tip) -> list[int]:
    names = list(QUANTITIES)
    phases = 1 << DECISIONS[tip.decision].phase if tip.decision else -1
    row = [list(TRAITS).index(tip.name), tip.sign, tip.trait.about, phases, len(tip.when)]
    for left, operator, right in tip.when:
        other = (names.index(right), 0) if isinstance(right, str) else (-1, right)
        row += [names.index(left), OPERATORS[operator], *other]
    return row + [0] * (TIP_FIELDS - len(row))


@inline
def holds(tip: Array, phase: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> bool:
    """Whether a tip is for this phase, and its condition is met."""
    if not contains(tip[ITS_PHASES], phase):
        return False
    for n in range(tip[COMPARISONS]):
        at = FIRST_COMPARISON + n * _A_COMPARISON
        left, right = quantity_of(tip[at + _LEFT], view, rules, move), tip[at + _NUMBER]
        if tip[at + _RIGHT] >= 0:
            right = quantity_of(tip[at + _RIGHT], view, rules, move)
        if not tip[at + _WAYS] & (LESS if left < right else MORE if left > right else EQUAL):
            return False
    return True


@inline
def keep_best(options: int, values: Array, tip: Array) -> int:
    """Those of a set of options that do best by a tip, given its trait for each.

    A draw or a pass is chosen only by a tip about declining. Until then it stays in the set,
    unless a tip about the kind of card has found something better.
    """
    cards, declining, best, highest = options & CARDS, options & ~CARDS, 0, 0
    while cards:
        option, cards = lowest(cards), rest(cards)
        value = tip[SIGN] * values[option]
        if not best or value > highest:
            best, highest = only(option), value
        elif value == highest:
            best |= only(option)
    if not declining or TURN < tip[ABOUT] < DECLINING:
        return best | declining
    value = tip[SIGN] * values[lowest(declining)]
    if tip[ABOUT] == DECLINING and value > highest:
        return declining
    return best | declining if value >= highest else best


@noinline
def suit_to_name(view: ViewRecord, rules: RuleTables, me: Player, wild: int) -> int:
    """The suit that the tips would name, once this wild had been laid."""
    suits, move, values = suits_for(view, rules, wild), scratch(OUTCOME), scratch(_VALUES)
    for n in range(me.tip_count):
        tip, left = me.tips[n], suits
        foresee(view, rules, wild, 0, move)
        if rest(suits) and CARD < tip[ABOUT] < DECLINING and holds(tip, SUIT, view, rules, move):
            while left:
                suit, left = lowest(left), rest(left)
                foresee(view, rules, wild, suit, move)
                values.by_option[suit] = value_of(tip[TRAIT], view, rules, move)
            suits = keep_best(suits, values.by_option, tip)
    return lowest(longest_suits(view, rules, suits))


@inline
def left_open(view: ViewRecord, rules: RuleTables, me: Player, tips: int) -> int:
    """The set of options that so many of the first tips leave."""
    options = view.legal if me.may_decline else playable(view)
    move, values, wild, suit = scratch(OUTCOME), scratch(_VALUES), -1, NO_SUIT
    for n in range(tips):
        tip, left = me.tips[n], options
        stand_still(view, move)
        if not rest(options):
            break
        if not holds(tip, view.phase, view, rules, move):
            continue
        needs_suit = view.phase == PLAY and CARD < tip[ABOUT] < DECLINING
        while left:
            option, left = lowest(left), rest(left)
            if needs_suit and option != wild and contains(rules.wilds, option):
                wild, suit = option, suit_to_name(view, rules, me, option)
            foresee(view, rules, option, suit, move)
            values.by_option[option] = value_of(tip[TRAIT], view, rules, move)
        options = keep_best(options, values.by_option, tip)
    return options


@kernel_of("strategy files")
def follow_tips(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return usual_option(view, rules, left_open(view, rules, me, me.tip_count))


@kernel
def trace_tips(views: Array, rules: RuleTables, me: Player, traces: Array) -> None:
    """For each view, the set that is left after so many tips, and last the one it plays from."""
    for n in range(len(views)):
        view, last = views[n], me.tip_count
        for tips in range(last + 1):
            traces[n, tips] = left_open(view, rules, me, tips)
        traces[n, last + 1] = usual_options(view, rules, traces[n, last])


FORMAT = 2
FILE_NAME = "strategy.toml"
_ON_TIPS = 'Write tips = [{ least = "wild" }, { most = "points" }], with its quotes and commas.'


class Strategy(Agent):
    _is_built_in = True
    """It runs no code of a user's, and its digest covers all of its play."""

    def __init__(self, name: str, tips: Sequence[Tip]) -> None:
        hooks = {DECISIONS[name].phase: follow_tips for name in ADVISED}
        super().__init__(name, f"Plays by a list of {counted(len(tips), 'tip')}.", hooks, {})
        self._tips = tuple(tips)
        self._reads_choices = any(tip.trait.memory & CHOICES for tip in tips)
        self._reads_clues = any(tip.trait.memory & (CHOICES | CLUES) for tip in tips)

    def _policy(self, phase: int) -> Policy:
        return self._hooks[phase]

    def _install(self, player: Player, context: GameContext) -> None:
        super()._install(player, context)
        player.tip_count = len(self._tips)
        player.may_decline = any(tip.trait.about == DECLINING for tip in self._tips)
        for row, tip in zip(player.tips, self._tips, strict=False):
            row[:] = as_row(tip)

    def _digest(self) -> str:
        return hashlib.sha256(" ".join(map(str, self._tips)).encode()).hexdigest()

    def _traces(self, context: GameContext, views: Array) -> Array:
        traces = np.empty((len(views), len(self._tips) + 2), np.int64)
        trace_tips(views, context.tables, self._seated_at(context)[0], traces)
        return traces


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
        raise CardsimError(
            f"format must be 1 or {FORMAT}, not {brief(version)}. It may be left out."
        )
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


def as_file(tips: Sequence[Tip], rules: Rules, players: int, heading: str) -> str:
    """The text of a strategy file, with each tip's sentence above it."""
    lines = [f"# {line}" for line in heading.splitlines()] + [f"format = {FORMAT}", "tips = ["]
    for number, (tip, text) in enumerate(
        zip(tips, sentences(tips, rules, players), strict=True), 1
    ):
        comment = textwrap.fill(
            f"{number}. {text}", 100, initial_indent="    # ", subsequent_indent="    # "
        )
        lines += [comment, f"    {tip},"]
    return "\n".join([*lines, "]\n"])
