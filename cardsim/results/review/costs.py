"""The costs of groups of decisions, with intervals by deal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.runs.storing.record import CellRecord
from cardsim.stats.intervals import ALPHA, mean_interval

_SIZES = {"1": 1, "2": 2, "3": 3, "4 to 5": 5, "6 to 8": 8, "9 or more": np.inf}


def size_classes(sizes: "pd.Series[Any]") -> "pd.Series[Any]":
    return pd.cut(sizes, [-1, *_SIZES.values()], labels=list(_SIZES))


def costs_by(
    rows: pd.DataFrame, keys: "Sequence[pd.Series[Any]]", record: CellRecord, alpha: float = ALPHA
) -> pd.DataFrame:
    """A row for each group, or with no keys one for all. A deal without such rows counts as 0."""
    groups, levels = [*keys] or [pd.Series(0, rows.index)], list(range(max(len(keys), 1)))
    by_deal = rows["cost"].groupby([*groups, rows["deal"]], observed=True, dropna=False)
    cost_by_deal = by_deal.sum()
    deals = pd.DataFrame({"x": cost_by_deal, "xx": cost_by_deal**2, "n": by_deal.size()})
    totals = deals.groupby(level=levels, observed=True, dropna=False).sum()
    totals = totals if keys else totals.reindex([0], fill_value=0)
    x, size, games = totals["x"].to_numpy(), record.layout.games_a_deal, record.games
    sums = np.array(np.broadcast_arrays(x, games, totals["xx"], size * x, size * games), float)
    cost, low, high = mean_interval(sums, alpha=alpha)
    table = {"decisions": totals["n"].to_numpy(), "cost": cost, "low": low, "high": high}
    return pd.DataFrame(table, totals.index).reset_index(drop=not keys, allow_duplicates=True)
