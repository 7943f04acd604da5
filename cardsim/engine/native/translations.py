"""Helpers as LLVM code, kept on disk so that no process translates one a second time."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cardsim.engine.native.cache import cache_folder
from cardsim.support.errors import CardsimError
from cardsim.support.files import write_whole

SYMBOL_PREFIX = "cardsim.helper."
_CHECKSUM_BYTES = 32


class Translation(NamedTuple):
    result: Any
    """The Numba type that it returns."""
    bitcode: bytes
    """The helper with all that it calls."""


def symbol_of(helper: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    """A name in LLVM that is the same in every process. Numba's own names are not."""
    digest = hashlib.sha256(f"{_identity(helper)} {arguments}".encode()).hexdigest()[:24]
    return f"{SYMBOL_PREFIX}{helper.__name__}.{digest}"


def _identity(value: Any) -> str:
    """Functions that were made by one `def` differ in what they enclose."""
    if not callable(value):
        return repr(value)
    enclosed = [_identity(cell.cell_contents) for cell in value.__closure__ or ()]
    return f"{value.__module__}.{value.__qualname__}{enclosed}"


def kept(symbol: str, translate: Callable[[], Translation]) -> Translation:
    """The translation from the cache, or else a new one. Damage to the cache costs only time."""
    if (folder := cache_folder()) is None:
        return translate()
    path = folder / symbol
    if found := _read(path):
        return found
    translation = translate()
    content = pickle.dumps(translation)
    with contextlib.suppress(CardsimError, OSError):
        write_whole(path, hashlib.sha256(content).digest() + content)
    return translation


def _read(path: Path) -> Translation | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return pickle.loads(content) if checksum == hashlib.sha256(content).digest() else None
