"""What is declared about a trait, beside the function that works it out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from cardsim.engine.native.jit import inline
from cardsim.engine.outcome import Outcome
from cardsim.engine.rule_tables import RuleTables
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
    memory: int
    effort: int
    """How hard it is to follow, from 0 to 3. Of two equal tips a guide takes the easier."""
    shown_by: str
    """The trait whose figures an example gives, where its own would tell a reader little."""

    @property
    def needs_counting(self) -> bool:
        return bool(self.memory & DISCARDS)


TRAITS: dict[str, Trait] = {}
"""In the order of their indexes. Read it from `catalogue`, which fills it."""


def trait(
    about: int,
    meaning: str,
    *,
    most: str | None = None,
    least: str | None = None,
    memory: int = NOTHING,
    effort: int = 0,
    shown_by: str = "",
) -> Callable[[Number], Number]:
    """Declare a trait under its function's name. `tips.wording` fills in the words in braces."""

    def declare(number: Number) -> Number:
        name = number.__name__
        words = meaning, most, least
        TRAITS[name] = Trait(name, inline(number), about, *words, memory, effort, shown_by or name)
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
