"""Games under random rules: every option, made-up decks and menus, 2 to 15 players."""

import random

from cardsim import Game, load_rules
from cardsim.rules.loading import PRESETS

SWITCHES = (
    "voluntary_draw", "wild_optional", "wild_keeps_rank", "starter_acts", "last_card_acts",
    "drinks", "pass_on_empty_stock", "stacking", "reverse_skips", "draw_locks_hand", "lay_several",
    "penalty_ends_turn", "dealer_opens_on_reverse", "jump_in",
)  # fmt: skip
CHOICES = {
    **dict.fromkeys(SWITCHES, (False, True)),
    "max_turns": (60, 150, 25, 3, 1),
    "draw_limit": (None, 0, 1, 2, 3),
    "play_drawn": ("must", "may", "never"),
    "wild_starter": ("redraw", "named"),
    "refill": ("at-once", "when-needed", "never"),
    "wild_draw": ("free", "restricted", "must-change", "challenge"),
    "forget_call": (0, 0.5, 1),
    "catch_call": (1, 0.5, 0),
    "call_penalty": (2, 0, 3),
    "decks": (1, 2, None),
    "scoring": ("winner", "penalty"),
}
VICTIMS = ("previous", "others", "fewest", "chosen")
LENGTHS = (
    *[{}] * 3,
    *[{"play_on": True}] * 3,
    {"hands": 1, "max_hands": 2},
    {"hands": 3, "max_hands": 4},
    {"target": 30, "max_hands": 4},
)


def _effects(rng: random.Random, names: list[str]) -> dict:
    keys = {effect: rng.random() < 0.2 for effect in ("skip", "reverse")}
    keys |= {effect: rng.choice([0, 0, 0, 1, 3]) for effect in ("draw", "drinks", "gives")}
    keys |= {bar: rng.random() < 0.75 for bar in ("finishes", "starts", "on_own_face")}
    keys["multiplies"] = rng.choice([1, 1, 1, 2, 3])
    moves = rng.choice(["swap", "rotate", *[None] * 6])
    keys |= {"swap": moves == "swap", "rotate": moves == "rotate"}
    keys["again"] = not (keys["skip"] or keys["draw"]) and rng.random() < 0.3
    keys["answers"] = rng.sample(names, min(len(names), rng.choice([0, 0, 1, 2, 4])))
    keys["answers_in_suit"] = bool(keys["answers"]) and rng.random() < 0.4
    keys["falls_on"] = "next" if keys["answers"] else rng.choice(["next", "next", *VICTIMS])
    may_pass_on = keys["answers"] and not (keys["draw"] or keys["again"] or moves)
    return keys | {"passes_on": bool(may_pass_on) and rng.random() < 0.7}


def _deck(rng: random.Random, suits: tuple[str, ...]) -> list[dict]:
    """A small deck, so that stocks run out. Its faces and single cards mix effects in any way."""
    deck = [{"face": "plain", "copies": rng.randint(1, 3), "points": rng.randint(1, 9)}]
    names = ["plain", *(f"f{number}" for number in range(rng.randint(1, 7)))]
    for name in names[1:]:
        wild = rng.random() < 0.3
        face = {"face": name, "wild": wild, "suited": not wild or rng.random() < 0.5}
        face |= {"copies": rng.randint(1, 3), "points": rng.choice([0, 1, 20])}
        face["discards_suit"] = face["suited"] and rng.random() < 0.15
        if face["suited"] and rng.random() < 0.3:
            own = {"suit": rng.choice(suits), "wild": rng.random() < 0.3}
            face["cards"] = [own | _effects(rng, names)]
        deck.append(face | _effects(rng, names))
    if rng.random() < 0.4:
        more = {"gives": rng.randint(0, 1), "answers": rng.sample(names, rng.randint(0, 1))}
        odd_one = {"suit": suits[0], "demands": False, "wild": rng.random() < 0.5}
        more["cards"] = [odd_one | _effects(rng, names)] if rng.random() < 0.3 else []
        deck += [{"face": "ask", "demands": True} | more, {"face": "dull"}]
    return deck


def _menu(rng: random.Random, names: list[str]) -> list[dict]:
    triggers = [{"when": "drawn"}, {"when": "reversed"}]
    triggers += [{"when": "played", "card": name} for name in rng.sample(names, 4)]
    return [
        trigger | {"who": rng.choice(["player", "next", "others"]), "drinks": rng.randint(1, 3)}
        for trigger in rng.sample(triggers, rng.randint(1, len(triggers)))
    ]


def random_game(seed: int) -> Game:
    """A fresh game whose rules, table and cards all follow from `seed`."""
    rng = random.Random(seed)
    rules = load_rules(rng.choice(PRESETS), max_players=15, hand_size=1)
    if rng.random() < 0.6:
        rules = rules.change(deck=_deck(rng, rules.suits), wild_draw="free")
    options = {name: rng.choice(values) for name, values in CHOICES.items()} | rng.choice(LENGTHS)
    if options["drinks"] and rng.random() < 0.7:
        faces = sorted({card.face for card in rules.cards})
        names = [*faces, *rules.suits, str(rng.choice(rules.cards))]
        options |= {"make_a_rule": rng.sample(names, 2), "rule_menu": _menu(rng, names)}

    one_deck = sum(face.copies * (4 if face.suited else 1) for face in rules.deck)
    players = min(rng.choice([2, 2, 3, 4, rng.randint(5, 15)]), one_deck - 1)
    most = (one_deck * (options["decks"] or 1) - 1) // players
    options["hand_size"] = min(most, rng.choice([1, 2, 3, 5, 7, 12]))
    faces = [face.face for face in rules.deck]
    options["runs"] = rng.choice([(), (), (), True, rng.sample(faces, max(len(faces) - 1, 2))])
    if rng.random() < 0.3:
        options["hand_limit"] = options["hand_size"] + rng.choice([1, 2, 4, 8])
    if players >= 4 and players % 2 == 0 and not {"hand_limit", "play_on"} & options.keys():
        options["partners"] = rng.random() < 0.7
    return Game(rules, players, seed=seed, rules=options)
