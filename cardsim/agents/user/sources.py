"""Users' agent files: reading, running and shipping them."""

import ast
import contextlib
import hashlib
import importlib.util
import linecache
import os
import sys
import types
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path

from cardsim.agents.failures import is_ctrl_c, summary, user_frames
from cardsim.agents.interface import Agent
from cardsim.agents.user.decorators import agent
from cardsim.support.errors import AgentError, CardsimError, unknown
from cardsim.support.files import read_bytes, read_text


@dataclass(frozen=True)
class Source:
    """An agent file's text and that of the files beside it that it imports, fit to send away."""

    path: str
    location: str
    """The path made absolute."""
    text: str
    helpers: tuple[tuple[str, str], ...]

    @classmethod
    def read(cls, path: Path) -> "Source":
        text = _read_code(path)
        helpers: dict[str, str] = {}
        waiting = [text]
        while waiting:
            for name in _imports(waiting.pop()) - helpers.keys() - {path.stem}:
                if (beside := path.with_name(f"{name}.py")).is_file():
                    helpers[name] = _read_code(beside)
                    waiting.append(helpers[name])
        return cls(path.as_posix(), str(path.resolve()), text, tuple(sorted(helpers.items())))

    def digest(self) -> str:
        return hashlib.sha256(repr((self.text, self.helpers)).encode()).hexdigest()

    def module(self, fresh: bool = False) -> types.ModuleType:
        """Run the file, once in each process unless `fresh`."""
        name = "cardsim_file_" + hashlib.sha256(repr(self).encode()).hexdigest()[:16]
        if name in sys.modules and not fresh:
            return sys.modules[name]
        module = sys.modules[name] = types.ModuleType(name)
        _HELPERS.offer(Path(self.location).parent, dict(self.helpers))
        try:
            _run(self.text, self.location, module)
        except BaseException as error:
            del sys.modules[name]
            if is_ctrl_c(error):
                raise
            raise AgentError(
                f"{self.path} doesn't load: {summary(error)}. Mend the file.{user_frames(error)}"
            ) from None
        return module

    def agent_names(self) -> list[str]:
        """The file's own agents, each under the first name that it has."""
        module = self.module()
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
                f"{self.path} has no agent. Put @cardsim.agent above its function. "
                "In a folder of agents, start a helper file's name with _."
            )
        return own or names


def _run(text: str, location: str, module: types.ModuleType) -> None:
    module.__file__ = location
    linecache.cache[location] = (0, None, text.splitlines(True), location)
    exec(compile(text, location, "exec", dont_inherit=True), vars(module))


class _Helpers:
    """Imports the files beside agents from their texts, so that a worker needs no shared disk."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[str, str]] = {}

    def offer(self, folder: Path, texts: dict[str, str]) -> None:
        files = {name: (text, str(folder / f"{name}.py")) for name, text in texts.items()}
        # A helper of the same name may have come from another folder, or been edited since.
        # Then all are run anew, as the others may hold on to what it defined.
        if any(self._files.get(name, file) != file for name, file in files.items()):
            for name in files:
                sys.modules.pop(name, None)
        self._files |= files
        if files and self not in sys.meta_path:
            sys.meta_path.append(self)

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        if fullname not in self._files:
            return None
        return importlib.util.spec_from_loader(fullname, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        _run(*self._files[module.__name__], module)


_HELPERS = _Helpers()


@dataclass(frozen=True)
class FileOrigin:
    """The origin of an agent that a file defines."""

    source: Source
    name: str

    def load(self, fresh: bool = False) -> Agent:
        names = vars(self.source.module(fresh))
        if not callable(names.get(self.name)):
            known = [name for name, value in names.items() if callable(value) and name[0] != "_"]
            error = unknown("agent", self.name, known or ["a function with @cardsim.agent"])
            raise AgentError(f"{self.source.path}: {error}")
        found = names[self.name]
        try:
            made = found._copy() if isinstance(found, Agent) else agent(found)
        except CardsimError as error:
            raise AgentError(f"{self.source.path}: {error}") from None
        made._origin = self
        return made

    def digest(self) -> str:
        return self.source.digest()

    def __str__(self) -> str:
        return f"{self.source.path}:{self.name}"


def _read_code(path: Path) -> str:
    """A file that is there but can't be read is its author's fault, and not the caller's."""
    try:
        return read_text(path)
    except CardsimError as error:
        if not os.path.isfile(path):
            raise
        with contextlib.suppress(SyntaxError, ValueError, LookupError):
            return importlib.util.decode_source(read_bytes(path))  # It may declare its coding.
        raise AgentError(str(error)) from None


def _imports(text: str) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names - {"cardsim"}
