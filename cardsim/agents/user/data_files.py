"""Noting which data files an agent's file reads as it loads, so that workers can compare theirs."""

import contextlib
import functools
import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_opened: dict[int, list[tuple[str, str, int]]] = {}
"""For each thread that is loading a file: each path as given and in full, and how it was opened."""


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and (opened := _opened.get(threading.get_ident())) is not None:
        path, _, flags = arguments
        if not isinstance(path, int):
            opened.append((os.fsdecode(path), os.path.abspath(os.fsdecode(path)), flags))


@functools.cache
def _start_listening() -> None:
    sys.addaudithook(_note)


@contextlib.contextmanager
def noting_data_files(folder: Path) -> Iterator[dict[str, str]]:
    """Gives a dict that ends up with a digest of each file that was only read.

    Only files under `folder` or the current folder count, and not those of Python or its packages.
    """
    _start_listening()
    digests: dict[str, str] = {}
    thread, roots = threading.get_ident(), (folder, Path.cwd())
    outer = _opened.get(thread)
    opened = _opened[thread] = []
    try:
        yield digests
    finally:
        del _opened[thread]
        if outer is not None:
            _opened[thread] = outer + opened
    written = {full for _, full, flags in opened if flags & (os.O_WRONLY | os.O_RDWR)}
    for given, full in {given: full for given, full, _ in opened if full not in written}.items():
        path = Path(full)
        is_code = path.suffix in (".py", ".pyc") or "__pycache__" in path.parts
        is_pythons = "-packages" in full or any(part[0] == "." for part in path.parts[-3:])
        if not (is_code or is_pythons) and any(map(path.is_relative_to, roots)) and path.is_file():
            with contextlib.suppress(OSError), path.open("rb") as file:
                digests[given] = hashlib.file_digest(file, "sha256").hexdigest()
