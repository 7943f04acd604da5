"""Noticing an agent that is stuck in one decision, and finding the line that it is in.

While users' code runs, a thread looks at it a few times a second.
"""

import contextlib
import itertools
import linecache
import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable, Iterator
from types import FrameType
from typing import NamedTuple

from cardsim.support.files import PACKAGE
from cardsim.support.installed import is_installed_path

SECONDS_UNTIL_A_NOTICE = 10.0
_TICK = 0.25


class Activity(NamedTuple):
    """What a thread is busy with."""

    who: str
    step: Hashable
    """This changes as long as the work gets on."""
    start: str
    """Where its code begins. That is all that can be said of compiled code."""


class Sighting(NamedTuple):
    who: str
    place: str
    seconds: float


Probe = Callable[[], Activity | None]

_probes: dict[int, Probe] = {}
_last_seen: dict[int, tuple[object, float]] = {}
"""For each thread, the step that it was at, and for how many seconds it had been."""
_stuck: dict[Hashable, Sighting] = {}
_noticed: set[str] = set()
_lock, _is_looking = threading.Lock(), threading.Event()


def report(worker: Hashable, sighting: Sighting | None) -> None:
    """Record where a thread or a process is stuck, if it is. A long wait gets one notice."""
    if sighting is None:
        _stuck.pop(worker, None)
        return
    _stuck[worker] = sighting
    if sighting.seconds >= SECONDS_UNTIL_A_NOTICE and sighting.who not in _noticed:
        _noticed.add(sighting.who)
        message = "%s has been busy for %.0f seconds, and is at %s. Is it in an endless loop?"
        logging.getLogger("cardsim").warning(
            message, sighting.who, sighting.seconds, sighting.place
        )


reporter: Callable[[Hashable, Sighting | None], None] = report
"""A worker process puts a function here that tells its parent."""


def whereabouts() -> list[str]:
    """A sentence for each agent that was stuck when Ctrl-C was pressed."""
    return [
        f"{who} was at {place}." for who, place in {s.who: s.place for s in _stuck.values()}.items()
    ]


def place_of_line(file: str, line: int) -> str:
    code = linecache.getline(file, line).strip()[:100]
    return f"line {line} of {os.path.basename(file)}" + (f" (`{code}`)" if code else "")


@contextlib.contextmanager
def watching(probe: Probe) -> Iterator[None]:
    """Look out for this thread. Within an agent's own code, that agent stays the one watched."""
    thread = threading.get_ident()
    if thread in _probes:
        yield
        return
    with _lock:
        _probes[thread] = probe
        if not _is_looking.is_set():
            _is_looking.set()
            threading.Thread(target=_look, daemon=True).start()
    try:
        yield
    finally:
        with _lock:
            del _probes[thread]
            _last_seen.pop(thread, None)
            if not isinstance(sys.exception(), KeyboardInterrupt):
                reporter(thread, None)


def _look() -> None:
    while True:
        time.sleep(_TICK)
        with _lock:
            if not _probes:
                _is_looking.clear()
                return
            for thread, probe in _probes.items():
                reporter(thread, _look_at(thread, probe()))


def _look_at(thread: int, task: Activity | None) -> Sighting | None:
    """Where a thread is, if it has not got on since the last look.

    A frame keeps its locals alive, and with them any file that the user left open. So the only
    one that outlasts a look is that of the call in hand, by which the next look knows the call.
    """
    own = _users_frames(sys._current_frames().get(thread))
    step = task and (task, [frame for frame, _ in own[:1]])
    earlier, seconds = _last_seen.get(thread, (None, 0.0))
    if not task or step != earlier:
        _last_seen[thread] = step, 0.0
        return None
    _last_seen[thread] = step, seconds + _TICK
    lines = [place_of_line(frame.f_code.co_filename, line) for frame, line in own[-1:]]
    return Sighting(task.who, (*lines, task.start)[0], seconds + _TICK)


def _users_frames(innermost: FrameType | None) -> list[tuple[FrameType, int]]:
    """The frames of the user's own files that cardsim has called, outermost first."""
    stack = reversed(list(traceback.walk_stack(innermost))) if innermost else ()
    called = itertools.dropwhile(
        lambda each: not _file(each[0]).startswith(str(PACKAGE) + os.sep), stack
    )
    return [
        (frame, line)
        for frame, line in called
        if not (_file(frame).startswith("<frozen") or is_installed_path(_file(frame)))
    ]


def _file(frame: FrameType) -> str:
    return frame.f_code.co_filename
