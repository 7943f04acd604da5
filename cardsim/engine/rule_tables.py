"""Rules compiled to tables, so that a new variant needs no new machine code."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin, get_type_hints

import numpy as np

from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.state import (
    DEMAND,
    EFFECT,
    GIVE,
    NEXT,
    NO_SUIT,
    OTHERS,
    REVERSE,
    ROTATE,
    RULE,
    SUIT,
    SWAP,
    WIDTH,
)
from cardsim.rules.card_keys import KEYS, CardKeys
from cardsim.rules.cards import MAX_CARDS, MAX_MENU, Card
from cardsim.rules.model import Rules, answers_to, check_table, copies_in_play, may_start, sides_at
from cardsim.rules.options import OPTIONS, faces_of_runs, is_set, keys_of, pack_of

_TYPES = {name: field.annotation for name, field in Rules.model_fields.items()}
_KEY_TYPES = get_type_hints(CardKeys)


def _as_number(value: Any, kind: Any) -> Any:
    """A word becomes its index among those that its setting takes, a list 1, and none 0."""
    if get_origin(kind) is Literal:
        return get_args(kind).index(value)
    return bool(value) if isinstance(value, tuple) else value or 0


MUST, MAY, NEVER = (_as_number(word, _TYPES["play_drawn"]) for word in ("must", "may", "never"))
AT_ONCE, NO_REFILL = (_as_number(word, _TYPES["refill"]) for word in ("at-once", "never"))
PENALTY = _as_number("penalty", _TYPES["scoring"])
PLAYER = -1
"""Whom a table rule falls on, beside NEXT and OTHERS."""
A_DRAW, A_REVERSAL = 61, 62
"""Triggers of table rules, numbered after the cards, which trigger by being played."""

_OPTION_FIELDS = {
    name: float if kind is float else int
    for name, kind in _TYPES.items()
    if kind is not str and get_origin(kind) is not tuple
}
_KEY_FIELDS = {
    key.table or name: int if _KEY_TYPES[name] is bool else array("i8", WIDTH)
    for name, key in KEYS.items()
}


class RuleTables(Record, more=_OPTION_FIELDS | _KEY_FIELDS):
    """The rules for one size of table.

    Each option is also a field, as a number. So is each key of a card: as the set of the cards that
    have it if it is yes or no, and otherwise as an array by card. A few hold what the key comes to
    under the options, so `draws` and `next_drinks` are only what falls on the next player.
    """

    if TYPE_CHECKING:

        def __getattr__(self, setting: str) -> Any: ...

        def __setattr__(self, setting: str, value: Any) -> None: ...

    players: int
    sides: int
    """The seats, or with `partners` the pairs."""
    plain: bool
    """Every setting is plain; see `Option.is_plain`."""
    seats_leave: bool
    calls: bool
    """The call on one's last card has consequences."""
    unique: bool
    """No card has a copy."""
    is_rich_in_attacks: bool
    """Over a third of the deck costs the next player their turn, and some can be answered."""
    is_mostly_attacks: bool
    """Over three quarters of it does, whether or not they can be answered."""
    deck_size: int
    deck: int
    """The set of all cards. The fields from here to `skips_of_two` are sets of cards too."""
    restricted: int
    must_change: int
    challenged: int
    dealer_opens: int
    """The starters after which the dealer moves first."""
    actions: int
    """The cards that do more than name a suit."""
    skips_of_two: int
    """The cards that skip when two seats are in."""
    menu: int
    ordinary_faces: int
    """The set of faces that can be demanded."""
    suits: Array = array("i8", 4)
    """The cards of each suit that aren't wild."""
    suit: Array = array("i8", WIDTH)
    face: Array = array("i8", WIDTH)
    """The set of cards with each card's face."""
    follows: Array = array("i8", WIDTH)
    """The set of cards that may follow each card that isn't wild."""
    steps: Array = array("i8", WIDTH)
    """With `runs`, the set of cards that are one step from each card in its suit."""
    phases: Array = array("i8", WIDTH)
    """The set of phases that playing each card leads through."""
    barred_on: Array = array("i8", WIDTH)
    """The set of cards that may not be laid on each card, as they have its face."""
    falling: Array = array("i4", WIDTH, 2)
    """The cards and the drinks of each card that falls on others than the next player."""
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
    tables.players, tables.sides = players, sides_at(rules, players)
    _copy_options(tables, rules)
    _copy_keys(tables, rules)
    _describe_deck(tables, rules)
    for card in rules.cards:
        _describe_card(tables, rules, card)
    if rules.runs:
        _describe_runs(tables, rules)
    if rules.make_a_rule:
        _describe_menu(tables, rules)
    return tables


def _copy_options(tables: RuleTables, rules: Rules) -> None:
    for name in _OPTION_FIELDS:
        setattr(tables, name, _as_number(getattr(rules, name), _TYPES[name]))
    if rules.draw_limit is None:
        tables.draw_limit = MAX_CARDS + 1
    tables.calls = rules.drinks or rules.forget_call > 0
    tables.seats_leave = rules.play_on or bool(rules.hand_limit)
    bearing = {name for name, each in OPTIONS.items() if not each.is_plain and is_set(rules, name)}
    tables.plain = bearing <= ({"wild_draw"} if rules.wild_draw == "must-change" else set())


