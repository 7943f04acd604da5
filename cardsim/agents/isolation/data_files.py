"""Noting which data files an agent's code opens, as it loads and as it plays."""

import contextlib
import functools
import hashlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
        self.folder, self._roots = folder, (folder, Path.cwd())
        self._opened: set[tuple[str, bool]] = set()
        """Each full path, and whether it was opened for writing."""
        self._digests: dict[str, str] = {}
        self._stats: dict[str, object] = {}
        """Each file's size and time, when it was last seen to have its digest."""
        self._differ_in_a_worker: set[str] = set()
        self.outdated: set[str] = set()
        """The full paths that `accept_changes` has excused."""

    def note(self, path: str, is_written: bool) -> None:
        self.outdated.discard(path)
        if (path, is_written) not in self._opened:
            self._opened.add((path, is_written))
            if self._is_data(Path(path), is_written):
                name = relative_path(Path(path), self.folder)
                if is_written:
                    self._digests[name] = WRITTEN
                else:
                    self._digests = self.on_disk([name]) | self._digests

    def note_from_worker(self, digests: Mapping[str, str]) -> None:
        """Take in the files that the same agent has opened in another process."""
        for name, digest in digests.items():
            self.note(self.path_of(name), digest == WRITTEN)
            if self._digests.get(name, digest) != digest:
                self._differ_in_a_worker.add(name)

    def note_module(self, path: Path) -> None:
        """Code that no import statement names is no helper, so it counts here."""
        if (name := relative_path(path, self.folder)) not in self._digests:
            self._digests |= self.on_disk([name])

    def share_with_running_agents(self, code: Sequence[Path]) -> None:
        """An agent that loads this one depends on the same files, and on its `code`."""
        for files in running.files:
            for module in code:
                files.note_module(module)
            for path, is_written in list(self._opened):
                files.note(path, is_written)

    def digests(self) -> dict[str, str]:
        """The digest that each file had when it was first opened."""
        return dict(sorted(self._digests.items()))

    @property
    def reads_what_it_writes(self) -> bool:
        """If so, a file may carry a memory from one loading to the next."""
        written = (name for name, digest in self._digests.items() if digest == WRITTEN)
        return any((self.path_of(name), False) in self._opened for name in written)

    def changed(self) -> list[str]:
        """The files that have had other contents since. One that has only gone has not."""
        return [
            name
            for name, digest in self.digests().items()
            if digest != WRITTEN and self.path_of(name) not in self.outdated
            if name in self._differ_in_a_worker or self._differs_on_disk(name)
        ]

    def accept_changes(self) -> None:
        """An agent that was loaded earlier keeps what it read then, unless it reads that again."""
        self.outdated.update(map(self.path_of, self.changed()))

    def path_of(self, name: str) -> str:
        return os.path.normpath(self.folder / name)

    def _differs_on_disk(self, name: str) -> bool:
        try:
            stat = os.stat(self.path_of(name))
        except OSError:
            return False
        if self._stats.get(name) != (now := (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)):
            if self.on_disk([name]).get(name, self._digests[name]) != self._digests[name]:
                return True
            self._stats[name] = now
        return False

    def on_disk(self, names: Iterable[str]) -> dict[str, str]:
        """The digests that these files have now. One that can't be read is left out."""
        digests = {}
        for name in names:
            if os.path.isfile(path := self.path_of(name)):
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    def _is_data(self, path: Path, is_written: bool) -> bool:
        """Code is not, and nor is what libraries read: the system's files, settings and caches."""
        exists = is_written or os.path.isfile(path)
        if path.suffix in _CODE or not exists or is_installed_path(path):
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
