"""Hints for a person at the table, and a review of that person's moves."""

from collections.abc import Mapping

import pandas as pd

from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.interface import Agent
from cardsim.analysis.advice import chances
from cardsim.analysis.mistakes import ROLLOUTS_A_CANDIDATE, Candidate, worst_mistakes
from cardsim.analysis.plans import MovePlan, plans_of
from cardsim.analysis.rollouts import Rollouts
from cardsim.engine.bits import only
from cardsim.games.context import GameContext, Move
from cardsim.games.view import View
from cardsim.rules.measures import usual_measure
from cardsim.runs.planning.options import count_workers
from cardsim.runs.playing.stalling import refuse_stalling

_WORLDS_A_HINT = 4000
_ROLLOUTS = 60_000
_GAMES_A_MATCH = 5


class Coach:
    """Knows only the person's views, and plays every seat on as `learned` would."""

    def __init__(self, context: GameContext, rivals: Mapping[int, Agent], seed: int) -> None:
        refuse_stalling([LEARNED, LEARNED], context.rules, context.players)
        self._context, self._seed = context, seed
        self._weighed = sum(only(seat) for seat in rivals if rivals[seat]._plays_like_learned)
        self._games_a_rollout = _GAMES_A_MATCH if context.rules.is_match else 1
        self._candidates: list[Candidate] = []
        self._wild: tuple[View, int] | None = None
        """The view and the option of a wild whose suit has yet to be named."""

    def hint(self, view: View) -> pd.DataFrame:
        worlds, for_match = _WORLDS_A_HINT // self._games_a_rollout, view.rules.is_match
        return chances(view, LEARNED, LEARNED, for_match, worlds, self._seed, self._weighed)

    def note(self, view: View, move: Move) -> None:
        """A wild and its suit count as one move, as they do in a hint."""
        view, option = view._kept(), view._option(move)
        made = MovePlan(option)
        if self._wild:
            view, made, self._wild = self._wild[0], MovePlan(self._wild[1], option), None
        plans = plans_of(view)
        if made in plans:
            self._candidates += [Candidate(0, view, made, plan) for plan in plans if plan != made]
        else:
            self._wild = view, option

    def mistakes(self) -> pd.DataFrame:
        """The costliest of the moves noted. Of a very long game, only the latest are tried."""
        latest = self._candidates[-(_ROLLOUTS // ROLLOUTS_A_CANDIDATE) :]
        measure = usual_measure(self._context.rules)
        rollouts = Rollouts(self._context, LEARNED, LEARNED, measure, self._weighed)
        budget = _ROLLOUTS // self._games_a_rollout
        return worst_mistakes(latest, rollouts, budget, self._seed, count_workers(None))
