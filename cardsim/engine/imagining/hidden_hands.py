"""What a view says of the hidden hands, and moving cards about until a deal agrees with that.

This is the method of Metropolis and others (1953). An exchange that breaks a clue is taken back,
and so is one that makes the deal less likely, with a chance that grows with the loss.
"""

from cardsim.engine import rng
from cardsim.engine.native.jit import cold, inline, noinline
from cardsim.engine.native.records import Array, Record, array, scratch, widen
from cardsim.engine.piles import card_at
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, count, lowest, only, rest, total
from cardsim.engine.state import CLUES, NOBODY, WIDTH, State, ViewRecord
from cardsim.rules.cards import MAX_CARDS, MAX_SEATS

GROUPS, COUNTS = 8, 7
"""A hand is weighed by how many cards it has of so many sets, counted up to one less than this."""


class Guess(Record):
    """The loose cards, and the gaps in rivals' hands that they fill. The rest is the stock.

    A deal puts the loose cards in a row, in which the gaps lie from the far end backwards.
    """

    loose: int
    gaps: int
    is_contested: bool
    """Several rivals have clues, so that what one can't hold is more likely to be another's."""
    weighed: int
    """The set of seats whose hands have odds."""
    cards: Array = array("u1", MAX_CARDS)
    holders: Array = array("i1", MAX_CARDS)
    """For each position in the row, its seat, or NOBODY in the stock."""
    barred: Array = array("i8", MAX_CARDS)
    """For each position, the set of cards that a clue rules out."""
    card_odds: Array = array("f8", MAX_SEATS, WIDTH)
    """How much more likely a hand is for each copy of a card in it."""
    groups: Array = array("i8", MAX_SEATS, GROUPS)
    count_odds: Array = array("f8", MAX_SEATS, GROUPS, COUNTS)
    """How much more likely it is for having so many cards of a group."""


GUESS = Guess.dtype


@noinline
def gather_facts(view: ViewRecord, rules: RuleTables, guess: Guess) -> None:
    """Cards that the viewer handed over are where it knows them to be, and so are not loose."""
    guess.loose = guess.gaps = guess.weighed = 0
    for card in range(WIDTH):
        placed = widen(view.copies[card]) + widen(view.discards[card]) + (card == view.top)
        for seat in range(rules.players):
            placed += widen(view.known[seat, card])
        for _ in range(widen(rules.copies[card]) - placed):
            n = guess.loose
            guess.cards[n], guess.holders[n], guess.barred[n], guess.loose = card, -1, 0, n + 1
    with_clues = 0
    for clue in range(CLUES - 1, -2, -1):  # From the tightest clue, down to none at all.
        for seat in range(rules.players):
            size = widen(view.clue_sizes[seat, clue]) if clue >= 0 else view.sizes[seat]
            barred = view.clue_cards[seat, clue] if clue >= 0 else 0
            size -= total(view.known[seat], ~barred)
            for _ in range(0 if seat == view.seat else size - _gaps_of(guess, seat)):
                guess.gaps += 1
                position = guess.loose - guess.gaps
                guess.holders[position], guess.barred[position] = seat, barred
                with_clues |= only(seat) if barred else 0
    guess.is_contested = count(with_clues) > 1


@inline
def _gaps_of(guess: Guess, seat: int) -> int:
    gaps = 0
    for position in range(guess.loose - guess.gaps, guess.loose):
        gaps += guess.holders[position] == seat
    return gaps


_UNWANTED = -1


class _Search(Record):
    wanted_by: Array = array("i2", MAX_CARDS)
    """For each position, another that could take its card."""
    queue: Array = array("i2", MAX_CARDS + 1)


_SEARCH = _Search.dtype


@cold
def meet_clues(state: State, guess: Guess) -> bool:
    """Give every gap a card that it may hold. False if the clues can't all be true."""
    for position in range(guess.loose - guess.gaps, guess.loose):
        if _is_misplaced(state, guess, position) and not _find_a_card(state, guess, position):
            return False
    return True


@inline
def _is_misplaced(state: State, guess: Guess, position: int) -> bool:
    return contains(guess.barred[position], card_at(state, position))


@inline
def _find_a_card(state: State, guess: Guess, gap: int) -> bool:
    """Look for a chain of gaps that can each take the next one's card, up to a spare card."""
    search = scratch(_SEARCH)
    for position in range(guess.loose):
        search.wanted_by[position] = _UNWANTED
    search.queue[0], asked, queued = gap, 0, 1
    while asked < queued:
        taker, asked = widen(search.queue[asked]), asked + 1
        for position in range(guess.loose):
            is_new = search.wanted_by[position] == _UNWANTED
            if is_new and not contains(guess.barred[taker], card_at(state, position)):
                search.wanted_by[position] = taker
                if guess.holders[position] == NOBODY or _is_misplaced(state, guess, position):
                    _pass_along(state, search, position, gap)
                    return True
                search.queue[queued], queued = position, queued + 1
    return False


