"""Running an agent's file, and running it again in a worker."""

import hashlib
import os
import sys
import types
import uuid
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim.agents import lookout
from cardsim.agents.failures import is_our_stop, summary, user_frames
from cardsim.agents.identity import changed_files
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import DataFiles
from cardsim.agents.isolation.environment import LOCK, Environment, an_agent_is_running
from cardsim.agents.isolation.imports import FILE_PREFIX, Imports, compile_text
from cardsim.agents.isolation.seeding import GENERATORS, generators_restored, seed_generators
from cardsim.agents.user.decorators import agent
from cardsim.agents.user.packing import pack, unpack
from cardsim.agents.user.sources import Source
from cardsim.support.errors import AgentError, CardsimError, unknown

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


def file_of(agent: Agent) -> LoadedFile | None:
    """The file that an agent was loaded from, if any."""
    return agent._origin.file if isinstance(agent._origin, FileOrigin) else None
