"""Telling installed code from the user's own."""

import functools
import os
import site
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path

from cardsim.support.files import PACKAGE


@functools.cache
def _package_folders() -> list[str]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return [folder for folder in folders if folder != sys.prefix]  # Windows lists that too.


@functools.cache
def _installed_folders() -> list[Path]:
    pythons = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    return [Path(folder).resolve() for folder in [*_package_folders(), *pythons, str(PACKAGE)]]


def is_installed_path(path: str | os.PathLike[str]) -> bool:
    """Whether a file or folder belongs to Python, to an installed package or to cardsim."""
    return any(map(Path(path).resolve().is_relative_to, _installed_folders()))


def is_installed_module(name: str) -> bool:
    """Whether a top-level module is Python's, an installed package's or cardsim's."""
    if name in sys.stdlib_module_names or name == "cardsim":
        return True
    found = PathFinder.find_spec(name, _package_folders())
    return found is not None and found.origin is not None
