"""Reading an agent's file and its helpers, running it, and running it again in a worker."""

import ast
import hashlib
import os
import sys
import types
import uuid
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim.agents import lookout
from cardsim.agents.failures import is_our_stop, summary, user_frames
from cardsim.agents.identity import changed_files
from cardsim.agents.interface import Agent, _restore
from cardsim.agents.isolation.data_files import DataFiles
from cardsim.agents.isolation.environment import (
    GENERATORS,
    LOCK,
    Environment,
    an_agent_is_running,
    generators_restored,
    seed_generators,
)
from cardsim.agents.isolation.imports import FILE_PREFIX, Imports, compile_text, read_code
from cardsim.agents.user.decorators import agent
from cardsim.agents.user.processes import pack, unpack
from cardsim.support.errors import AgentError, CardsimError, unknown
from cardsim.support.installed import is_installed_module


@dataclass(frozen=True)
class Source:
    """All the code of one agent file, fit to be sent to a worker or stored with a run."""

    path: str
    location: str
    """The path made absolute."""
    text: str
    helpers: tuple[tuple[str, str], ...]
    """Each one's text, under its path from the agent's folder without `.py`, as in `lib/tuning`."""
    workdir: str | None = None
    """The folder to run in, if it is not the current one."""

    @classmethod
    def read(cls, path: Path) -> "Source":
        def beside(helper: str) -> str | None:
            file = path.parent / f"{helper}.py"
            is_foreign = "/" in helper and is_installed_module(helper.partition("/")[0])
            return read_code(file) if os.path.isfile(file) and not is_foreign else None

        text = read_code(path)
        return cls(path.as_posix(), str(path.resolve()), text, _helpers(text, path.stem, beside))

    def digest(self) -> str:
        return hashlib.sha256(repr((self.text, self.helpers)).encode()).hexdigest()


def _helpers(
    text: str, own_name: str, find: Callable[[str], str | None]
) -> tuple[tuple[str, str], ...]:
    """Follow a file's imports, and theirs in turn, as far as `find` has their texts."""
    found: dict[str, str] = {}
    waiting, tried = [(own_name, text)], {own_name}
    while waiting:
        for module in set(_imports(*waiting.pop())) - tried:
            tried.add(module)
            for helper in (module, f"{module}/__init__"):
                if (code := find(helper)) is not None:
                    found[helper] = code
                    waiting.append((helper, code))
                    break
    return tuple(sorted(found.items()))


def _imports(helper: str, text: str) -> Iterator[str]:
    """The path of each module that a file may import, and of the packages above it."""
    for node in syntax_nodes(text) or ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = []
            if isinstance(node, ast.ImportFrom):
                start = helper.split("/")[: -node.level] if node.level else []
                start += node.module.split(".") if node.module else []
            for parts in (start + alias.name.split(".") for alias in node.names):
                if parts[0] not in sys.stdlib_module_names and parts[0] != "cardsim":
                    yield from ("/".join(parts[: n + 1]) for n in range(len(parts)))


def syntax_nodes(text: str) -> list[ast.AST] | None:
    """Every node of a file's syntax tree; None if it doesn't parse."""
    try:
        return list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


_alive: "weakref.WeakValueDictionary[str, LoadedFile]" = weakref.WeakValueDictionary()
_recent: dict[Source, "LoadedFile"] = {}


def load_file(source: Source) -> "LoadedFile":
    """Run a file, unless it has been run since `forget_files`."""
    file = _recent.get(source)
    if file is None:
        file = _recent[source] = LoadedFile(source)
    helpers = [file.data.folder / f"{helper}.py" for helper, _ in source.helpers]
    file.data.share_with_running_agents([Path(source.location), *helpers])
    return file


def forget_files() -> None:
    """Have files run afresh from now on, as their data may have changed. Each run starts so.

    An agent that loads another for each of its moves goes on getting the same one.
    """
    if not an_agent_is_running():
        _recent.clear()


