"""The shape of a cell: who sits at which tables, and where each figure lies in its sums.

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
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim.rules.measures import Measure
from cardsim.runs.planning.counts import edge_name
from cardsim.runs.planning.plan import Plan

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
        entrants, seats = len(cell.entrants), np.arange(cell.players)
        pairs = list(itertools.combinations(range(entrants), 2)) if not cell.panel else []

        self.seatings: NDArray[Any] | None = None
        """The entrant in each seat of each table; None where tables are mixed deal by deal."""
        if cell.mode == "simulate":
            self.seatings = seats[None]
        elif cell.panel:
            pairs = list(
                itertools.product(range(cell.contenders), range(cell.contenders, entrants))
            )
            self.seatings = np.array(pairs)[:, np.minimum(seats, 1)]
        elif cell.players == 2:
            self.seatings = np.array(pairs)
        elif cell.mode == "league":
            both_ways = [table for pair in pairs for table in (pair, pair[::-1])]
            self.seatings = np.array(both_ways)[:, np.minimum(seats, 1)]
        self.pairs = np.array(pairs)

        shifts = seats[:1] if cell.mode == "simulate" else seats
        self.rotations = (seats - shifts[:, None]) % cell.players
        """In rotation r, the table's first entrant sits in seat r."""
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
