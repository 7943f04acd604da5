"""Tips and traits in sentences, in the words of the game's own cards."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cardsim.agents.tips.tip import KEEP_WILDS, Clause, Tip
from cardsim.engine.decisions import DECISIONS
from cardsim.engine.rule_tables import RuleTables, compile_rules
from cardsim.games.trait_declarations import CARD, DECLINING, HAND, QUANTITIES, Trait
from cardsim.games.traits import TRAITS
from cardsim.rules import Rules
from cardsim.rules.declarations import RANKS, in_terms_of, with_article
from cardsim.support.text import listing


class _Kind(NamedTuple):
    """Cards that tips speak of. Where a game has only a few such faces, those are named."""

    cards: Callable[[RuleTables], int]
    one: str
    many: str


def _drawing(tables: RuleTables) -> int:
    return sum(1 << card for card, draws in enumerate(tables.draws.tolist()) if draws)


_KINDS = {
    ("a_draw_card", "draw_cards"): _Kind(_drawing, "a penalty card", "penalty cards"),
    ("a_skip", "skips"): _Kind(lambda t: t.skips, "a skip or a penalty", "skips and penalties"),
    ("a_reverse", "reverses"): _Kind(lambda t: t.reverses, "a reverse", "reverses"),
    ("an_action", "actions"): _Kind(lambda t: t.actions, "an action card", "action cards"),
    ("a_bluff", "bluffs"): _Kind(lambda t: t.challenged, "a drawing wild", "drawing wilds"),
    ("an_again", "agains"): _Kind(
        lambda t: t.again | (t.skips_of_two if t.players == 2 else 0),
        "a card that gives you another turn", "cards that give you another turn",
    ),
}  # fmt: skip
_MOST_NAMED = 4
_VERBS = {
    "play": {"choose": "lay a card of", "pick": "lay a card"},
    "name_suit": {"choose": "name", "pick": "name a {suit}"},
    None: {"choose": "lay or name", "pick": "lay a card, or name a {suit},"},
}
UNSEEN = "Unseen cards are those that are neither in your hand nor among the discards."
_LEFT_OPEN = {
    "play": "If the tips leave several cards, lay any of them.",
    "name_suit": "If the tips leave several {suit}s, name the one of which you hold most.",
    "swap_with": "Swap hands with the rival who has the fewest cards.",
    "challenge": "Never challenge {a_bluff}.",
    "pick_victim": "As a card's victim, pick the rival who has the fewest cards.",
    "name_face": "Demand the {face} of which you hold most.",
}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BETWEEN = {
    "<": "fewer {nouns} than",
    "<=": "no more {nouns} than",
    "==": "as many {nouns} as",
    "!=": "another number of {nouns} than",
    ">=": "at least as many {nouns} as",
    ">": "more {nouns} than",
}


def _tables(rules: Rules, players: int) -> RuleTables:
    return compile_rules(rules, max(players, 4) if rules.partners else players)


def _names_of(cards: int, rules: Rules) -> list[str]:
    """A set's faces as players say them, or single cards where the rest of a face isn't in it."""
    names = []
    for card in (card for card in rules.cards if cards >> card.id & 1):
        is_whole = all(cards >> each.id & 1 for each in rules.cards if each.face == card.face)
        face = rules._face_called(card.face) or card.face
        spoken = RANKS.get(face) or face.replace("-", " ").title()
        names.append(spoken if is_whole else str(card))
    return list(dict.fromkeys(names))


@functools.lru_cache(maxsize=64)
def _cards_in_words(rules: Rules | None, players: int) -> dict[str, str]:
    words = {}
    for (one, many), kind in _KINDS.items():
        names = _names_of(int(kind.cards(_tables(rules, players))), rules) if rules else []
        words[one], words[many] = kind.one, kind.many
        if 0 < len(names) <= _MOST_NAMED:
            words[one] = with_article(listing(names, "or"))
            words[many] = listing([f"{name}s" for name in names])
    return words


def in_words_of(rules: Rules | None, text: str, players: int = 2, **more: str) -> str:
    """Fill in the words in braces."""
    if rules and not any(card.is_wild for card in rules.cards):
        text = text.replace(", {wilds} aside", "")
    words = dict.fromkeys(("them", "they"), "the next player") | _cards_in_words(rules, players)
    return in_terms_of(rules, text, **words | more)


def meaning(trait: Trait, rules: Rules | None) -> str:
    return in_words_of(rules, trait.meaning)


def _advice(tip: Tip) -> str:
    trait, own = tip.trait, getattr(tip.trait, tip.end)
    has_words = tip.decision in (None, "play") or (tip.decision in _VERBS and trait.can_name_a_suit)
    if not (own and has_words):
        where = f"in {DECISIONS[tip.decision].activity}, " if tip.decision else ""
        return f"{where}choose the {tip.end} of this: {trait.meaning}"
    for word, verb in _VERBS[tip.decision].items():
        own = own.replace(f"{{{word}}}", verb)
    return str(own)


def sentence(tip: Tip, rules: Rules | None, players: int = 2) -> str:
    advice, conditions = _advice(tip), [_clause(each) for each in tip.when]
    if tip.decision == "name_suit":
        then = f"if {listing(conditions)}, " if conditions else ""
        advice = f"after {{a_wild}}, {then}{advice}"
    elif conditions:
        advice = f"when {listing(conditions)}, {advice}"
    knows_next = any("next_cards" in (each.quantity, each.other) for each in tip.when)
    pronouns = {"them": "them", "they": "they"} if knows_next else {}
    text = in_words_of(rules, advice, players, **pronouns)
    return f"{text[0].upper()}{text[1:]}."


def sentences(tips: Sequence[Tip], rules: Rules | None, players: int = 2) -> list[str]:
    return [sentence(tip, rules, players) for tip in tips]


def why(tip: Tip, rules: Rules, moves: Sequence[str], values: Sequence[int]) -> list[str]:
    """What sets a tip's move apart from another, unless the cards alone show that."""
    trait = tip.trait
    text = meaning(trait, rules)
    if trait.about in (CARD, DECLINING) or tip.sign * (values[0] - values[1]) <= 0:
        return []
    if text.startswith("1 "):
        return [f"{moves[values.index(1)]}: {text.removeprefix('1 if ')}."] if trait.memory else []
    figures = f"{values[0]} with {moves[0]}, and {values[1]} with {moves[1]}"
    return [f"{text[0].upper()}{text[1:]}: {figures}."]


