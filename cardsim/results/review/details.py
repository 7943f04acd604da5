"""The bulky part of a review's rows: each decision's hand, and the traits of both moves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.rules.cards import Card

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
