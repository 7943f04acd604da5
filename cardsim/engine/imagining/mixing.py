"""Exchanging cards at random until each deal is as likely as the facts and the odds make it.

This is the method of Metropolis and others (1953). An exchange that breaks a clue is taken back,
and so is one that makes the deal less likely, with a chance that grows with the loss.
"""

from cardsim.engine import rng
from cardsim.engine.bits import contains, lowest, rest, total
from cardsim.engine.imagining.guess import COUNTS, GROUPS, Guess
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.native.records import Array, Record, array, scratch, widen
from cardsim.engine.piles import card_at
from cardsim.engine.state import NOBODY, State
from cardsim.rules.limits import MAX_SEATS

_STEPS_A_GAP, _STEPS_A_CARD = 20, 2
_LONGEST_RING = 6


class _Mixing(Record):
    counts: Array = array("i8", MAX_SEATS, GROUPS)
    """How many cards of each of its groups a seat holds."""
    ring: Array = array("i8", _LONGEST_RING)
    """The positions whose cards change places."""


_MIXING = _Mixing.dtype


@routine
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


@routine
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