def how_to_read(tips: Sequence[Tip], rules: Rules) -> str:
    """What comes before a list."""
    text = "Go down the list at each move. A tip narrows your choice, and later ones break ties."
    if any(c.discards_suit for c in rules.cards) and any(t.trait.about == HAND for t in tips):
        text += in_words_of(rules, " Count a {suit} without the cards that your move discards.")
    return f"{text} {UNSEEN}" if any(tip.trait.needs_counting for tip in tips) else text


def last_rule_for(decision: str, rules: Rules) -> str:
    return in_words_of(rules, _LEFT_OPEN[decision])


def last_rules(tips: Sequence[Tip], rules: Rules) -> list[str]:
    """What comes after it: what to do at each of this game's decisions that the tips leave open."""
    unless = ", unless a tip says to draw" * any(tip.trait.about == DECLINING for tip in tips)
    can_answer = rules.stacking or any(card.answers for card in rules.cards)
    may_decline = rules.voluntary_draw or rules.wild_optional or rules.play_drawn == "may"
    is_challenged = any(tip.name == "challenges" for tip in tips)
    found = {
        _LEFT_OPEN["play"]: True,
        f"Always lay a card that fits, even one that you have just drawn{unless}.": may_decline,
        f"Always answer a penalty or a skip if you can{unless}.": can_answer,
        f"Always lay further cards if you can{unless}.": rules.lay_several or rules.runs,
        f"Always jump in if you can{unless}.": rules.jump_in,
    }
    for name, text in _LEFT_OPEN.items():
        found[text] = DECISIONS[name].comes_up(rules) and not (
            is_challenged and name == "challenge"
        )
    if is_challenged:
        found["Challenge only when a tip says so."] = True
    return [in_words_of(rules, text) for text, applies in found.items() if applies]


def notes(tips: Sequence[Tip], rules: Rules) -> list[str]:
    """What some of the tips need explained."""
    numbered = [(number, tip.trait.note) for number, tip in enumerate(tips, 1) if tip.trait.note]
    found = [f"Tip {number}: {note}" for number, note in numbered]
    if KEEP_WILDS not in tips and any(CARD < tip.trait.about < DECLINING for tip in tips):
        has_wilds = any(card.is_wild for card in rules.cards)
        found += ["Judge {a_wild} as a card of the {suit} that you would name."] * has_wilds
    return [in_words_of(rules, text) for text in found]


def _clause(comparison: Clause) -> str:
    quantity, operator, other = QUANTITIES[comparison.quantity], *comparison[1:]
    if isinstance(other, str):
        relation = _BETWEEN[operator].replace("{nouns}", f"{quantity.noun}s")
        rival = QUANTITIES[other]
        things = "" if rival.noun == quantity.noun else f" {rival.noun}s"
        return f"{quantity.holder} {relation} {rival.holder}{things}"
    if operator == ">" or (operator == "<" and other):
        operator, other = f"{operator}=", other + (1 if operator == ">" else -1)
    number = _NUMBERS[other] if other < len(_NUMBERS) else str(other)
    amount = f"{number} {quantity.noun}{'' if other == 1 else 's'}"
    if quantity.name == "own_wilds" and (operator, other) == (">=", 1):
        return f"{quantity.holder} {{a_wild}} in reserve"
    least = 1 if quantity.name.endswith("cards") and quantity.name != "stock_cards" else 0
    if operator == "==" or (operator == "<=" and other <= least):
        return f"{quantity.holder} {amount}"
    forms = {"<=": "{} or fewer", ">=": "{} or more", "!=": "anything but {}", "<": "under {}"}
    return f"{quantity.holder} {forms[operator].replace('{}', amount)}"


def traits(rules: Rules | None) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "meaning": meaning(trait, rules),
            "most": trait.most and sentence(Tip("most", name), rules),
            "least": trait.least and sentence(Tip("least", name), rules),
            "needs_counting": trait.needs_counting,
        }
        for name, trait in TRAITS.items()
        if not (rules and _lacks_its_cards(trait, rules))
    ]


def _lacks_its_cards(trait: Trait, rules: Rules) -> bool:
    words, tables = f"{trait.most}{trait.least}", _tables(rules, 2)
    named = (kind for keys, kind in _KINDS.items() if any(f"{{{key}}}" in words for key in keys))
    return any(not kind.cards(tables) for kind in named) or (
        "partner" in words and not rules.partners
    )


def conditions(rules: Rules | None) -> list[dict[str, str]]:
    return [
        {"name": name, "meaning": in_words_of(rules, f"how many {each.noun}s {each.holder}")}
        for name, each in QUANTITIES.items()
    ]
