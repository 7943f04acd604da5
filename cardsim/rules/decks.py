"""A deck's faces and the cards that they make, and the rules on Make a Rule's menu."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, create_model, model_validator

from cardsim.rules.card_keys import KEYS
from cardsim.rules.cards import MAX_COPIES, MAX_KINDS, Card, Pack, spellings, squeeze
from cardsim.rules.settings import ANY_CASE, Name, Settings, Whole, unknown_rule
from cardsim.support.errors import CardsimError, brief, unknown
from cardsim.support.files import plain_keys

Keyed = TypeVar("Keyed", bound="_Keys")


class _Keys(Settings):
    """The keys of a card as a game file gives them. The subclasses get them from `KEYS`."""

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...

    @classmethod
    def _unknown_key(cls, key: object) -> CardsimError:
        return unknown_rule("key of a card", key, cls.model_fields, of_a_card=True)


def _with_keys(model: type[Keyed]) -> type[Keyed]:
    """Add the keys to a face, or to a single card, where None leaves one as its face has it."""
    is_single = "suit" in model.model_fields
    keys: dict[str, Any] = {
        key.name: (key.kind | None, None) if is_single else (key.kind, key.default)
        for key in KEYS.values()
    }
    return create_model(model.__name__, __base__=model, __module__=__name__, **keys)


@_with_keys
class SingleCard(_Keys):
    """The keys in which one suit's card differs from the rest of its face."""

    suit: Name


@_with_keys
class Face(_Keys):
    """One face of the deck. `copies` counts per suit, or in all for a face without suits."""

    face: Name
    copies: Annotated[Whole, Field(ge=0, le=MAX_COPIES)] = 1
    suited: bool = True
    cards: Annotated[tuple[SingleCard, ...], Field(max_length=4)] = ()

    def in_suit(self, suit: str | None) -> "Face":
        """The keys of this face's card in one suit."""
        if not (own := [card for card in self.cards if card.suit == suit]):
            return self
        keys = {key: value for card in own for key, value in card if value is not None}
        return self.model_copy(update={k: v for k, v in keys.items() if k != "suit"})

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if not self.suited and not self.wild:
            raise CardsimError("A face with suited = false must have wild = true.")
        return self


class TableRule(Settings):
    """A rule on the menu: its trigger, who drinks, and how many."""

    when: Annotated[Literal["played", "drawn", "reversed"], ANY_CASE]
    card: Name | None = None
    """With `played`: a face, a suit or one card."""
    who: Annotated[Literal["player", "next", "others"], ANY_CASE] = "player"
    drinks: Annotated[Whole, Field(ge=1, le=50)] = 1

    @model_validator(mode="after")
    def _has_its_card(self) -> Self:
        if (self.when == "played") != (self.card is not None):
            raise CardsimError('Give card (a face or a suit) exactly where when = "played".')
        return self

    def __str__(self) -> str:
        trigger = {
            "played": f"any {self.card} is played",
            "drawn": "a card is drawn",
            "reversed": "the direction flips",
        }[self.when]
        who = {"player": "that player", "next": "the next player", "others": "everyone else"}
        return f"when {trigger}, {who[self.who]} drinks {self.drinks}"


_MAX_ENTRIES = 4 * MAX_KINDS


@functools.lru_cache(maxsize=64)
def pack_from(deck: tuple[Face, ...], suits: tuple[str, ...]) -> Pack:
    faces = sorted((face for face in deck if face.copies), key=lambda face: not face.suited)
    kinds = [(f.in_suit(suit), suit) for f in faces for suit in (suits if f.suited else [None])]
    cards = [
        Card(n, f.face, suit, **{name: getattr(f, key.name) for name, key in KEYS.items()})
        for n, (f, suit) in enumerate(kinds)
    ]
    if not any(face.answers for face, _ in kinds):
        return Pack(cards, suits)
    # A face that has been taken out may still be named.
    declared = _declared({face.face: face.suited for face in deck}, suits)
    plain = [replace(card, answers=()) for card in cards]
    for n, (face, _) in enumerate(kinds):
        named = {(c.face, c.suit) for name in face.answers for c in _answered(declared, face, name)}
        answered = tuple(card for card in plain if (card.face, card.suit) in named)
        cards[n] = replace(cards[n], answers=answered)
    return Pack(cards, suits)


def _declared(suited: Mapping[str, object], suits: Sequence[str]) -> Pack:
    """A pack for looking up names, with every face whatever its copies."""
    kinds = [(face, suit) for face in suited for suit in (suits if suited[face] else [None])]
    return Pack([Card(n, face, suit) for n, (face, suit) in enumerate(kinds)], suits)


