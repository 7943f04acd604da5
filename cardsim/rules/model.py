"""The rules of one game, and the checks that they hold together."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import model_validator

from cardsim.rules import cards as limits, words
from cardsim.rules.card_keys import KEYS
from cardsim.rules.cards import Card, squeeze
from cardsim.rules.decks import changed_deck
from cardsim.rules.options import OPTIONS, HouseRules, futile_options, is_set, keys_of
from cardsim.support.errors import CardsimError, brief, whole_number
from cardsim.support.files import plain_key, plain_keys
from cardsim.support.text import listing


class Rules(HouseRules):
    """Every option of a game. Get one from `load_rules`, and a variant from `change`."""

    def change(self, /, **options: Any) -> "Rules":
        """These rules with some options changed.

        `deck={"Q": {"skip": True}, "QS": {"draw": 5}}` changes or adds faces, and changes single
        cards. A list of faces replaces the deck.
        """
        rules = self._changed(options)
        tell_of_futile_settings(self, rules)
        return rules

    def _changed(self, options: Mapping[str, Any]) -> "Rules":
        """For cardsim's own variants, which may well have an option that can't act."""
        current, changes = self.model_dump(), plain_keys(options)
        if not isinstance(changes.get("deck"), Mapping):
            return Rules._checked(current | changes)
        for name, change in changes["deck"].items():
            if plain_key(name) in OPTIONS and not isinstance(change, Mapping):
                raise CardsimError(f"{name} is an option, and no card. Move it above [deck].")
        suits = self.suits
        if "suits" in changes:
            suits = HouseRules._checked(current | {"suits": changes["suits"]}).suits
        changes["deck"], made = changed_deck(current["deck"], changes["deck"], suits)
        rules = Rules._checked(current | changes)
        _tell_of_futile_skips(rules, made)
        return rules

    def describe(self) -> str:
        """The rules in plain words."""
        return words.as_text(self)

    def __str__(self) -> str:
        return self.describe()

    def __repr__(self) -> str:
        return f"<Rules {self.name}>"

    def _repr_html_(self) -> str:
        return words.as_html(self)

    @model_validator(mode="after")
    def _hold_together(self) -> Self:
        _check_deck(self)
        _check_keys(self)
        for name, option in OPTIONS.items():
            if option.check and is_set(self, name) and (complaint := option.check(self)):
                raise CardsimError(complaint)
        _check_deal(self, 2)
        return self


def answers_to(rules: Rules, card: Card) -> list[Card]:
    """The cards that may be laid against this card's draw penalty or skip."""

    def may_answer(other: Card) -> bool:
        if other.face == card.face:
            return other.on_own_face and (
                card in other.answers or bool(rules.stacking and other._penalty)
            )
        return card in other.answers

    return list(filter(may_answer, rules.cards))


