"""Moving cards between the stock, the hands and the discards, from the deal on."""

from cardsim.engine import events, exchanges, knowledge, rng
from cardsim.engine.events import REFILLED, Log, note
from cardsim.engine.native.jit import cold, inline, noinline
from cardsim.engine.native.records import fill_from, widen
from cardsim.engine.rule_tables import AT_ONCE, NO_REFILL, RuleTables
from cardsim.engine.sets import contains, lowest, only, rest
from cardsim.engine.state import (
    ACTS,
    DEAL,
    NO_CARD,
    NO_SUIT,
    NOBODY,
    SUIT,
    TO_THE_NEXT,
    VICTIMS,
    WIDTH,
    State,
    ViewRecord,
)
from cardsim.rules.cards import MAX_CARDS
from cardsim.rules.measures import CAUSES

_CAUSES, _VICTIMS = len(CAUSES), len(VICTIMS)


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


@cold
def discard_all(state: State, seat: int, cards: int, log: Log | None) -> None:
    """A seat puts all that it holds of a set under the discards, for everyone to see."""
    while state.hands[seat] & cards:
        card = lowest(state.hands[seat] & cards)
        take_from_hand(state, seat, card)
        discard(state, card)
        note(log, events.DISCARDED, seat, card, 1)
        if state.keeps_clues:
            knowledge.played(state.public, seat, card)
        if state.handed:
            exchanges.laid(state, seat, card)


@inline
def points_held(state: State, rules: RuleTables, seat: int) -> int:
    points, hand = 0, state.hands[seat]
    while hand:
        card, hand = lowest(hand), rest(hand)
        points += rules.points[card] * state.copies[seat, card]
    return points


@cold
def forget_falls(state: State) -> None:
    """Nothing is left to fall on anyone."""
    view = state.public
    view.falls_on = state.victims = 0
    for whom in range(_VICTIMS):
        view.falling[whom, 0] = view.falling[whom, 1] = 0


@inline
def cards_remain(view: ViewRecord, rules: RuleTables) -> bool:
    """Whether there is a card to draw, if need be after a refill."""
    return view.stock_size > 0 or (view.pile_size > 0 and rules.refill != NO_REFILL)


@noinline
def refill(state: State, rules: RuleTables, log: Log | None) -> None:
    """Turn the discards under the top card into the stock, which is empty."""
    view = state.public
    if state.keeps_clues:
        knowledge.stock_is_empty(view, rules)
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


@inline
def begin(state: State, rules: RuleTables, seed: int, deal: int) -> None:
    """Set a state to the start of a deal, whatever it held before."""
    view = state.public
    state.key = rng.derive(seed, deal)
    state.total_turns = state.declined = state.scripted = view.games = 0
    state.blocked_hands = state.capped_hands = 0
    state.has_other_luck = False
    view.phase = DEAL
    for seat in range(rules.players):
        view.scores[seat] = view.drinks[seat] = view.shots[seat] = 0
        if rules.drinks:
            for cause in range(_CAUSES):
                state.causes[seat, cause] = 0


@inline
def dealer(view: ViewRecord, rules: RuleTables) -> int:
    """The last seat deals first, and the deal moves one seat left with each game of a match."""
    return (view.games - 1) % rules.players if view.games else rules.players - 1


@inline
def clear_table(state: State, rules: RuleTables) -> None:
    """Empty the hands and the discards, and put every card in the stock."""
    view = state.public
    for seat in range(rules.players):
        state.hands[seat] = view.sizes[seat] = 0
        for card in range(WIDTH):
            state.copies[seat, card] = 0
    for card in range(WIDTH):
        view.discards[card] = 0
    fill_from(state.cards[: rules.deck_size], rules.cards)
    view.stock_size, view.pile_size = rules.deck_size, 0


