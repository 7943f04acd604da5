"""Rules compiled to tables, so that a new variant needs no new machine code."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, get_args, get_origin

import numpy as np

from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.state import EFFECT, GIVE, NO_SUIT, REVERSE, ROTATE, RULE, SUIT, SWAP, WIDTH
from cardsim.rules.cards import MAX_CARDS, MAX_MENU, Card
from cardsim.rules.model import (
    Rules,
    answers_to,
    cards_called,
    check_table,
    copies_in_play,
    may_start,
)


def _choices(option: str) -> tuple[str, ...]:
    """The words that an option takes. The tables hold a word's index among them."""
    kind = Rules.model_fields[option].annotation
    return get_args(kind) if get_origin(kind) is Literal else ()


MUST, MAY, NEVER = map(_choices("play_drawn").index, ("must", "may", "never"))
AT_ONCE, NO_REFILL = map(_choices("refill").index, ("at-once", "never"))
PENALTY = _choices("scoring").index("penalty")
PLAYER, NEXT, OTHERS = range(3)
A_DRAW, A_REVERSAL = 61, 62
"""Triggers of table rules, numbered after the cards, which trigger by being played."""

_AS_CARDS = {"name", "suits", "deck", "make_a_rule", "rule_menu"}
_AS_NUMBERS = {
    name: float if field.annotation is float else int
    for name, field in Rules.model_fields.items()
    if name not in _AS_CARDS
}
_PLAIN_AT_ANY_VALUE = _AS_CARDS | {
    "max_players", "hand_size", "decks", "max_turns", "draw_limit", "wild_keeps_rank",
    "wild_starter", "starter_acts", "last_card_acts", "drinks", "refill", "pass_on_empty_stock",
    "reverse_skips", "forget_call", "catch_call", "target", "hands", "max_hands",
    "penalty_ends_turn", "dealer_opens_on_reverse", "call_penalty", "scoring", "play_on",
}  # fmt: skip
"""Options that leave `plain` true. Leaving one out of this list costs speed and nothing else."""


class RuleTables(Record, more=_AS_NUMBERS):
    """The rules for one size of table.

    Each option of `Rules` is also a field, as a number: 0 for none, and a word's index in its list.
    """

    if TYPE_CHECKING:

        def __getattr__(self, option: str) -> int: ...

    players: int
    plain: bool
    """Whoever holds a card that fits must play one, and may play any. `legal` is quicker then."""
    calls: bool
    """The call on one's last card has consequences."""
    unique: bool
    """No card has a copy."""
    deck_size: int
    deck: int
    """The set of all cards. The fields from here to `menu` are sets of cards too."""
    wilds: int
    skips: int
    reverses: int
    restricted: int
    must_change: int
    challenged: int
    again: int
    dealer_opens: int
    """The starters after which the dealer moves first."""
    finishers: int
    starters: int
    swaps: int
    rotates: int
    passers: int
    skips_of_two: int
    """The cards that skip when two seats are in."""
    menu: int
    suits: Array = array("i8", 4)
    """The cards of each suit that aren't wild."""
    suit: Array = array("i8", WIDTH)
    face: Array = array("i8", WIDTH)
    """The set of cards with each card's face."""
    follows: Array = array("i8", WIDTH)
    """The set of cards that may follow each card that isn't wild."""
    phases: Array = array("i8", WIDTH)
    """The set of phases that playing each card leads through."""
    answers: Array = array("i8", WIDTH)
    """The set of cards that may be laid against each card's draw penalty or skip."""
    barred_on: Array = array("i8", WIDTH)
    """The set of cards that may not be laid on each card, as they have its face."""
    points: Array = array("i8", WIDTH)
    draws: Array = array("i8", WIDTH)
    next_drinks: Array = array("i8", WIDTH)
    gives: Array = array("i8", WIDTH)
    copies: Array = array("u1", WIDTH)
    cards: Array = array("u1", MAX_CARDS)
    rule_triggers: Array = array("i8", MAX_MENU)
    rule_drinkers: Array = array("i8", MAX_MENU)
    rule_drinks: Array = array("i8", MAX_MENU)


def _set(cards: Iterable[Card]) -> int:
    return sum({1 << card.id for card in cards})


def compile_rules(rules: Rules, players: int) -> RuleTables:
    """The tables for these rules and this many players."""
    return _compile(rules, check_table(rules, players))


@functools.lru_cache(maxsize=256)
def _compile(rules: Rules, players: int) -> RuleTables:
    tables = RuleTables.one()
    tables.players = players
    _copy_options(tables, rules)
    _describe_deck(tables, rules)
    for card in rules.cards:
        _describe_card(tables, rules, card)
    if rules.make_a_rule:
        _describe_menu(tables, rules)
    return tables


