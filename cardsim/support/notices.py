"""Warnings that are given once, however many workers or cells come upon their cause."""

import contextlib
import logging
import threading
import warnings
from collections.abc import Iterator
from typing import NamedTuple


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