@inline
def open_game(state: State, rules: RuleTables) -> None:
    """Forget the last game, and start this one's random streams."""
    view = state.public
    view.turns = view.idle = view.drawn = view.debt = view.debt_drinks = view.table_rules = 0
    view.stock_ran_out = view.going_on = view.skip_owed = False
    view.handover, view.gifts, view.suit_before = TO_THE_NEXT, 0, NO_SUIT
    view.direction, view.laid_by, view.passed_on = 1, NOBODY, NO_CARD
    if rules.seats_leave:
        view.out = view.knocked_out = 0
        for seat in range(rules.players):
            view.places[seat] = view.forfeits[seat] = 0
    if not rules.plain:
        forget_falls(state)
        view.may_be_jumped = view.jumping = view.answered = False
        view.due = view.demand = view.demanded_by = view.demanded_in = 0
    if state.keeps_clues:
        knowledge.forget_clues(view, rules)
    if state.keeps_choices:
        knowledge.forget_choices(view, rules)
    if state.handed:
        exchanges.forget(state)
    _start_streams(state, rules, rng.derive(state.key, view.games))


@inline
def _start_streams(state: State, rules: RuleTables, key: int) -> None:
    state.stock_rng, state.chance_rng = rng.derive(key, rng.STOCK), rng.derive(key, rng.CHANCE)
    for seat in range(rules.players):
        state.streams[seat] = rng.derive(key, rng.FIRST_SEAT + seat)


@inline
def new_luck(state: State, rules: RuleTables, key: int) -> None:
    """Start every random stream again from `key`, those of a match's later games too."""
    state.key = key
    _start_streams(state, rules, key)


@inline
def put_on_top(view: ViewRecord, rules: RuleTables, card: int) -> None:
    """Make `card` the one to follow. After a wild, `name_suit` says what fits."""
    view.top = card
    if not contains(rules.wilds, card):
        view.suit, view.face, view.fits = rules.suit[card], rules.face[card], rules.follows[card]
    elif not rules.wild_keeps_rank:
        view.face = 0


@inline
def name_suit(view: ViewRecord, rules: RuleTables, suit: int) -> None:
    view.suit = suit
    view.fits = rules.suits[suit] | view.face | rules.face[view.top] | rules.wilds
    view.fits &= ~rules.barred_on[view.top]


@cold
def heed_demand(view: ViewRecord, rules: RuleTables) -> None:
    """Work out what fits the top card again, as a demand stands or has just lapsed."""
    name_suit(view, rules, view.suit)
    if view.demand:
        view.fits = (view.demand | rules.demands) & ~rules.barred_on[view.top]


@inline
def _deal_hands(state: State, rules: RuleTables, first: int, log: Log | None) -> bool:
    """Deal from a full deck, and say whether a starter is left in the stock."""
    clear_table(state, rules)
    shuffle(state)
    note(log, events.NEW_DEAL, first, 0, state.public.games)
    for turn in range(first, first + rules.players):
        seat = turn if turn < rules.players else turn - rules.players
        for _ in range(rules.hand_size):
            card = take_from_stock(state)
            add_to_hand(state, seat, card)
            note(log, events.DEALT, seat, card, 1)
    for index in range(state.public.stock_size):
        if contains(rules.starters, card_at(state, index)):
            return True
    return False


@noinline
def deal(state: State, rules: RuleTables, log: Log | None) -> None:
    """Deal the hands and turn the starter, which then stands as if the dealer had laid it."""
    view = state.public
    open_game(state, rules)
    view.seat = dealer(view, rules)
    first = view.seat + 1 if view.seat + 1 < rules.players else 0
    logged = events.mark(log)
    while not _deal_hands(state, rules, first, log):
        events.rewind(log, logged)
    while not contains(rules.starters, next_card(state)):
        shuffle(state)
    starter = take_from_stock(state)
    note(log, events.STARTER, NOBODY, starter, 1)
    if state.has_other_luck and not view.games:
        new_luck(state, rules, rng.derive(state.key, -1))
        shuffle(state)
    view.suit, view.face, view.fits = NO_SUIT, 0, 0
    put_on_top(view, rules, starter)
    acts = ACTS if rules.starter_acts else 0
    view.pending = rules.phases[starter] & (only(SUIT) | acts)
    if contains(view.pending, SUIT):
        view.seat = first
