"""The modules that one agent's file has to itself: its helpers, and those along its own paths.

Python has one `sys.modules` and one `sys.path`. So an agent's own are put in place while its code
runs, and two agents can each have a `helper`. Afterwards its modules stay until another needs their
names, so that it can still pickle their objects when the process ends.

An installed package is never displaced by a namesake beside an agent.
"""

import contextlib
import importlib.util
import itertools
import linecache
import os
import sys
import threading
import types
from collections.abc import Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path

from cardsim.agents.isolation.data_files import DataFiles
from cardsim.support.errors import AgentError, CardsimError
from cardsim.support.files import read_bytes, read_text
from cardsim.support.installed import is_installed_module, is_installed_path

FILE_PREFIX = "cardsim_file_"

_left: dict[str, types.ModuleType] = {}
"""The agents' modules that have stayed in `sys.modules`."""
_shared_as: dict[types.ModuleType, str] = {}
"""The text that each of the user's own modules had when an agent first shared it."""


class _RunningImports(threading.local):
    imports: "Imports | None" = None


running = _RunningImports()


def read_code(path: Path) -> str:
    """A file that is there but can't be read is its author's fault, and not the caller's."""
    try:
        return read_text(path)
    except CardsimError as error:
        if not os.path.isfile(path):
            raise
        with contextlib.suppress(SyntaxError, ValueError, LookupError):
            return importlib.util.decode_source(read_bytes(path))  # It may declare its coding.
        raise AgentError(str(error)) from None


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


class _AliasLoader(SourceFileLoader):
    """Numba's cache asks for an agent's module by whatever name it had when it was compiled."""

    def exec_module(self, module: types.ModuleType) -> None:
        assert running.imports is not None
        sys.modules[self.name] = running.imports.module


