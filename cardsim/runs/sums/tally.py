"""The totals of a stretch of deals. They add up exactly, however the stretch was divided."""

from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardsim.rules.measures import CAUSES, OUTCOMES
from cardsim.runs.sums.layout import FOLDS, MILESTONES, Layout

Array: TypeAlias = NDArray[Any]

NOTABLE = ("longest", "highest_score", "blocked", "capped")
EXACT_BELOW = 2048
BINS_AN_OCTAVE = 64
"""A histogram has a bin for each value below EXACT_BELOW, and then this many for each doubling."""
FINGERPRINTS = 4096


def bin_values(bins: int) -> Array:
    """The lowest value in each bin."""
    number = np.arange(bins)
    octave, step = np.divmod(np.maximum(number - EXACT_BELOW, 0), BINS_AN_OCTAVE)
    coarse = (BINS_AN_OCTAVE + step) * (EXACT_BELOW // BINS_AN_OCTAVE) << octave
    return np.where(number < EXACT_BELOW, number, coarse)


@dataclass
class Tally:
    """The floats hold whole numbers: exact up to 2**53, and they can't overflow."""

    counts: Array
    """Deals, and draws or passes by seats that could have played."""
    sums: Array
    """The five sums of each ratio; see `cardsim.stats`."""
    folds: Array
    """Each ratio's x and y, by fold."""
    lengths: Array
    """Games by outcome and bin of turns."""
    results: Array
    """Seats played by entrant, by the measure of each histogram, and by bin."""
    causes: Array
    """The counter that has causes, by entrant and cause."""
    notable: Array
    """For each of NOTABLE, the best value and the first game with it; -1 for none."""
    running: Array
    """At each milestone so far, the sums of the ratios before the pairs'."""
    fingerprints: Array
    """A number for the result of each of the cell's first games, to tell whose have changed."""
    unrepeatable: Array
    """Not zero for an entrant that release 0.3.0 or earlier found not to repeat its games."""

    @classmethod
    def empty(
        cls, layout: Layout, length_bins: int = 1, result_bins: int = 1, ratios: int | None = None
    ) -> Self:
        entrants, ratios = len(layout.cell.entrants), ratios or layout.ratios
        return cls(
            counts=np.zeros(2, np.int64),
            sums=np.zeros((5, ratios)),
            folds=np.zeros((FOLDS, 2, ratios)),
            lengths=np.zeros((len(OUTCOMES), length_bins), np.int64),
            results=np.zeros((entrants, len(layout.histograms), result_bins), np.int64),
            causes=np.zeros((entrants, len(CAUSES)), np.int64),
            notable=np.full((len(NOTABLE), 2), -1, np.int64),
            running=np.zeros((0, 5, layout.first_pair)),
            fingerprints=np.zeros(0, np.int64),
            unrepeatable=np.zeros(entrants, np.int64),
        )

    @property
    def deals(self) -> int:
        return int(self.counts[0])

    @property
    def declined(self) -> int:
        return int(self.counts[1])

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def extend(self, later: "Tally", positions: Array | slice = slice(None)) -> None:
        """Add the totals of the deals that follow, which hold only the ratios at `positions`."""
        if len(later.fingerprints) and len(self.fingerprints) == self.lengths.sum():  # No gap.
            self.fingerprints = np.concatenate([self.fingerprints, later.fingerprints])
        self.counts += later.counts
        self.sums[:, positions] += later.sums
        self.folds[:, :, positions] += later.folds
        self.lengths = add_bins(self.lengths, later.lengths)
        self.results = add_bins(self.results, later.results)
        self.causes += later.causes
        is_better = later.notable[:, :1] > self.notable[:, :1]
        self.notable = np.where(is_better, later.notable, self.notable)
        if self.deals in MILESTONES:
            reached = self.sums[None, :, : self.running.shape[2]]
            self.running = np.concatenate([self.running, reached])

    def begins_with(self, other: "Tally") -> bool:
        """Whether the other's deals agree: all of these, up to a milestone, or a first few."""
        if other.deals < min(self.deals, MILESTONES[0]):
            return np.array_equal(self.fingerprints[: len(other.fingerprints)], other.fingerprints)
        own = (
            self.sums if other.deals == self.deals else self.running[MILESTONES.index(other.deals)]
        )
        return np.array_equal(own, other.sums[:, : own.shape[1]])


def add_bins(one: Array, other: Array) -> Array:
    short, long = sorted((one, other), key=lambda counts: counts.shape[-1])
    total = long.copy()
    total[..., : short.shape[-1]] += short
    return total