def _copy_keys(tables: RuleTables, rules: Rules) -> None:
    for card in rules.cards:
        face = keys_of(rules, card)
        for name, key in KEYS.items():
            field, acts = key.table or name, key.acts(face, rules)
            value = getattr(card, name) if acts else key.default
            if isinstance(value, bool):
                setattr(tables, field, getattr(tables, field) | value << card.id)
            elif not isinstance(value, tuple):
                getattr(tables, field)[card.id] = _as_number(value, _KEY_TYPES[name])
            if acts and not key.is_plain:
                tables.plain = False
            if acts and key.is_action:
                tables.actions |= 1 << card.id


def _describe_deck(tables: RuleTables, rules: Rules) -> None:
    cards, copies = rules.cards, copies_in_play(rules, tables.players)
    tables.deck_size, tables.unique = sum(copies), max(copies) == 1
    tables.copies[: len(cards)] = copies
    tables.cards[: sum(copies)] = np.repeat(np.arange(len(cards)), copies)
    tables.deck = _set(cards)
    tables.skips = _set(c for c in cards if (rules.penalty_ends_turn if c._penalty else c.skips))
    skipping_back = _set(c for c in cards if rules.reverse_skips and c.reverses and not c._penalty)
    tables.skips_of_two = tables.skips | skipping_back
    if tables.players == 2:
        tables.skips = tables.skips_of_two
    attacks = sum(copies[card.id] for card in cards if tables.skips >> card.id & 1)
    has_answers = any(answers_to(rules, card) for card in cards)
    tables.is_rich_in_attacks = has_answers and 3 * attacks > sum(copies)
    tables.is_mostly_attacks = 4 * attacks > 3 * sum(copies)
    tables.dealer_opens = tables.reverses if rules.dealer_opens_on_reverse else 0
    tables.ordinary_faces = sum({1 << c.id // 4 for c in cards if c.face in rules._ordinary_faces})
    tables.starters = _set(card for card in cards if may_start(rules, card))
    drawing_wilds = [card for card in cards if card.is_wild and card.draws]
    tables.restricted = _set(drawing_wilds) if rules.wild_draw == "restricted" else 0
    tables.must_change = _set(drawing_wilds) if rules.wild_draw == "must-change" else 0
    if rules.wild_draw == "challenge":
        tables.challenged = _set(card for card in drawing_wilds if card._penalty)
    for number, suit in enumerate(rules.suits):
        tables.suits[number] = _set(card for card in cards if card.suit == suit) & ~tables.wilds


def _describe_card(tables: RuleTables, rules: Rules, card: Card) -> None:
    n, alike = card.id, [other for other in rules.cards if other.face == card.face]
    tables.suit[n] = rules.suits.index(card.suit) if card.suit else NO_SUIT
    tables.face[n] = _set(alike)
    tables.barred_on[n] = tables.face[n] & ~tables.on_own_face
    tables.answers[n] = _set(answers_to(rules, card))
    if not card.is_wild:
        matching = tables.face[n] | tables.suits[tables.suit[n]] | tables.wilds
        tables.follows[n] = matching & ~tables.barred_on[n]
    has_a_penalty = tables.draws[n] or tables.next_drinks[n]
    if tables.falls_on[n] != NEXT:
        tables.falling[n] = tables.draws[n], tables.next_drinks[n]
        tables.falls_on[n] = tables.falls_on[n] if has_a_penalty else NEXT
        tables.draws[n] = tables.next_drinks[n] = 0
    may_skip = tables.skips_of_two if tables.seats_leave else tables.skips
    moves_the_turn = (may_skip | tables.again | tables.dealer_opens) >> n & 1
    phases = {
        SUIT: card.is_wild,
        REVERSE: card.reverses,
        ROTATE: card.rotates,
        SWAP: card.swaps,
        EFFECT: moves_the_turn or has_a_penalty or card.passes_on,
        GIVE: tables.gives[n],
        DEMAND: card.demands,
    }
    tables.phases[n] = sum(1 << phase for phase, needed in phases.items() if needed)


def _describe_runs(tables: RuleTables, rules: Rules) -> None:
    rank = {face: number for number, face in enumerate(faces_of_runs(rules))}
    cards = [card for card in rules.cards if card.face in rank and not card.is_wild]
    for card in cards:
        near = (other for other in cards if abs(rank[other.face] - rank[card.face]) == 1)
        tables.steps[card.id] = _set(other for other in near if other.suit == card.suit)


def _describe_menu(tables: RuleTables, rules: Rules) -> None:
    pack = pack_of(rules)
    for card in (card for name in rules.make_a_rule for card in pack.called(name)):
        tables.phases[card.id] |= 1 << RULE
    tables.menu = (1 << len(rules.rule_menu)) - 1
    for n, rule in enumerate(rules.rule_menu):
        if rule.card is not None:
            tables.rule_triggers[n] = _set(pack.called(rule.card))
        else:
            tables.rule_triggers[n] = 1 << (A_DRAW if rule.when == "drawn" else A_REVERSAL)
        tables.rule_drinkers[n] = {"player": PLAYER, "next": NEXT, "others": OTHERS}[rule.who]
        tables.rule_drinks[n] = rule.drinks
