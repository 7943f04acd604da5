"""Finding out early that most games would run to the cap, which is slow and says nothing."""

from collections.abc import Sequence

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.engine import loop
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.support.errors import CardsimError

TRIAL_GAMES = 40


def is_slow(agent: Agent) -> bool:
    """Whether it is `search`, which plays thousands of games for each of its moves."""
    return agent._is_built_in and "simulations" in agent.parameters


def capped_share(
    pair: Sequence[Agent], rules: Rules, players: int, games: int = TRIAL_GAMES
) -> float:
    """About how many games of the first agent against a table of the second are capped."""
    context = GameContext(
        rules.change(target=None, hands=None) if rules.is_match else rules, players
    )
    deals = np.arange(games)
    is_rival = np.arange(players) != deals[:, None] % players
    rows, _ = play(Roster(context, pair), Schedule(0, deals, deals, is_rival.astype(np.int64)))
    return float(np.mean(rows[:, loop.CAPPED_HANDS]))


def stalls(pair: Sequence[Agent], rules: Rules, players: int) -> bool:
    return not any(map(is_slow, pair)) and capped_share(pair, rules, players) > 0.5


def mostly_capped(names: Sequence[str], where: str = "Under these rules") -> CardsimError:
    return CardsimError(
        f"{where}, most games of {' against '.join(names)} are capped, which says nothing of "
        "winning. Use agents that finish their games, or change draw_limit or max_turns."
    )


def refuse_stalling(pair: Sequence[Agent], rules: Rules, players: int) -> None:
    if stalls(pair, rules, players):
        raise mostly_capped([agent.name for agent in pair])