def face_in(deck: Sequence[Face], suits: Sequence[str], name: str, option: str) -> str:
    """The face that an option names, whatever its copies."""
    if face := _declared({each.face: each.suited for each in deck}, suits).face_called(name):
        return face
    raise CardsimError(f"{option}: {unknown('face', name, (each.face for each in deck))}")


def _answered(declared: Pack, face: Face, name: str) -> list[Card]:
    _refuse_a_plural(declared, name)
    if not (found := declared.called(name)):
        raise CardsimError(f"deck.{face.face}.answers: {_unknown(declared, name)}")
    return found


def _refuse_a_plural(declared: Pack, name: object) -> None:
    """As a move, "queens" is the queen of spades. In a deck it is as likely to mean all four."""
    word = str(name).strip()
    is_exact = declared.face_called(word) or word in map(str, declared.cards)
    if word.isalpha() and len(word) > 3 and not is_exact:
        for single in (word.casefold().removesuffix(ending) for ending in ("s", "es")):
            if face := declared.face_called(single):
                raise CardsimError(
                    f"deck: {brief(name)} is unclear. Write {face!r} for the whole face, "
                    "or name one card with its suit."
                )


def _unknown(declared: Pack, name: object) -> CardsimError:
    faces = list(dict.fromkeys(card.face for card in declared.cards))
    synonyms = [each for face in faces for each in spellings(face)[1:] if len(each) > 2]
    return unknown("face or card", name, faces, also=[*synonyms, *map(str, declared.cards)])


def changed_deck(
    deck: Sequence[dict[str, Any]], changes: Mapping[Any, Any], suits: Sequence[str]
) -> tuple[list[dict[str, Any]], dict[tuple[str, str | None], dict[str, Any]]]:
    """A deck with a table of changes made. Also returns each change by its face and its suit."""
    if len(changes) > _MAX_ENTRIES:
        raise CardsimError(f"deck has over {_MAX_ENTRIES} entries. Use fewer.")
    faces = {face["face"]: dict(face) for face in deck}
    entries: list[tuple[Any, dict[str, Any]]] = []
    for name, change in changes.items():
        if not isinstance(change, Mapping):
            raise CardsimError(f"deck: {brief(name)} should be a table, such as {{copies = 2}}.")
        entries.append((name, plain_keys(change)))
    made: dict[tuple[str, str | None], dict[str, Any]] = {}
    # Entries with copies come first, since they may add a face whose card another entry names.
    for name, change in sorted(entries, key=lambda entry: "copies" not in entry[1]):
        declared = _declared({f: keys.get("suited", True) for f, keys in faces.items()}, suits)
        subject = _subject_of(declared, name, adds=change.get("copies", 0) not in (0, "0"))
        if subject in made:
            raise CardsimError(f"deck: {brief(name)} is given twice, in two spellings. Keep one.")
        made[subject] = change
        if subject[0] not in faces and change.keys() == {"copies"}:
            message = "deck: %s is a new face, in four suits, with no effect and no points."
            logging.getLogger("cardsim").warning(message, brief(name))
        if subject[1] is None:
            faces[subject[0]] = faces.get(subject[0], {"face": name}) | change
    before = {face["face"]: face for face in deck}
    for (face, suit), change in made.items():
        is_new = suit is not None or not change.items() <= before.get(face, {}).items()
        if is_new and not faces[face]["copies"] and (suit or "copies" not in change):
            raise CardsimError(f"deck: the face {face} has no cards in this deck. Give it copies.")
        if suit is not None:
            _change_card(faces[face], suit, change)
    return list(faces.values()), made


def _subject_of(declared: Pack, name: object, adds: bool) -> tuple[str, str | None]:
    """The face that an entry is about, and a suit if it is about one card."""
    if face := declared.face_called(name):
        return face, None
    _refuse_a_plural(declared, name)
    if card := declared.find(name):
        return card.face, card.suit
    if not adds or not squeeze(name):
        raise CardsimError(f"deck: {_unknown(declared, name)} To add a face, give it some copies.")
    return str(name), None


def _change_card(face: dict[str, Any], suit: str, change: Mapping[str, Any]) -> None:
    own = dict(change)
    for key, default in (("face", None), ("copies", 1), ("suited", True)):
        if own.pop(key, shared := face.get(key, default)) != shared:
            raise CardsimError(
                f"deck: one card can't differ from its face in {key}. Leave that out for the "
                f"{face['face']} of {suit}, or set it for {face['face']}."
            )
    cards = {card["suit"]: card for card in face.get("cards", ())}
    face["cards"] = list((cards | {suit: cards.get(suit, {}) | own | {"suit": suit}}).values())