def copies_in_play(rules: Rules, players: int) -> list[int]:
    """How many of each kind of card a table of this size plays with."""
    decks = rules.decks or -(-players // limits.PLAYERS_PER_DECK)
    copies = {face.face: face.copies for face in rules.deck}
    return [copies[card.face] * decks for card in rules.cards]


def check_table(rules: Rules, players: object) -> int:
    """Return `players` if these rules can be dealt to so many."""
    try:
        seats = whole_number("players", players, 2, rules.max_players)
    except CardsimError:
        raise CardsimError(
            f"{rules.name} is for 2 to {rules.max_players} players, not {brief(players)}."
        ) from None
    if rules.partners and (seats % 2 or seats < 4):
        raise CardsimError(
            f"partners needs an even number of players, four or more, and not {seats}. Set players."
        )
    _check_deal(rules, seats)
    return seats


def sides_at(rules: HouseRules, players: int) -> int:
    """How many play against one another: the seats, or the pairs. Seat s is on side s % that."""
    return players // 2 if rules.partners else players


def _check_deal(rules: Rules, players: int) -> None:
    copies = copies_in_play(rules, players)
    if sum(copies) > limits.MAX_CARDS or max(copies) > limits.MAX_COPIES:
        raise CardsimError(
            f"decks and the deck's copies make {sum(copies):,} cards. The limit is "
            f"{limits.MAX_CARDS:,} cards, and {limits.MAX_COPIES} of a kind: use fewer."
        )
    if players * rules.hand_size >= sum(copies):
        raise CardsimError(
            f"{players} players with hand_size {rules.hand_size} and a starter need "
            f"{players * rules.hand_size + 1} cards, but there are {sum(copies)}. "
            "Lower hand_size or raise decks."
        )


def _check_deck(rules: Rules) -> None:
    if len({squeeze(suit) for suit in rules.suits} - {""}) != 4:
        raise CardsimError("suits must be four different names.")
    if len({squeeze(face.face) for face in rules.deck} - {""}) != len(rules.deck):
        raise CardsimError("deck: each face needs a name of its own.")
    for face in rules.deck:
        suits = [card.suit for card in face.cards]
        if len(set(suits) & set(rules.suits if face.suited else ())) < len(suits):
            raise CardsimError(
                f"deck: {face.face} has single cards in {listing(suits)}, which must be different "
                "suits that it comes in. Change the suits before its cards."
            )
    cards = rules.cards
    if not 1 <= len(cards) <= limits.MAX_KINDS:
        raise CardsimError(
            f"deck has {len(cards)} kinds of card (four for a face in suits), and may have 1 to "
            f"{limits.MAX_KINDS}. A face with copies = 0 is left out."
        )
    names = {squeeze(card) for card in cards}
    if len(names) != len(cards) or names & {"draw", "pass", *map(squeeze, rules.suits)}:
        raise CardsimError("deck: a card's name is also another's, or a move's. Rename the face.")
    if rules.wild_starter == "redraw" and all(card.is_wild for card in cards):
        raise CardsimError("deck has only wilds, so wild_starter must be named.")
    if any(card.demands for card in cards) and not rules._ordinary_faces:
        raise CardsimError("deck has a card that demands, but no face without effects. Add one.")
    if not any(may_start(rules, card) for card in cards):
        raise CardsimError(
            "deck has no card that may be the starter. Give one starts = true; "
            "a wild also needs wild_starter = named."
        )


def may_start(rules: Rules, card: Card) -> bool:
    return card.starts and (rules.wild_starter == "named" or not card.is_wild)


def _check_keys(rules: Rules) -> None:
    for card in rules.cards:
        face = keys_of(rules, card)
        given = {key.name: key for key in KEYS.values() if key.is_set(face)}
        for name, key in given.items():
            if others := [other for other in key.not_with if other in given]:
                raise CardsimError(
                    f"deck: {card} has both {name} and {others[0]}. Keep one of them."
                )
            if key.check and (complaint := key.check(face)):
                raise CardsimError(f"deck: {card} {complaint}")


def tell_of_futile_settings(before: Rules | None, after: Rules) -> None:
    """Tell users of each new setting that can never act under the rest of their rules."""
    for setting, lacking in dict.fromkeys(_futile_settings(before, after)):
        message = "%s can never act in %s: it needs %s."
        logging.getLogger("cardsim").warning(message, setting, after.name, lacking)


def _futile_settings(before: Rules | None, after: Rules) -> Iterator[tuple[str, str]]:
    for name, lacking in futile_options(after).items():
        if getattr(after, name) != getattr(before, name, None):
            yield name, lacking
    earlier = {(card.face, card.suit): card for card in before.cards} if before else {}
    for card in after.cards:
        was = earlier.get((card.face, card.suit))
        for name, key in KEYS.items():
            is_new = getattr(card, name) not in (key.default, getattr(was, name, None))
            for need, subject in ((key.needs, after), (key.card_needs, card)):
                if is_new and need and not need.is_met(subject):
                    alike = {getattr(each, name) for each in after.cards if each.face == card.face}
                    yield f"{key.name} on {card.face if len(alike) == 1 else card}", need.lacking


def _tell_of_futile_skips(rules: Rules, made: Mapping[tuple[str, str | None], Any]) -> None:
    """Whether a draw penalty costs the turn is one option for all cards, whatever their `skip`."""
    named = [entry for entry, change in made.items() if "skip" in change]
    for card in rules.cards:
        name = card if (card.face, card.suit) in named else card.face
        is_named = name is card or (card.face, None) in named
        if is_named and card._penalty and card.skips != rules.penalty_ends_turn:
            outcome, value = ("keeps", "yes") if card.skips else ("loses", "no")
            logging.getLogger("cardsim").warning(
                "deck: whoever must draw for %s still %s the turn, whatever its skip says. "
                "To change that, set penalty_ends_turn = %s.", name, outcome, value,
            )  # fmt: skip
            return
