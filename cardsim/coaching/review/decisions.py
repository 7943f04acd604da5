"""The costs of groups of decisions, and each decision's hand and traits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.rules.cards import Card
from cardsim.runs.storing.folder import CellRecord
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


HAND_WORDS = tuple(f"hand_{n}" for n in range(8))
"""The stored columns whose bytes are the hand's copies of each card."""
MOVE, REFERENCE_MOVE = "move_", "reference_"
"""What comes before a trait's name, in the columns of the two moves."""


class Details:
    """They become a table only when one is asked for."""

    def __init__(self, rows: Mapping[str, Any], cards: Sequence[Card]) -> None:
        self._words, self._cards = [rows[name] for name in HAND_WORDS], cards
        self.traits = [name.removeprefix(MOVE) for name in rows if name.startswith(MOVE)]
        names = (prefix + name for prefix in (MOVE, REFERENCE_MOVE) for name in self.traits)
        self._columns = {name: rows[name] for name in names}

    def values(self, trait: str, rows: Any) -> tuple[Any, Any]:
        """A trait of the agent's moves in these rows, and of the reference's."""
        return self._columns[MOVE + trait][rows], self._columns[REFERENCE_MOVE + trait][rows]

    def hand(self, row: int) -> list[Card]:
        copies = self._copies(slice(row, row + 1))[0]
        return [card for card in self._cards for _ in range(copies[card.id])]

    def table(self) -> pd.DataFrame:
        import pyarrow as pa
        import pyarrow.compute as pc

        copies = self._copies(slice(None))
        rows, kinds = copies.nonzero()
        names = pa.array(map(str, self._cards), pa.large_string())
        cards = names.take(kinds.repeat(copies[rows, kinds]))
        starts = np.append(0, copies.sum(axis=1, dtype=np.int64).cumsum())
        space = pa.scalar(" ", pa.large_string())
        hands = pc.binary_join(pa.LargeListArray.from_arrays(starts, cards), space)
        return pd.DataFrame({"hand": hands.to_pandas()} | self._columns)

    def _copies(self, rows: slice) -> Any:
        return np.column_stack([words[rows] for words in self._words]).astype("<i8").view("u1")
