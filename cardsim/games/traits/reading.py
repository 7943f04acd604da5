"""All the traits of a move at once."""

from cardsim.engine.bits import contains, lowest
from cardsim.engine.choosing import longest_suits
from cardsim.engine.moves import suits_for
from cardsim.engine.native.jit import kernel_of, routine
from cardsim.engine.native.records import Array, scratch
from cardsim.engine.outcome import OUTCOME, foresee
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import NO_SUIT, PLAY, ViewRecord
from cardsim.games.traits.catalogue import value_of


@routine
def read_move(view: ViewRecord, rules: RuleTables, option: int, suit: int, values: Array) -> None:
    """A wild names `suit` or, with NO_SUIT, its player's longest."""
    move = scratch(OUTCOME)
    if suit == NO_SUIT and view.phase == PLAY and contains(rules.wilds, option):
        suit = lowest(longest_suits(view, rules, suits_for(view, rules, option)))
    foresee(view, rules, option, suit, move)
    for index in range(len(values)):
        values[index] = value_of(index, view, rules, move)


@kernel_of("the traits of moves")
def read_traits(views: Array, tables: Array, option: int, suit: int, values: Array) -> None:
    """The same from Python, for an array of one view."""
    read_move(views[0], tables[0], option, suit, values)
