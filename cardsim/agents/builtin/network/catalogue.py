"""The catalogue of all that a network can be told. A weights file names the inputs that it uses.

Inputs come in groups that share their work, and a group is computed only if it is used. They name
no particular card, so they serve every deck. Stored weights rely on what each input means, and on
the order in which they are added up: never change or move one, but declare another at the end.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cardsim.engine.decisions import BY_PHASE
from cardsim.engine.native.jit import inline
from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.outcome import Outcome
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import lowest, rest
from cardsim.engine.state import WIDTH, ViewRecord


class Facts(Record):
    """What the groups work out for one another."""

    unseen: Array = array("f4", WIDTH)
    """The copies of each card in the stock and in other hands."""
    rival: Array = array("f4", WIDTH)
    """The copies that the next player can be expected to hold."""
    elsewhere: Array = array("f4", WIDTH)
    """The others, as shares of all the others."""
    about_rules: Array = array("f4", 16)
    lengths: Array = array("i8", 4)
    """My cards in each suit."""
    following: int
    """The next player's seat."""
    hidden: int
    """The set of unseen cards."""
    wilds: int
    rival_wilds: float
    wilds_elsewhere: float
    points: int
    rival_lengths: Array = array("f4", 4)
    faces: Array = array("i8", 4)
    """For each suit, the unseen cards of other suits that have the face of one of mine in it."""
    by_rank: Array = array("i8", 4)
    """The suits, my longest first."""
    of_suit: Array = array("f4", 4, 3)
    """Each suit's numbers that no option changes."""
    entries_known: int
    """The set of suits in force for which the next two have been worked out."""
    rival_entries: Array = array("f4", 4, 4)
    entries_elsewhere: Array = array("f8", 4, 4)

    move: Outcome
    """This and the rest are of the latest option."""
    acting: int
    """The card that is about to be laid, or that has been and has yet to act; else NO_CARD."""
    face: int
    fits: int
    """The sets of cards of the face that is left in force, and of all that fit, wilds aside."""
    plain: int
    """The set of cards that I keep, wilds aside."""
    wilds_left: int
    covered: int
    """The set of cards on which I could lay one of those."""


Describe: TypeAlias = Callable[[ViewRecord, RuleTables, Facts, Any], None]
"""Fills in the fields of its last argument that it has declared. They start at zero."""


@dataclass(frozen=True, eq=False)
class InputGroup:
    describe: Describe
    fields: np.dtype[Any]
    phases: Sequence[int]
    needs: Sequence[Describe]
    """The earlier groups whose facts or inputs it reads."""
    applies: Callable[[RuleTables], object]
    """Under other rules all of its inputs are zero."""

    @functools.cached_property
    def names(self) -> list[str]:
        return _names_in(self.fields)


def _names_in(fields: np.dtype[Any]) -> list[str]:
    """A field that repeats some inputs gives each of them a number, from 1."""
    names = []
    for name in fields.names or ():
        repeats = range(1, fields[name].shape[0] + 1) if fields[name].shape else ()
        names += [f"{each}_{n}" for n in repeats for each in fields[name].base.names or ()] or [
            name
        ]
    return names


POSITION_GROUPS: list[InputGroup] = []
OPTION_GROUPS: list[InputGroup] = []


def inputs(
    groups: list[InputGroup],
    names: str,
    phases: Sequence[int] = tuple(BY_PHASE),
    *,
    needs: Sequence[Describe] = (),
    applies: Callable[[RuleTables], object] = lambda rules: True,
    repeated: int = 0,
) -> Callable[[Describe], Describe]:
    """Declare a group. Inputs that are `repeated` lie in an array that has the function's name."""

    def declare(describe: Describe) -> Describe:
        fields = np.dtype([(name, "f4") for name in names.split()])
        if repeated:
            fields = np.dtype([(describe.__name__, array(Record.of(fields), repeated))])
        groups.append(InputGroup(inline(describe), fields, phases, needs, applies))
        return describe

    return declare


def record_of(groups: Iterable[InputGroup]) -> np.dtype[Any]:
    """A record with a field for each input of these groups."""
    fields = [(name, each.fields[name]) for each in groups for name in each.fields.names or ()]
    return Record.of(np.dtype(fields))


def groups_for(names: Iterable[str], rules: RuleTables, phases: Iterable[int]) -> dict[int, int]:
    """For each phase, the set of groups that give these inputs. An option's follow a position's."""
    groups = [*POSITION_GROUPS, *OPTION_GROUPS]
    wanted, needed, chosen = set(names), set[Describe](), dict.fromkeys(phases, 0)
    for number, group in reversed(list(enumerate(groups))):
        if (group.describe in needed or not wanted.isdisjoint(group.names)) and group.applies(
            rules
        ):
            needed.update(group.needs)
            for phase in group.phases:
                chosen[phase] |= 1 << number
    return chosen


def describer(
    groups: Sequence[InputGroup], first: int
) -> Callable[[int, ViewRecord, RuleTables, Facts, Any], None]:
    """One helper that calls the groups of a set in turn, as kernels can't loop over functions."""
    if len(groups) <= 2:
        one, other, second = groups[0].describe, groups[-1].describe, (len(groups) - 1) << first + 1

        @inline
        def describe(
            chosen: int, view: ViewRecord, rules: RuleTables, facts: Facts, x: Any
        ) -> None:
            if chosen >> first & 1:
                one(view, rules, facts, x)
            if chosen & second:
                other(view, rules, facts, x)

        return describe
    half = (len(groups) + 2) // 4 * 2
    earlier, later = describer(groups[:half], first), describer(groups[half:], first + half)

    @inline
    def in_turn(chosen: int, view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
        earlier(chosen, view, rules, facts, x)
        later(chosen, view, rules, facts, x)

    return in_turn


@inline
def total_of(values: Array, cards: int) -> float:
    total = 0.0
    while cards:
        total, cards = total + values[lowest(cards)], rest(cards)
    return total


@inline
def totals_of(values: Array, others: Array, cards: int) -> tuple[float, float]:
    """Two totals for the price of one loop, whose end the processor can't foresee."""
    total = other_total = 0.0
    while cards:
        card, cards = lowest(cards), rest(cards)
        total, other_total = total + values[card], other_total + others[card]
    return total, other_total


@inline
def inverse_count(size: float) -> float:
    """A count on a scale that is finest near zero."""
    return 2 / (size + 1)