class Imports:
    def __init__(
        self, module: types.ModuleType, folder: Path, helpers: Mapping[str, str], data: DataFiles
    ) -> None:
        self.module, self._folder, self._helpers, self._data = module, folder, helpers, data
        tops = {helper.partition("/")[0] for helper in helpers}
        names = {name for name in tops if not is_installed_module(name)}
        shared = {name for name in names if self._is_the_users_too(name)}
        self.shared = [each for name, each in sys.modules.copy().items() if _top(name) in shared]
        """The helpers that the user has imported too, and may have set values in."""
        self._own = names - shared
        """The top-level names that are this file's alone."""
        self._beside = _names_in(folder) - tops
        """Those that it may yet import with no statement that says so, as unpickling does."""
        self._modules: dict[str, types.ModuleType] = {}
        self._paths: tuple[list[str], list[str]] = [], []
        """What it has put before the process's own `sys.path`, and after."""
        self._asked_for: list[str] = []
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)

    def must_be_put_in_place(self) -> bool:
        return bool(self._own or any(self._paths) or not self._beside.isdisjoint(_left.copy()))

    def has_new_modules(self) -> bool:
        return bool(self._own)

    def keep_new_modules(self) -> None:
        """Take note of the modules beside it that it has imported with nothing put in place."""
        self._take_modules()
        _left.update(self._modules)
        sys.modules.update(self._modules)

    def _is_the_users_too(self, name: str) -> bool:
        """Whether the user's own code has imported this very helper, and not edited it since."""
        module = sys.modules.get(name)
        if module is None or self._folder not in _home(module):
            return False
        is_in_main = any(each is module for each in vars(sys.modules["__main__"]).copy().values())
        is_an_agents = _left.get(name) is module or isinstance(module.__loader__, _TextLoader)
        if is_an_agents and not is_in_main:
            return False
        _left.pop(name, None)
        text = self._helpers.get(name, self._helpers.get(f"{name}/__init__", ""))
        return _shared_as.setdefault(module, text) == text

    @contextlib.contextmanager
    def put_in_place(self, loading: bool) -> Iterator[None]:
        # Which names a file will find along paths of its own can't be known beforehand.
        may_find_any = loading or any(self._paths)
        others = _take_out({_top(n) for n in _left} if may_find_any else self._own | self._beside)
        users = {name for name in self._own if name in sys.modules}
        names = [name for name in sys.modules.copy() if _top(name) in users] if users else []
        hidden, outer = {name: sys.modules.pop(name) for name in names}, list(sys.path)
        sys.modules.update(self._modules)
        sys.path[:] = [*self._paths[0], *outer, *self._paths[1]]
        try:
            yield
        finally:
            self._take_paths(outer)
            self._take_modules()
            staying = {n: m for n, m in others.items() if _top(n) not in self._own} | self._modules
            taken = users | {_top(name) for name in staying if _top(name) in sys.modules}
            staying = {name: each for name, each in staying.items() if _top(name) not in taken}
            _left.update(staying)
            sys.modules.update(staying | hidden)

    def _take_paths(self, outer: list[str]) -> None:
        """Entries that an installed library adds for itself stay where they are."""
        added = [path for path in sys.path if path not in outer and not is_installed_path(path)]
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
        if name.startswith(FILE_PREFIX):
            return ModuleSpec(name, _AliasLoader(name, ""))
        self._asked_for.append(name)
        if name in self._beside and self._is_found_beside(name):
            self._own.add(name)
        if _top(name) not in self._own:
            return None
        path = name.replace(".", "/")
        for helper in (path, f"{path}/__init__"):
            if (text := self._text_of(helper)) is not None:
                file = str(self._folder / f"{helper}.py")
                loader = _TextLoader(name, file, text)
                return importlib.util.spec_from_file_location(name, file, loader=loader)
        has_helpers = any(helper.startswith(f"{path}/") for helper in self._helpers)
        if not (has_helpers or (self._may_be_on_disk(path) and os.path.isdir(self._folder / path))):
            return None
        package = ModuleSpec(name, None, is_package=True)  # A folder without an __init__.py.
        package.submodule_search_locations = [str(self._folder / path)]
        return package

    def _is_found_beside(self, name: str) -> bool:
        """As in Python, a folder without an `__init__.py` gives way to a module anywhere else."""
        files = self._folder / f"{name}.py", self._folder / name / "__init__.py"
        if is_installed_module(name):
            return False
        if any(map(os.path.isfile, files)):
            return True
        elsewhere = PathFinder.find_spec(name)
        return elsewhere is None or elsewhere.origin is None

    def _may_be_on_disk(self, helper: str) -> bool:
        top = helper.partition("/")[0]
        return top in self._beside or any(each.startswith(f"{top}/") for each in self._helpers)

    def _text_of(self, helper: str) -> str | None:
        file = self._folder / f"{helper}.py"
        if helper in self._helpers or not (self._may_be_on_disk(helper) and os.path.isfile(file)):
            return self._helpers.get(helper)
        self._data.note_module(file)
        return read_code(file)


def _names_in(folder: Path) -> set[str]:
    """The names by which a folder's modules and packages would be imported."""
    entries = list(os.scandir(folder)) if os.access(folder, os.R_OK) and folder.is_dir() else []
    modules = {entry.name.removesuffix(".py") for entry in entries if entry.name.endswith(".py")}
    return modules | {entry.name for entry in entries if entry.is_dir()}


def _top(name: str) -> str:
    return name.partition(".")[0]


def _home(module: types.ModuleType | None) -> set[Path]:
    """The folders in which a top-level module was found."""
    spec = getattr(module, "__spec__", None)
    locations = spec and (spec.submodule_search_locations or [spec.origin] * spec.has_location)
    return {Path(location).parent.resolve() for location in locations or ()}


def _take_out(tops: set[str]) -> dict[str, types.ModuleType]:
    """Remove the agents' modules that have stayed under these top-level names."""
    found = {name: _left.pop(name) for name in [name for name in _left if _top(name) in tops]}
    return {n: sys.modules.pop(n) for n, module in found.items() if sys.modules.get(n) is module}


class _Finder:
    """Serves the agent that is running in this thread."""

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        return None if running.imports is None else running.imports.find(name)
