"""What everyone can deduce about each hand from the play so far.

A clue says that at least so many of a seat's cards lie outside a set. A seat's clues run from
the newest to the oldest, and are nested: an older one rules out more, for fewer cards. They
never contradict the true hand. Only the newest few are kept.
"""

from cardsim.engine.bits import contains, only
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CLUES, WIDTH, ViewRecord


@routine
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


@routine
def played(view: ViewRecord, seat: int, card: int) -> None:
    """Weaken every clue that may have been about this card."""
    sets, sizes = view.clue_cards[seat], view.clue_sizes[seat]
    older = 0
    for i in range(CLUES - 1, -1, -1):
        sizes[i] = older = max(older, sizes[i] - (0 if contains(sets[i], card) else 1))


@inline
def had_no_play(view: ViewRecord, rules: RuleTables) -> None:
    """Learn from the mover's drawing or passing whatever the rules allow."""
    if not rules.voluntary_draw:
        holds_none(view, view.seat, view.fits & ~rules.wilds if rules.wild_optional else view.fits)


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
