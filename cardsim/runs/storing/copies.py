"""A folder's copies of its agents' code and weights, so that its games outlive an edit.

A league's folder also keeps their data files, each under its digest.
"""

import atexit
import contextlib
import functools
import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cardsim.agents.builtin.agent import Trained
from cardsim.agents.builtin.network.weights import Weights, released
from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import DataFiles
from cardsim.agents.isolation.environment import Environment
from cardsim.agents.loading import resolve, source_file_in, source_of
from cardsim.agents.user.files import Source, file_of
from cardsim.runs.planning.plan import Entrant
from cardsim.runs.storing.folder import RunFolder
from cardsim.support.errors import CardsimError
from cardsim.support.files import read_bytes, read_json, write_whole
from cardsim.support.stored import Stored

_FORMAT = 1
_MAX_BYTES = 64 << 20
DATA, MAX_DATA_BYTES = "data", 50 << 20
"""The folder of the data files, and the most that is copied for one agent."""


class Copy(Stored):
    format: int
    path: str
    workdir: str
    """The folder that `path` counted from, in full."""
    text: str
    helpers: dict[str, str]


def _copy_path(folder: RunFolder, path: str, digest: str) -> Path:
    name = hashlib.sha256(json.dumps([path, digest]).encode()).hexdigest()[:16]
    return folder.path / "sources" / f"{name}.json"


def _weights_path(folder: RunFolder, checksum: str) -> Path:
    return folder.path / "weights" / f"{checksum}.json"


def _stored_weights(entrant: Entrant, folder: RunFolder) -> Weights | None:
    if not entrant.weights:
        return None
    if not (path := _weights_path(folder, entrant.weights)).exists():
        return released(entrant.weights)
    if (weights := Weights.load(path)).checksum != entrant.weights:
        raise folder.damaged(f"weights/{path.name} holds other weights")
    return weights


def with_stored_weights(agent: Agent, entrant: Entrant, folder: RunFolder) -> Agent:
    """`learned` may have improved since a folder was begun, which goes on with the one it had."""
    if not isinstance(agent, Trained) or agent._has_own_weights or agent.name != entrant.agent:
        return agent
    is_the_same = agent._identity().weights == entrant.weights
    if is_the_same or not (weights := _stored_weights(entrant, folder)):
        return agent
    message = "%s was begun with other weights for %s, and goes on with those."
    logging.getLogger("cardsim").warning(message, folder.name, agent.name)
    return agent.with_weights(weights)


def keep_copies(folder: RunFolder, seated: Iterable[tuple[Entrant, Agent | None]]) -> None:
    for entrant, agent in seated:
        weights = agent._weights if isinstance(agent, Trained) else None
        if weights and not (path := _weights_path(folder, weights.checksum)).exists():
            write_whole(path, weights.text.encode())
        source = source_of(agent) if agent else None
        if source and not (path := _copy_path(folder, source.path, entrant.digest)).exists():
            copy = Copy(
                format=_FORMAT,
                path=source.path,
                workdir=source.workdir or os.getcwd(),
                text=source.text,
                helpers=dict(source.helpers),
            )
            write_whole(path, json.dumps(copy.model_dump(), indent=1).encode())


def keep_data(folder: RunFolder, entrant: Entrant, agent: Agent) -> None:
    if (file := file_of(agent)) is None:
        return
    read = {digest: file.data.path_of(name) for name, digest in entrant.files.items() if digest}
    paths = {digest: Path(path) for digest, path in read.items() if os.path.isfile(path)}
    if sum(path.stat().st_size for path in paths.values()) > MAX_DATA_BYTES:
        message = (
            "%s reads over %d MB of data, which is not copied. Leave those files where they are."
        )
        logging.getLogger("cardsim").warning(message, entrant.name, MAX_DATA_BYTES >> 20)
        return
    for digest, path in paths.items():
        if not (copy := folder.path / DATA / digest).exists():
            contents = read_bytes(path, MAX_DATA_BYTES)
            if hashlib.sha256(contents).hexdigest() == digest:
                write_whole(copy, contents)


