"""Some games of a strategy, to see which of its tips decide anything."""

import logging

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, SeatedGames
from cardsim.agents.tips.strategy import Strategy
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.engine.state import ViewRecord
from cardsim.games.context import GameContext

_GAMES, _DECISIONS_A_GAME = 1000, 30


def traced_decisions(
    strategy: Strategy, rival: Agent, context: GameContext, seed: int
) -> tuple[Array, Array]:
    """Views from the strategy's games, with the moves that are left after each tip."""
    slots = np.arange(_GAMES)
    seated = SeatedGames(Roster(context, [None, rival]), _GAMES)
    lineups = np.sign((np.arange(context.players) - slots[:, None]) % context.tables.sides)
    seated.seat(slots, seed, slots, lineups)
    seated.advance(slots)
    records, traces = [], []
    for _ in range(_DECISIONS_A_GAME):
        slots = slots[seated.stops[slots] == loop.WAITING]
        records.append(seated.views(slots).copy())
        traces.append(strategy._traces(context, records[-1]))
        allowed = traces[-1][:, -1]
        seated.advance(slots, np.bitwise_count((allowed & -allowed) - 1).astype(np.int64))
    joined = np.frombuffer(bytearray().join(map(bytes, records)), ViewRecord.dtype)
    return joined, np.concatenate(traces)


def tell_of_idle_tips(agent: Agent | None, context: GameContext) -> None:
    """Warn of each tip in a user's file that never narrows a choice at this table."""
    if not (isinstance(agent, Strategy) and agent._origin):
        return
    traces = traced_decisions(agent, BUILT_IN["save-the-eight"], context, seed=0)[1]
    for number, tip in enumerate(agent._tips, 1):
        if tip.can_apply and np.array_equal(traces[:, number - 1], traces[:, number]):
            logging.getLogger("cardsim").warning(
                "%s: tip %d never acted in %s trial games of %s. These rules may have no use for "
                "it, or earlier tips may leave it nothing to decide: %s",
                agent._origin, number, f"{_GAMES:,}", context.rules.name, tip,
            )  # fmt: skip
