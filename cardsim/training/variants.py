"""Random rules of the family, for training a network that is to play any of them."""

import contextlib
from typing import Any

import numpy as np

from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import PRESETS
from cardsim.rules.model import answers_to, check_table
from cardsim.support.errors import CardsimError

_SWITCHES = (
    "voluntary_draw", "draw_locks_hand", "lay_several", "wild_optional", "wild_keeps_rank",
    "starter_acts", "pass_on_empty_stock", "stacking", "penalty_ends_turn", "reverse_skips",
)  # fmt: skip
_CHOICES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(_SWITCHES, (False, True)),
    "hand_size": (3, 4, 5, 6, 7, 9),
    "decks": (1, 2),
    "draw_limit": (None, None, 1, 2, 3),
    "play_drawn": ("must", "may", "never"),
    "refill": ("at-once", "when-needed", "never"),
    "wild_draw": ("free", "restricted", "must-change", "challenge"),
    "forget_call": (0, 0.25),
}
_EFFECTS: tuple[dict[str, Any], ...] = (
    {"wild": True}, {"wild": False}, {"skip": True}, {"reverse": True}, {"draw": 1}, {"draw": 2},
    {"draw": 4}, {"again": True}, {"swap": True}, {"rotate": True}, {"finishes": False},
    {"on_own_face": False}, {"copies": 0}, {"copies": 0}, {"copies": 2},
)  # fmt: skip
_MATCHES = ({"target": 100}, {"target": 250}, {"hands": 3})
_CHANCE_OF_A_MATCH = 0.06
_OFTEN_CHANGED = ("crazy-eights", "last-card")


def random_rules(random: np.random.Generator, players: int, like: Rules | None = None) -> Rules:
    """A preset as it is, with an option or two changed, or with many options and cards changed.

    The aim of play is that of `like`: places, or the lowest total in a match, or else to win.
    """

    def one_of(choices: Any) -> Any:
        return choices[random.integers(len(choices))]

    while True:
        options, cards = one_of([(0, 0), (1, 0), (2, 0), (4, 1), (6, 3), (10, 6)])
        base = load_rules(one_of([*PRESETS, *_OFTEN_CHANGED * (4 if options else 0)]))
        changes: dict[str, Any] = {"max_players": 20, "deck": {}}
        for _ in range(options):
            name = one_of([*_CHOICES, "voluntary_draw"])
            changes[name] = one_of([v for v in _CHOICES[name] if v != getattr(base, name)])
        for _ in range(cards):
            face = one_of(base.deck)
            effect = one_of([*_EFFECTS, {"answers": [one_of(base.deck).face]}])
            if not (face.draw and "skip" in effect):
                changes["deck"][face.face] = effect
        present = {card.face for card in base.cards}
        changes["deck"] = {
            f: e for f, e in changes["deck"].items() if f in present or "copies" in e
        }
        changes |= {"play_on": like.play_on, "scoring": like.scoring} if like else {}
        needs_a_match = like is not None and like.is_match and like.scoring == "penalty"
        if needs_a_match or (not changes.get("play_on") and random.random() < _CHANCE_OF_A_MATCH):
            changes |= one_of(_MATCHES)
        with contextlib.suppress(CardsimError):  # Some contradict each other, or lack cards.
            rules = base._changed(changes)
            can_end = sum(card.draws for card in rules.cards) < len(rules.cards)
            if can_end and not _answers_a_challenged_wild(rules):
                check_table(rules, players)
                return rules


def _answers_a_challenged_wild(rules: Rules) -> bool:
    """Such rules are left out, so that a seed draws the rules that it drew in release 0.2.0."""
    wilds = (card for card in rules.cards if card.is_wild and card.draws)
    return rules.wild_draw == "challenge" and any(answers_to(rules, card) for card in wilds)