def _stored_copy(folder: RunFolder, path: str, digest: str) -> Copy | None:
    file = _copy_path(folder, path, digest)
    if not file.exists():
        return None
    try:
        return Copy(**read_json(file, "a copy of an agent's code", _FORMAT, _MAX_BYTES))
    except ValueError:
        raise folder.damaged(f"sources/{file.name} can't be read") from None


def workdirs_of(entrant: Entrant, folder: RunFolder, home: Path) -> list[Path]:
    """Where its paths may count from: `home`, which moves with the folder, and where it began."""
    path = source_file_in(entrant.spec)
    copy = _stored_copy(folder, path, entrant.digest) if path else None
    return [home.resolve(), Path(copy.workdir)] if copy else [home.resolve()]


def load_again(
    entrant: Entrant, folder: RunFolder, workdirs: Sequence[Path], latest: bool = False
) -> Agent | None:
    """Load an entrant from the folder's copy or, if `latest`, from its file, if it has one."""
    network = None if latest else BUILT_IN.get(entrant.function or "")
    if isinstance(network, Trained) and (weights := _stored_weights(entrant, folder)):
        network = network.with_weights(weights, entrant.agent)
        network._given = dict(entrant.parameters)
        return network
    if entrant.spec is None:
        return None
    if source_file_in(entrant.spec):
        read = functools.partial(_read, folder, workdirs, entrant, latest)
        return resolve(entrant.spec, Path(), read)
    with contextlib.suppress(CardsimError), Environment(workdir=str(workdirs[0])).active():
        if workdirs[0].is_dir():
            return resolve(entrant.spec, Path())
    with contextlib.suppress(CardsimError):  # The folder may have moved without its weights.
        if (agent := resolve(entrant.spec, Path()))._identity().weights == entrant.weights:
            return agent
    return resolve(entrant.spec, workdirs[0])


def _read(
    folder: RunFolder, workdirs: Sequence[Path], entrant: Entrant, latest: bool, path: Path
) -> Source:
    """An entrant's code as the run had it, or else as it is now. It runs as if at its path."""
    copy = _stored_copy(folder, path.as_posix(), entrant.digest)
    with_file = [each for each in workdirs if os.path.isfile(each / path)]
    with_folder = [each for each in workdirs if os.path.isdir((each / path).parent)]
    workdir = (with_file or with_folder or workdirs)[0]
    if copy is None or (latest and with_file):
        return replace(Source.read(workdir / path), path=path.as_posix(), workdir=str(workdir))
    location, helpers = str((workdir / path).resolve()), tuple(sorted(copy.helpers.items()))
    source = Source(copy.path, location, copy.text, helpers, str(workdir))
    return _with_its_data(source, entrant.files, folder)


def _with_its_data(source: Source, files: Mapping[str, str], folder: RunFolder) -> Source:
    """If its data files have changed or gone, it runs in a temporary tree that has the copies."""
    data, read = DataFiles(Path(source.location).parent), {n: d for n, d in files.items() if d}
    kept = {path.name for path in (folder.path / DATA).glob("*")}
    lacks_its_folder = bool(files) and not data.folder.is_dir()  # It may write a log there.
    is_in_place = data.on_disk(read) == read and not lacks_its_folder
    if is_in_place or not kept.issuperset(read.values()):
        return source
    root = Path(tempfile.mkdtemp(prefix="cardsim-")).resolve()
    atexit.register(shutil.rmtree, root, ignore_errors=True)

    def mirrored(path: str) -> Path:
        return root.joinpath(*Path(os.path.abspath(path)).parts[1:])

    for name, digest in read.items():
        contents = read_bytes(folder.path / DATA / digest, MAX_DATA_BYTES)
        write_whole(mirrored(data.path_of(name)), contents)
    location, workdir = mirrored(source.location), mirrored(source.workdir or "")
    for each in (location.parent, workdir):
        each.mkdir(parents=True, exist_ok=True)
    return replace(source, location=str(location), workdir=str(workdir))
