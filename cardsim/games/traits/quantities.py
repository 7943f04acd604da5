"""What a tip's condition may ask about a position."""

from collections.abc import Callable
from dataclasses import dataclass

from cardsim.engine.bits import lowest
from cardsim.engine.choosing import shortest_hands
from cardsim.engine.native.jit import inline, routine
from cardsim.engine.outcome import Outcome, cards_left, remaining
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import neighbour, others_in, players_in, seat_after
from cardsim.engine.state import ViewRecord
from cardsim.games.traits.declaring import Number, by_index


@dataclass(frozen=True)
class Quantity:
    """It is put into words as "you have" and so many of "card"."""

    name: str
    number: Number
    holder: str
    noun: str


QUANTITIES: dict[str, Quantity] = {}


def _quantity(holder: str, noun: str = "card") -> Callable[[Number], Number]:
    def declare(number: Number) -> Number:
        QUANTITIES[number.__name__] = Quantity(number.__name__, inline(number), holder, noun)
        return number

    return declare


@_quantity("you have")
def own_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return cards_left(view, move)


@_quantity("you have", "{wild}")
def own_wilds(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return remaining(view, rules, move, rules.wilds)


@_quantity("the next player has")
def next_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return int(view.sizes[seat_after(view, rules, view.seat)])


@_quantity("the player before you has")
def previous_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return int(view.sizes[neighbour(view, rules, view.seat, -view.direction)])


@_quantity("the rival nearest to going out has")
def fewest_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return int(view.sizes[lowest(shortest_hands(view, others_in(view, rules, view.seat)))])


@_quantity("the stock has")
def stock_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return view.stock_size


@_quantity("you owe")
def owed(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return view.debt


@_quantity("the table has", "player")
def players(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return players_in(view, rules)


_by_index = by_index([each.number for each in QUANTITIES.values()])


@routine
def quantity_of(index: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    """A quantity by its index in QUANTITIES, once the card that the move has spent is gone."""
    return _by_index(index, view, rules, move)
