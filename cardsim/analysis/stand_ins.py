"""Who plays positions out where `learned` can't: with another deck, or rules that stall it."""

from collections.abc import Sequence

import numpy as np

from cardsim.agents.builtin.network.weights import shipped_for
from cardsim.agents.builtin.registry import BUILT_IN, LEARNED
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.engine import loop
from cardsim.engine.state import CAPPED
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.support.errors import CardsimError

_TRIAL_GAMES = 40


def is_slow(agent: Agent) -> bool:
    """Whether it is `search`, which plays thousands of games for each of its moves."""
    return agent._is_built_in and "simulations" in agent.parameters


def for_the_deck(agents: Sequence[Agent], rules: Rules) -> tuple[list[Agent], list[str]]:
    """The agents, with `heuristic` for `learned` if that has no weights, and any note on it."""
    if LEARNED not in agents or shipped_for(rules, 2):
        return list(agents), []
    return _replace_learned(agents, f"learned has no weights for the deck of {rules.name}")


def for_rollouts(
    reference: Agent, rival: Agent, rules: Rules, players: int
) -> tuple[list[Agent], list[str]]:
    """The same for a pair that must finish its games. Capped ones are slow, and tell nothing."""
    pair, notes = for_the_deck([reference, rival], rules)
    context = GameContext(rules.change(target=None, hands=None), players)
    while _stalls(pair, context):
        cause = f"Under these rules, most games of {pair[0].name} against {pair[1].name} are capped"
        if LEARNED not in pair:
            raise CardsimError(f"{cause}, which says nothing of winning. Raise max_turns.")
        pair, notes = _replace_learned(pair, cause)
    return pair, notes


def _replace_learned(agents: Sequence[Agent], cause: str) -> tuple[list[Agent], list[str]]:
    replaced = [BUILT_IN["heuristic"] if agent is LEARNED else agent for agent in agents]
    return replaced, [f"{cause}, so heuristic stands in for learned."]


def _stalls(pair: Sequence[Agent], context: GameContext) -> bool:
    if any(map(is_slow, pair)):
        return False
    deals = np.arange(_TRIAL_GAMES)
    is_rival = np.arange(context.players) != deals[:, None] % context.players
    games, _ = play(Roster(context, pair), Schedule(0, deals, deals, is_rival.astype(np.int64)))
    return bool(np.mean(games[:, loop.OUTCOME] == CAPPED) > 0.5)
