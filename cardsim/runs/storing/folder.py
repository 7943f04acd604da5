"""A run's folder, and all that is known of one of its cells. See the manual's Stored formats.

Every file is replaced whole, and a cell's sums are written after its rows, so a run that dies at
any moment leaves a folder that goes on from its last checkpoint.
"""

import contextlib
import importlib.metadata
import io
import json
import os
import platform
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from cardsim.migrations.folders import upgrade_manifest
from cardsim.runs.planning.plan import Cell, Entrant, Plan
from cardsim.runs.sums import estimates
from cardsim.runs.sums.tally import FINGERPRINTS, MILESTONES, Layout, Tally
from cardsim.stats.intervals import ALPHA
from cardsim.support.errors import CardsimError, brief
from cardsim.support.files import (
    PARTIAL,
    claim_folder,
    read_json,
    relative_path,
    remove,
    user_path,
    write_whole,
)
from cardsim.support.stored import Stored
from cardsim.support.version import __version__

if TYPE_CHECKING:
    from cardsim.agents.interface import Agent

FORMAT = 3
MANIFEST, REPORT = "manifest.json", "report.html"
_MAX_MANIFEST_BYTES = 64 << 20
_MAX_BINS = 4096
_LARGEST_SUM = 1e60
_OPTIONAL_ARRAYS = {"fingerprints", "unrepeatable"}
_NEXT_DEAL = b"cardsim.next_deal"
"""In a file of rows, the deal after its last. Without it, the number of rows tells."""
_PART = re.compile(r"deal-(\d{15})\.parquet")


