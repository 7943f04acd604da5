"""Running an agent's file, and running it again in a worker."""

import hashlib
import sys
import types
import uuid
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim.agents.failures import is_our_stop, summary, user_frames
from cardsim.agents.identity import changed_files
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import DataFiles
from cardsim.agents.isolation.environment import LOCK, Environment, an_agent_is_running
from cardsim.agents.isolation.generators import generators_restored, read_generators
from cardsim.agents.isolation.imports import FILE_PREFIX, Imports, compile_text
from cardsim.agents.user.decorators import agent
from cardsim.agents.user.packing import pack, unpack
from cardsim.agents.user.sources import Source
from cardsim.support.errors import AgentError, CardsimError, unknown
from cardsim.support.notices import Notice, warn_once

_alive: "weakref.WeakValueDictionary[str, LoadedFile]" = weakref.WeakValueDictionary()
_recent: dict[Source, "LoadedFile"] = {}


def load_file(source: Source) -> "LoadedFile":
    """Run a file, unless it has been run since `forget_files`."""
    file = _recent.get(source)
    if file is None:
        file = _recent[source] = LoadedFile(source)
        file.is_unseeded = _draws_unseeded(file)
    file.data.share_with_running_agents()
    return file


def _draws_unseeded(file: "LoadedFile") -> bool:
    """Whether what it drew from the global generators as it loaded will be different next time.

    Seeding moves a generator too. So a file that may have seeded them is run once more: if it has,
    they end where they did.
    """
    source = file.source
    may_seed = any("seed" in text for text in (source.text, *dict(source.helpers).values()))
    if not (file.moved_generators and may_seed):
        return file.moved_generators
    with generators_restored():
        again = LoadedFile(source)
    sys.modules[file.module.__name__] = file.module
    return again.moved_generators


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
        self.is_unseeded = False
        with self.environment.active(loading=True):
            generators = read_generators()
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
            self.moved_generators = read_generators() != generators
        self.data_at_loading = self.data.digests()
        _alive[self._token] = self

    def __reduce__(self) -> tuple[Any, ...]:
        shared = pack(self._imports.shared) if self._imports.shared else b""
        found = self.data_at_loading, self.is_unseeded
        return _load_again, (self.source, self._token, shared, *found)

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


def _load_again(
    source: Source, token: str, shared: bytes, data: dict[str, str], is_unseeded: bool
) -> LoadedFile:
    """The same file in another process, where other data may make it another agent."""
    if known := _alive.get(token):
        return known
    file = LoadedFile(source, token, shared)
    file.is_unseeded = is_unseeded
    read_twice = data.keys() & file.data_at_loading.keys()
    for path in sorted(read_twice.intersection(changed_files(data, file.data_at_loading))):
        text = (
            f"In another process this file read other contents in {path} than at first. "
            "If its moves depend on that, these figures are not of one agent. Load it again, "
            "change no data during a run, and give every machine the same files."
        )
        warn_once(Notice(source.location, 1, text))
    return file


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
        made._origin, made._is_unseeded = self, made._is_unseeded or self.file.is_unseeded
        return made

    def __str__(self) -> str:
        return f"{self.file.source.path}:{self.name}"


def file_of(agent: Agent) -> LoadedFile | None:
    """The file that an agent was loaded from, if any."""
    return agent._origin.file if isinstance(agent._origin, FileOrigin) else None
