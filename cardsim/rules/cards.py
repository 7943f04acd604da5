"""Cards: their numbering, parsing and printing, and the sizes that the engine is built for.

Copies of a card share one number. Faces that come in suits are numbered first, as
`4 * face + suit`, and each face without a suit then takes the next number.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

from cardsim.rules.card_keys import CardKeys
from cardsim.support import html
from cardsim.support.errors import CardsimError, brief, unknown
from cardsim.support.notices import Notice, warn_once

MAX_SEATS = 20
MAX_KINDS = 60
"""Kinds of card. A set of them, with bits for drawing and passing, fits a signed 64-bit word."""
MAX_CARDS = 1024
MAX_COPIES = 250
"""Copies of one card over all decks: a count fits a byte."""
MAX_MENU = 8
MAX_TURNS = 100_000
MAX_HANDS = 10_000
PLAYERS_PER_DECK = 6
"""Where the number of decks follows the table."""


T = TypeVar("T")

FRENCH_SUITS = tuple(html.SYMBOLS)
_SYNONYMS = (
    ("10", "t"), ("a", "ace"), ("j", "jack"), ("q", "queen"), ("k", "king"), ("uturn", "reverse"),
    ("d2", "draw2", "+2", "plus2"),
    ("drink4wild", "wild4", "wilddraw4", "+4", "draw4", "draw4wild", "wild+4", "plus4"),
)  # fmt: skip
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ONLY_AT_THE_START = {"draw4", "drawfour", "draw4wild", "drawfourwild"}
"""In a list these would make two cards of "wild draw 4"."""
_MAX_WORDS_IN_A_NAME = 4
_MAX_TEXT = 20_000


@dataclass(frozen=True, slots=True, order=True, repr=False)
class Card(CardKeys):
    """One kind of card, and what it does under the rules in force."""

    id: int
    face: str
    suit: str | None

    def __eq__(self, other: object) -> bool:
        if type(other) is Card:
            return self.id == other.id and self.face == other.face and self.suit == other.suit
        if isinstance(other, str) and (advice := _comparison_meant(self, other)):
            caller = sys._getframe(1)
            warn_once(Notice(caller.f_code.co_filename, caller.f_lineno, advice))
        return NotImplemented

    def __hash__(self) -> int:
        return self.id  # So that a set of cards has the same order in every process.

    def __repr__(self) -> str:
        if self.suit in FRENCH_SUITS:
            return f"{self.face}{self.suit[0].upper()}"
        return f"{self.suit}-{self.face}" if self.suit else self.face

    def _repr_html_(self) -> str:
        return html.card(str(self), self.face, self.suit, self.id % 4)


@lru_cache(maxsize=4096)
def _comparison_meant(card: Card, text: str) -> str | None:
    """What to write instead, if this text names the card or its face."""
    if Pack([card], [card.suit] if card.suit else []).find(text):
        return (
            f"A card never equals text, so comparing {card} with {text!r} gives False. "
            f'Write str(card) == "{card}", or "{card}" in map(str, view.hand).'
        )
    if squeeze(text) in spellings(card.face):
        return f'A card never equals text such as {text!r}. Write card.face == "{card.face}".'
    return None


def squeeze(name: object) -> str:
    """Reduce a name to what tells it apart: `U-Turn`, `u turn` and `uturn` are one."""
    return re.sub(r"[\s_:\ufe0f-]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def spellings(face: str) -> list[str]:
    """The squeezed names of a face: its own first, then its synonyms and numbers in words."""

    def in_words(digits: re.Match[str]) -> str:
        return dict(zip(map(str, range(11)), _NUMBERS, strict=True)).get(digits[0], digits[0])

    own = squeeze(face)
    names = [own, *(name for group in _SYNONYMS if own in group for name in group)]
    return list(dict.fromkeys([*names, *(re.sub("[0-9]+", in_words, name) for name in names)]))


def spell(cards: Iterable[Card]) -> str:
    """Print cards the way they are typed."""
    return " ".join(map(str, cards))


def show_cards(cards: list[Card]) -> str:
    """Cards as drawings in HTML."""
    return "".join(card._repr_html_() for card in cards)


class Pack:
    """Every kind of card in a deck, by number and by name."""

    def __init__(self, cards: Sequence[Card], suits: Sequence[str]) -> None:
        self.cards = tuple(cards)
        self.suits = tuple(suits)

    def suit_number(self, name: object) -> int:
        """The number of a suit, from its name or its initial."""
        for number, suit in enumerate(self.suits):
            if squeeze(name) in self._suit_spellings(suit):
                return number
        raise unknown("suit", name, self.suits)

    def find(self, name: object) -> Card | None:
        """The card of this name, if there is one."""
        return self._by_name.get(squeeze(name))

    def face_called(self, name: object) -> str | None:
        """The face of this name, if there is one."""
        return self._faces.get(squeeze(name))

    def called(self, name: object) -> list[Card]:
        """The cards that the name of a face, a suit or one card stands for."""
        wanted = squeeze(name)
        found = [c for c in self.cards if wanted in map(squeeze, (c.face, c.suit or c))]
        found = found or [card for card in self.cards if card.face == self.face_called(name)]
        return found or ([card] if (card := self.find(name)) else [])

    def all_called(self, name: str, option: str) -> list[Card]:
        """The same for a name that an option gives, which must stand for some."""
        if not (found := self.called(name)):
            known = [*dict.fromkeys(card.face for card in self.cards), *self.suits]
            raise CardsimError(f"{option}: {unknown('face or suit', name, known)}")
        return found

    def parse(self, text: str | Iterable[Card | str]) -> list[Card]:
        """Read cards such as "8S KH 3D" or "red-5, blue skip, wild"."""
        if not isinstance(text, str):
            if not isinstance(text, Iterable):
                raise CardsimError(f'Write cards as text, such as "8S KH", not {brief(text)}.')
            text = ", ".join(map(str, text))
        if len(text) > _MAX_TEXT:
            raise CardsimError(f"A list of cards is limited to {_MAX_TEXT:,} characters.")
        is_in_a_name = any(mark in str(card) for card in self.cards for mark in ",;")
        parts = [text] if is_in_a_name else re.split("[,;]", text)
        return [card for part in parts for card in self._read(part.split())]

    def _read(self, words: list[str]) -> Iterator[Card]:
        start = 0
        while start < len(words):
            names = self._names_at(words, start)
            if not names:
                raise unknown("card", words[start], map(str, self.cards))
            # The shortest name wins, unless it strands the next word: "wild draw 4" is one card.
            clean = [end for end in names if end == len(words) or self._names_at(words, end)]
            start = min(clean or names)
            yield names[start]

    def _names_at(self, words: list[str], start: int) -> dict[int, Card]:
        """The cards whose names begin at this word, by where they end."""
        ends = range(start + 1, min(start + self._most_words, len(words)) + 1)
        names = {end: squeeze("".join(words[start:end])) for end in ends}
        return {
            end: card
            for end, name in names.items()
            if (card := self.find(name) or self.find(name.rstrip(",;")))
            and not (start and name in _ONLY_AT_THE_START and name != squeeze(card))
        }

    def _suit_spellings(self, suit: str) -> set[str]:
        name = squeeze(suit)
        spellings = {name, name.removesuffix("s"), html.SYMBOLS.get(suit, name)}
        if sum(squeeze(other)[0] == name[0] for other in self.suits) == 1:
            spellings.add(name[0])
        return spellings

    @cached_property
    def _most_words(self) -> int:
        return max(_MAX_WORDS_IN_A_NAME, *(len(str(card).split()) + 1 for card in self.cards))

    @cached_property
    def _faces(self) -> dict[str, str]:
        faces = {card.face for card in self.cards}
        synonyms = _unambiguous((name, face) for face in faces for name in spellings(face))
        return synonyms | {squeeze(face): face for face in faces}

    @cached_property
    def _by_name(self) -> dict[str, Card]:
        """A card's printed name comes first, then its face's own name, and then synonyms."""

        def names(most: int | None) -> Iterator[tuple[str, Card]]:
            for card in self.cards:
                for face in spellings(card.face)[:most]:
                    for suit in self._suit_spellings(card.suit) if card.suit else [""]:
                        for name in (face + suit, suit + face, f"{face}of{suit}"):
                            yield name, card

        printed = {squeeze(card): card for card in self.cards}
        return _unambiguous(names(None)) | _unambiguous(names(1)) | printed


def _unambiguous(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    meanings: dict[str, set[T]] = {}
    for name, meaning in pairs:
        meanings.setdefault(name, set()).add(meaning)
    return {name: found.pop() for name, found in meanings.items() if len(found) == 1}
