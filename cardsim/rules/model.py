"""The rules of one game, and the checks that they hold together."""

import functools
from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from cardsim.rules import cards as limits, words
from cardsim.rules.cards import Card, squeeze
from cardsim.rules.decks import changed_deck
from cardsim.rules.futile import tell_of_futile_settings, tell_of_futile_skips
from cardsim.rules.options import HouseRules, pack_of
from cardsim.support.errors import CardsimError, brief, unknown, whole_number
from cardsim.support.files import plain_keys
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
        suits = self.suits
        if "suits" in changes:
            suits = HouseRules._checked(current | {"suits": changes["suits"]}).suits
        changes["deck"], made = changed_deck(current["deck"], changes["deck"], suits)
        rules = Rules._checked(current | changes)
        tell_of_futile_skips(rules, made)
        return rules

    @functools.cached_property
    def _has_added_decisions(self) -> bool:
        challenged = self.wild_draw == "challenge"
        return any(c.swaps or (challenged and c.is_wild and c.draws) for c in self.cards)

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
        _check_effects(self)
        if self.target is not None and self.hands is not None:
            raise CardsimError("target and hands both end a match. Set one of them to none.")
        if self.play_on and self.is_match:
            option = "target" if self.target else "hands"
            raise CardsimError(
                f"play_on ranks the seats of one game, and {option} makes a match of several. "
                f"Set play_on=no or {option}=none."
            )
        if self.hands is not None and self.hands > self.max_hands:
            raise CardsimError(f"hands is over max_hands ({self.max_hands}). Raise max_hands.")
        if self.is_match and not any(card.points for card in self.cards):
            raise CardsimError("target and hands need a deck with points. Give its faces some.")
        if self.make_a_rule:
            if not self.drinks:
                raise CardsimError("make_a_rule deals out drinks, but drinks is no. Turn it on.")
            if not self.rule_menu:
                raise CardsimError("make_a_rule needs a rule_menu with at least one rule.")
            for name in self.make_a_rule:
                cards_called(self, name, "make_a_rule")
            for rule in self.rule_menu:
                if rule.card is not None:
                    cards_called(self, rule.card, "rule_menu")
        _check_deal(self, 2)
        return self


def cards_called(rules: Rules, name: str, option: str) -> list[Card]:
    """The cards that a face, a suit or a single card's name stands for."""
    pack = pack_of(rules)
    if not (found := pack.called(name)):
        known = [*dict.fromkeys(card.face for card in pack.cards), *pack.suits]
        raise CardsimError(f"{option}: {unknown('face or suit', name, known)}")
    return found


def answers_to(rules: Rules, card: Card) -> list[Card]:
    """The cards that may be laid against this card's draw penalty or skip."""

    def may_answer(other: Card) -> bool:
        if other.face == card.face:
            return other.on_own_face and (
                card in other.answers or bool(rules.stacking and other.draws)
            )
        return card in other.answers

    return list(filter(may_answer, rules.cards))


def has_added_decisions(rules: Rules) -> bool:
    """Whether `swap_with` or `challenge` can come up."""
    return rules._has_added_decisions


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
    _check_deal(rules, seats)
    return seats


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
    if not any(may_start(rules, card) for card in cards):
        raise CardsimError(
            "deck has no card that may be the starter. Give one starts = true; "
            "a wild also needs wild_starter = named."
        )


def may_start(rules: Rules, card: Card) -> bool:
    return card.starts and (rules.wild_starter == "named" or not card.is_wild)


def _check_effects(rules: Rules) -> None:
    for card in rules.cards:
        if card.again and (card.skips or card.draws):
            other = "skip" if card.skips else "draw"
            raise CardsimError(f"deck: {card} has both again and {other}. Keep one of them.")
        if card.swaps and card.rotates:
            raise CardsimError(f"deck: {card} has both swap and rotate. Keep one of them.")
        if card.passes_on:
            _check_passing_on(rules, card)


def _check_passing_on(rules: Rules, card: Card) -> None:
    effects = {"draw": card.draws, "again": card.again, "swap": card.swaps, "rotate": card.rotates}
    if others := [key for key, has_it in effects.items() if has_it]:
        raise CardsimError(f"deck: {card} has both passes_on and {others[0]}. Keep one of them.")
    face = next(face for face in rules.deck if face.face == card.face)
    if not face.in_suit(card.suit).answers:
        raise CardsimError(
            f"deck: {card} has passes_on, but no answers. "
            "List in answers the cards whose penalty it passes on."
        )
