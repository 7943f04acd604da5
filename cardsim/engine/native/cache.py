"""The cache that keeps kernels and their helpers compiled, and the notice that one is missing."""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numba
import platformdirs
from numba.core import caching
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from cardsim.support.errors import CardsimError
from cardsim.support.files import PACKAGE, write_whole

_SIDE_BY_SIDE = 20.0
"""Seconds. Workers that start on one part within this time give one notice between them."""
_IMPORT_OF_CONSTANTS = re.compile(r"from cardsim\.([\w.]+) import (?:\([^)]*|.*)\b[A-Z][A-Z_]*\b")


def kernel_sources() -> list[Path]:
    """The engine, the other files with compiled code, and those that they take constants from.

    Numba notices edits only to a cached function's own file, so the cache is named after all these.
    """
    texts = {path: path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    found = [
        path
        for path, text in texts.items()
        if path.is_relative_to(PACKAGE / "engine") or "cardsim.engine.native.jit" in text
    ]
    for path in found:  # The list grows, since constants may be made of other files' constants.
        for module in _IMPORT_OF_CONSTANTS.findall(texts[path]):
            source = PACKAGE.joinpath(*module.split(".")).with_suffix(".py")
            if source in texts and source not in found:
                found.append(source)
    return sorted(found)


def _source_digest() -> str:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in kernel_sources():
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _processor() -> str:
    """What the code is compiled for. Unlike machines may share a home folder."""
    target = triple, name, _ = cpu_target.target_context.codegen().magic_tuple()
    digest = hashlib.sha256(repr(target).encode()).hexdigest()[:6]
    return f"{triple.partition('-')[0]}-{name}-{digest}"


@functools.cache
def cache_folder() -> Path | None:
    """The folder for this version's compiled code, or None if it can't be written."""
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("cardsim", appauthor=False)
    folder = Path(root, f"kernels-{_processor()}-{_source_digest()}")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if folder.is_dir() and os.access(folder, os.W_OK):
        return folder
    logging.getLogger("cardsim").warning(
        "Can't write %s, so every run compiles. Set NUMBA_CACHE_DIR to a writable folder.", root
    )
    return None


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    """Files go by a function's module and not its path, so that copies of a version share them."""

    def __init__(self, module: str, source: bytes) -> None:
        self._module, self._stamp = module, hashlib.sha256(source).digest()

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        return cls(function.__module__, Path(file).read_bytes())

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> bytes:
        return self._stamp

    def get_disambiguator(self) -> str:
        return self._module


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache whose damage, or a full disk, costs only the time to compile."""

    class _impl_class(caching.CompileResultCacheImpl):  # type: ignore[misc]
        def __init__(self, function: Callable[..., Any]) -> None:
            """Numba's own would let NUMBA_CACHE_LOCATOR_CLASSES choose a folder with no digest."""
            code = function.__code__
            self._lineno = code.co_firstlineno
            self._locator = _Locator.from_function(function, code.co_filename)
            self._filename_base = self.get_filename_base(function.__qualname__, "")

    def __init__(self, function: Callable[..., Any], part: str | None) -> None:
        super().__init__(function)
        self._part = part

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that a compiler might need, which takes half a second."""
        rtsys.initialize(context)
        try:
            found = self._load_overload(signature, context)
        except Exception:
            found = None
            with contextlib.suppress(OSError):
                self.flush()
        if found is None and self._part:
            _announce_compiling(self._part)
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def _announce_compiling(part: str) -> None:
    logger, mark = logging.getLogger("cardsim"), Path(str(cache_folder()), f"{part}.announced")
    if not logger.isEnabledFor(logging.WARNING):
        return
    with contextlib.suppress(OSError):
        if mark.exists() and time.time() - mark.stat().st_mtime < _SIDE_BY_SIDE:
            return
        mark.touch()
    logger.warning("Compiling %s, which is then kept for later runs.", part)


SYMBOL_PREFIX = "cardsim.helper."
_CHECKSUM_BYTES = 32


class Translation(NamedTuple):
    result: Any
    """The Numba type that it returns."""
    bitcode: bytes
    """The helper with all that it calls, but for shared functions."""
    loaders: set[Callable[[], object]]
    """Each makes one of those shared functions ready."""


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


def cached(symbol: str, translate: Callable[[], Translation]) -> Translation:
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
