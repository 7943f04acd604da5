"""The steps of a run, a league and a review alike: open, compare, claim, play, commit."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from cardsim.agents.interface import Agent
from cardsim.engine.rng import settle_seed
from cardsim.runs.planning.counts import KNOWN_COUNTS
from cardsim.runs.planning.plan import Entrant, Plan
from cardsim.runs.planning.request import Request
from cardsim.runs.playing.signature import is_signed_alike, signature
from cardsim.runs.storing.copies import keep_copies
from cardsim.runs.storing.folder import REPORT, Manifest, RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import CardsimError, frames_on_a_crash
from cardsim.support.files import remove, unless_in_use
from cardsim.support.text import listing

Summaries = Callable[[Sequence[CellRecord], Path], None]
"""Writes the tables and the report of some cells into a folder."""

_STALE_SUMMARIES = (
    "The games are stored, but the folder's tables and report are out of date. "
    "Close the file, and run the same command again."
)
_GOES_ON_WITH = {
    "run": "a run",
    "league": "a league, which `cardsim league` goes on with",
    "review": "a review, which `cardsim review` goes on with",
}


def open_folder(folder: RunFolder, kind: str) -> Manifest | None:
    """The manifest of a folder that is new, or that holds this kind of run."""
    stored = folder.manifest()
    if stored and stored.plan.kind != kind:
        found = _GOES_ON_WITH[stored.plan.kind]
        wanted = "" if kind == "run" else f", and no {kind}"
        raise CardsimError(f"{folder.name} holds {found}{wanted}. Use another folder.")
    return stored


class Lifecycle(ABC):
    """Carries out a request. Without a folder, the steps that concern one fall away."""

    kind: ClassVar[str]

    def __init__(self, request: Request, write_summaries: Summaries) -> None:
        self.request, self.options, self._write_summaries = (
            request,
            request.options,
            write_summaries,
        )
        self.folder = None if self.options.out is None else RunFolder(self.options.out)
        self.stored = open_folder(self.folder, self.kind) if self.folder else None
        self._manifest_is_finished = bool(self.stored and self.stored.finished)
        self._other_engine: str | None = None
        """The signature of the folder's games, where that is not this engine's."""
        if self.stored and not is_signed_alike(self.stored.engine, self.stored.plan.cells):
            self._other_engine = self.stored.engine

    def carry_out(self) -> list[CellRecord]:
        with frames_on_a_crash():
            self.compare()
            with self._claimed():
                records = self.play()
                if self.folder:
                    self._commit(self.folder, records)
        return records

    @abstractmethod
    def compare(self) -> None:
        """Load the agents, and refuse a folder that holds something else. Nothing is written."""

    @abstractmethod
    def play(self) -> list[CellRecord]:
        """Play what the folder lacks. A new folder needs `begin` before anything else is in it."""

    @abstractmethod
    def seated(self) -> Iterable[tuple[Entrant, Agent | None]]:
        """Each entrant with its agent, if that is at hand."""

    def outdates_summaries(self, plan: Plan) -> bool:
        return not self._is_stored(plan)

    def tidy(self, plan: Plan) -> None:  # noqa: B027
        """Delete what the manifest, which now has this plan, no longer refers to."""

    def seed(self) -> int:
        if self.stored and self.options.seed is None:
            return self.stored.plan.seed
        return settle_seed(self.options.seed)

    @property
    def has_the_same_engine(self) -> bool:
        return self._other_engine is None

    def refusal(self, difference: str, advice: str = "Use another --out.") -> CardsimError:
        assert self.folder is not None
        return CardsimError(f"{self.folder.name} holds another {self.kind}: {difference}. {advice}")

    def refuse_unknown_counts(self) -> None:
        """A later release's folder can be read, but its further counts would not be kept up."""
        for cell in self.stored.plan.cells if self.stored else ():
            if names := cell.counts.beyond(KNOWN_COUNTS):
                counted = f"it counts {listing(names, most=5)}, which this cardsim can't"
                raise self.refusal(counted, "Upgrade cardsim.")

    def begin(self, plan: Plan) -> None:
        """Have the folder say what is being played."""
        if self.folder:
            self.folder.write_manifest(plan, signature(plan.cells), finished=False)
            self._manifest_is_finished, self._other_engine = False, None
            keep_copies(self.folder, self.seated())

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[None]:
        if self.folder is None:
            yield
            return
        with self.folder.claim():
            if self.folder.manifest() != self.stored:
                raise CardsimError(f"Another run has just changed {self.folder.name}. Try again.")
            yield

    def _is_stored(self, plan: Plan) -> bool:
        return bool(self._manifest_is_finished and self.stored and self.stored.plan == plan)

    def _commit(self, folder: RunFolder, records: Sequence[CellRecord]) -> None:
        """The report goes first and comes back last, so a folder that has one is up to date."""
        plan = records[0].plan
        keep_copies(folder, self.seated())
        with unless_in_use(_STALE_SUMMARIES):
            if self.outdates_summaries(plan):
                remove(folder.path / REPORT)
            if not self._is_stored(plan):
                folder.write_manifest(
                    plan, self._other_engine or signature(plan.cells), finished=True
                )
                self.tidy(plan)
            if not (folder.path / REPORT).exists():
                self._write_summaries(records, folder.path)
