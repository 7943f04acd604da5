"""One tip, as it is written in a file."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cardsim.engine.decisions import DECISIONS
from cardsim.games.trait_declarations import CARD, DECLINING, QUANTITIES, Trait
from cardsim.games.traits import TRAITS
from cardsim.rules import Rules
from cardsim.support.errors import CardsimError, brief, one_of, unknown
from cardsim.support.files import plain_key, plain_keys

MAX_COMPARISONS = 4
LESS, EQUAL, MORE = 1, 2, 4
OPERATORS = {
    "<": LESS, "<=": LESS | EQUAL, "==": EQUAL, "!=": LESS | MORE, ">=": MORE | EQUAL, ">": MORE,
}  # fmt: skip
"""Each with the ways in which its left side may stand to its right."""
_SPELLINGS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "=<": "<=", "=>": ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">=": "<=", ">": "<"}
ADVISED = [name for name in DECISIONS if name not in ("give_drink", "pick_rule")]
"""The decisions that tips are asked about."""
_KEYS = ("most", "least", "when", "decision")
_EXAMPLE = '{ most = "draws", when = "next_cards <= 2" }'


class Clause(NamedTuple):
    quantity: str
    operator: str
    other: str | int

    def __str__(self) -> str:
        return f"{self.quantity} {self.operator} {self.other}"

    def may_hold(self, values: Mapping[str, int]) -> bool:
        """Whether it holds for these quantities, or names one that they lack."""
        left = values.get(self.quantity)
        right = values.get(self.other) if isinstance(self.other, str) else self.other
        if left is None or right is None:
            return True
        return bool(
            OPERATORS[self.operator] & (LESS if left < right else MORE if left > right else EQUAL)
        )


_ALWAYS = (
    Clause("own_wilds", "<=", "own_cards"),
    Clause("fewest_cards", "<=", "next_cards"),
    Clause("next_cards", ">=", 1),
    Clause("players", ">=", 2),
)


@dataclass(frozen=True)
class Tip:
    """Keep the moves with the "most" or the "least" of a trait, if all the comparisons hold."""

    end: str
    name: str
    when: tuple[Clause, ...] = ()
    decision: str | None = None
    """The one decision that it is for. With None it is for all."""

    @property
    def trait(self) -> Trait:
        return TRAITS[self.name]

    @property
    def bare(self) -> "Tip":
        return replace(self, when=())

    @property
    def sign(self) -> int:
        return 1 if self.end == "most" else -1

    @property
    def effort(self) -> int:
        return self.trait.effort + 3 * len(self.when)

    @property
    def can_apply(self) -> bool:
        """Whether any numbers meet all of its comparisons. Those near its own are enough to try."""
        sides = [side for clause in self.when for side in (clause.quantity, clause.other)]
        names = sorted(
            {side for side in sides if isinstance(side, str)}, key=sides.count, reverse=True
        )
        numbers = [0, *(side for side in sides if isinstance(side, int))]
        near = {max(number + step, 0) for number in numbers for step in range(-3, 5)}

        def can_be_completed(values: dict[str, int]) -> bool:
            if not all(clause.may_hold(values) for clause in (*self.when, *_ALWAYS)):
                return False
            name = next((name for name in names if name not in values), None)
            return not name or any(can_be_completed(values | {name: value}) for value in near)

        return can_be_completed({})

    def __str__(self) -> str:
        when = f', when = "{" and ".join(map(str, self.when))}"' if self.when else ""
        decision = f', decision = "{self.decision}"' if self.decision else ""
        return f'{{ {self.end} = "{self.name}"{when}{decision} }}'


def plain_tips(rules: Rules, counting: bool = True) -> list[Tip]:
    """Each tip that says one thing in one sentence, with no condition."""
    return [
        Tip(end, name, decision=decision)
        for name, trait in TRAITS.items()
        for end in ("most", "least")
        for decision in _decisions_for(trait, rules)
        if getattr(trait, end) and (counting or not trait.needs_counting)
    ]


def _decisions_for(trait: Trait, rules: Rules) -> list[str | None]:
    if trait.about in (CARD, DECLINING):
        return [None]
    if not trait.can_name_a_suit:
        return ["play"]
    # A tip for every decision would also pick the face to demand, which its sentence doesn't say.
    has_demands = DECISIONS["name_face"].comes_up(rules)
    return ["play", "name_suit"] if has_demands else [None, "play", "name_suit"]


def read_tip(table: Any) -> Tip:
    if not isinstance(table, Mapping):
        raise CardsimError(f"{brief(table)} is not a tip. Write each like {_EXAMPLE}.")
    keys = plain_keys(table)
    if strays := keys.keys() - set(_KEYS):
        raise unknown("key", min(strays), _KEYS)
    ends = [end for end in ("most", "least") if end in keys]
    if len(ends) != 1:
        raise CardsimError(f"A tip has either most or least, as in {_EXAMPLE}.")
    if (name := plain_key(keys[ends[0]])) in QUANTITIES:
        raise CardsimError(f"{name} is no trait of a move. It belongs in when, as in {_EXAMPLE}.")
    if name not in TRAITS:
        raise CardsimError(f"{unknown('trait', keys[ends[0]], TRAITS)} `cardsim tips` lists them.")
    when = read_condition(keys["when"]) if "when" in keys else ()
    decision = None
    if "decision" in keys:
        decision = one_of("decision", plain_key(keys["decision"]), ADVISED)
    return Tip(ends[0], name, when, decision)


def read_condition(text: Any) -> tuple[Clause, ...]:
    """Read comparisons that are joined by "and", or chained as in "2 <= own_cards <= 4"."""
    advice = 'Write comparisons such as "next_cards <= 2", joined by "and". For "or", use two tips.'
    comparisons = []
    for part in re.split(r"\band\b", text.casefold()) if isinstance(text, str) else [""]:
        pieces = [piece.strip() for piece in re.split(r"([<>=!≤≥≠]+)", part)]
        operators = [_SPELLINGS.get(piece, piece) for piece in pieces[1::2]]
        is_readable = all(re.fullmatch(r"[a-z][\w -]*|[0-9]{1,6}", side) for side in pieces[::2])
        if not (operators and is_readable and OPERATORS.keys() >= set(operators)) or " or " in part:
            raise CardsimError(f"Can't read the condition {brief(text)}. {advice}")
        sides = itertools.pairwise(map(_read_side, pieces[::2]))
        for operator, (left, right) in zip(operators, sides, strict=True):
            if isinstance(left, str):
                comparisons.append(Clause(left, operator, right))
            elif isinstance(right, str):
                comparisons.append(Clause(right, _MIRRORED.get(operator, operator), left))
            else:
                raise CardsimError(f"{brief(text)} compares two numbers. {advice}")
    if len(comparisons) > MAX_COMPARISONS:
        raise CardsimError(f"A condition has {MAX_COMPARISONS} comparisons at most. Drop some.")
    return tuple(comparisons)


def _read_side(text: str) -> str | int:
    if text.isdecimal():
        return int(text)
    if plain_key(text) not in QUANTITIES:
        raise unknown("name in a condition", text, QUANTITIES)
    return plain_key(text)


KEEP_WILDS = Tip("least", "wild")


def stand_in_for(tip: Tip) -> tuple[Tip, ...]:
    """The plain list on which to try a tip that is meant for an agent with no list of its own."""
    return () if tip.name == "wild" else (KEEP_WILDS,)
