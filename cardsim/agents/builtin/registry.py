"""Every built-in agent. Raise its revision whenever its play changes."""

import logging
from collections.abc import Container
from dataclasses import dataclass

from cardsim.agents.builtin import baselines, heuristic, search
from cardsim.agents.builtin.agent import BuiltIn
from cardsim.agents.builtin.network import layers
from cardsim.agents.builtin.trained import Trained
from cardsim.agents.defaults import any_option
from cardsim.agents.interface import Agent
from cardsim.engine.state import CHALLENGE, PLAY, RULE, SUIT, SWAP

QUICK = ("random", "greedy", "save-the-eight", "heuristic")
"""The agents of a tournament that names none."""

_SCORED = (PLAY, SUIT, RULE, SWAP, CHALLENGE)


def _learned(name: str, description: str, revision: int) -> Trained:
    policies = dict.fromkeys(_SCORED, layers.best_option)
    return Trained(name, description, policies, {"weights": ""}, revision=revision)


def _search(name: str, description: str, revision: int) -> Trained:
    defaults = search.DEFAULTS | (
        {"simulations": search.SIMULATIONS_OF_REVISION_3} if revision > 2 else {}
    )
    policies = dict.fromkeys(_SCORED, search.best_by_search)
    return Trained(name, description, policies, defaults | {"weights": ""}, revision=revision)


LEARNED = _learned("learned", "Scores each move with a small neural network, under any rules.", 2)
UNLISTED = ("search-1", "search-2")
"""Agents that are kept only for the runs that were stored with them."""

# With `prefers`, the loop makes the same random choice of a card itself, and saves the call.
BUILT_IN: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        BuiltIn(
            "random",
            "Plays any playable card, and names any suit.",
            dict.fromkeys((PLAY, SUIT, SWAP, CHALLENGE), any_option),
            revision=1,
            reads_clues=False,
            prefers=lambda rules: rules.deck,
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
            prefers=lambda rules: rules.deck & ~rules.wilds,
        ),
        BuiltIn(
            "heuristic",
            "Scores each move by suit length, cards seen, rivals' draws and hand sizes, and wilds.",
            {PLAY: heuristic.best_score, SUIT: heuristic.best_score},
            heuristic.WEIGHTS,
            revision=1,
        ),
        LEARNED,
        _search(
            "search",
            "Imagines the hidden cards, and improves on `learned` by playing them out. Slow.",
            3,
        ),
        _learned(
            "learned-1", "The `learned` of release 0.1.0, for two decks and their usual rules.", 1
        ),
        _search("search-1", "The `search` of release 0.1.0, which plays on with `learned-1`.", 1),
        _search("search-2", "The `search` of release 0.2.0, which ignores rivals' choices.", 2),
    )
}


@dataclass(frozen=True)
class BuiltInOrigin:
    """Lets another process find a built-in agent by its name."""

    name: str

    def load(self) -> Agent:
        return BUILT_IN[self.name]

    def __str__(self) -> str:
        return self.name


def as_it_was(agent: Agent, digests: Container[str], where: str) -> Agent:
    """The earlier revision of a built-in agent, if stored games were played with that one."""
    if agent._is_built_in and agent._digest() not in digests:
        for revision in range(1, getattr(agent, "_revision", 1)):
            if (earlier := BUILT_IN.get(f"{agent._title}-{revision}")) is None:
                continue
            if (earlier := earlier._variant(agent.name, agent._given))._digest() in digests:
                message = "%s was played with the earlier %s, which is now %s. That plays here too."
                logging.getLogger("cardsim").warning(message, where, agent._title, earlier._title)
                return earlier
    return agent


for _name, _agent in BUILT_IN.items():
    _agent._origin = BuiltInOrigin(_name)
