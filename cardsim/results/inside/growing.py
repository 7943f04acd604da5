"""Columns that are filled piece by piece, and take little more memory than their rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cardsim.engine.native.records import Array
from cardsim.support.memory import refuse_unless_it_fits

_GROWTH = 1.125


class GrowingColumns:
    """Room is set aside for the rows that are expected, and costs nothing until it is filled."""

    def __init__(self, expected: int, kinds: Mapping[str, Any], advice: str) -> None:
        """A column has the dtype that `kinds` gives it, or else that of its first piece."""
        self._room, self._kinds, self._advice = expected, kinds, advice
        self._columns: dict[str, Array] = {}
        self._filled = 0

    def add(self, piece: Mapping[str, Array]) -> None:
        if not self._columns:
            for name, values in piece.items():
                self._columns[name] = np.empty(self._room, self._kinds.get(name, values.dtype))
        end = self._filled + len(piece["game"])
        if end > self._room:
            room = int(end * _GROWTH)
            a_row = sum(column.itemsize for column in self._columns.values())
            refuse_unless_it_fits((room - self._room) * a_row, "The rest", self._advice)
            self._resize(room)
        for name, values in piece.items():
            self._columns[name][self._filled : end] = values
        self._filled = end

    def finished(self, in_order_of: str | None = None) -> dict[str, Array]:
        self._resize(self._filled)
        columns = self._columns
        if in_order_of:
            order = np.argsort(columns[in_order_of], kind="stable")
            for name in columns:
                columns[name] = columns[name][order]
        return columns

    def _resize(self, rows: int) -> None:
        self._room = rows
        for column in self._columns.values():
            column.resize(rows, refcheck=False)
