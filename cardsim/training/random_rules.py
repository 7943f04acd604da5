"""Random rules and decks of the family, for training and for testing what it has made."""

import contextlib
from typing import Any

import numpy as np

from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import PRESETS
from cardsim.rules.model import check_table
from cardsim.support.errors import CardsimError

_SWITCHES = (
    "voluntary_draw", "draw_locks_hand", "lay_several", "wild_optional", "wild_keeps_rank",
    "starter_acts", "pass_on_empty_stock", "stacking", "penalty_ends_turn", "reverse_skips",
    "jump_in", "partners",
)  # fmt: skip
_CHOICES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(_SWITCHES, (False, True)),
    "hand_size": (3, 4, 5, 6, 7, 9, 12),
    "decks": (1, 2),
    "draw_limit": (None, None, 1, 2, 3),
    "play_drawn": ("must", "may", "never"),
    "refill": ("at-once", "when-needed", "never"),
    "wild_draw": ("free", "restricted", "must-change", "challenge"),
    "forget_call": (0, 0.25),
    "runs": ((), True),
    "hand_limit": (None, 8, 10, 13, 16, 25),
}
_OFTEN_SET = ("voluntary_draw", "stacking", "runs", "jump_in", "partners", "partners", "hand_limit")
_EFFECTS: tuple[dict[str, Any], ...] = (
    {"wild": True}, {"wild": False}, {"skip": True}, {"reverse": True}, {"draw": 1}, {"draw": 2},
    {"draw": 4}, {"again": True}, {"swap": True}, {"rotate": True}, {"finishes": False},
    {"on_own_face": False}, {"copies": 0}, {"copies": 0}, {"copies": 2}, {"points": 30},
    {"discards_suit": True}, {"demands": True}, {"multiplies": 2},
    {"draw": 1, "falls_on": "others"}, {"draw": 2, "falls_on": "chosen"},
    {"draw": 2, "falls_on": "fewest"}, {"draw": 3, "falls_on": "previous"},
)  # fmt: skip
_IN_EXCESS = (
    {"draw": 2},
    {"draw": 2},
    {"draw": 1},
    {"skip": True},
    {"wild": True},
    {"again": True},
)
_MATCHES = ({"target": 100}, {"target": 250}, {"hands": 3})
_CHANCE_OF_A_MATCH, _CHANCE_OF_EXCESS = 0.06, 0.12
_OFTEN_CHANGED = ("crazy-eights", "last-card")


def random_rules(random: np.random.Generator, players: int, like: Rules | None = None) -> Rules:
    """A preset as it is, with an option or two changed, or with many options and cards changed.

    The aim of play is that of `like`: places, or the lowest total in a match, or else to win.
    """
    while True:
        options, cards = _one_of(random, [(0, 0), (1, 0), (1, 0), (1, 1), (2, 1), (4, 2), (8, 5)])
        base = load_rules(_one_of(random, [*PRESETS, *_OFTEN_CHANGED * (4 if options else 0)]))
        changes: dict[str, Any] = {"max_players": 20, "deck": _changed_cards(random, base, cards)}
        for _ in range(options):
            name = _one_of(random, [*_CHOICES, *_OFTEN_SET])
            changes[name] = _one_of(random, [v for v in _CHOICES[name] if v != getattr(base, name)])
        if random.random() < _CHANCE_OF_EXCESS:
            changes |= {"deck": _excess(random, base), "stacking": bool(random.random() < 0.6)}
        changes |= {"play_on": like.play_on, "scoring": like.scoring} if like else {}
        needs_a_match = like is not None and like.is_match and like.scoring == "penalty"
        if needs_a_match or (not changes.get("play_on") and random.random() < _CHANCE_OF_A_MATCH):
            changes |= _one_of(random, _MATCHES)
        with contextlib.suppress(CardsimError):  # Some contradict each other, or lack cards.
            rules = base._changed(changes)
            check_table(rules, players)
            return rules


def _one_of(random: np.random.Generator, choices: Any) -> Any:
    return choices[random.integers(len(choices))]


def _changed_cards(random: np.random.Generator, base: Rules, number: int) -> dict[str, Any]:
    faces, changes = [face for face in base.deck if face.copies], {}
    for _ in range(number):
        face, answers = _one_of(random, faces), {"answers": [_one_of(random, faces).face]}
        effect = _one_of(random, [*_EFFECTS, answers, answers | {"answers_in_suit": True}])
        if not (face.draw and "skip" in effect):
            changes[face.face] = effect
    return changes


def _excess(random: np.random.Generator, base: Rules) -> dict[str, Any]:
    """Far more of one effect than any preset has: many copies of a face, or many faces with it."""
    special = sorted({card.face for card in base.cards} - set(base._ordinary_faces))
    if random.random() < 0.5:
        return {_one_of(random, special): {"copies": _one_of(random, (4, 8, 15, 30))}}
    faces = random.permutation(base._ordinary_faces)[: random.integers(2, 8)]
    return dict.fromkeys(faces.tolist(), _one_of(random, _IN_EXCESS))
