"""Refusing work that the machine's memory won't hold."""

import contextlib
from pathlib import Path

import psutil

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
