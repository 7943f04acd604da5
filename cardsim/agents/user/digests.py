"""Digests of code in memory: what the compiler freezes of a function, and an agent with no file.

A function is compiled again when any of that has changed, and only then, since machine code is
never freed.
"""

import functools
import hashlib
import inspect
import types
from collections.abc import Hashable, Iterable, Iterator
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


def digest_of_code(roots: Iterable[object]) -> str:
    """Covers the functions' code, and the helpers and constants that they use.

    Lists, dicts and sets count by their contents only where their names are in capitals: others
    are usually counters or logs, which change as the agent plays.
    """
    roots = list(roots)
    modules = {getattr(root, "__module__", None) for root in roots}
    digest = hashlib.sha256()
    for piece in _pieces(roots, modules, set()):
        digest.update(piece)
    return digest.hexdigest()


def _pieces(value: Any, modules: set[str | None], seen: set[int]) -> Iterator[bytes]:
    value = getattr(value, "py_func", value)
    parts: Iterable[object] = ()
    if isinstance(value, bool | int | float | str | bytes | None):
        yield repr(value).encode()
    elif isinstance(value, np.ndarray | np.generic):
        yield value.tobytes()
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value))).encode()
    elif id(value) in seen:
        return
    elif isinstance(value, tuple | list):
        parts = value
    elif isinstance(value, dict):
        parts = [*value, *value.values()]
    elif isinstance(value, functools.partial):
        parts = [value.func, *value.args, value.keywords]
    elif inspect.ismethod(value):
        parts = [value.__func__, value.__self__]
    elif isinstance(value, types.CodeType):
        yield value.co_code
        parts = [*value.co_names, *value.co_consts]
    elif inspect.isfunction(value) and value.__module__ in modules:
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, *_used_by(value)]
    elif inspect.isclass(value) and value.__module__ in modules:
        own = {name: part for name, part in vars(value).items() if callable(part) or name[0] != "_"}
        parts = [*value.__bases__, *_constants(own)]
    elif callable(value) and hasattr(value, "_digest"):
        yield f"{value.parameters}{value._digest() or value._identity()}".encode()
    elif type(value).__module__ in modules and hasattr(value, "__dict__"):
        parts = [type(value), *_constants(vars(value))]
    if parts:
        seen.add(id(value))
    for part in parts:
        yield from _pieces(part, modules, seen)


def _used_by(function: types.FunctionType) -> list[object]:
    names = names_in(function.__code__)
    used = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    return _constants(used | dict(inspect.getclosurevars(function).nonlocals))


def _constants(named: dict[str, object]) -> list[object]:
    return [
        value
        for name, value in sorted(named.items())
        if name.isupper() or not isinstance(value, list | dict | set)
    ]
