"""The totals of a stretch of deals, and where each figure lies in them. They add up exactly.

Every figure is a ratio of two totals, such as wins over seats played. A cell's ratios form one row:

    the whole table's | a group for each entrant | a group for each seat | one for each pair

The cell's `counts` name the table's ratios and those of a group, in order. When two agents are
compared against a third, the seats' groups are followed by one for their difference.

A stored edge is the table's size times one's own result, less the whole table's: a whole number,
which is zero at a fair share.
"""

import bisect
import functools
import itertools
import math
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardsim.rules.measures import CAUSES, OUTCOMES, Measure
from cardsim.runs.planning.plan import Plan, edge_name

FOLDS = 128
"""Sums are also kept by deal number modulo this, for figures that span several ratios."""

MILESTONES = sorted({math.ceil(2 ** (quarter / 4)) for quarter in range(20, 170)})
"""The deal counts at which running totals are kept and stopping rules are checked."""


def next_milestone(deals: int) -> int:
    return MILESTONES[bisect.bisect_right(MILESTONES, deals)]


class Layout:
    """One cell's seatings, its numbers of deals and games, and the positions of its ratios."""

    def __init__(self, plan: Plan, index: int) -> None:
        self.cell = cell = plan.cells[index]
        self.index, self.cells = index, len(plan.cells)
        entrants, seats = len(cell.entrants), np.arange(cell.sides)
        pairs = list(itertools.combinations(range(entrants), 2)) if not cell.panel else []

        self.seatings: NDArray[Any] | None = None
        """The entrant on each side of each table; None where tables are mixed deal by deal."""
        if cell.mode == "simulate":
            self.seatings = seats[None]
        elif cell.panel:
            pairs = list(
                itertools.product(range(cell.contenders), range(cell.contenders, entrants))
            )
            self.seatings = np.array(pairs)[:, np.minimum(seats, 1)]
        elif cell.sides == 2:
            self.seatings = np.array(pairs)
        elif cell.mode == "league":
            both_ways = [table for pair in pairs for table in (pair, pair[::-1])]
            self.seatings = np.array(both_ways)[:, np.minimum(seats, 1)]
        self.pairs = np.array(pairs)

        shifts = seats[:1] if cell.mode == "simulate" else seats
        self.rotations = (np.arange(cell.players) - shifts[:, None]) % cell.sides
        """For each rotation and seat, a side of the table. In rotation r, the first has seat r."""
        self.games_a_deal = len(shifts) * (1 if self.seatings is None else len(self.seatings))
        self.deals = -(-cell.games // len(shifts))
        self.games = self.deals * self.games_a_deal

        self.table, self.group, self.histograms = (
            {name: position for position, name in enumerate(names)}
            for names in (cell.counts.table, cell.counts.group, cell.counts.histograms)
        )
        """By a count's name: its position in the row, within a group, and among the histograms."""
        self.width = len(self.group)
        self.first_seat_group = 0 if cell.mode == "simulate" else entrants
        groups = len(self.table) + self.width * np.arange(self.first_seat_group + cell.players)
        self.entrant_groups, self.seat_groups = groups[:entrants], groups[self.first_seat_group :]
        end = len(self.table) + len(groups) * self.width
        self.difference_group = end if cell.mode == "against" else None
        self.first_pair = end + self.width if self.difference_group else end
        self.ratios = self.first_pair + len(pairs)

    def mean(self, measure: Measure) -> int:
        """The position of a measure's mean within a group."""
        return self.group[measure.name]

    def edge(self, measure: Measure) -> int:
        return self.group[edge_name(measure)]

    @functools.cached_property
    def pair_of(self) -> NDArray[Any]:
        """For any two entrants, the position of their pair's ratio; -1 if they have none."""
        positions, (first, second) = np.full((len(self.cell.entrants),) * 2, -1), self.pairs.T
        positions[first, second] = positions[second, first] = np.arange(
            self.first_pair, self.ratios
        )
        return positions

    def number(self, game: int) -> int:
        """The run's number for one of this cell's games."""
        return game * self.cells + self.index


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
