"""The agents that come with cardsim."""

from cardsim.agents import baselines, heuristic, network, search
from cardsim.agents.base import Agent
from cardsim.agents.learned import Trained
from cardsim.agents.shipped import BuiltIn
from cardsim.engine.state import PLAY, RULE, SUIT

QUICK = ("random", "greedy", "save-the-eight", "heuristic")
"""The agents of a tournament that names none."""

LEARNED = Trained(
    "learned",
    "Scores each move with a small neural network, trained against a pool of rivals and itself.",
    dict.fromkeys((PLAY, SUIT, RULE), network.best_option),
    {"weights": ""},
    revision=1,
)
SEARCH = Trained(
    "search",
    "Imagines the hidden cards, and improves on `learned` by playing them out. Slow.",
    dict.fromkeys((PLAY, SUIT, RULE), search.best_by_search),
    search.DEFAULTS | {"weights": ""},
    revision=1,
)

BUILT_IN: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        BuiltIn(
            "random",
            "Plays any playable card, and names any suit.",
            {PLAY: baselines.any_option, SUIT: baselines.any_option},
            revision=1,
            reads_clues=False,
            habit=lambda rules: rules.deck,
        ),
        BuiltIn(
            "greedy",
            "Plays the card worth most points, so wilds first, and names its longest suit.",
            {PLAY: baselines.dearest_card},
            revision=1,
            reads_clues=False,
        ),
        BuiltIn(
            "save-the-eight",
            "Plays a wild only when it has nothing else, and names its longest suit.",
            {PLAY: baselines.plain_card_first},
            revision=1,
            reads_clues=False,
            habit=lambda rules: rules.deck & ~rules.wilds,
        ),
        BuiltIn(
            "heuristic",
            "Scores each move by suit length, cards seen, rivals' draws and hand sizes, and wilds.",
            {PLAY: heuristic.best_score, SUIT: heuristic.best_score},
            heuristic.WEIGHTS,
            revision=1,
        ),
        LEARNED,
        SEARCH,
    )
}
