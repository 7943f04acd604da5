"""What is declared about a trait of a move, and what a tip's condition may ask about a position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.outcome import Outcome, cards_left, remaining
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import neighbour, partner_of, players_in, rivals_in, seat_after
from cardsim.engine.sets import lowest, shortest_hands
from cardsim.engine.state import ViewRecord

Number: TypeAlias = Callable[[ViewRecord, RuleTables, Outcome], int]

CARD, TURN, HAND, TABLE, DECLINING = range(5)
"""What a trait is about: the kind of card; going again; what the hand keeps; what is left for the
others; or drawing and passing by choice. The second to the fourth depend on a wild's suit."""
NOTHING, DISCARDS, CLUES, CHOICES = 0, 1, 2, 4
"""What a player must remember for it, as flags."""


@dataclass(frozen=True)
class Trait:
    name: str
    number: Number
    about: int
    meaning: str
    most: str | None
    least: str | None
    """The tips in plain words. A guide tries only those that have some."""
    note: str
    """What a reader of its tips must also be told."""
    memory: int
    effort: int
    """How hard it is to follow, from 0 to 3. Of two equal tips a guide takes the easier."""

    @property
    def needs_counting(self) -> bool:
        return bool(self.memory & DISCARDS)

    @property
    def can_name_a_suit(self) -> bool:
        """Whether its tips have words for naming a suit too."""
        return any(word in f"{self.most}{self.least}" for word in ("{choose}", "{pick}"))


TRAITS: dict[str, Trait] = {}
"""In the order of their indexes. Read it from `traits`, which fills it."""


def trait(
    about: int,
    meaning: str,
    *,
    most: str | None = None,
    least: str | None = None,
    note: str = "",
    memory: int = NOTHING,
    effort: int = 0,
) -> Callable[[Number], Number]:
    """Declare a trait under its function's name. `tips.wording` fills in the words in braces."""

    def declare(number: Number) -> Number:
        name = number.__name__
        words = meaning, most, least, note
        TRAITS[name] = Trait(name, inline(number), about, *words, memory, effort)
        return number

    return declare


def by_index(
    numbers: Sequence[Number], first: int = 0
) -> Callable[[int, ViewRecord, RuleTables, Outcome], int]:
    """One helper that calls any of these by its index, since kernels can't index functions."""
    if len(numbers) <= 2:
        one, other = numbers[0], numbers[-1]

        @inline
        def call(index: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
            return int(one(view, rules, move)) if index == first else int(other(view, rules, move))

        return call
    half = (len(numbers) + 2) // 4 * 2  # An even number, since each helper takes time to compile.
    middle = first + half
    lower, upper = by_index(numbers[:half], first), by_index(numbers[half:], middle)

    @inline
    def choose(index: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
        return (
            lower(index, view, rules, move) if index < middle else upper(index, view, rules, move)
        )

    return choose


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
    return cards_left(view, rules, move)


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
    return int(view.sizes[lowest(shortest_hands(view, rivals_in(view, rules, view.seat)))])


@_quantity("the stock has")
def stock_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return view.stock_size


@_quantity("you owe")
def owed(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return view.debt


@_quantity("the table has", "player")
def players(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return players_in(view, rules)


@_quantity("your partner has")
def partner_cards(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return int(view.sizes[partner_of(rules, view.seat)]) if rules.partners else 0


_by_index = by_index([each.number for each in QUANTITIES.values()])


@noinline
def quantity_of(index: int, view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    """A quantity by its index in QUANTITIES, once the card that the move has spent is gone."""
    return _by_index(index, view, rules, move)
