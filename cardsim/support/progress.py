"""The one progress bar."""

import sys
from typing import Any

from tqdm import tqdm

from cardsim.support.text import plural


def progress_bar(total: int | None, unit: str, wanted: bool | None, done: int = 0) -> Any:
    """A bar on stderr. Unless told, it shows on a terminal or in a notebook, after a moment."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return tqdm(
        total=total,
        initial=done,
        unit=f" {plural(unit)}",
        unit_scale=True,
        disable=not wanted,
        delay=0.3,
        leave=False,
        dynamic_ncols=True,
    )