class LoadedFile:
    """One running of an agent's file, with the modules and the data that it has read."""

    def __init__(self, source: Source, token: str | None = None, shared: bytes = b"") -> None:
        """In a worker, `shared` has the values of the helpers that the user imported too."""
        self.source, self._token = source, token or uuid.uuid4().hex
        name = FILE_PREFIX + hashlib.sha256(repr(source).encode()).hexdigest()[:16]
        self.module = sys.modules[name] = types.ModuleType(name)
        self.module.__file__, folder = source.location, Path(source.location).parent
        self.data = DataFiles(folder)
        with LOCK:
            self._imports = Imports(self.module, folder, dict(source.helpers), self.data)
        self.environment = Environment(self._imports, source.workdir, self.data)
        with (
            self.environment.active(loading=True),
            generators_restored(),
            lookout.watching(lambda: lookout.Activity(source.path, self._token, source.path)),
        ):
            seed_generators(GENERATORS, 0)
            try:
                if shared:
                    unpack(shared)
                exec(compile_text(source.text, source.location), vars(self.module))
            except BaseException as error:
                sys.modules.pop(name, None)
                if is_our_stop(error):
                    raise
                raise AgentError(
                    f"{source.path} doesn't load: {summary(error)}. Mend the file."
                    f"{user_frames(error)}"
                ) from None
        self.data_at_loading = self.data.digests()
        _alive[self._token] = self

    def __reduce__(self) -> tuple[Any, ...]:
        shared = pack(self._imports.shared) if self._imports.shared else b""
        if self.data.outdated:
            raise _other_data(self.source, os.path.basename(min(self.data.outdated)))
        return _load_again, (self.source, self._token, shared, self.data_at_loading)

    def agent_names(self) -> list[str]:
        """The file's own agents, each under the first name that it has."""
        module = self.module
        found = {
            id(value): name
            for name, value in reversed(vars(module).items())
            if isinstance(value, Agent) and not name.startswith("_")
        }
        names = list(reversed(found.values()))
        own = [
            name
            for name in names
            if any(
                hook.__module__ == module.__name__ for hook in vars(module)[name]._hooks.values()
            )
        ]
        if not names:
            raise AgentError(
                f"{self.source.path} has no agent. Put @cardsim.agent above its function. "
                "In a folder of agents, start a helper file's name with _."
            )
        return own or names


def _load_again(source: Source, token: str, shared: bytes, data: dict[str, str]) -> LoadedFile:
    """The same file in another process, where other data would make it another agent."""
    if known := _alive.get(token):
        return known
    file = LoadedFile(source, token, shared)
    read_twice = data.keys() & file.data_at_loading.keys()
    if changed := read_twice.intersection(changed_files(data, file.data_at_loading)):
        del _alive[token]
        raise _other_data(source, min(changed))
    return file


def _other_data(source: Source, name: str) -> CardsimError:
    return CardsimError(
        f"{name} has changed since {source.path} read it, so a worker would get another agent. "
        "Load the agent again, leave its data alone during a run, and give every machine the "
        "same files."
    )


@dataclass(frozen=True)
class FileOrigin:
    """The origin of an agent that a file defines."""

    file: LoadedFile
    name: str

    def load(self) -> Agent:
        names = vars(self.file.module)
        if not callable(names.get(self.name)):
            known = [name for name, value in names.items() if callable(value) and name[0] != "_"]
            error = unknown("agent", self.name, known or ["a function with @cardsim.agent"])
            raise AgentError(f"{self.file.source.path}: {error}")
        found = names[self.name]
        try:
            made = found._copy() if isinstance(found, Agent) else agent(found)
        except CardsimError as error:
            raise AgentError(f"{self.file.source.path}: {error}") from None
        if not isinstance(made._origin, FileOrigin):  # One from another file keeps that file's.
            made._environment = self.file.environment
        made._origin = self
        return made

    def __str__(self) -> str:
        return f"{self.file.source.path}:{self.name}"


def with_its_latest_memory(agent: Agent) -> Agent:
    """An agent that reads a file that it also writes, as it would be in the next run."""
    if not ((file := file_of(agent)) and file.data.reads_what_it_writes):
        return agent
    return _restore(FileOrigin(LoadedFile(file.source), agent._origin.name), agent._changes())


def file_of(agent: Agent) -> LoadedFile | None:
    """The file that an agent was loaded from, if any."""
    return agent._origin.file if isinstance(agent._origin, FileOrigin) else None
