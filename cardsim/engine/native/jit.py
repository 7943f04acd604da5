"""The decorators that compile the engine."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from cardsim.engine.native import linking
from cardsim.engine.native.cache import KernelCache, cache_folder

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
    if ENABLED and cache_folder():
        with contextlib.suppress(OSError):  # No source file to cache by.
            compiled._cache = KernelCache(function, part)
    return cast(F, compiled)


def kernel_of(part: str) -> Callable[[F], F]:
    """A `kernel` that takes long enough to compile for users to be told what they wait for."""
    return lambda function: kernel(function, part)


def inline(function: F) -> F:
    """Let kernels call a function, at no cost. From Python it stays plain Python."""
    linking.register_helper(function, function, ("alwaysinline",))
    return function


def noinline(function: F) -> F:
    """Like `inline`, for code that is large, or that several places call."""
    linking.register_helper(function, function, ("noinline",))
    return function


def cold(function: F) -> F:
    """Like `noinline`, for code off the hot path: compiled small, and kept out of its way."""
    linking.register_helper(function, function, ("noinline", "optsize", "cold"))
    return function


def shared(function: F) -> F:
    """Like `noinline`, for code so large that it is compiled once, and not into every kernel."""
    linking.register_shared(function, kernel(function))
    return function


@functools.cache
def _numba_types(dtypes: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(numba.from_dtype, dtypes))


def address_of(function: Any, arguments: tuple[Any, ...]) -> int:
    """Compile a function from these dtypes to an int64. Its address is valid while it lives."""
    address, result = linking.machine_code(function, _numba_types(arguments))
    if result != numba.int64:
        raise TypeError(f"a policy returns an int64, not {result}")
    return address


def compiled_as(primitive: Any) -> Callable[[F], F]:
    """Let kernels use an LLVM intrinsic in place of a Python function with the same results."""

    def attach(function: F) -> F:
        bodies: list[Callable[..., Any]] = [
            lambda a: primitive(a),
            lambda a, b: primitive(a, b),
            lambda a, b, c: primitive(a, b, c),
            lambda a, b, c, d: primitive(a, b, c, d),
        ]
        linking.register_helper(
            function, bodies[function.__code__.co_argcount - 1], ("alwaysinline",)
        )
        return function

    return attach
