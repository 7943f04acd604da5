"""The decorators that compile the engine, and the cache that keeps it compiled."""

import contextlib
import functools
import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

from cardsim.engine.native import linking
from cardsim.support.files import PACKAGE

F = TypeVar("F", bound=Callable[..., Any])

ENABLED = not numba.config.DISABLE_JIT

# Nothing in a kernel allocates, so none needs Numba's reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F, part: str | None = None) -> F:
    """Compile a function that Python calls: cached on disk, and without the GIL.

    Call a kernel with one set of types only. Numba's cache can mix up two variants of a function
    when two processes write them at once.
    """
    compiled = numba.njit(nogil=True, pipeline_class=linking.Compiler, **_OPTIONS)(function)
    if ENABLED and (folder := cache_folder()):
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            with contextlib.suppress(RuntimeError):  # No source file to cache by.
                compiled._cache = _ForgivingCache(function, part)
        finally:
            numba.config.CACHE_DIR = usual
    return cast(F, compiled)


def kernel_of(part: str) -> Callable[[F], F]:
    """A `kernel` that takes long enough to compile for users to be told what they wait for."""
    return lambda function: kernel(function, part)


def inline(function: F) -> F:
    """Let kernels call a function, at no cost. From Python it stays plain Python."""
    linking.offer(function, function, ("alwaysinline",))
    return function


def routine(function: F) -> F:
    """Like `inline`, for code that is large, or that several places call."""
    linking.offer(function, function, ("noinline",))
    return function


def cold(function: F) -> F:
    """Like `routine`, for code off the hot path: compiled small, and kept out of its way."""
    linking.offer(function, function, ("noinline", "optsize", "cold"))
    return function


@functools.cache
def _numba_types(dtypes: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(numba.from_dtype, dtypes))


def address_of(function: Any, arguments: tuple[Any, ...]) -> int:
    """Compile a function from these dtypes to an int64. Its address is valid while it lives."""
    signature = _numba_types(arguments)
    if signature not in function.overloads:
        function.compile(signature)
    compiled = function.overloads[signature]
    if compiled.signature.return_type != numba.int64:
        raise TypeError(f"a policy returns an int64, not {compiled.signature.return_type}")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def compiled_as(primitive: Any) -> Callable[[F], F]:
    """Let kernels use an LLVM intrinsic in place of a Python function with the same results."""

    def attach(function: F) -> F:
        bodies: list[Callable[..., Any]] = [
            lambda a: primitive(a),
            lambda a, b: primitive(a, b),
            lambda a, b, c: primitive(a, b, c),
            lambda a, b, c, d: primitive(a, b, c, d),
            lambda a, b, c, d, e: primitive(a, b, c, d, e),
        ]
        linking.offer(function, bodies[function.__code__.co_argcount - 1], ("alwaysinline",))
        return function

    return attach


def source_digest() -> str:
    """A digest of the whole package, since compiled code and its constants come from all over it.

    Numba notices edits only to a cached function's own file, not to those of its callees.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(PACKAGE.rglob("*.py")):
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
    folder = Path(root, f"kernels-{_processor()}-{source_digest()}")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if folder.is_dir() and os.access(folder, os.W_OK):
        return folder
    logging.getLogger("cardsim").warning(
        "Can't write %s, so every run compiles. Set NUMBA_CACHE_DIR to a writable folder.", root
    )
    return None


@functools.cache
def _announce_compiling(part: str) -> None:
    logging.getLogger("cardsim").warning("Compiling %s, which is then kept for later runs.", part)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache whose damage, or a full disk, costs only the time to compile."""

    def __init__(self, function: Callable[..., Any], part: str | None) -> None:
        super().__init__(function)
        self._part = part

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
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
