"""Imagining a whole game that agrees with one seat's view, and with nothing else."""

from cardsim.engine import piles, rng
from cardsim.engine.bits import contains
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.native.records import assign, widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CLUES, DRAW, NO_SUIT, NOBODY, WIDTH, State, ViewRecord
from cardsim.rules.limits import MAX_CARDS

_ATTEMPTS = 200


@routine
def imagine(state: State, view: ViewRecord, rules: RuleTables, key: int) -> None:
    """Fill a state with hidden hands that fit the clues, and with new luck, all from `key`.

    With one rival the first attempt fits. Several can take each other's cards, and then it starts
    again; in the rare case that no attempt fits, the last bends the clue that it can't meet.
    """
    assign(state.public, view)
    state.keeps_clues = state.keeps_tells = True
    state.scripted = state.total_turns = state.declined = 0
    state.blocked_hands = state.capped_hands = 0
    state.just_drawn, state.held_before = DRAW, view.hand
    new_luck(state, rules, key)
    index = MAX_CARDS
    for card in range(WIDTH):
        for _ in range(view.discards[card]):
            index -= 1
            state.cards[index] = card
    for attempt in range(1, _ATTEMPTS + 1):
        if _deal_rivals(state, view, rules, attempt == _ATTEMPTS):
            break
    was_judged = view.suit_before != NO_SUIT and view.laid_by != NOBODY
    state.had_the_suit = (
        was_judged and state.hands[view.laid_by] & rules.suits[view.suit_before] != 0
    )


@inline
def new_luck(state: State, rules: RuleTables, key: int) -> None:
    """Start every random stream again from `key`, those of a match's later games too."""
    state.key = key
    state.stock_rng, state.chance_rng = rng.derive(key, rng.STOCK), rng.derive(key, rng.CHANCE)
    for seat in range(rules.players):
        state.streams[seat] = rng.derive(key, rng.FIRST_SEAT + seat)


@inline
def _deal_rivals(state: State, view: ViewRecord, rules: RuleTables, may_bend: bool) -> bool:
    sizes = state.public.sizes
    _pool_unseen(state, view, rules)
    for clue in range(CLUES - 1, -2, -1):  # From the tightest clue, down to none at all.
        for seat in range(rules.players):
            size = widen(view.clue_sizes[seat, clue]) if clue >= 0 else view.sizes[seat]
            barred = view.clue_cards[seat, clue] if clue >= 0 else 0
            while sizes[seat] < size:
                if not _offer_outside(state, barred) and not may_bend:
                    return False
                piles.add_to_hand(state, seat, piles.take_from_stock(state))
    return True


@inline
def _pool_unseen(state: State, view: ViewRecord, rules: RuleTables) -> None:
    """Put every unseen card in the stock, and leave only the viewer holding any."""
    public = state.public
    for seat in range(rules.players):
        state.hands[seat] = public.sizes[seat] = 0
        for card in range(WIDTH):
            state.copies[seat, card] = 0
    state.hands[view.seat], public.sizes[view.seat] = view.hand, view.sizes[view.seat]
    size = 0
    for card in range(WIDTH):
        state.copies[view.seat, card] = view.copies[card]
        seen = widen(view.copies[card]) + widen(view.discards[card]) + (card == view.top)
        for _ in range(widen(rules.copies[card]) - seen):
            state.cards[size] = card
            size += 1
    public.stock_size = size
    piles.shuffle(state)


@inline
def _offer_outside(state: State, barred: int) -> bool:
    """Shuffle until the stock's next card isn't barred. False if all are."""
    for index in range(state.public.stock_size):
        if not contains(barred, piles.card_at(state, index)):
            while contains(barred, piles.next_card(state)):
                piles.shuffle(state)
            return True
    return False
