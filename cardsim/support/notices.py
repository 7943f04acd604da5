"""What a user is told while work goes on: warnings that are given once, and the progress bar."""

import contextlib
import logging
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from cardsim.support.text import plural


class Notice(NamedTuple):
    file: str
    line: int
    text: str


class _Held(threading.local):
    notices: dict[str, Notice] | None = None


_held = _Held()
_warned_about: set[str] = set()


def warn_once(notice: Notice) -> None:
    """Warn, unless that file has had a warning already."""
    if _held.notices is not None:
        _held.notices.setdefault(notice.file, notice)
    elif notice.file not in _warned_about:
        _warned_about.add(notice.file)
        warnings.warn_explicit(notice.text, UserWarning, notice.file, notice.line)


@contextlib.contextmanager
def held_back() -> Iterator[dict[str, Notice]]:
    """Collect this thread's notices by their file, for another process to give."""
    outer, _held.notices = _held.notices, {}
    try:
        yield _held.notices
    finally:
        _held.notices = outer


@contextlib.contextmanager
def each_logged_once() -> Iterator[None]:
    """Drop repeats of a logged notice, as when every cell of a sweep would give it."""
    logger, seen = logging.getLogger("cardsim"), set[str]()

    def is_new(record: logging.LogRecord) -> bool:
        is_known = record.getMessage() in seen
        seen.add(record.getMessage())
        return not is_known

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def progress_bar(total: int | None, unit: str, wanted: bool | None, done: int = 0) -> Any:
    """A bar on stderr. Unless told, it shows on a terminal or in a notebook, after a moment."""
    from tqdm import tqdm

    if wanted is None:
        wanted = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return tqdm(
        total=total,
        initial=done,
        unit=f" {plural(unit)}",
        unit_scale=total is None or total >= 1000,
        disable=not wanted,
        delay=0.3,
        leave=False,
        dynamic_ncols=True,
    )
