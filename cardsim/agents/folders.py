"""Which files of a folder are entrants, as in a class where each student hands in an agent."""

import ast
import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.loading import AgentLike, is_folder, resolve
from cardsim.agents.user.sources import Source, syntax_nodes
from cardsim.support.errors import CardsimError

_MAKERS = {"agent", "batch_agent", "compiled_agent", "policy_agent", "*"}


def expand_folders(agents: Iterable[AgentLike], base: Path) -> list[tuple[str, AgentLike]]:
    """Each agent with a name to report it by, and each folder's entrants in place of the folder."""
    entries: list[tuple[str, AgentLike]] = []
    for agent in agents:
        if not isinstance(agent, str | os.PathLike):
            entries.append((resolve(agent, base).name, agent))
        elif not (text := os.fspath(agent)) or text in BUILT_IN or not is_folder(base / text):
            entries.append((text, agent))
        else:
            for name, file in _entrants(base / text):
                path = Path(text, file.relative_to(base / text)).as_posix()
                entries.append((name, f"{path}(name={name!r})"))
    return entries


def _entrants(folder: Path) -> list[tuple[str, Path]]:
    """Its own files or, if it has no agent file, those of its subfolders. The rest are listed."""
    own = _Listing(folder)
    subfolders = [] if own.agent_files else [_Listing(p) for p in own.entries if _is_students(p)]
    entrants = [entrant for listing in subfolders for entrant in listing.as_one_students()]
    if not entrants:
        subfolders, entrants = [], [(file.stem, file) for file in own.as_a_class()]
    entered = {file for _, file in entrants} | {listing.folder for listing in subfolders}
    left = [note for listing in (own, *subfolders) for note in listing.left_out(entered, folder)]
    listed = f"Not entered from {folder}: {', '.join(left)}."
    if not entrants:
        raise CardsimError(
            f"The folder {folder} has no .py files to enter. Put one agent in each, or in each "
            f"subfolder. {listed * bool(left)}".rstrip()
        )
    if left:
        logging.getLogger("cardsim").warning("%s", listed)
    return entrants


def _is_students(path: Path) -> bool:
    return path.is_dir() and not path.name.startswith("_")


class _Listing:
    """One folder's Python files, read but not run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        names = (name for name in sorted(os.listdir(folder)) if name != "__pycache__")
        self.entries = [folder / name for name in names if not name.startswith(".")]
        self._code = [p for p in self.entries if p.suffix.lower() == ".py" and p.name[0] != "_"]
        read = {file: _read(file) for file in self._code}
        broken = [file for file in self._code if read[file][0] is None]
        self._makers = [file for file in self._code if _MAKERS & (read[file][0] or set())]
        self._loaders = [file for file in self._code if "load_agent" in (read[file][0] or ())]
        """These may hold a variant of another agent, or be scripts that try one."""
        self._of_agents = {helper for file in self._makers + broken for helper in read[file][1]}
        self._helpers = self._of_agents.union(*(read[file][1] for file in self._loaders))
        self.agent_files = self._makers + [file for file in broken if not self._is_helper(file)]

    def _is_helper(self, path: Path) -> bool:
        return (path.name if path.is_dir() else path.name.removesuffix(".py")) in self._helpers

    def as_a_class(self) -> list[Path]:
        """Each file is a student's. One with an agent stays, even if another student imports it."""
        with_agents = self._makers + self._loaders
        return [file for file in self._code if file in with_agents or not self._is_helper(file)]

    def as_one_students(self) -> list[tuple[str, Path]]:
        """The student's agent, named after the folder. Failing that, what was meant as one."""
        unimported = [file for file in self._makers if file.stem not in self._of_agents]
        files = unimported or self.agent_files or self._loaders or self._code
        name = self.folder.name
        return [(f"{name}/{file.stem}" if files[1:] else name, file) for file in files]

    def left_out(self, entered: set[Path], top: Path) -> Iterator[str]:
        if not self.entries and self.folder != top:
            yield f"{self.folder.name}/ (empty)"
        for path in (path for path in self.entries if path not in entered):
            name = path.relative_to(top).as_posix() + "/" * path.is_dir()
            yield f"{name} (a helper)" if self._is_helper(path) else name


def _read(file: Path) -> tuple[set[str] | None, set[str]]:
    """The names that a file may take from cardsim, or None if it is broken; and its helpers."""
    try:
        source = Source.read(file)
    except CardsimError:
        return None, set()
    nodes = syntax_nodes(source.text)
    used = {node.attr for node in nodes or () if isinstance(node, ast.Attribute)}
    for node in nodes or ():
        if isinstance(node, ast.ImportFrom) and node.module == "cardsim":
            used |= {alias.name for alias in node.names}
    helpers = {helper.partition("/")[0] for helper, _ in source.helpers}
    return None if nodes is None else used, helpers
