"""Every decision, declared once: its name, its options, its moves' numbers and its words.

Agents' hooks, masks, observations, reviews and the terminal all follow from this. The engine's
part is to give the phase its options and its step, in `moves`.
"""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cardsim.engine.native.jit import inline
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import rivals_in
from cardsim.engine.sets import faces_held_most, longest_suits, lowest, only, pick, shortest_hands
from cardsim.engine.state import (
    CARDS,
    CHALLENGE,
    DEMAND,
    EFFECT,
    GIVE,
    PASS,
    PLAY,
    RULE,
    SUIT,
    SWAP,
    ViewRecord,
)
from cardsim.rules import Rules
from cardsim.rules.cards import MAX_KINDS, MAX_MENU, MAX_SEATS


class Options(enum.Enum):
    """What a decision's options stand for, and the most that there can be of them."""

    CARDS, SUITS, RULES, SEATS, RESPONSES = PASS + 1, 4, MAX_MENU, MAX_SEATS - 1, 2
    FACES = MAX_KINDS // 4


@dataclass(frozen=True)
class Decision:
    name: str
    phase: int
    options: Options
    first_move: int
    """The number of its first option in a mask. Seats are counted up from the viewer's own."""
    comes_up: Callable[[Rules], bool]
    question: str
    """For a person. This and the next may name the game's `Terms` in braces."""
    activity: str
    move: str = "{}"
    """How a sentence names one of its moves."""
    departure: str = ""
    """How a review says that an agent chose otherwise than its reference, if one phrase will do."""
    by_default: str = ""
    """What `usual_options` does, in words."""
    topic: str = ""
    """A pattern for the names that users might give its function by mistake."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _decision_called, (self.name,)

    @property
    def end(self) -> int:
        """The number after that of its last move."""
        return self.first_move + self.options.value


def _decision_called(name: str) -> Decision:
    return DECISIONS[name]


def _has_challenges(rules: Rules) -> bool:
    return rules.wild_draw == "challenge" and any(c.is_wild and c._penalty for c in rules.cards)


_THE_LEADER = "the rival with the fewest cards"

# A new decision comes last, and its moves after all the others. Programs rely on both orders.
_ALL = (
    Decision("play", PLAY, Options.CARDS, 0, lambda rules: True, "Your move", "the choice of card"),
    Decision(
        "name_suit", SUIT, Options.SUITS, 62, lambda rules: any(c.is_wild for c in rules.cards),
        question="Name a {suit}", activity="naming a {suit}", move="naming {}",
        departure="names another suit", by_default="the suit held most", topic="suit|colou?r",
    ),
    Decision(
        "give_drink", GIVE, Options.SEATS, 74, lambda rules: rules.drinks,
        question="Who gets the drink", activity="giving a drink", move="a drink for {}",
        departure="gives the drink to another seat", by_default="any rival", topic="drink",
    ),
    Decision(
        "pick_rule", RULE, Options.RULES, 66, lambda rules: bool(rules.make_a_rule),
        question="Pick a rule", activity="picking a rule", move='"{}"',
        departure="picks another rule", by_default="any rule", topic="rule",
    ),
    Decision(
        "swap_with", SWAP, Options.SEATS, 95, lambda rules: any(c.swaps for c in rules.cards),
        question="Swap hands with whom", activity="swapping hands", move="swapping with {}",
        departure="swaps with another seat", by_default=_THE_LEADER, topic="swap",
    ),
    Decision(
        "challenge", CHALLENGE, Options.RESPONSES, 93, _has_challenges,
        question="Accept or challenge", activity="accepting or challenging",
        by_default="accept", topic="challeng",
    ),
    Decision(
        "pick_victim", EFFECT, Options.SEATS, 114,
        lambda rules: any(card.falls_on == "chosen" for card in rules.cards),
        question="Who is the card's victim", activity="picking a victim", move="picking {}",
        departure="picks another victim", by_default=_THE_LEADER, topic="victim|target",
    ),
    Decision(
        "name_face", DEMAND, Options.FACES, 133, lambda rules: any(c.demands for c in rules.cards),
        question="Demand which {face}", activity="demanding a {face}", move="demanding {}",
        departure="demands another face", by_default="the face held most", topic="face|demand|rank",
    ),
)  # fmt: skip
DECISIONS = {decision.name: decision for decision in _ALL}
BY_PHASE = {decision.phase: decision for decision in _ALL}
USUAL = 4
"""Masks and observations always have room for so many of the decisions."""
_WITH_A_SWAP_OR_A_CHALLENGE = 6


@functools.lru_cache(maxsize=256)
def decisions_with_room(rules: Rules) -> tuple[Decision, ...]:
    """Those that masks and observations have room for: all up to the last that can come up."""
    last = max(n for n, decision in enumerate(_ALL, 1) if decision.comes_up(rules))
    return _ALL[: USUAL if last <= USUAL else max(last, _WITH_A_SWAP_OR_A_CHALLENGE)]


@inline
def usual_options(view: ViewRecord, rules: RuleTables, options: int) -> int:
    """Of some options, the set that an agent with no opinion would choose from at random."""
    if view.phase == PLAY:
        return options & CARDS if options & CARDS else options
    if view.phase == SUIT:
        return longest_suits(view, rules, options)
    if view.phase == DEMAND:
        return faces_held_most(view, rules, options)
    if view.phase == CHALLENGE:
        return only(lowest(options))
    if view.phase == RULE:
        return options
    rivals = options & rivals_in(view, rules, view.seat)
    seats = rivals if rivals else options
    return seats if view.phase == GIVE else shortest_hands(view, seats)


@inline
def usual_option(view: ViewRecord, rules: RuleTables, options: int) -> int:
    """One of those. Accepting a drawing wild takes no number from the seat's stream."""
    usual = usual_options(view, rules, options)
    return lowest(usual) if view.phase == CHALLENGE else pick(view, usual)
