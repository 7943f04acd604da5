"""Moving cards between the stock, the hands and the discards."""

from cardsim.engine import clues, rng
from cardsim.engine.bits import only
from cardsim.engine.events import REFILLED, Log, note
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.native.records import fill_from, widen
from cardsim.engine.rule_tables import AT_ONCE, NO_REFILL, RuleTables
from cardsim.engine.state import NOBODY, WIDTH, State, ViewRecord
from cardsim.rules.limits import MAX_CARDS


@inline
def card_at(state: State, index: int) -> int:
    return widen(state.cards[index])


@inline
def next_card(state: State) -> int:
    return card_at(state, state.public.stock_size - 1)


@inline
def shuffle(state: State) -> None:
    """Choose the stock's next card. That is all the shuffling that a stock needs.

    It is chosen a draw ahead, so that the processor has it ready.
    """
    size = state.public.stock_size
    if size > 1:
        state.stock_rng = rng.step(state.stock_rng)
        index = rng.below(state.stock_rng, size)
        state.cards[index], state.cards[size - 1] = state.cards[size - 1], state.cards[index]


@inline
def take_from_stock(state: State) -> int:
    card = next_card(state)
    state.public.stock_size -= 1
    if state.scripted > 1:
        state.scripted -= 1
    else:
        shuffle(state)
    return card


@inline
def add_to_hand(state: State, seat: int, card: int) -> None:
    state.hands[seat] |= only(card)
    state.copies[seat, card] += 1
    state.public.sizes[seat] += 1


@inline
def take_from_hand(state: State, seat: int, card: int) -> None:
    state.copies[seat, card] -= 1
    state.hands[seat] ^= only(card) if state.copies[seat, card] == 0 else 0
    state.public.sizes[seat] -= 1


@inline
def discard(state: State, card: int) -> None:
    view = state.public
    view.pile_size += 1
    view.discards[card] += 1
    state.cards[MAX_CARDS - view.pile_size] = card


@inline
def cards_remain(view: ViewRecord, rules: RuleTables) -> bool:
    """Whether there is a card to draw, if need be after a refill."""
    return view.stock_size > 0 or (view.pile_size > 0 and rules.refill != NO_REFILL)


@routine
def refill(state: State, rules: RuleTables, log: Log | None) -> None:
    """Turn the discards under the top card into the stock, which is empty."""
    view = state.public
    if state.keeps_clues:
        clues.stock_is_empty(view, rules)
    size = view.pile_size
    fill_from(state.cards[:size], state.cards[MAX_CARDS - size :])
    for card in range(WIDTH):
        view.discards[card] = 0
    view.stock_size, view.pile_size = size, 0
    shuffle(state)
    note(log, REFILLED, NOBODY, 0, size)


@inline
def draw_card(state: State, rules: RuleTables, seat: int, event: int, log: Log | None) -> int:
    """Move one card from the stock to a hand. There must be one: see `cards_remain`."""
    view = state.public
    if view.stock_size == 0:
        refill(state, rules, log)
    card = take_from_stock(state)
    add_to_hand(state, seat, card)
    note(log, event, seat, card, 1)
    if view.stock_size == 0:
        view.stock_ran_out = True
        if rules.refill == AT_ONCE and view.pile_size > 0:
            refill(state, rules, log)
    return card
