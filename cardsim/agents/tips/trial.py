"""Some games of a strategy, to see which of its tips decide anything."""

import logging

import numpy as np

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, SeatedGames, against_a_table
from cardsim.agents.tips.strategy import Strategy
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.engine.state import ViewRecord
from cardsim.games.context import GameContext

_FEW_GAMES, _GAMES, _DECISIONS_A_GAME = 40, 1000, 30


def traced_decisions(
    strategy: Strategy, rival: Agent, context: GameContext, seed: int, games: int = _GAMES
) -> tuple[Array, Array]:
    """Views from the strategy's games, with the moves that are left after each tip."""
    slots = np.arange(games)
    seated = SeatedGames(Roster(context, [None, rival]), games)
    seated.seat(slots, seed, slots, against_a_table(context, slots))
    seated.advance(slots)
    records, traces = list[Array](), list[Array]()
    for _ in range(_DECISIONS_A_GAME):
        slots = slots[seated.stops[slots] == loop.WAITING]
        if records and not len(slots):
            break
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
    idle = {number: tip for number, tip in enumerate(agent._tips, 1) if tip.can_apply}
    for games in (_FEW_GAMES, _GAMES):  # A few are enough for most tips, and take far less time.
        traces = traced_decisions(agent, BUILT_IN["save-the-eight"], context, 0, games)[1]
        idle = {n: tip for n, tip in idle.items() if (traces[:, n - 1] == traces[:, n]).all()}
        if not idle:
            return
    for number, tip in idle.items():
        logging.getLogger("cardsim").warning(
            "%s: tip %d never acted in %s trial games of %s. These rules may have no use for it, "
            "or earlier tips may leave it nothing to decide: %s",
            agent._origin, number, f"{_GAMES:,}", context.rules.name, tip,
        )  # fmt: skip
