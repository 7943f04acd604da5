"""What one view says of the hidden cards, gathered once for all the games that are imagined."""

from cardsim.engine.bits import count, only, total
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.native.records import Array, Record, array, widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CLUES, WIDTH, ViewRecord
from cardsim.rules.limits import MAX_CARDS, MAX_SEATS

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


@routine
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
