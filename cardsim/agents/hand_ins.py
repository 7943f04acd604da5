"""Which agents a folder enters, as in a class where each student hands in one.

Each file and each subfolder at the top is one hand-in, under its own name. A subfolder enters the
agent file that lies nearest its top. Whatever is not entered is listed with the reason.
"""

import ast
import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from cardsim.agents.tips.strategy import FILE_NAME
from cardsim.agents.user.files import Source, syntax_nodes
from cardsim.support.errors import CardsimError
from cardsim.support.files import plain_keys, read_toml
from cardsim.support.text import listing

_MAKERS = {"agent", "batch_agent", "compiled_agent", "policy_agent", "*"}
_LITTER = ("__pycache__", "__MACOSX", "node_modules", "desktop.ini", "Thumbs.db")
_MOST_FOLDERS = 1000
"""Of one student's, that are searched."""
_BY_SUFFIX = {
    ".py": "It has no agent. Put @cardsim.agent above its function.",
    ".toml": "It has no list of tips.",
    ".ipynb": "It is a notebook. Save its agent in a .py file.",
    **dict.fromkeys(
        (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"),
        "It is an archive. Unpack it into a folder with the student's name.",
    ),
}


class HandIns:
    """A folder's agent files with their names, and the reason for each thing that is left out."""

    def __init__(self, folder: Path) -> None:
        self._folder, top = folder, _Listing(folder)
        self.entered: list[tuple[str, Path]] = []
        self.not_entered: dict[str, str] = {}
        unnamed = None
        for path in top.entries:
            if path in top.agent_files and path.name.casefold() == FILE_NAME:
                unnamed = path
                self.entered.append((folder.resolve().name, path))
            elif path in top.agent_files + top.variants:
                self.entered.append((path.stem, path))
            elif top.is_helper(path):
                continue
            elif path in top.subfolders:
                self._enter_subfolder(path)
            else:
                self._leave_out(path, _why_no_agent(path) or "It is no .py or .toml file.")
        if unnamed and len(self.entered) > 1:
            message = "%s has no name of its own, so it is entered as %s. Rename it if need be."
            logging.getLogger("cardsim").warning(message, unnamed, folder.resolve().name)
        if not self.entered:
            reasons = "".join(f"\n  {path}: {reason}" for path, reason in self.not_entered.items())
            raise CardsimError(
                f"The folder {folder} has no .py files or strategies to enter. Put one agent in "
                f"each, or in each subfolder.{reasons}"
            )

    def _enter_subfolder(self, folder: Path) -> None:
        levels = list(_levels(folder))
        by_level = [[file for each in level for file in each.main_files()] for level in levels]
        nearest = next(filter(None, by_level), [])
        usual = (FILE_NAME, "agent.py", f"{folder.name}.py", f"{folder.name}.toml")
        named = [file for file in nearest if file.name.casefold() in map(str.casefold, usual)]
        if len(chosen := named or nearest) > 1:
            names = listing([file.relative_to(folder).as_posix() for file in chosen], most=5)
            names_for = {".py": "agent.py", ".toml": FILE_NAME}
            better = listing(sorted({names_for[file.suffix.lower()] for file in chosen}), "or")
            advice = "Keep one." if named else f"Keep one, or call it {better}."
            self._leave_out(folder, f"It has several agents: {names}. {advice}")
            return
        found = [(path, each) for level in levels for each in level for path in each.entries]
        reasons = {}
        for path, each in found:
            if path in each.agent_files + each.variants:
                entered = chosen[0].relative_to(folder).as_posix()
                reasons[path] = f"{folder.name} enters one agent, which is {entered}."
            elif reason := _why_no_agent(path):
                reasons[path] = reason
            if path in chosen or each.is_helper(path):
                reasons.pop(path, None)
        self.entered += [(folder.name, file) for file in chosen]
        if not (chosen or reasons):
            reasons[folder] = "It has no .py or .toml file." if found else "It is empty."
        for path, reason in reasons.items():
            self._leave_out(path, reason)

    def _leave_out(self, path: Path, reason: str) -> None:
        self.not_entered[
            Path(self._folder.resolve().name, path.relative_to(self._folder)).as_posix()
        ] = reason


def log_not_entered(not_entered: Mapping[str, str]) -> None:
    """For a command that has no result to list them in."""
    for path, reason in not_entered.items():
        logging.getLogger("cardsim").warning("Not entered: %s. %s", path, reason)


def _why_no_agent(path: Path) -> str | None:
    """The reason, for a file or folder that may have been meant as an agent."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if path.name.startswith("_"):
        return "Its name starts with _."
    if path.is_dir() or not suffixes:
        return None
    if suffixes[-1] not in _BY_SUFFIX and (meant := {".py", ".toml"}.intersection(suffixes)):
        return f"Rename it, so that it ends in {meant.pop()}."
    return _BY_SUFFIX.get(suffixes[-1])


def _levels(folder: Path) -> Iterator[list["_Listing"]]:
    """A folder, then its subfolders, and so on. Packages of helpers are left out."""
    folders, allowed = [folder], _MOST_FOLDERS
    while folders:
        yield (level := [_Listing(each) for each in folders])
        allowed -= len(level)
        deeper = (path for each in level for path in each.subfolders if not each.is_helper(path))
        folders = [path for path in deeper if not path.is_symlink()][:allowed]


class _Listing:
    """One folder's Python files and strategies, read but not run."""

    def __init__(self, folder: Path) -> None:
        names = (name for name in sorted(os.listdir(folder)) if name not in _LITTER)
        paths = (folder / name for name in names if not name.startswith("."))
        self.entries = [path for path in paths if not (path / "pyvenv.cfg").exists()]
        shown = [path for path in self.entries if not path.name.startswith("_")]
        self.subfolders = [path for path in shown if path.is_dir()]
        read = {
            p: _read(p) for p in shown if p.suffix.lower() in (".py", ".toml") and not p.is_dir()
        }
        makers = [file for file, (used, _) in read.items() if used and used & _MAKERS]
        broken = [file for file, (used, _) in read.items() if used is None]
        self.variants = [
            file
            for file, (used, _) in read.items()
            if used and "load_agent" in used
            if file not in makers
        ]
        """These load or import another agent, and give it a name."""
        self._of_agents = {name for file in makers + broken for name in read[file][1]}
        self._helpers = self._of_agents.union(*(read[file][1] for file in self.variants))
        self.agent_files = makers + [file for file in broken if not self.is_helper(file)]
        """A file that can't be read counts, so that it fails with its true reason."""

    def is_helper(self, path: Path) -> bool:
        return path.name.removesuffix(".py") in self._helpers

    def main_files(self) -> list[Path]:
        """As one student's: the agents that no other agent here imports."""
        unimported = [file for file in self.agent_files if file.stem not in self._of_agents]
        return sorted(unimported or self.agent_files or self.variants)


def _read(file: Path) -> tuple[set[str] | None, set[str]]:
    """The names that a file may take from cardsim, or None if it is broken; and its helpers."""
    try:
        if file.suffix.lower() == ".toml":
            is_a_strategy = file.name.casefold() == FILE_NAME or "tips" in plain_keys(
                read_toml(file)
            )
            return {"agent"} if is_a_strategy else set(), set()
        source = Source.read(file)
    except CardsimError:
        return None, set()
    used, helpers = _names_used(source.text), {name.partition("/")[0] for name, _ in source.helpers}
    if used is None or used & _MAKERS:
        return used, helpers
    imports_one = any(_MAKERS & (_names_used(text) or set()) for _, text in source.helpers)
    is_a_variant = ("load_agent" in used or imports_one) and any(
        isinstance(node, ast.Assign)
        or (isinstance(node, ast.ImportFrom) and node.module in helpers)
        for node in ast.parse(source.text).body
    )
    return {"load_agent"} if is_a_variant else set(), helpers


def _names_used(text: str) -> set[str] | None:
    if (nodes := syntax_nodes(text)) is None:
        return None
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "cardsim":
            used |= {alias.name for alias in node.names}
    return used
