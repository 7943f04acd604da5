"""What the compiler freezes of a function: its code, and the values of the globals that it names.

A function is compiled again when any of that has changed, and only then, since machine code is
never freed.
"""

import hashlib
import inspect
import types
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from cardsim.support.installed import is_installed_path


def frozen_parts(function: Any) -> Hashable:
    """A value that is equal for functions that compile alike."""
    return tuple(_parts(function, frozenset(), {}))


def compiled_helpers(function: Any) -> list[Any]:
    """The functions under `numba.njit` that a function reaches, each before those that call it."""
    seen: dict[Hashable, Any] = {}
    list(_parts(function, frozenset(), seen))
    return [value for value in seen.values() if hasattr(value, "recompile")]


def names_in(code: types.CodeType) -> set[str]:
    """The globals and attributes that code names, with those of the functions within it."""
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return set(code.co_names).union(*map(names_in, inner))


def _parts(value: Any, names: frozenset[str], seen: dict[Hashable, Any]) -> Iterator[Hashable]:
    """`names` are those by which the function that uses this value may reach into it."""
    if value is None or type(value) in (bool, int, float, str) or isinstance(value, np.generic):
        yield type(value).__name__, repr(value)
    elif type(value) is np.ndarray and not value.dtype.hasobject:
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _parts(item, names, seen)
    elif _is_installed(value):
        yield value
    elif (id(value), names) in seen:
        yield getattr(value, "__name__", None)
    elif hasattr(value, "py_func"):
        yield repr(getattr(value, "targetoptions", None))
        yield from _parts(value.py_func, names, seen)
        seen.setdefault(id(value), value)
    elif inspect.ismodule(value):
        seen[id(value), names] = value
        yield from _named(vars(value), names, seen)
    elif inspect.isfunction(value):
        seen[id(value), names] = value
        names = frozenset(names_in(value.__code__))
        closure = tuple(cell.cell_contents for cell in value.__closure__ or ())
        yield value.__code__
        yield from _parts((value.__defaults__, closure), names, seen)
        yield from _named(value.__globals__ | (value.__kwdefaults__ or {}), names, seen)
    else:
        yield id(value)


def _named(
    scope: dict[str, Any], names: frozenset[str], seen: dict[Hashable, Any]
) -> Iterator[Hashable]:
    for name in sorted(names & scope.keys()):
        yield name
        yield from _parts(scope[name], names, seen)


def _is_installed(value: Any) -> bool:
    """Whether it is a module, function or class that stays as it is while the process lives."""
    if inspect.isbuiltin(value) or isinstance(value, np.ufunc):
        return True
    if not (inspect.ismodule(value) or inspect.isfunction(value) or inspect.isclass(value)):
        return False
    module = inspect.getmodule(value)
    spec = getattr(module, "__spec__", None)
    if spec is not None and spec.origin in ("built-in", "frozen"):
        return True
    return bool(file := getattr(module, "__file__", None)) and is_installed_path(str(file))
