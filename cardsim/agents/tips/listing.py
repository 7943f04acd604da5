"""All that tips may name, as `cardsim tips` lists it."""

from typing import Any

from cardsim.agents.tips.tip import Tip
from cardsim.agents.tips.wording import in_words_of, meaning, sentence
from cardsim.games.traits.catalogue import TRAITS
from cardsim.games.traits.quantities import QUANTITIES
from cardsim.rules import Rules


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
