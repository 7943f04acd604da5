"""What each seat's latest free choices suggest about its hand. Unlike clues, these can mislead."""

from cardsim.engine.bits import contains
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import NO_SUIT, TELLS, ViewRecord

NAMED, SPENT, AVOIDED, STILL_HELD, LEFT, CHOSE = range(TELLS)
"""The suit that it named, and how many of that it has laid since. The suit on which it spent a
wild, and how many of that hand it may still hold. The suits from and to which it changed by face.
"""
_MOST = 100


@routine
def laid(view: ViewRecord, rules: RuleTables, card: int) -> None:
    """Call once the card has left the mover's hand, and before it is on top."""
    told, suit = view.tells[view.seat], rules.suit[card]
    if told[STILL_HELD] > 0 and (suit != told[AVOIDED] or contains(rules.wilds, card)):
        told[STILL_HELD] -= 1
    if view.drawn:
        return
    if contains(rules.wilds, card):
        told[AVOIDED], told[STILL_HELD] = view.suit, min(view.sizes[view.seat], _MOST)
    elif suit != view.suit:
        told[LEFT], told[CHOSE] = view.suit, suit
    if suit == told[NAMED] and not contains(rules.wilds, card):
        told[SPENT] = min(told[SPENT] + 1, _MOST)


@inline
def named(view: ViewRecord, suit: int) -> None:
    view.tells[view.seat, NAMED], view.tells[view.seat, SPENT] = suit, 0


@inline
def drew(view: ViewRecord) -> None:
    """A seat that draws on the suit that it asked for seems to have run out of it."""
    told = view.tells[view.seat]
    told[NAMED] = NO_SUIT if told[NAMED] == view.suit else told[NAMED]
    told[CHOSE] = NO_SUIT if told[CHOSE] == view.suit else told[CHOSE]


@routine
def forget(view: ViewRecord, rules: RuleTables) -> None:
    for seat in range(rules.players):
        told = view.tells[seat]
        told[NAMED] = told[AVOIDED] = told[LEFT] = told[CHOSE] = NO_SUIT
        told[SPENT] = told[STILL_HELD] = 0