class Manifest(Stored):
    format: int
    engine: str
    """See `signature`."""
    versions: dict[str, str]
    workdir: str
    """The folder that agents' paths are counted from, relative to this one."""
    finished: bool
    plan: Plan


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = str(user_path(path))
        self.path = user_path(path).absolute()
        """Absolute, since an agent in another thread may be in a folder of its own."""
        self._remedy = "run again with another --out"

    def within(self, *names: str) -> "RunFolder":
        """The folder of one part of a league, which can be played again by itself."""
        part = RunFolder(self.path.joinpath(*names))
        part.name = os.path.join(self.name, *names)
        part._remedy = "delete it and run `cardsim league`"
        return part

    def relative_path(self, path: Path) -> str:
        """A path as seen from this folder."""
        return relative_path(path, self.path.resolve())

    def damaged(self, what: str) -> CardsimError:
        return CardsimError(
            f"{self.name} is damaged: {what}. It is left as it is. Restore it, or {self._remedy}."
        )

    def manifest(self) -> Manifest | None:
        """The folder's manifest; None if there is none yet."""
        if not os.path.exists(self.path / MANIFEST):
            return None
        data = read_json(self.path / MANIFEST, "a run's manifest", FORMAT, _MAX_MANIFEST_BYTES)
        try:
            upgrade_manifest(data, self.path)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self.damaged(f"{MANIFEST} lacks a part of its plan") from None
        try:
            return Manifest.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = brief(".".join(map(str, fault["loc"])))
            raise self.damaged(f"{MANIFEST} is wrong at {where} ({fault['msg'][:200]})") from None

    def claim(self) -> contextlib.AbstractContextManager[None]:
        """Become the folder's one writer."""
        return claim_folder(self.path, MANIFEST)

    def write_manifest(self, plan: Plan, engine: str, finished: bool) -> None:
        versions = {"cardsim": __version__, "python": platform.python_version()}
        versions |= {name: importlib.metadata.version(name) for name in ("numba", "numpy")}
        manifest = Manifest(
            format=FORMAT,
            engine=engine,
            versions=versions,
            workdir=self.relative_path(Path.cwd()),
            finished=finished,
            plan=plan,
        )
        self.store_manifest(manifest)

    def store_manifest(self, manifest: Manifest) -> None:
        unused = {"plan": {"league", "review"} - {manifest.plan.kind}}
        text = json.dumps(
            manifest.model_dump(mode="json", exclude=unused) | {"format": FORMAT}, indent=1
        )
        write_whole(self.path / MANIFEST, text.encode())

    def sums_file(self, index: int) -> Path:
        return self.path / "sums" / f"cell-{index:04}.npz"

    def has_sums(self) -> bool:
        """Whether the run got as far as a checkpoint. If not, there is nothing to lose."""
        return any((self.path / "sums").glob("cell-*.npz"))

    def _games(self, index: int) -> Path:
        return self.path / "games" / f"cell-{index:04}"

    def _parts(self, index: int) -> Iterator[tuple[int, Path]]:
        """A cell's files of rows, each with its first deal."""
        for path in sorted(self._games(index).glob("*.parquet")):
            if match := _PART.fullmatch(path.name):
                yield int(match[1]), path

    def tally(self, layout: Layout, required: bool) -> Tally:
        """A cell's last checkpoint."""
        path, empty = self.sums_file(layout.index), Tally.empty(layout)
        name = path.relative_to(self.path)
        if not path.exists():
            if required:
                raise self.damaged(f"{name} is missing")
            return empty
        largest = Tally.empty(layout, _MAX_BINS, _MAX_BINS).arrays()
        allowed = sum(a.nbytes for a in largest.values()) + empty.sums.nbytes * len(MILESTONES)
        try:
            with np.load(path, allow_pickle=False) as archive:
                if (
                    sum(member.file_size for member in archive.zip.infolist())
                    > allowed + 8 * FINGERPRINTS + 4096
                ):
                    raise ValueError
                absent = _OPTIONAL_ARRAYS - archive.keys()
                tally = replace(
                    empty, **{key: archive[key] for key in empty.arrays().keys() - absent}
                )
                if "stamp" in archive and archive["stamp"].tobytes() != layout.cell.stamp():
                    raise ValueError
            _check_tally(tally, empty, layout)
        except Exception:  # Each decompressor, and NumPy's header parser, has errors of its own.
            raise self.damaged(f"{name} can't be read, or belongs to another run") from None
        return tally

    def rows(self, layout: Layout, deals: int) -> list[Path]:
        """The files with a cell's rows for its first `deals` deals."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        paths, reached = [], 0
        for first, path in self._parts(layout.index):
            if first == reached < deals:
                try:
                    about = pq.read_metadata(path)
                    by_rows = first + about.num_rows // (layout.games_a_deal * layout.cell.players)
                    reached = int((about.metadata or {}).get(_NEXT_DEAL, by_rows))
                except (OSError, ValueError, pa.ArrowException):
                    raise self.damaged(f"{path.relative_to(self.path)} can't be read") from None
                paths.append(path)
        if reached != deals:
            raise self.damaged(f"games/cell-{layout.index:04} lacks the rows from deal {reached}")
        return paths

    def rewind(self, index: int, deals: int) -> None:
        """Drop what a cell has from `deals` on: rows after its checkpoint, or with 0 all of it."""
        if not deals:
            remove(self.sums_file(index))
        for first, path in self._parts(index):
            if first >= deals:
                remove(path)
        for path in self._games(index).glob(f".*{PARTIAL}"):
            remove(path)

    def checkpoint(
        self, layout: Layout, tally: Tally, rows: Sequence[Any] = (), first_deal: int = 0
    ) -> None:
        """Store a cell's tally, with the rows from `first_deal`, that of its last checkpoint."""
        if rows:
            import pyarrow as pa
            import pyarrow.parquet as pq

            table, sink = pa.concat_tables(rows), pa.BufferOutputStream()
            table = table.replace_schema_metadata({_NEXT_DEAL: str(tally.deals)})
            rising = dict.fromkeys(("game", "deal"), "DELTA_BINARY_PACKED")
            others = [name for name in table.column_names if name not in rising]
            pq.write_table(
                table, sink, use_dictionary=others, column_encoding=rising, write_page_checksum=True
            )
            name = f"deal-{first_deal:015}.parquet"
            write_whole(self._games(layout.index) / name, sink.getvalue())
        buffer = io.BytesIO()
        stamp = np.frombuffer(layout.cell.stamp(), np.uint8)
        np.savez_compressed(buffer, stamp=stamp, **tally.arrays())  # type: ignore[arg-type]
        write_whole(self.sums_file(layout.index), buffer.getvalue())


