"""Rules as frozen, validated data: the options, the deck, the menu and the presets."""

from cardsim.rules.cards import Card
from cardsim.rules.decks import TableRule
from cardsim.rules.loading import GameLike, load_rules, parse_options, rules_for
from cardsim.rules.model import Rules

__all__ = ["Card", "GameLike", "Rules", "TableRule", "load_rules", "parse_options", "rules_for"]
