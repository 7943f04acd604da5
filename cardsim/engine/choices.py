"""What each seat has chosen to do, as everyone saw it. Unlike clues, this can mislead.

`view.choices` lists a seat's latest moves, and `view.tells` sums up what they say about suits.
"""

from cardsim.engine.bits import contains
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.native.records import fill_from
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CHOICE_FIELDS, CHOICES, NO_CARD, NO_SUIT, NOBODY, TELLS, ViewRecord

ACT, CARD, TOP, SUIT, SUIT_LEFT, SIZE = range(CHOICE_FIELDS)
"""What was done, and with which card; the top card and the suit that it was done on; the suit that
it left in force, if it laid a card; and how many cards the seat kept."""
(
    NOTHING, IN_SUIT, BY_FACE, WILD, DRAWN_CARD, DRAWN_WILD, DREW, KEPT, ANSWERED, SUBMITTED,
) = range(10)  # fmt: skip
"""The acts. DREW is the first draw of a turn or a pass without one, and KEPT a pass after one."""
NAMED, SPENT, AVOIDED, STILL_HELD, LEFT, CHOSE = range(TELLS)
"""The suit that it named, and how many of that it has laid since. The suit on which it spent a
wild, and how many of that hand it may still hold. The suits from and to which it changed by face.
"""
_MOST = 100


@routine
def remember(view: ViewRecord, seat: int, act: int, card: int, suit_left: int) -> None:
    """Put an act on the present top card first in a seat's list."""
    made = view.choices[seat]
    fill_from(made[1:], made[:-1])
    made[0, ACT], made[0, CARD], made[0, SUIT_LEFT] = act, card, suit_left
    made[0, TOP], made[0, SUIT], made[0, SIZE] = view.top, view.suit, min(view.sizes[seat], _MOST)


@inline
def laid(view: ViewRecord, rules: RuleTables, card: int, is_answer: bool) -> None:
    """Call once the card has left the mover's hand, and before it is on top."""
    is_wild = contains(rules.wilds, card)
    if is_answer:
        act = ANSWERED
    elif view.drawn:
        act = DRAWN_WILD if is_wild else DRAWN_CARD
    else:
        act = WILD if is_wild else IN_SUIT if rules.suit[card] == view.suit else BY_FACE
    if not view.going_on:
        remember(view, view.seat, act, card, NO_SUIT if is_wild else rules.suit[card])
    _tell_of_card(view, rules.suit[card], is_wild)


@routine
def _tell_of_card(view: ViewRecord, suit: int, is_wild: bool) -> None:
    told = view.tells[view.seat]
    if told[STILL_HELD] > 0 and (suit != told[AVOIDED] or is_wild):
        told[STILL_HELD] -= 1
    if view.drawn:
        return
    if is_wild:
        told[AVOIDED], told[STILL_HELD] = view.suit, min(view.sizes[view.seat], _MOST)
        return
    if suit != view.suit:
        told[LEFT], told[CHOSE] = view.suit, suit
    if suit == told[NAMED]:
        told[SPENT] = min(told[SPENT] + 1, _MOST)


@inline
def drew(view: ViewRecord) -> None:
    """A seat that draws on the suit that it asked for seems to have run out of it."""
    told = view.tells[view.seat]
    told[NAMED] = NO_SUIT if told[NAMED] == view.suit else told[NAMED]
    told[CHOSE] = NO_SUIT if told[CHOSE] == view.suit else told[CHOSE]
    if not view.drawn:
        laid_nothing(view, DREW)


@inline
def laid_nothing(view: ViewRecord, act: int) -> None:
    remember(view, view.seat, act, NO_CARD, NO_SUIT)


@inline
def named(view: ViewRecord, suit: int) -> None:
    view.tells[view.seat, NAMED], view.tells[view.seat, SPENT] = suit, 0
    if view.laid_by == NOBODY:
        named_only(view, view.seat, suit)
    else:
        view.choices[view.seat, 0, SUIT_LEFT] = suit


@inline
def named_only(view: ViewRecord, seat: int, suit: int) -> None:
    """A seat named this suit for the wild on top, and what lay under that wild isn't known."""
    remember(view, seat, WILD, view.top, suit)
    view.choices[seat, 0, TOP], view.choices[seat, 0, SUIT] = NO_CARD, NO_SUIT


@routine
def forget(view: ViewRecord, rules: RuleTables) -> None:
    forget_moves(view, rules)
    for seat in range(rules.players):
        told = view.tells[seat]
        told[NAMED] = told[AVOIDED] = told[LEFT] = told[CHOSE] = NO_SUIT
        told[SPENT] = told[STILL_HELD] = 0


@inline
def forget_moves(view: ViewRecord, rules: RuleTables) -> None:
    for seat in range(rules.players):
        for age in range(CHOICES):
            for field in range(CHOICE_FIELDS):
                view.choices[seat, age, field] = 0
