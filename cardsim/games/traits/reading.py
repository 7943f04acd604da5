"""All the traits of some moves at once."""

from cardsim.engine.bits import lowest
from cardsim.engine.choosing import longest_suits
from cardsim.engine.moves import suits_for
from cardsim.engine.native.jit import kernel_of
from cardsim.engine.native.records import Array, scratch
from cardsim.engine.state import NO_SUIT
from cardsim.games.traits.catalogue import value_of
from cardsim.games.traits.outcome import OUTCOME, foresee


@kernel_of("the traits of moves")
def read_traits(views: Array, tables: Array, options: Array, suit: int, values: Array) -> None:
    """A row for each view's option. A wild names `suit` or, with NO_SUIT, its player's longest."""
    move, rules = scratch(OUTCOME), tables[0]
    for n in range(len(views)):
        view, named = views[n], suit
        if suit == NO_SUIT:
            named = lowest(longest_suits(view, rules, suits_for(view, rules, options[n])))
        foresee(view, rules, options[n], named, move)
        for index in range(values.shape[1]):
            values[n, index] = value_of(index, view, rules, move)