def _copy_options(tables: RuleTables, rules: Rules) -> None:
    values = rules.model_dump()
    values["draw_limit"] = MAX_CARDS + 1 if rules.draw_limit is None else rules.draw_limit
    for name in _AS_NUMBERS:
        words = _choices(name)
        setattr(tables, name, words.index(values[name]) if words else values[name] or 0)
    tables.calls = rules.drinks or rules.forget_call > 0
    bearing = rules.model_dump(exclude_defaults=True, exclude=_PLAIN_AT_ANY_VALUE)
    has_bars_or_answers = any(card.answers or not card.finishes for card in rules.cards)
    tables.plain = bearing in ({}, {"wild_draw": "must-change"}) and not has_bars_or_answers


def _describe_deck(tables: RuleTables, rules: Rules) -> None:
    cards, copies = rules.cards, copies_in_play(rules, tables.players)
    tables.deck_size, tables.unique = sum(copies), max(copies) == 1
    tables.copies[: len(cards)] = copies
    tables.cards[: sum(copies)] = np.repeat(np.arange(len(cards)), copies)
    tables.deck = _set(cards)
    tables.wilds = _set(card for card in cards if card.is_wild)
    tables.reverses = _set(card for card in cards if card.reverses)
    tables.skips = _set(c for c in cards if (rules.penalty_ends_turn if c.draws else c.skips))
    skipping_back = _set(c for c in cards if rules.reverse_skips and c.reverses and not c.draws)
    tables.skips_of_two = tables.skips | skipping_back
    if tables.players == 2:
        tables.skips = tables.skips_of_two
    tables.again = _set(card for card in cards if card.again)
    tables.dealer_opens = tables.reverses if rules.dealer_opens_on_reverse else 0
    tables.finishers = _set(card for card in cards if card.finishes)
    tables.starters = _set(card for card in cards if may_start(rules, card))
    tables.swaps = _set(card for card in cards if card.swaps)
    tables.rotates = _set(card for card in cards if card.rotates)
    tables.passers = _set(card for card in cards if card.passes_on)
    drawing_wilds = _set(card for card in cards if card.is_wild and card.draws)
    tables.restricted = drawing_wilds if rules.wild_draw == "restricted" else 0
    tables.must_change = drawing_wilds if rules.wild_draw == "must-change" else 0
    tables.challenged = drawing_wilds if rules.wild_draw == "challenge" else 0
    for number, suit in enumerate(rules.suits):
        tables.suits[number] = _set(card for card in cards if card.suit == suit) & ~tables.wilds


def _describe_card(tables: RuleTables, rules: Rules, card: Card) -> None:
    n, alike = card.id, [other for other in rules.cards if other.face == card.face]
    tables.suit[n] = rules.suits.index(card.suit) if card.suit else NO_SUIT
    tables.face[n] = _set(alike)
    tables.barred_on[n] = _set(other for other in alike if not other.on_own_face)
    tables.answers[n] = _set(answers_to(rules, card))
    if not card.is_wild:
        matching = tables.face[n] | tables.suits[tables.suit[n]] | tables.wilds
        tables.follows[n] = matching & ~tables.barred_on[n]
    tables.points[n], tables.draws[n] = card.points, card.draws
    if rules.drinks:
        tables.next_drinks[n], tables.gives[n] = card.drinks, card.gives
    may_skip = tables.skips_of_two if rules.play_on else tables.skips
    moves_the_turn = (may_skip | tables.again | tables.dealer_opens) >> n & 1
    phases = {
        SUIT: card.is_wild,
        REVERSE: card.reverses,
        ROTATE: card.rotates,
        SWAP: card.swaps,
        EFFECT: moves_the_turn or card.draws or card.passes_on or tables.next_drinks[n],
        GIVE: tables.gives[n],
    }
    tables.phases[n] = sum(1 << phase for phase, needed in phases.items() if needed)


def _describe_menu(tables: RuleTables, rules: Rules) -> None:
    for name in rules.make_a_rule:
        for card in cards_called(rules, name, "make_a_rule"):
            tables.phases[card.id] |= 1 << RULE
    tables.menu = (1 << len(rules.rule_menu)) - 1
    for n, rule in enumerate(rules.rule_menu):
        if rule.card is not None:
            tables.rule_triggers[n] = _set(cards_called(rules, rule.card, "rule_menu"))
        else:
            tables.rule_triggers[n] = 1 << (A_DRAW if rule.when == "drawn" else A_REVERSAL)
        tables.rule_drinkers[n] = ("player", "next", "others").index(rule.who)
        tables.rule_drinks[n] = rule.drinks
