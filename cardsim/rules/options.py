"""Every house rule, declared once. The engine's tables, studies and `--rule` all follow from it."""

import functools
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from cardsim.rules import cards
from cardsim.rules.cards import FRENCH_SUITS, Card, Pack
from cardsim.rules.decks import Amount, Face, TableRule, pack_from
from cardsim.rules.settings import (
    ANY_CASE,
    LISTED,
    Name,
    Number,
    Settings,
    Whole,
    or_none,
    unknown_rule,
)
from cardsim.support.errors import CardsimError


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Chance = Annotated[Number, Field(ge=0, le=1)]
Hands = Annotated[Whole, Field(ge=1, le=cards.MAX_HANDS)]
Suit = Annotated[Name, BeforeValidator(_lower)]


class HouseRules(Settings):
    """The fields of `Rules`. A new one's default must leave every game as it was."""

    name: Name = "custom"
    max_players: Annotated[Whole, Field(ge=2, le=cards.MAX_SEATS)] = cards.MAX_SEATS
    hand_size: Annotated[Whole, Field(ge=1, le=cards.MAX_CARDS // 2)] = 5
    decks: Annotated[Annotated[Whole, Field(ge=1, le=64)] | None, or_none("auto")] = 1
    max_turns: Annotated[Whole, Field(ge=1, le=cards.MAX_TURNS)] = 2000
    draw_limit: Annotated[
        Annotated[Whole, Field(ge=0, le=cards.MAX_CARDS)] | None, or_none("unlimited")
    ] = None
    play_drawn: Annotated[Literal["must", "may", "never"], ANY_CASE] = "must"
    voluntary_draw: bool = False
    draw_locks_hand: bool = False
    lay_several: bool = False
    wild_optional: bool = False
    wild_keeps_rank: bool = False
    wild_starter: Annotated[Literal["redraw", "named"], ANY_CASE] = "redraw"
    starter_acts: bool = False
    dealer_opens_on_reverse: bool = False
    last_card_acts: bool = True
    drinks: bool = False
    refill: Annotated[Literal["at-once", "when-needed", "never"], ANY_CASE] = "at-once"
    pass_on_empty_stock: bool = False
    stacking: bool = False
    penalty_ends_turn: bool = True
    reverse_skips: bool = False
    wild_draw: Annotated[Literal["free", "restricted", "must-change", "challenge"], ANY_CASE] = (
        "free"
    )
    forget_call: Chance = 0.0
    catch_call: Chance = 1.0
    call_penalty: Amount = 2
    make_a_rule: Annotated[tuple[Name, ...], Field(max_length=cards.MAX_KINDS), LISTED] = ()
    rule_menu: Annotated[tuple[TableRule, ...], Field(max_length=cards.MAX_MENU)] = ()
    target: Annotated[Annotated[Whole, Field(ge=1, le=1_000_000)] | None, or_none()] = None
    hands: Annotated[Hands | None, or_none()] = None
    max_hands: Hands = 1000
    scoring: Annotated[Literal["winner", "penalty"], ANY_CASE] = "winner"
    play_on: bool = False
    suits: Annotated[tuple[Suit, ...], Field(min_length=4, max_length=4), LISTED] = FRENCH_SUITS
    deck: Annotated[tuple[Face, ...], Field(min_length=1, max_length=cards.MAX_KINDS)]

    @classmethod
    def _unknown_key(cls, key: object) -> CardsimError:
        return unknown_rule("option", key, cls.model_fields)

    @functools.cached_property
    def cards(self) -> tuple[Card, ...]:
        """One of each kind of card, in the order of their numbers."""
        return pack_of(self).cards

    @property
    def is_match(self) -> bool:
        """Whether several games make up one match."""
        return self.target is not None or self.hands is not None


def pack_of(rules: HouseRules) -> Pack:
    """The kinds of card that these rules play with."""
    return pack_from(rules.deck, rules.suits)
