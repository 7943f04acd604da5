"""What is declared about an option or a key of a card: its checks, its needs and its words.

The options are in `options`, and the keys in `card_keys`. Their functions take the rules, or one
face of the deck and then the rules.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

DEAL, PLAY, DRAWING, CARDS, DRINKS, CALL, END = SECTIONS = (
    "Deal", "Play", "Drawing", "Cards", "Drinks", "The call", "The end",
)  # fmt: skip
"""The headings under which the rules are put into words."""


class Need(NamedTuple):
    """What a setting can't act without. Users who give such a setting are told so."""

    is_met: Callable[[Any], object]
    lacking: str


def a_card_that(words: str, has_it: Callable[[Any], object]) -> Need:
    return Need(lambda rules: any(map(has_it, rules.cards)), f"a card that {words}")


@dataclass(frozen=True, eq=False)
class Option:
    """The annotation of a field of `HouseRules`."""

    section: str = ""
    says: str | Mapping[Any, str] | Callable[[Any], str] = ""
    """Its sentence where it is set; or one for each of its values; or a function of the rules.

    Texts may name `{rules}` and the `Terms` in braces. Nothing is said where its need isn't met.
    """
    needs: Need | None = None
    check: Callable[[Any], str | None] | None = None
    """Where it is set: the complaint about rules that contradict it, if there is one."""
    is_plain: bool = False
    """At any value, whoever holds a card that fits must lay one and may lay any, nothing is owed
    when a turn begins, and a move is over once its card lies. The engine is quicker then."""

    def sentence(self, rules: Any, value: object) -> str:
        if self.needs and not self.needs.is_met(rules):
            return ""
        if callable(self.says):
            return self.says(rules)
        text = self.says.get(value, "") if isinstance(self.says, Mapping) else self.says
        return in_terms_of(rules, text) if value or isinstance(self.says, Mapping) else ""


@dataclass(frozen=True, eq=False)
class Key:
    """What is declared about a field of `CardKeys`."""

    name: str
    """As a game file spells it."""
    kind: Any
    """The type of what a game file may give."""
    default: Any
    says: str | Callable[[Any, Any], str] = ""
    """What follows "The 7 card" where the key is set, which may name its `{value}` and the `Terms`.

    A function is asked about every face.
    """
    needs: Need | None = None
    card_needs: Need | None = None
    """The same, asked of its own card."""
    not_with: tuple[str, ...] = ()
    """The keys that the same card can't have."""
    check: Callable[[Any], str | None] | None = None
    """Where it is set: the complaint about the rest of the face, if there is one."""
    is_effect: bool = True
    """A face is ordinary if none of its cards has an effect."""
    is_action: bool = False
    """Whether traits and tips call such a card an action card."""
    is_plain: bool = False
    """As for an `Option`."""
    table: str = ""
    """Its name in the engine's `RuleTables`, if that is not its name in `Card`."""

    def is_set(self, face: Any) -> bool:
        return bool(getattr(face, self.name) != self.default)

    def acts(self, face: Any, rules: Any) -> bool:
        return self.is_set(face) and (not self.needs or bool(self.needs.is_met(rules)))

    def phrase(self, face: Any, rules: Any) -> str:
        if callable(self.says):
            return self.says(face, rules)
        value = str(getattr(face, self.name))
        return in_terms_of(rules, self.says, value=value) if self.acts(face, rules) else ""


def key(name: str, kind: Any, default: Any, says: Any = "", **more: Any) -> Any:
    """Declare a field of `CardKeys`, with the arguments of `Key`."""
    declared = Key(name, kind, default, says, **more)
    return field(default=default, compare=False, metadata={"key": declared})


class Terms(NamedTuple):
    """The words that players of a game use."""

    suit: str = "suit"
    face: str = "rank"
    wild: str = "wild"
    wilds: str = "wilds"
    a_wild: str = "a wild"
    call: str = "last card"


COLOURS = {"red", "green", "blue", "yellow"}
RANKS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0].casefold() in "aeio8" else f"a {noun}"


def terms_of(rules: Any) -> Terms:
    """They follow from the deck, so that a game file has those of its preset."""
    terms = Terms()
    if rules is None:
        return terms
    if set(rules.suits) <= COLOURS:
        terms = terms._replace(suit="colour", face="number", call="UNO")
    wilds = [card.face for card in rules.cards if card.is_wild]
    if len(set(wilds)) == 1 and len(wilds) == 4 and len(wilds[0]) <= 2:
        wild = RANKS.get(wilds[0], wilds[0])
        terms = terms._replace(wild=wild, wilds=f"{wild}s", a_wild=with_article(wild))
    return terms._replace(call="drinky") if rules.drinks else terms


def in_terms_of(rules: Any, text: str, **more: str) -> str:
    """Fill in the words in braces."""
    return text.format(rules=rules, **terms_of(rules)._asdict(), **more)
