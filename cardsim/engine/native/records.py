"""Records: blocks of memory with named fields, which kernels pass as one pointer."""

import inspect
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, cast

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from cardsim.engine.native import intrinsics
from cardsim.engine.native.jit import compiled_as, inline
from cardsim.support.memory import CACHE_LINE, aligned_zeros

Array: TypeAlias = NDArray[Any]


def array(kind: str | np.dtype[Any], *shape: int) -> Any:
    """Declare a record's field as an array of fixed shape. With no shape, it is one number."""
    return np.dtype((kind, shape))


class _Fields(np.void):  # type: ignore[misc]
    """A record whose fields are attributes, as with `np.record` but several times as fast."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except ValueError:
            raise AttributeError(f"This record has no field {name!r}") from None

    __setattr__ = np.void.__setitem__


class Record:
    """A class that declares a NumPy record. Its `int` and `bool` fields take 64 bits each."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls, more: dict[str, Any] | None = None) -> None:
        """`more` gives fields beyond those that the class annotates, as types or arrays."""
        scalars = {int: "i8", bool: "i8", float: "f8"}
        kinds = inspect.get_annotations(cls) | (more or {})
        kinds |= {name: vars(cls)[name] for name in kinds if name in vars(cls)}
        fields = [
            (name, kind if isinstance(kind, np.dtype) else scalars.get(kind) or kind.dtype)
            for name, kind in kinds.items()
        ]
        size = np.dtype(fields, align=True).itemsize
        if size > 1024:  # An odd number of lines, so that an array's records spread over the cache.
            padding = (CACHE_LINE - size - 1) % (2 * CACHE_LINE) + 1
            fields.append(("padding", array("u1", padding)))
        cls.dtype = cls.of(np.dtype(fields, align=True))

    @staticmethod
    def of(fields: np.dtype[Any]) -> np.dtype[Any]:
        """The type of a record whose fields are worked out, and not annotated."""
        return np.dtype((_Fields, fields))

    @classmethod
    def many(cls, number: int) -> Array:
        """An array of zeroed records. Large ones each start on a line of the processor's cache."""
        return np.ndarray(number, cls.dtype, aligned_zeros(number * cls.dtype.itemsize))

    @classmethod
    def one(cls) -> Self:
        """One zeroed record."""
        return cast(Self, cls.many(1)[0])


R = TypeVar("R", bound=Record)


LEFT_OVER = 0xA5
"""The bytes of a `scratch` record with the JIT off. Zeros would hide a field that is never set."""


def scratch(dtype: np.dtype[Any]) -> Any:
    """A record to work in until the calling function returns. It starts with any contents."""
    return np.full(dtype.itemsize, LEFT_OVER, np.uint8).view(dtype)[0]


# Not `compiled_as`, whose helper would own the space and give it up on returning.
type_callable(scratch)(lambda typing: lambda dtype: dtype.dtype)
lower_builtin(scratch, types.DType)(intrinsics.on_stack)


@compiled_as(intrinsics.copy_record)
def assign(target: R, source: R) -> None:
    """Make one record equal to another."""
    for name in source.dtype.names or ():
        cast(Any, target)[name] = cast(Any, source)[name]


@compiled_as(intrinsics.clear_record)
def clear(record: Any) -> None:
    """Set all of a record to zero."""
    assign(record, np.zeros(1, record.dtype)[0])


@compiled_as(intrinsics.copy_words)
def copy_words(target: R, source: R, words: Array) -> None:
    """The same for the 64-bit words at these indexes. Any others must be equal already."""
    assign(target, source)


@compiled_as(intrinsics.prefetch)
def prefetch(record: Record, offset: int) -> None:
    """Have the processor fetch the line of memory at a byte of a record."""


@compiled_as(intrinsics.copy_bytes)
def fill_from(target: Array, source: Array) -> None:
    """Fill an array from the start of another of its type. Both are contiguous, and may overlap."""
    target[:] = source[: len(target)]


@inline
def widen(byte: Any) -> int:
    """A small array's entry as an int64, so that sums and shifts with it don't overflow."""
    return np.int64(byte)  # type: ignore[return-value]
