"""A digest for an agent that has no file of its own, such as one in a notebook."""

import functools
import hashlib
import inspect
import types
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from cardsim.agents.user.frozen import names_in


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
