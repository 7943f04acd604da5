"""Telling users of a setting that can never act under the rest of their rules."""

import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cardsim.rules.cards import Card
from cardsim.rules.options import HouseRules

Need = tuple[Callable[[HouseRules], object], str]
"""A test of the rules, and what they lack if it fails."""


def _a_card(has_it: Callable[[Card], object], words: str) -> Need:
    return lambda rules: any(map(has_it, rules.cards)), f"a card that {words}"


_CALLS: Need = lambda rules: rules.forget_call, "forget_call above 0"
_PENALTY = _a_card(lambda card: card.draws, "makes the next player draw")
_NEEDS: dict[str, Need] = {
    "stacking": _PENALTY,
    "penalty_ends_turn": _PENALTY,
    "reverse_skips": _a_card(lambda card: card.reverses, "reverses"),
    "wild_draw": _a_card(lambda card: card.is_wild and card.draws, "is wild and draws"),
    "dealer_opens_on_reverse": (lambda rules: rules.starter_acts, "starter_acts = yes"),
    "max_hands": (lambda rules: rules.is_match, "target or hands"),
    "catch_call": _CALLS,
    "call_penalty": _CALLS,
}


def tell_of_futile_settings(before: HouseRules | None, after: HouseRules) -> None:
    for notice in dict.fromkeys([*_of_options(before, after), *_of_cards(before, after)]):
        logging.getLogger("cardsim").warning("%s", notice)


def _of_options(before: HouseRules | None, after: HouseRules) -> Iterator[str]:
    for option, (is_met, lacking) in _NEEDS.items():
        usual = HouseRules.model_fields[option].default, getattr(before, option, None)
        if getattr(after, option) not in usual and not is_met(after):
            yield f"{option} can never act in {after.name}: it needs {lacking}."


def _of_cards(before: HouseRules | None, after: HouseRules) -> Iterator[str]:
    earlier: Mapping[Any, Card] = {(c.face, c.suit): c for c in before.cards} if before else {}
    for card in after.cards:
        was = earlier.get((card.face, card.suit), Card(card.id, card.face, card.suit))
        for key in ("gives", "drinks"):
            if not after.drinks and getattr(card, key) not in (0, getattr(was, key)):
                yield f"{key} on {card.face} can never act in {after.name}: it needs drinks = yes."


def tell_of_futile_skips(rules: HouseRules, made: Mapping[tuple[str, str | None], Any]) -> None:
    """Whether a draw penalty costs the turn is one option for all cards, whatever their `skip`."""
    named = [entry for entry, change in made.items() if "skip" in change]
    for card in rules.cards:
        name = card if (card.face, card.suit) in named else card.face
        if (
            (name is card or (card.face, None) in named)
            and card.draws
            and card.skips != rules.penalty_ends_turn
        ):
            outcome, value = ("keeps", "yes") if card.skips else ("loses", "no")
            logging.getLogger("cardsim").warning(
                "deck: whoever must draw for %s still %s the turn, whatever its skip says. "
                "To change that, set penalty_ends_turn = %s.", name, outcome, value,
            )  # fmt: skip
            return
