"""What each user's agent has to itself: its working folder, its helpers and its `sys.path`.

Python has one of each for the whole process. So an agent's own are put in place while its code
runs, and taken away afterwards. Two agents can then each have a `helper`, and none moves the run.
"""

import contextlib
import importlib.util
import itertools
import linecache
import os
import site
import sys
import threading
import types
from collections.abc import Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any, ClassVar

_LOCK = threading.RLock()
"""Held while anything is put in place, since other threads would see it too."""


class _Running(threading.local):
    environment: "Environment | None" = None


_running = _Running()


def an_agent_is_running() -> bool:
    return _running.environment is not None


def is_installed(module: str) -> bool:
    """An installed package is never displaced by a namesake beside an agent."""
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    found = PathFinder.find_spec(module, folders)
    return found is not None and found.origin is not None


def compile_text(text: str, location: str) -> types.CodeType:
    """Compile text as if it were that file, which tracebacks then quote from the text."""
    linecache.cache[location] = (0, None, text.splitlines(True), location)
    return compile(text, location, "exec", dont_inherit=True)


class _TextLoader(SourceFileLoader):
    """Loads a helper from its text, so that a worker needs no shared disk."""

    def __init__(self, name: str, location: str, text: str) -> None:
        super().__init__(name, location)
        self._text = text

    def get_code(self, fullname: str) -> types.CodeType:
        return compile_text(self._text, self.path)


class Imports:
    """The modules that one agent file finds beside it, or in folders that it adds to `sys.path`."""

    in_place: ClassVar[list["Imports"]] = []

    def __init__(self, folder: Path, helpers: Mapping[str, str]) -> None:
        self._folder, self._helpers = folder, helpers
        self._own = {name for h in helpers if not is_installed(name := h.partition("/")[0])}
        """The top-level names that are this file's alone."""
        self._modules: dict[str, types.ModuleType] = {}
        self._paths: tuple[list[str], list[str]] = [], []
        """What it has put before the process's own `sys.path`, and after."""
        self._asked_for: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._own or any(self._paths))

    @contextlib.contextmanager
    def put_in_place(self) -> Iterator[None]:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        taken = self._own & sys.modules.keys()
        names = [name for name in list(sys.modules) if _top(name) in taken] if taken else []
        hidden, outer = {name: sys.modules.pop(name) for name in names}, list(sys.path)
        sys.modules.update(self._modules)
        sys.path[:] = [*self._paths[0], *outer, *self._paths[1]]
        Imports.in_place.append(self)
        try:
            yield
        finally:
            Imports.in_place.pop()
            self._take_paths(outer)
            self._take_modules()
            sys.modules.update(hidden)

    def _take_paths(self, outer: list[str]) -> None:
        """Entries that an installed library adds for itself stay where they are."""
        added = [path for path in sys.path if path not in outer and "-packages" not in str(path)]
        before = list(itertools.takewhile(added.__contains__, sys.path))
        self._paths = before, added[len(before) :]
        sys.path[:] = [path for path in sys.path if path not in added]

    def _take_modules(self) -> None:
        for name in (name for name in self._asked_for if "." not in name):
            if _home(sys.modules.get(name)) & self._roots():
                self._own.add(name)
        names = [*self._modules, *(name for name in self._asked_for if _top(name) in self._own)]
        self._modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        self._asked_for.clear()

    def _roots(self) -> set[Path]:
        return {self._folder, *(Path(path).resolve() for path in itertools.chain(*self._paths))}

    def find(self, name: str) -> ModuleSpec | None:
        self._asked_for.append(name)
        if _top(name) not in self._own:
            return None
        path = name.replace(".", "/")
        for helper in (path, f"{path}/__init__"):
            if helper in self._helpers:
                file = str(self._folder / f"{helper}.py")
                loader = _TextLoader(name, file, self._helpers[helper])
                return importlib.util.spec_from_file_location(name, file, loader=loader)
        if not any(helper.startswith(f"{path}/") for helper in self._helpers):
            return None
        package = ModuleSpec(name, None, is_package=True)  # A folder without an __init__.py.
        package.submodule_search_locations = [str(self._folder / path)]
        return package


def _top(name: str) -> str:
    return name.partition(".")[0]


def _home(module: types.ModuleType | None) -> set[Path]:
    """The folders in which a top-level module was found."""
    spec = getattr(module, "__spec__", None)
    places = spec and (spec.submodule_search_locations or [spec.origin] * spec.has_location)
    return {Path(place).parent.resolve() for place in places or ()}


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        return Imports.in_place[-1].find(name) if Imports.in_place else None


class Environment:
    """One agent's part of the process. An agent without a file has only a working folder."""

    _any_has_a_workdir = False

    def __init__(self, imports: Imports | None = None, workdir: str | None = None) -> None:
        self._imports, self._workdir = imports, workdir

    def __reduce__(self) -> tuple[Any, ...]:
        return Environment, ()  # In another process the agent starts afresh.

    @contextlib.contextmanager
    def active(self, loading: bool = False) -> Iterator[None]:
        """Run the agent's code within this. After `loading`, most have nothing to put in place."""
        outer, _running.environment = _running.environment, self
        with contextlib.ExitStack() as stack:
            stack.callback(setattr, _running, "environment", outer)
            if outer is not self:
                if loading or self._imports or Environment._any_has_a_workdir:
                    stack.enter_context(_LOCK)
                if self._imports is not None and (loading or self._imports):
                    stack.enter_context(self._imports.put_in_place())
                stack.callback(self._go_back, _current_folder())
                if self._workdir:
                    with contextlib.suppress(OSError):
                        os.chdir(self._workdir)
            yield

    def _go_back(self, folder: str | None) -> None:
        if folder and (now := _current_folder()) != folder:
            self._workdir, Environment._any_has_a_workdir = now, True
            os.chdir(folder)


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None
