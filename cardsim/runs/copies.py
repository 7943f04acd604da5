"""The copies of its agents' code that a run's folder keeps, so that its games outlive an edit."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cardsim.agents.user.files import FileOrigin
from cardsim.agents.user.sources import Source
from cardsim.runs.plan import Stored
from cardsim.runs.record import CellRecord
from cardsim.runs.store import FORMAT, RunFolder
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


def keep_copies(folder: RunFolder, records: Sequence[CellRecord]) -> None:
    for place, source in dict(_sources(folder, records)).items():
        if not place.exists():
            code = {"text": source.text, "helpers": dict(source.helpers)}
            copy = {"format": FORMAT, "path": source.path, "workdir": os.getcwd()} | code
            write_whole(place, json.dumps(copy, indent=1).encode())


def _sources(folder: RunFolder, records: Sequence[CellRecord]) -> Iterator[tuple[Path, Source]]:
    for record in records:
        for entrant, agent in zip(record.cell.entrants, record.agents or (), strict=False):
            if isinstance(agent._origin, FileOrigin):
                source = agent._origin.file.source
                yield _place(folder, source.path, entrant.digest), source


def read_copy(folder: RunFolder, home: Path, digest: str, path: Path) -> Source:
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
    if copy is None:
        return replace(Source.read(workdir / path), workdir=str(workdir))
    location, helpers = str((workdir / path).resolve()), tuple(sorted(copy.helpers.items()))
    return Source(copy.path, location, copy.text, helpers, str(workdir))
