"""The text of an agent's file, and of the modules beside it that it imports."""

import ast
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cardsim.agents.isolation.imports import read_code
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
