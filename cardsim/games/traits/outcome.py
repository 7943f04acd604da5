"""What a move leaves behind, which is all that a trait needs to know of it."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from cardsim.engine.bits import contains, only
from cardsim.engine.choosing import held
from cardsim.engine.native.jit import inline
from cardsim.engine.native.records import Record
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import DRAW, NO_CARD, NO_SUIT, PLAY, SUIT, ViewRecord


class Outcome(Record):
    option: int
    card: int
    """The card that is laid, or that is on top and being given its suit; else NO_CARD."""
    laid: int
    """The same as a set, which may be empty."""
    spent: int
    """The set of the card that has yet to leave the hand."""
    hand: int
    """The set of cards that are left."""
    suit: int
    in_suit: int
    """The set of cards of that suit, wilds aside."""
    fits: int
    """The set of cards that could follow, wilds aside."""


OUTCOME = Outcome.dtype
Number: TypeAlias = Callable[[ViewRecord, RuleTables, Outcome], int]


@inline
def foresee(view: ViewRecord, rules: RuleTables, option: int, suit: int, out: Outcome) -> None:
    """Fill in the outcome of an option of this decision. `suit` is the one that a wild names."""
    out.option, out.card, out.laid, out.spent, out.hand = option, NO_CARD, 0, 0, view.hand
    out.suit, face = view.suit, view.face
    if view.phase == SUIT:
        out.card, out.laid, out.suit = view.top, only(view.top), option
    elif view.phase == PLAY and option < DRAW:
        out.card, out.laid, out.spent = option, only(option), only(option)
        out.hand &= ~only(option) if view.copies[option] == 1 else -1
        if contains(rules.wilds, option):
            out.suit, face = suit, face if rules.wild_keeps_rank else 0
        else:
            out.suit, face = rules.suit[option], rules.face[option]
    out.in_suit = 0 if out.suit == NO_SUIT else rules.suits[out.suit]
    barred = rules.barred_on[view.top if out.card == NO_CARD else out.card]
    out.fits = (out.in_suit | face) & ~rules.wilds & ~barred


@inline
def kept(view: ViewRecord, rules: RuleTables, move: Outcome, cards: int) -> int:
    """How many cards of a set are left in the hand, copies counted."""
    return held(view, rules, cards) - (move.spent & cards != 0)


def by_index(
    numbers: Sequence[Number], first: int = 0
) -> Callable[[int, ViewRecord, RuleTables, Outcome], int]:
    """One helper that calls any of these by its index, since kernels can't index functions."""
    if len(numbers) <= 2:
        one, other = numbers[0], numbers[-1]

        @inline
        def call(index: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
            return int(one(view, rules, move)) if index == first else int(other(view, rules, move))

        return call
    half = (len(numbers) + 2) // 4 * 2  # An even number, since each helper takes time to compile.
    middle = first + half
    lower, upper = by_index(numbers[:half], first), by_index(numbers[half:], middle)

    @inline
    def choose(index: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
        return (
            lower(index, view, rules, move) if index < middle else upper(index, view, rules, move)
        )

    return choose
