"""The costliest moves among some, and the coach who shows a person theirs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.interface import Agent
from cardsim.coaching.advice import chances
from cardsim.coaching.positions import MISTAKE_COLUMNS, position
from cardsim.coaching.reasons import reason_for
from cardsim.coaching.rollouts import MovePlan, Rollouts, judge_for, plans_of
from cardsim.engine import rng
from cardsim.engine.loop import NO_MOVE
from cardsim.engine.native.records import Array
from cardsim.engine.sets import only
from cardsim.games.context import GameContext, Move
from cardsim.games.view import View, view_of_record
from cardsim.rules.measures import usual_measure
from cardsim.runs.planning.request import count_workers
from cardsim.runs.playing.trials import refuse_stalling
from cardsim.stats.intervals import mean_interval, sums_of

SHOWN = 5
ROLLOUTS_A_CANDIDATE = 100
"""What a budget must have for each candidate, so that the first round can tell them apart."""
_ROUNDS = 3


@dataclass(frozen=True)
class Candidate:
    """A move that was made, and another that may have been better."""

    game: int
    view: View
    made: MovePlan
    other: MovePlan


def worst_mistakes(
    candidates: Sequence[Candidate], rollouts: Rollouts, budget: int, seed: int, workers: int
) -> pd.DataFrame:
    """Those that are shown to cost something, worst first, from about `budget` rollouts.

    Half of the budget narrows the candidates down. The other half measures the chosen ones in
    worlds of their own, since the figures that chose them are too high by luck.
    """

    def costs(index: int, round_: int, worlds: int) -> Array:
        each, key = candidates[index], rng.derive(rng.derive(seed, -1 - round_), index)
        plans = np.array([each.other, each.made])
        results = rollouts.results(each.view._records[each.view._row], plans, worlds, key, workers)
        return np.asarray(rollouts.measure.sign * (results[:, 0] - results[:, 1]))

    left, totals = list(range(len(candidates))), np.zeros(len(candidates))
    for round_ in range(_ROUNDS if left else 0):
        worlds = max(4, budget // (4 * _ROUNDS * len(left)))
        totals[left] += [costs(index, round_, worlds).sum() for index in left]
        left = sorted(left, key=lambda index: -totals[index])[: max(2 * SHOWN, len(left) // 4)]
    one_a_position = {id(candidates[index].view): index for index in reversed(left)}
    rows: list[tuple[Any, ...]] = []
    for index in [index for index in left if index in one_a_position.values()][:SHOWN]:
        each, found = candidates[index], costs(index, _ROUNDS, max(20, budget // (4 * SHOWN)))
        cost, low, high = map(float, mean_interval(sums_of(found, np.ones_like(found))))
        view = each.view
        moves = each.made.name(view), each.other.name(view)
        if low > 0:
            made = each.game, view.turn, view.decision, *moves
            bare = view_of_record(view._context, view._records[view._row])  # As a folder keeps it.
            reason = reason_for(view, each.other, each.made)
            rows.append((*made, cost, low, high, bare, *position(view).values(), reason))
    table = pd.DataFrame(sorted(rows, key=lambda row: -row[5]), columns=list(MISTAKE_COLUMNS))
    return table.astype(dict.fromkeys(("cost", "low", "high"), float))


_WORLDS_A_HINT = 4000
_ROLLOUTS = 60_000
_GAMES_A_MATCH = 5


class Coach:
    """Knows only the person's views, and plays every seat on as `learned` would."""

    def __init__(self, context: GameContext, rivals: Mapping[int, Agent], seed: int) -> None:
        self._judge = judge_for(context.rules, context.players)
        refuse_stalling([self._judge, self._judge], context.rules, context.players)
        self._context, self._seed = context, seed
        self._weighed = sum(only(seat) for seat in rivals if rivals[seat]._plays_like_learned)
        self._games_a_rollout = _GAMES_A_MATCH if context.rules.is_match else 1
        self._candidates: list[Candidate] = []
        self._unfinished: tuple[View, int] | None = None
        """The view and the option of a card whose suit or victim has yet to be chosen."""

    def hint(self, view: View) -> pd.DataFrame:
        worlds, for_match = _WORLDS_A_HINT // self._games_a_rollout, view.rules.is_match
        return chances(view, self._judge, self._judge, for_match, worlds, self._seed, self._weighed)

    def note(self, view: View, move: Move) -> None:
        """A wild and its suit count as one move, as they do in a hint."""
        view, option = view._snapshot(), view._option(move)
        made = MovePlan(option)
        if self._unfinished:
            made = MovePlan(self._unfinished[1], option, view._get("phase"))
            view, self._unfinished = self._unfinished[0], None
        plans = plans_of(view)
        if made in plans:
            self._candidates += [Candidate(0, view, made, plan) for plan in plans if plan != made]
        elif made.then == NO_MOVE:
            self._unfinished = view, option

    def mistakes(self) -> pd.DataFrame:
        """The costliest of the moves noted. Of a very long game, only the latest are tried."""
        latest = self._candidates[-(_ROLLOUTS // ROLLOUTS_A_CANDIDATE) :]
        measure = usual_measure(self._context.rules)
        rollouts = Rollouts(self._context, self._judge, self._judge, measure, self._weighed)
        budget = _ROLLOUTS // self._games_a_rollout
        return worst_mistakes(latest, rollouts, budget, self._seed, count_workers(None))
