"""What everyone knows of each hand: clues, which are proofs, and choices, which can mislead.

A clue says that at least so many of a seat's cards lie outside a set. A seat's clues run from
the newest to the oldest, and are nested: an older one rules out more, for fewer cards. They
never contradict the true hand. Only the newest few are kept.

`view.choices` lists a seat's latest moves, and `view.tells` sums up what they say about suits.
"""

from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import fill_from
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, only
from cardsim.engine.state import (
    CHOICE_FIELDS,
    CHOICES,
    CLUES,
    NO_CARD,
    NO_SUIT,
    NOBODY,
    TELLS,
    WIDTH,
    ViewRecord,
)


@inline
def holds_none(view: ViewRecord, seat: int, cards: int) -> None:
    """Learn that a seat's whole hand lies outside `cards`."""
    sets, sizes = view.clue_cards[seat], view.clue_sizes[seat]
    if sizes[0] < view.sizes[seat]:
        if sets[0] != cards:
            for i in range(CLUES - 1, 0, -1):
                sets[i], sizes[i] = sets[i - 1], sizes[i - 1]
        sets[0], sizes[0] = 0, view.sizes[seat]
    for i in range(CLUES):
        sets[i] |= cards


@inline
def played(view: ViewRecord, seat: int, card: int) -> None:
    """Weaken every clue that may have been about this card."""
    sets, sizes = view.clue_cards[seat], view.clue_sizes[seat]
    older = 0
    for i in range(CLUES - 1, -1, -1):
        sizes[i] = older = max(older, sizes[i] - (0 if contains(sets[i], card) else 1))


@inline
def began_with_one_card(view: ViewRecord) -> bool:
    """Whether the mover held a single card before this turn's draws."""
    return bool(view.sizes[view.seat] - view.drawn == 1)


@inline
def had_no_play(view: ViewRecord, rules: RuleTables) -> None:
    """Learn from the mover's drawing or passing whatever the rules allow."""
    if rules.voluntary_draw:
        return
    cards = view.fits
    if not rules.plain:
        cards = forced_cards(rules, cards, view.suit, began_with_one_card(view))
    holds_none(view, view.seat, cards)


@inline
def forced_cards(rules: RuleTables, fits: int, suit: int, may_be_last: bool) -> int:
    """Of the cards that fit, those that nobody who draws or passes can be holding."""
    cards = fits & rules.finishers if may_be_last else fits
    if rules.suits[suit] & ~cards:  # A barred card of the suit still keeps a restricted wild back.
        cards &= ~rules.restricted
    return cards & ~rules.wilds if rules.wild_optional else cards


@noinline
def stock_is_empty(view: ViewRecord, rules: RuleTables) -> None:
    """Before the discards vanish into a new stock, remember that no hand holds them."""
    all_seen = 0
    for card in range(WIDTH):
        if view.discards[card] and view.discards[card] == rules.copies[card]:
            all_seen |= only(card)
    for seat in range(rules.players):
        holds_none(view, seat, all_seen)


@noinline
def forget_clues(view: ViewRecord, rules: RuleTables) -> None:
    for seat in range(rules.players):
        for i in range(CLUES):
            view.clue_cards[seat, i] = view.clue_sizes[seat, i] = 0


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


@noinline
def remember(view: ViewRecord, seat: int, act: int, card: int, suit_left: int) -> None:
    """Put an act on the top card first in a seat's list. Under a demand it tells nothing."""
    if view.demand:
        return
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


@noinline
def _tell_of_card(view: ViewRecord, suit: int, is_wild: bool) -> None:
    told = view.tells[view.seat]
    if told[STILL_HELD] > 0 and (suit != told[AVOIDED] or is_wild):
        told[STILL_HELD] -= 1
    if view.drawn or view.demand:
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
    if view.demand:
        return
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


@noinline
def forget_choices(view: ViewRecord, rules: RuleTables) -> None:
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
