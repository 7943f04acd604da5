"""Memory that is used again, since fresh pages cost more than the work that is done in them."""

import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64


def aligned_zeros(size: int) -> NDArray[np.uint8]:
    """So many bytes, which start on a line of the processor's cache."""
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size]


class Buffer:
    """Lends its memory again once the last array that it lent is gone, with all views of that."""

    def __init__(self) -> None:
        self._memory = aligned_zeros(0).data
        self._lent: Callable[[], object] = lambda: None
        self._was_wanted_in_use = False

    @property
    def was_kept(self) -> bool:
        """Whether anything that it has lent may still be alive."""
        return self._was_wanted_in_use or self._lent() is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffer, ()

    def lend(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        """An array of zeros, but for what earlier borrowers wrote."""
        count, is_out = math.prod(shape), self._lent() is not None
        self._was_wanted_in_use |= is_out
        if is_out or count * dtype.itemsize > len(self._memory):
            self._memory = aligned_zeros(count * dtype.itemsize).data
        array = np.frombuffer(self._memory, dtype, count)
        self._lent = weakref.ref(array)
        return array.reshape(shape)
