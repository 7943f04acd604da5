"""Which files of a folder are entrants, as in a class where each student hands in an agent."""

import ast
import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from cardsim.agents.tips.strategy import FILE_NAME, has_tips
from cardsim.agents.user.sources import Source, syntax_nodes
from cardsim.support.errors import CardsimError

_MAKERS = {"agent", "batch_agent", "compiled_agent", "policy_agent", "*"}
_LITTER = ("__pycache__", "__MACOSX", "node_modules")
_MOST_FOLDERS = 1000
"""Of one student's, that are searched."""
_HELPER = "Imported by an agent, so there is nothing to do."
_OTHER = "Not Python code. An agent may read it as data."
_BY_SUFFIX = {
    ".toml": "No list of tips in it. An agent may read it as data.",
    ".ipynb": "A notebook. Save its agent in a .py file.",
    **dict.fromkeys(
        (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"),
        "An archive. Unpack it into a folder with the student's name.",
    ),
}


def entrants_in(folder: Path) -> list[tuple[str, Path]]:
    """Its own files or, if it has no agent file, those of its students. The rest are listed."""
    own = _Listing(folder)
    students = [] if own.agent_files else [_Student(path) for path in own.subfolders]
    entrants = [entrant for student in students for entrant in student.entrants()]
    if not entrants:
        entrants = [(_name_of(file), file) for file in own.files_of_a_class()]
        students = [] if entrants else students
    listings = [own, *(listing for student in students for listing in student.listings)]
    seen = {file for _, file in entrants} | {listing.folder for listing in listings}
    left_out = _by_advice(note for listing in listings for note in listing.left_out(seen, folder))
    lines = [
        f"{', '.join(_shown(path, folder) for path in paths)}: {advice}"
        for advice, paths in left_out.items()
    ]
    listed = "\n  ".join([f"Not entered from {folder}:", *lines]) if lines else ""
    if not entrants:
        raise CardsimError(
            f"The folder {folder} has no .py files or strategies to enter. Put one agent in each, "
            f"or in each subfolder. {listed}".rstrip()
        )
    if listed:
        logging.getLogger("cardsim").warning("%s", listed)
    return entrants


def _name_of(file: Path) -> str:
    return file.resolve().parent.name if file.name.casefold() == FILE_NAME else file.stem


def _by_advice(notes: Iterable[tuple[Path, str]]) -> dict[str, list[Path]]:
    paths: dict[str, list[Path]] = {}
    for path, advice in notes:
        paths.setdefault(advice, []).append(path)
    return dict(sorted(paths.items(), key=lambda item: item[0] in (_HELPER, _OTHER)))


def _shown(path: Path, top: Path) -> str:
    name = path.relative_to(top).as_posix()
    return f"{name}/" if path.is_dir() else name


class _Student:
    """One student's folder, searched on each branch down to the first folder with an agent file."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.listings = folder, [_Listing(folder)]
        for listing in self.listings:  # The list grows, a level at a time.
            if not listing.agent_files:
                deeper = [path for path in listing.subfolders if not path.is_symlink()]
                self.listings += map(_Listing, deeper[: _MOST_FOLDERS - len(self.listings)])

    def entrants(self) -> list[tuple[str, Path]]:
        """The student's agent, named after the folder. Failing that, what was meant as one."""
        files = [file for listing in self.listings for file in listing.agents_of_one_student()]
        for listing in self.listings:
            files = files or listing.files_meant_as_agents()
        if len(files) == 1:
            return [(self._folder.name, files[0])]
        top = self._folder.parent
        return [(file.relative_to(top).with_suffix("").as_posix(), file) for file in files]


class _Listing:
    """One folder's Python files and strategies, read but not run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        names = (name for name in sorted(os.listdir(folder)) if name not in _LITTER)
        self._entries = [folder / name for name in names if not name.startswith(".")]
        shown = [path for path in self._entries if not path.name.startswith("_")]
        self.subfolders = [p for p in shown if p.is_dir() and not (p / "pyvenv.cfg").exists()]
        self._code = [path for path in shown if path.suffix.lower() == ".py" or has_tips(path)]
        read = {file: _read(file) for file in self._code}
        self._broken = [file for file in self._code if read[file][0] is None]
        self._makers = [file for file in self._code if _MAKERS & (read[file][0] or set())]
        self._loaders = [file for file in self._code if "load_agent" in (read[file][0] or ())]
        """These may hold a variant of another agent, or be scripts that try one."""
        self._of_agents = {name for file in self._makers + self._broken for name in read[file][1]}
        self._helpers = self._of_agents.union(*(read[file][1] for file in self._loaders))
        self.agent_files = self._makers + [f for f in self._broken if not self._is_helper(f)]

    def _is_helper(self, path: Path) -> bool:
        return (path.name if path.is_dir() else path.name.removesuffix(".py")) in self._helpers

    def files_of_a_class(self) -> list[Path]:
        """Each file is a student's. One with an agent stays, even if another student imports it."""
        with_agents = self._makers + self._loaders
        return [file for file in self._code if file in with_agents or not self._is_helper(file)]

    def agents_of_one_student(self) -> list[Path]:
        """The files with an agent that no other agent here imports."""
        unimported = [file for file in self._makers if file.stem not in self._of_agents]
        return unimported or self.agent_files

    def files_meant_as_agents(self) -> list[Path]:
        return self._loaders or self._code

    def left_out(self, seen: set[Path], top: Path) -> Iterator[tuple[Path, str]]:
        """What is neither entered nor searched, each with what to do about it."""
        if not self._entries and self.folder != top:
            yield self.folder, "Empty. Put an agent's .py file there."
        for path in self._entries:
            if path not in seen:
                yield path, self._advice(path)

    def _advice(self, path: Path) -> str:
        suffixes = [suffix.lower() for suffix in path.suffixes]
        if self._is_helper(path):
            return _HELPER
        if path in self.subfolders:
            return "Not searched, as it lies beside an agent. To enter one from it, name its file."
        if path.is_dir() or not suffixes:
            return _OTHER
        if path in self._broken:
            return "Not valid Python. Mend it, if it was meant as an agent."
        if suffixes[-1] == ".py" and path.name.startswith("_"):
            return "The name starts with _. Rename it, if it was meant as an agent."
        if suffixes[-1] == ".py":
            return "No agent in it. Put @cardsim.agent above a function, if it was meant as one."
        if ".py" in suffixes:
            return "Rename it, so that it ends in .py."
        return _BY_SUFFIX.get(suffixes[-1], _OTHER)


def _read(file: Path) -> tuple[set[str] | None, set[str]]:
    """The names that a file may take from cardsim, or None if it is broken; and its helpers."""
    if file.suffix.lower() == ".toml":
        return {"agent"}, set()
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
