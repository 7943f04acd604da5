"""The shape of a cell: who sits at which tables, and where each figure lies in its sums.

Every figure is a ratio of two totals, such as wins over seats played. A cell's ratios form one row:

    the whole table's | a group for each entrant | a group for each seat | one for each pair

A group has the mean of each measure, each followed by its edge if runs can be ranked by it. When
two agents are compared against a third, the seats' groups are followed by one for their difference.
"""

import bisect
import functools
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim.rules.measures import COUNTED, DRINKS, MEASURES
from cardsim.runs.plan import Plan

# Places among the whole table's ratios. Measures such as drinks also have a mean over all seats.
TURNS, FINISHED_TURNS, BLOCKED, CAPPED, HANDS = range(5)
PER_SEAT = {m: HANDS + 1 + n for n, m in enumerate(m for m in COUNTED if m.needs_drinks)}
TABLE_RATIOS = HANDS + 1 + len(PER_SEAT)

# Places within a group. A stored edge is the table's size times one's own result, less the whole
# table's: a whole number, which is zero at a fair share. Without drinks, a group ends before them.
_GROUP = [(m, edge) for m in MEASURES.values() for edge in (False, True) if m.sign or not edge]
MEAN = {measure: place for place, (measure, edge) in enumerate(_GROUP) if not edge}
EDGE = {measure: place for place, (measure, edge) in enumerate(_GROUP) if edge}
FINISHED_DRINKS = len(_GROUP)

FOLDS = 128
"""Sums are also kept by deal number modulo this, for figures that span several ratios."""

MILESTONES = sorted({math.ceil(2 ** (quarter / 4)) for quarter in range(20, 170)})
"""The deal counts at which running totals are kept and stopping rules are checked."""


def next_milestone(deals: int) -> int:
    return MILESTONES[bisect.bisect_right(MILESTONES, deals)]


class Layout:
    """One cell's seatings, its numbers of deals and games, and the places of its ratios."""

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

        self.width = FINISHED_DRINKS + 1 if cell.rules.drinks else MEAN[DRINKS]
        self.first_seat_group = 0 if cell.mode == "simulate" else entrants
        groups = TABLE_RATIOS + self.width * np.arange(self.first_seat_group + cell.players)
        self.entrant_groups, self.seat_groups = groups[:entrants], groups[self.first_seat_group :]
        end = TABLE_RATIOS + len(groups) * self.width
        self.difference_group = end if cell.mode == "against" else None
        self.first_pair = end + self.width if self.difference_group else end
        self.ratios = self.first_pair + len(pairs)

    @functools.cached_property
    def pair_of(self) -> NDArray[Any]:
        """For any two entrants, the place of their pair's ratio; -1 if they have none."""
        places, (first, second) = np.full((len(self.cell.entrants),) * 2, -1), self.pairs.T
        places[first, second] = places[second, first] = np.arange(self.first_pair, self.ratios)
        return places

    def number(self, game: int) -> int:
        """The run's number for one of this cell's games."""
        return game * self.cells + self.index
