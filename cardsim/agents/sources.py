"""Users' agent files: reading, running and shipping them."""

import ast
import atexit
import hashlib
import linecache
import shutil
import sys
import tempfile
import traceback
import types
from dataclasses import dataclass
from pathlib import Path

from cardsim.agents.base import Agent
from cardsim.agents.decorators import agent
from cardsim.engine.jit import PACKAGE
from cardsim.errors import AgentError, CardsimError, unknown
from cardsim.files import read_text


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
        text = read_text(path)
        helpers: dict[str, str] = {}
        waiting = [text]
        while waiting:
            for name in _imports(waiting.pop()) - helpers.keys() - {path.stem}:
                if (beside := path.with_name(f"{name}.py")).is_file():
                    helpers[name] = read_text(beside)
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
        module.__file__ = self.location
        linecache.cache[self.location] = (0, None, self.text.splitlines(True), self.location)
        try:
            self._offer_helpers()
            exec(compile(self.text, self.location, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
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
            raise AgentError(f"{self.path} has no agent. Put @cardsim.agent above its function.")
        return own or names

    def _offer_helpers(self) -> None:
        folder = Path(self.location).parent
        files = {folder / f"{name}.py": text for name, text in self.helpers}
        if not all(file.is_file() and read_text(file) == text for file, text in files.items()):
            folder = Path(tempfile.mkdtemp(prefix="cardsim-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            for file, text in files.items():
                (folder / file.name).write_text(text, "utf-8")
        if files:
            # A helper of the same name may have come from another folder, or been edited since.
            for name, text in self.helpers:
                if _helper_texts.get(name, text) != text:
                    sys.modules.pop(name, None)
                _helper_texts[name] = text
            sys.path[:] = [entry for entry in sys.path if entry not in _helper_folders]
            _helper_folders[:] = dict.fromkeys([str(folder), *_helper_folders])
            sys.path += _helper_folders


_helper_texts: dict[str, str] = {}
_helper_folders: list[str] = []


@dataclass(frozen=True)
class InFile:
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
        made = found._copy() if isinstance(found, Agent) else agent(found)
        made._origin = self
        return made

    def digest(self) -> str:
        return self.source.digest()

    def __str__(self) -> str:
        return f"{self.source.path}:{self.name}"


def _imports(text: str) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names


def summary(error: BaseException) -> str:
    """An exception on one line."""
    text = " ".join(str(error).split())[:300].rstrip(".")
    if isinstance(error, CardsimError):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def user_frames(error: BaseException) -> str:
    """The lines of a traceback that lie outside cardsim, each after a line break."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(("<frozen", str(PACKAGE / "_")[:-1]))
    ]
    return "".join(f"\n{lines.rstrip()}" for lines in traceback.format_list(frames[-20:]))
