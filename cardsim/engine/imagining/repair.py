"""Moving cards about until every clue is met, by the augmenting paths of bipartite matching."""

from cardsim.engine.bits import contains
from cardsim.engine.imagining.guess import Guess
from cardsim.engine.native.jit import cold, inline
from cardsim.engine.native.records import Array, Record, array, scratch, widen
from cardsim.engine.piles import card_at
from cardsim.engine.state import NOBODY, State
from cardsim.rules.limits import MAX_CARDS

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
