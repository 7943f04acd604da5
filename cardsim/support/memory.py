"""Memory: refusing work that won't fit, and using arrays again, since fresh pages are slow."""

import contextlib
import math
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from cardsim.support.errors import CardsimError

_SHARE = 0.6
"""Of the free memory. The rest is left for working with the result."""
_CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def usable_bytes() -> int:
    """psutil knows of the machine and of `ulimit -v`, but not of a container's limit."""
    process = psutil.Process()
    free, used = [psutil.virtual_memory().available], process.memory_info()
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - used.vms)
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # It says "max" where there is none.
            free.append(int(path.read_text()) - used.rss)
    return max(int(_SHARE * min(free)), 1)


def refuse_unless_it_fits(size: float, what: str, advice: str) -> None:
    if size > (usable := usable_bytes()):
        raise CardsimError(
            f"{what} would take about {size / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB "
            f"can be spared. {advice}"
        )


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
