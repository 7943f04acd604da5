"""Hints for a person at the table, and a review of that person's moves."""

import pandas as pd

from cardsim.agents.builtin.registry import LEARNED
from cardsim.analysis.advice import chances
from cardsim.analysis.mistakes import ROLLOUTS_A_CANDIDATE, Candidate, worst_mistakes
from cardsim.analysis.rollouts import Rollouts
from cardsim.games.context import GameContext, Move
from cardsim.games.view import View
from cardsim.rules.measures import usual_measure
from cardsim.runs.planning.options import count_workers
from cardsim.runs.playing.stalling import refuse_stalling

_WORLDS_A_HINT = 4000
_ROLLOUTS = 60_000
_GAMES_A_MATCH = 5


class Coach:
    """Knows only the person's views, and imagines every seat played as `learned` would."""

    def __init__(self, context: GameContext, seed: int) -> None:
        refuse_stalling([LEARNED, LEARNED], context.rules, context.players)
        self._context, self._seed = context, seed
        self._games_a_rollout = _GAMES_A_MATCH if context.rules.is_match else 1
        self._candidates: list[Candidate] = []

    def hint(self, view: View) -> pd.DataFrame:
        worlds = _WORLDS_A_HINT // self._games_a_rollout
        return chances(view, LEARNED, view.rules.is_match, worlds, self._seed)

    def note(self, view: View, move: Move) -> None:
        phase = view._get("phase")
        made, *options = (
            self._context.option(phase, view._legal, m) for m in [move, *view.legal_moves]
        )
        others = (option for option in options if option is not None and option != made)
        self._candidates += [Candidate(0, view, made or 0, other) for other in others]

    def mistakes(self) -> pd.DataFrame:
        """The costliest of the moves noted. Of a very long game, only the latest are tried."""
        latest = self._candidates[-(_ROLLOUTS // ROLLOUTS_A_CANDIDATE) :]
        rollouts = Rollouts(self._context, LEARNED, LEARNED, usual_measure(self._context.rules))
        budget = _ROLLOUTS // self._games_a_rollout
        return worst_mistakes(latest, rollouts, budget, self._seed, count_workers(None))
