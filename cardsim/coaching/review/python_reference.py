"""The costs of decisions where the reference is written in Python, and no kernel can call it.

Each game is played again as a `Game`. The reference is asked at each of the agent's decisions, so
it has its memory of the game when it takes over in a copy.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from cardsim.agents.failures import Heartbeat, failure, is_our_stop
from cardsim.agents.isolation.environment import (
    GENERATORS,
    LOCK,
    generators_restored,
    seed_generators,
)
from cardsim.agents.seating import Schedule
from cardsim.coaching.review.play import DECISION, ReviewJob, describe
from cardsim.coaching.rollouts import AGENT, REFERENCE, RIVAL
from cardsim.engine.loop import result_of
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array
from cardsim.games.context import Move
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.runs.replaying.jobs import play_recorded
from cardsim.support.errors import AgentError


@kernel
def _describe(views: Array, tables: Array, rows: Array) -> None:
    describe(views[0], tables[0], rows[0])


class PythonReferenceJob(ReviewJob):
    def _costed(
        self, schedule: Schedule, heartbeat: Heartbeat | None
    ) -> tuple[Array, Array, Array]:
        games, seats, made = play_recorded(self.roster, schedule, heartbeat)
        rows = [np.zeros(0, DECISION)]
        with LOCK, generators_restored():
            for n, number in enumerate(schedule.numbers.tolist()):
                game = Game._at(self.roster.context, schedule.seed, schedule.deals.item(n))
                moves = (move for _, move in made[number])
                rows += self._follow(game, number, schedule.lineups[n], moves)
        return games, seats, np.concatenate(rows)

    def _follow(
        self, game: Game, number: int, lineup: Array, moves: Iterator[Move]
    ) -> Iterator[Array]:
        """A row for each of the agent's decisions."""
        before = None
        while view := _next_choice(game):
            move, usual = next(moves), self._ask(view, number, lineup)
            if lineup[view.seat] == AGENT:
                row = np.zeros(1, DECISION)
                row["game"], row["option"] = number, view._option(move)
                row["reference_option"] = view._option(usual)
                _describe(view._records, view._context.tables_as_array, row)
                if usual != move:
                    before = (
                        self._take_over(game, usual, number, lineup) if before is None else before
                    )
                    after = self._take_over(game, move, number, lineup)
                    (row["wins_lost"], row["lost"]), before = before - after, after
                yield row
            game.step(move)

    def _take_over(self, game: Game, move: Move, number: int, lineup: Array) -> Array:
        """Whether the reference wins after this move, and its result."""
        seat, game = game.seat, game.copy()
        game.step(move)
        while view := _next_choice(game):
            game.step(self._ask(view, number, lineup))
        return np.array([seat in game.winners, result_of(game._state, seat, self.rollouts.column)])

    def _ask(self, view: View, number: int, lineup: Array) -> Move:
        if lineup[view.seat] == RIVAL:
            return self.agents[RIVAL](view)
        seed_generators(GENERATORS, zlib.crc32(view.key, number))
        try:
            return self.agents[REFERENCE](view)
        except BaseException as error:
            if isinstance(error, AgentError) or is_our_stop(error):
                raise
            raise failure(self.agents[REFERENCE].name, number, view, error) from None


def _next_choice(game: Game) -> View | None:
    """Make the forced moves. There is no view at the end."""
    while len(moves := game.legal_moves) == 1:
        game.step(moves[0])
    return game.view() if moves else None
