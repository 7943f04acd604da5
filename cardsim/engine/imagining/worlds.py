"""Dealing a whole game that agrees with one seat's view, and with nothing else."""

from cardsim.engine import exchanges, piles
from cardsim.engine.imagining.hidden_hands import Guess, meet_clues, mix
from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import assign, fill_from, widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, only
from cardsim.engine.state import DRAW, NO_SUIT, NOBODY, WIDTH, State, ViewRecord
from cardsim.rules.cards import MAX_CARDS


@noinline
def imagine(state: State, view: ViewRecord, rules: RuleTables, guess: Guess, key: int) -> bool:
    """Fill a state with hidden hands and new luck, all from `key`. False if no hands can fit.

    Filling the gaps one after another is exact while only one rival has clues, and none has odds.
    Otherwise it is only a start, from which cards are exchanged until they have forgotten it.
    """
    _lay_out_what_is_seen(state, view, rules, key)
    if not _fill_gaps(state, guess) and not meet_clues(state, guess):
        return False
    if guess.is_contested or guess.weighed:
        mix(state, guess)
        piles.shuffle(state)
    _take_up_hands(state, rules, guess)
    return True


@noinline
def _lay_out_what_is_seen(state: State, view: ViewRecord, rules: RuleTables, key: int) -> None:
    public = state.public
    assign(public, view)
    state.keeps_clues = state.keeps_choices = True
    state.scripted = state.total_turns = state.declined = state.handed = state.victims = 0
    state.blocked_hands = state.capped_hands = state.winners = 0
    state.has_other_luck = False
    state.just_drawn, state.held_before = DRAW, view.hand
    piles.new_luck(state, rules, key)
    index = MAX_CARDS
    for card in range(WIDTH):
        for _ in range(view.discards[card]):
            index -= 1
            state.cards[index] = card
    for seat in range(rules.players):
        state.hands[seat] = public.sizes[seat] = state.counted[seat] = 0
        for card in range(WIDTH):
            state.copies[seat, card] = 0
        for card in range(WIDTH if rules.swaps | rules.rotates else 0):
            for _ in range(view.known[seat, card]):
                piles.add_to_hand(state, seat, card)
                exchanges.watch(state, seat, card, only(view.seat))
    state.hands[view.seat], public.sizes[view.seat] = view.hand, view.sizes[view.seat]
    fill_from(state.copies[view.seat], view.copies)


@noinline
def _fill_gaps(state: State, guess: Guess) -> bool:
    """Draw a card for each gap, and say whether all fit. A drawn card stays where it lay."""
    fill_from(state.cards[: guess.loose], guess.cards)
    state.public.stock_size, all_fit = guess.loose, True
    piles.shuffle(state)
    for position in range(guess.loose - 1, guess.loose - 1 - guess.gaps, -1):
        all_fit &= _offer_outside(state, guess.barred[position])
        piles.take_from_stock(state)
    return all_fit


@noinline
def _take_up_hands(state: State, rules: RuleTables, guess: Guess) -> None:
    view = state.public
    for position in range(guess.loose - guess.gaps, guess.loose):
        piles.add_to_hand(state, widen(guess.holders[position]), piles.card_at(state, position))
    was_judged = view.suit_before != NO_SUIT and view.laid_by != NOBODY
    state.had_the_suit = (
        was_judged and state.hands[view.laid_by] & rules.suits[view.suit_before] != 0
    )


@inline
def _offer_outside(state: State, barred: int) -> bool:
    """Shuffle until the stock's next card isn't barred. False if all are."""
    for index in range(state.public.stock_size):
        if not contains(barred, piles.card_at(state, index)):
            while contains(barred, piles.next_card(state)):
                piles.shuffle(state)
            return True
    return False
