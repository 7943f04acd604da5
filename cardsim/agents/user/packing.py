"""Sending things to another process as they are now, and not as their modules would import them.

Pickle sends a module, or a function of one, by its name. A model that was trained in the user's own
module would arrive untrained. So the values in such modules travel too, and are set there.
"""

import contextlib
import importlib
import inspect
import io
import os
import pickle
import sys
import uuid
from typing import Any

import cloudpickle

from cardsim.agents.interface import Agent
from cardsim.agents.isolation.imports import FILE_PREFIX
from cardsim.support.installed import is_installed_path

_THIS_IMPORT = uuid.uuid4().hex


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes each of the user's own modules that it sends something of by name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: list[str] = []

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Agent):
            return Agent.__reduce_ex__(thing, self.proto)
        is_named = inspect.isfunction(thing) or inspect.isclass(thing)
        name = thing.__name__ if inspect.ismodule(thing) else is_named and thing.__module__
        by_value = super().reducer_override(thing)
        if name and by_value is NotImplemented and name not in self.modules and _is_the_users(name):
            self.modules.append(name)
        return by_value


def _is_the_users(name: str) -> bool:
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    is_ours = name.partition(".")[0] in ("cardsim", "__main__") or name.startswith(FILE_PREFIX)
    return file.endswith(".py") and not is_ours and not is_installed_path(file)


def reduce_by_value(agent: Agent) -> tuple[Any, ...]:
    """For a pickler that knows functions only by their names. Modules' values stay behind."""
    file = io.BytesIO()
    _Pickler(file).dump(agent)
    return pickle.loads, (file.getvalue(),)


def pack(thing: object) -> bytes:
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.dump((thing, (_THIS_IMPORT, os.getpid())))
    for name in pickler.modules:  # The list grows as each module's values lead to others.
        pickler.dump((name, _values_in(name)))
    return file.getvalue()


def _values_in(module: str) -> dict[str, Any]:
    """All that can be pickled. For a value such as a lock, the worker keeps its own."""
    values = {}
    for name, value in vars(sys.modules[module]).copy().items():
        is_its_code = inspect.isfunction(value) and value.__module__ == module
        if not (name.startswith("__") or is_its_code or isinstance(value, io.IOBase)):
            with contextlib.suppress(Exception):
                cloudpickle.dumps(value)
                values[name] = value
    return values


def unpack(packed: bytes) -> Any:
    file = io.BytesIO(packed)
    unpickler = pickle.Unpickler(file)
    thing, process = unpickler.load()
    while process != (_THIS_IMPORT, os.getpid()) and file.tell() < len(packed):
        name, values = unpickler.load()
        vars(importlib.import_module(name)).update(values)
    return thing
