"""What everyone can deduce about each hand from the play so far.

A clue says that at least so many of a seat's cards lie outside a set. A seat's clues run from
the newest to the oldest, and are nested: an older one rules out more, for fewer cards. They
never contradict the true hand. Only the newest few are kept.
"""

from cardsim.engine.bits import contains, only
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CLUES, WIDTH, ViewRecord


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


@routine
def stock_is_empty(view: ViewRecord, rules: RuleTables) -> None:
    """Before the discards vanish into a new stock, remember that no hand holds them."""
    all_seen = 0
    for card in range(WIDTH):
        if view.discards[card] and view.discards[card] == rules.copies[card]:
            all_seen |= only(card)
    for seat in range(rules.players):
        holds_none(view, seat, all_seen)


@routine
def forget(view: ViewRecord, rules: RuleTables) -> None:
    for seat in range(rules.players):
        for i in range(CLUES):
            view.clue_cards[seat, i] = view.clue_sizes[seat, i] = 0
