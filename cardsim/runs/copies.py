"""The copies of its agents' code that a run's folder keeps, so that its games outlive an edit."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cardsim.agents.interface import Agent
from cardsim.agents.loading import names_a_python_file, resolve
from cardsim.agents.user.files import FileOrigin
from cardsim.agents.user.sources import Source
from cardsim.runs.plan import Entrant, Stored
from cardsim.runs.store import FORMAT, RunFolder
from cardsim.support.errors import CardsimError
from cardsim.support.files import read_json, write_whole

_MAX_BYTES = 64 << 20


class Copy(Stored):
    format: int
    path: str
    workdir: str
    """The folder that `path` counted from, in full."""
    text: str
    helpers: dict[str, str]


def _place(folder: RunFolder, path: str, digest: str) -> Path:
    name = hashlib.sha256(json.dumps([path, digest]).encode()).hexdigest()[:16]
    return folder.path / "sources" / f"{name}.json"


def keep_copies(folder: RunFolder, seated: Iterable[tuple[Entrant, Agent | None]]) -> None:
    for entrant, agent in seated:
        if agent and isinstance(agent._origin, FileOrigin):
            source = agent._origin.file.source
            if not (place := _place(folder, source.path, entrant.digest)).exists():
                copy = Copy(
                    format=FORMAT,
                    path=source.path,
                    workdir=source.workdir or os.getcwd(),
                    text=source.text,
                    helpers=dict(source.helpers),
                )
                write_whole(place, json.dumps(copy.model_dump(), indent=1).encode())


def load_again(entrant: Entrant, folder: RunFolder, home: Path, latest: bool = False) -> Agent:
    """Load an entrant that has a spec: from the folder's copy or, if `latest`, from its file."""
    assert entrant.spec is not None
    home = home.resolve()
    if names_a_python_file(entrant.spec):
        read = functools.partial(_read, folder, home, entrant.digest, latest)
        return resolve(entrant.spec, Path(), read)
    for base in (home, Path()):  # The folder may have moved without the file of weights.
        with contextlib.suppress(CardsimError, OSError), contextlib.chdir(base):
            return resolve(entrant.spec, Path())
    return resolve(entrant.spec, home)


def _read(folder: RunFolder, home: Path, digest: str, latest: bool, path: Path) -> Source:
    """An entrant's code as the run had it, or else as it is now. It runs as if at its first path.

    That is looked for from `home`, which moves with the folder; from where the run was started; and
    from the current folder.
    """
    place, copy = _place(folder, path.as_posix(), digest), None
    if place.exists():
        try:
            copy = Copy(**read_json(place, "a copy of an agent's code", FORMAT, _MAX_BYTES))
        except ValueError:
            raise folder.damaged(f"sources/{place.name} can't be read") from None
    workdirs = [home, *([Path(copy.workdir)] if copy else []), Path.cwd()]
    found = [each for each in workdirs if os.path.isfile(each / path)]
    workdir = (
        found or [each for each in workdirs if os.path.isdir((each / path).parent)] or [home]
    )[0]
    if copy is None or (latest and found):
        return replace(Source.read(workdir / path), path=path.as_posix(), workdir=str(workdir))
    location, helpers = str((workdir / path).resolve()), tuple(sorted(copy.helpers.items()))
    return Source(copy.path, location, copy.text, helpers, str(workdir))