def _check_tally(tally: Tally, empty: Tally, layout: Layout) -> None:
    free_axis = {"lengths": -1, "results": -1, "running": 0, "fingerprints": 0}
    for key, array in tally.arrays().items():
        shape, expected = list(array.shape), list(getattr(empty, key).shape)
        if key in free_axis:
            expected[free_axis[key]] = shape[free_axis[key]]
        if (shape, array.dtype) != (expected, getattr(empty, key).dtype):
            raise ValueError
        if not (abs(array) < _LARGEST_SUM).all():
            raise ValueError
    for counts in (tally.lengths, tally.results):
        if not 1 <= counts.shape[-1] <= _MAX_BINS or counts.min() < 0:
            raise ValueError
    if not np.allclose(tally.folds.sum(axis=0), tally.sums[:2], rtol=1e-9):
        raise ValueError
    milestones = sum(deals <= tally.deals for deals in MILESTONES)
    games = tally.deals * layout.games_a_deal
    if tally.deals < 1 or tally.lengths.sum() != games or len(tally.running) != milestones:
        raise ValueError


@dataclass
class CellRecord:
    plan: Plan
    layout: Layout
    tally: Tally
    folder: RunFolder | None = None
    agents: "list[Agent] | None" = None
    """The agents themselves, if they played in this process."""
    audited: bool = False
    """Whether they have been seen to play these games again."""
    rows: list[Any] = field(default_factory=list)
    """Arrow tables of the rows that are not in the folder."""
    alpha: float = ALPHA
    """The chance of a false verdict in one of its tables. Cells in one table share it out."""
    computed: dict[object, Any] = field(default_factory=dict, init=False)
    """The tables that have been made of its figures since play ended."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"computed": {}}

    @property
    def cell(self) -> Cell:
        return self.layout.cell

    @property
    def games(self) -> int:
        return self.tally.deals * self.layout.games_a_deal

    @property
    def unrepeatable(self) -> list[Entrant]:
        """The entrants that don't repeat their games."""
        flagged = zip(self.cell.entrants, self.tally.unrepeatable, strict=True)
        return [entrant for entrant, flag in flagged if flag or entrant.deal_seed is not None]

    @property
    def reason_to_stop(self) -> str | None:
        return estimates.reason_to_stop(self.plan, self.layout, self.tally)

    @property
    def multiplier(self) -> float | None:
        return estimates.multiplier(self.plan, self.tally.deals)

    def pairing(self, number: int) -> "CellRecord":
        """The cell that played the games of one pair. Only a league's total has such."""
        raise NotImplementedError

    def per_game(self) -> Any:
        """The per-game rows as one Arrow table."""
        if self.plan.league:
            raise CardsimError(
                "A league keeps no per-game rows. Hold a tournament with per_game=True."
            )
        if not self.plan.per_game:
            raise CardsimError("This run kept no per-game rows. Run it with per_game=True.")
        return self.all_rows()

    def all_rows(self) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        if self.folder is None:
            return pa.concat_tables(self.rows)
        paths = self.folder.rows(self.layout, self.tally.deals)
        try:
            parts = [pq.ParquetFile(p, page_checksum_verification=True).read() for p in paths]
            # Rows that a later release has added to may have more columns than the first.
            parts = [part.select(parts[0].column_names) for part in parts]
            return pa.concat_tables(parts).replace_schema_metadata()
        except (KeyError, OSError, ValueError, pa.ArrowException):
            raise self.folder.damaged("its rows can't be read") from None
