"""The costliest moves among some, judged only by what the player could see at the time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cardsim.analysis.plans import MovePlan
from cardsim.analysis.rollouts import Rollouts
from cardsim.engine import rng
from cardsim.engine.native.records import Array
from cardsim.games.view import View, view_of_record
from cardsim.results.review.positions import MISTAKE_COLUMNS, position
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
            rows.append((*made, cost, low, high, bare, *position(view).values()))
    table = pd.DataFrame(sorted(rows, key=lambda row: -row[5]), columns=list(MISTAKE_COLUMNS))
    return table.astype(dict.fromkeys(("cost", "low", "high"), float))
