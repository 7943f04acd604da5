"""Noting which data files an agent's code opens, as it loads and as it plays."""

import contextlib
import functools
import hashlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cardsim.support.files import relative_path
from cardsim.support.installed import is_installed_path

WRITTEN = ""
"""Stands for the digest of a file that the agent writes. A log or a cache is not its data."""

_CODE = (".py", ".pyc", ".nbi", ".nbc")
_OF_THE_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share")


class DataFiles:
    """The files that one agent's file has opened, named by their paths from its folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._roots = folder, (folder, Path.cwd())
        self._opened: set[tuple[str, bool]] = set()
        """Each full path, and whether it was opened for writing."""
        self._unseen: list[tuple[str, bool]] = []
        self._digests: dict[str, str] = {}

    def note(self, path: str, is_written: bool) -> None:
        if (path, is_written) not in self._opened:
            self._opened.add((path, is_written))
            self._unseen.append((path, is_written))

    def note_from_worker(self, digests: Mapping[str, str]) -> None:
        """Take in the files that the same agent has opened in another process."""
        for name, digest in digests.items():
            self.note(os.path.normpath(self._folder / name), digest == WRITTEN)

    def note_module(self, path: Path) -> None:
        """A module that is imported by a name made at run time is no helper, so it counts here."""
        self._digests |= self.on_disk([relative_path(path, self._folder)])

    def share_with_running_agents(self) -> None:
        """An agent that loads this one depends on the same files."""
        for files in running.files:
            for path, is_written in list(self._opened):
                files.note(path, is_written)

    def digests(self) -> dict[str, str]:
        """A digest of each file so far. It is taken once, at the first call after its opening."""
        unseen, self._unseen = self._unseen, []
        for path, is_written in unseen:
            if self._is_data(Path(path)):
                name = relative_path(Path(path), self._folder)
                if is_written:
                    self._digests[name] = WRITTEN
                elif name not in self._digests:
                    self._digests |= self.on_disk([name])
        return dict(sorted(self._digests.items()))

    def on_disk(self, names: Iterable[str]) -> dict[str, str]:
        """The digests that these files have now. One that can't be read is left out."""
        digests = {}
        for name in names:
            path = os.path.normpath(self._folder / name)
            if os.path.isfile(path):
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    def _is_data(self, path: Path) -> bool:
        """Code is not, and nor is what libraries read: the system's files, settings and caches."""
        if path.suffix in _CODE or not os.path.isfile(path) or is_installed_path(path):
            return False
        roots = [root for root in self._roots if path.is_relative_to(root)]
        folders = path.relative_to(roots[0]).parent.parts if roots else path.parent.parts
        is_hidden = any(name.startswith(".") or name.endswith(".egg-info") for name in folders)
        return not (is_hidden or any(map(path.is_relative_to, _OF_THE_SYSTEM)))


class _RunningFiles(threading.local):
    files: tuple[DataFiles, ...] = ()
    """Those of the agent that is running in this thread, and of the agents that called it."""


running = _RunningFiles()


@contextlib.contextmanager
def noting_in(files: DataFiles | None) -> Iterator[None]:
    outer = running.files
    if files is not None:
        _start_listening()
        running.files = (*outer, files)
    try:
        yield
    finally:
        running.files = outer


@functools.cache
def _start_listening() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        path, is_written = arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    elif event == "os.rename":
        path, is_written = arguments[1], True
    else:
        return
    if not isinstance(path, int):
        for files in running.files:
            files.note(os.path.abspath(os.fsdecode(path)), is_written)