@inline
def _pass_along(state: State, search: _Search, spare: int, gap: int) -> None:
    """Each link of the chain gets the card that it wanted, and the gap's goes to its far end."""
    card, position = card_at(state, spare), widen(search.wanted_by[spare])
    state.cards[spare] = state.cards[gap]
    while position != gap:
        state.cards[position], card = card, card_at(state, position)
        position = widen(search.wanted_by[position])
    state.cards[gap] = card


_STEPS_A_GAP, _STEPS_A_CARD = 20, 2
_LONGEST_RING = 6


class _Mixing(Record):
    counts: Array = array("i8", MAX_SEATS, GROUPS)
    """How many cards of each of its groups a seat holds."""
    ring: Array = array("i8", _LONGEST_RING)
    """The positions whose cards change places."""


_MIXING = _Mixing.dtype


@noinline
def mix(state: State, guess: Guess) -> None:
    """Call with a card in every gap, and only the known cards in the rivals' hands."""
    mixing = scratch(_MIXING)
    _count_groups(state, guess, mixing)
    steps = _STEPS_A_GAP * guess.gaps + _STEPS_A_CARD * guess.loose
    for _ in range(steps * (1 + guess.is_contested) if guess.gaps else 0):
        length = 2
        # With tight clues, no two rivals may be able to swap where three can pass cards round.
        while guess.is_contested and length < _LONGEST_RING and _below(state, 4) == 0:
            length += 1
        _try_a_ring(state, guess, mixing, length)


@inline
def _below(state: State, n: int) -> int:
    state.stock_rng = rng.step(state.stock_rng)
    return rng.below(state.stock_rng, n)


@inline
def _count_groups(state: State, guess: Guess, mixing: _Mixing) -> None:
    seats = guess.weighed
    while seats:
        seat, seats = lowest(seats), rest(seats)
        for group in range(GROUPS):
            cards = guess.groups[seat, group]
            held = total(state.copies[seat], cards)
            for position in range(guess.loose - guess.gaps, guess.loose):
                held += guess.holders[position] == seat and contains(
                    cards, card_at(state, position)
                )
            mixing.counts[seat, group] = held


@inline
def _try_a_ring(state: State, guess: Guess, mixing: _Mixing, length: int) -> None:
    """Swap one gap's card with those of other positions in turn, and perhaps take it all back."""
    gap = guess.loose - 1 - _below(state, guess.gaps)
    odds, swaps = 1.0, length - 1
    for n in range(swaps):
        mixing.ring[n] = _below(state, guess.loose)
        odds *= _swap(state, guess, mixing, gap, mixing.ring[n])
    is_barred = contains(guess.barred[gap], card_at(state, gap))
    for n in range(swaps):
        is_barred |= contains(guess.barred[mixing.ring[n]], card_at(state, mixing.ring[n]))
    state.stock_rng = rng.step(state.stock_rng)
    if is_barred or rng.uniform(state.stock_rng) >= odds:
        for n in range(swaps - 1, -1, -1):
            _swap(state, guess, mixing, gap, mixing.ring[n])


@noinline
def _swap(state: State, guess: Guess, mixing: _Mixing, one: int, other: int) -> float:
    """Swap the cards at two positions. Returns how much more likely that makes the deal."""
    first, second = card_at(state, one), card_at(state, other)
    state.cards[one], state.cards[other] = second, first
    odds = _replace(guess, mixing, widen(guess.holders[one]), first, second)
    return odds * _replace(guess, mixing, widen(guess.holders[other]), second, first)


@inline
def _replace(guess: Guess, mixing: _Mixing, seat: int, old: int, new: int) -> float:
    if seat == NOBODY or not contains(guess.weighed, seat):
        return 1.0
    after, before = guess.card_odds[seat, new], guess.card_odds[seat, old]
    for group in range(GROUPS):
        cards, held = guess.groups[seat, group], mixing.counts[seat, group]
        before *= guess.count_odds[seat, group, min(held, COUNTS - 1)]
        held += (cards >> new & 1) - (cards >> old & 1)
        after *= guess.count_odds[seat, group, min(held, COUNTS - 1)]
        mixing.counts[seat, group] = held
    return float(after / before)
