"""Tips and traits in sentences, in the words of the game's own cards."""

from collections.abc import Sequence
from typing import Any

from cardsim.agents.tips.tip import Clause, Tip
from cardsim.games.trait_declarations import CARD, DECLINING, QUANTITIES, Trait
from cardsim.games.traits import TRAITS
from cardsim.rules import Rules
from cardsim.rules.declarations import in_terms_of
from cardsim.support.text import listing

HOW_TO_READ = (
    "Lay a card whenever you can, unless a tip says otherwise. Go down the list: the first tip "
    "that applies narrows your choice, and each later one only breaks ties. After {a_wild}, name "
    "the {suit} by the same tips, or else your longest."
)
UNSEEN = "Unseen cards are those that are neither in your hand nor among the discards."
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BETWEEN = {
    "<": "fewer {nouns} than",
    "<=": "no more {nouns} than",
    "==": "as many {nouns} as",
    "!=": "another number of {nouns} than",
    ">=": "at least as many {nouns} as",
    ">": "more {nouns} than",
}


def in_words_of(rules: Rules | None, text: str, knows_next: bool = False) -> str:
    """Fill in the words in braces. With `knows_next`, the next player has been mentioned."""
    them, they = ("them", "they") if knows_next else ("the next player", "the next player")
    return in_terms_of(rules, text, them=them, they=they)


def meaning(trait: Trait, rules: Rules | None) -> str:
    return in_words_of(rules, trait.meaning)


def sentence(tip: Tip, rules: Rules | None) -> str:
    advice = getattr(tip.trait, tip.end) or f"choose the {tip.end} of this: {tip.trait.meaning}"
    if tip.when:
        advice = f"when {listing([_clause(each) for each in tip.when])}, {advice}"
    knows_next = any("next_cards" in (each.quantity, each.other) for each in tip.when)
    text = in_words_of(rules, advice, knows_next)
    return f"{text[0].upper()}{text[1:]}."


def sentences(tips: Sequence[Tip], rules: Rules | None) -> list[str]:
    """Those of a list. A tip that comes again without its condition points back to the first."""
    texts, first_use = [], dict[Tip, int]()
    for number, tip in enumerate(tips, 1):
        if tip in first_use:
            texts.append(f"If tip {first_use[tip]} didn't apply, follow its advice now anyway.")
        else:
            texts.append(sentence(tip, rules))
        first_use.setdefault(Tip(tip.end, tip.name), number)
    return texts


def why(tip: Tip, rules: Rules, moves: Sequence[str], values: Sequence[int]) -> list[str]:
    """What sets a tip's move apart from another, unless the cards alone show that.

    The `values` are of the trait that it is `shown_by`.
    """
    trait = TRAITS[tip.trait.shown_by]
    text = meaning(trait, rules)
    if trait.about in (CARD, DECLINING) or tip.sign * (values[0] - values[1]) <= 0:
        return []
    if text.startswith("1 "):
        return [f"{moves[values.index(1)]}: {text.removeprefix('1 if ')}."] if trait.memory else []
    figures = f"{values[0]} with {moves[0]}, and {values[1]} with {moves[1]}"
    return [f"{text[0].upper()}{text[1:]}: {figures}."]


def how_to_read(tips: Sequence[Tip], rules: Rules) -> str:
    counts = any(tip.trait.needs_counting for tip in tips)
    return in_words_of(rules, f"{HOW_TO_READ} {UNSEEN}" if counts else HOW_TO_READ)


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
    ]


def conditions(rules: Rules | None) -> list[dict[str, str]]:
    return [
        {"name": name, "meaning": in_words_of(rules, f"how many {each.noun}s {each.holder}")}
        for name, each in QUANTITIES.items()
    ]
