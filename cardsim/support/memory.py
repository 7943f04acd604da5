"""Refusing work that the machine's memory won't hold."""

import psutil

from cardsim.support.errors import CardsimError

_SHARE = 0.6
"""Of the free memory. The rest is left for working with the result."""


def usable_bytes() -> int:
    return int(_SHARE * psutil.virtual_memory().available)


def refuse_unless_it_fits(size: float, what: str, advice: str) -> None:
    if size > (usable := usable_bytes()):
        raise CardsimError(
            f"{what} would take about {size / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB "
            f"can be spared. {advice}"
        )
