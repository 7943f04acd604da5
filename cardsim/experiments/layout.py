"""The shape of a cell: its tables and rotations, and the ratios that are tallied for it."""

import bisect
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim.experiments.plan import Plan

WINS, WINS_EDGE, POINTS, POINTS_EDGE, DRINKS, DRINKS_EDGE, SHOTS, FINISHED_DRINKS = range(8)
"""The ratios of a group, each over the seats that it played.

An edge is the table's size times one's own result, less the whole table's: zero at a fair share.
Without drinks there are only the first four.
"""
TURNS, FINISHED_TURNS, BLOCKED, CAPPED, HANDS, TABLE_DRINKS, TABLE_SHOTS = range(7)
TABLE_RATIOS = 7
"""The ratios of the whole table."""
MEASURES = {"wins": WINS, "points": POINTS, "drinks": DRINKS, "shots": SHOTS}

FOLDS = 128
"""Sums are also kept by deal number modulo this, for figures that span several ratios."""

MILESTONES = sorted({math.ceil(2 ** (quarter / 4)) for quarter in range(20, 170)})
"""The deal counts at which running totals are kept and stopping rules are checked."""


def next_milestone(deals: int) -> int:
    return MILESTONES[bisect.bisect_right(MILESTONES, deals)]


class Layout:
    """The ratios run: the table's, each entrant's, each seat's, and then each pair's."""

    def __init__(self, plan: Plan, index: int) -> None:
        self.cell = cell = plan.cells[index]
        self.index, self.cells = index, len(plan.cells)
        entrants, seats = len(cell.entrants), np.arange(cell.players)
        pairs = list(itertools.combinations(range(entrants), 2)) if not cell.panel else []

        self.tables: NDArray[Any] | None = None
        """The entrant in each seat of each table; None where tables are mixed deal by deal."""
        if cell.mode == "simulate":
            self.tables = seats[None]
        elif cell.mode == "compare":
            pairs = list(
                itertools.product(range(cell.contenders), range(cell.contenders, entrants))
            )
            self.tables = np.array(pairs)[:, np.minimum(seats, 1)]
        elif cell.players == 2:
            self.tables = np.array(pairs)
        self.pairs = np.array(pairs)

        turns = seats[:1] if cell.mode == "simulate" else seats
        self.rotations = (seats - turns[:, None]) % cell.players
        """In rotation r, the table's first entrant sits in seat r."""
        self.games_a_deal = len(turns) * (1 if self.tables is None else len(self.tables))
        self.deals = -(-cell.games // len(turns))

        self.width = 8 if cell.rules.drinks else 4
        self.first_seat_group = 0 if cell.mode == "simulate" else entrants
        groups = self.first_seat_group + cell.players
        self.first_pair = TABLE_RATIOS + groups * self.width
        self.ratios = self.first_pair + len(pairs)

    def number(self, game: int) -> int:
        """The run's number for one of this cell's games."""
        return game * self.cells + self.index

    def of_entrants(self, ratio: int) -> NDArray[Any]:
        """Where each entrant's ratio of this kind lies."""
        return TABLE_RATIOS + np.arange(len(self.cell.entrants)) * self.width + ratio

    def of_seats(self, ratio: int) -> NDArray[Any]:
        groups = self.first_seat_group + np.arange(self.cell.players)
        return TABLE_RATIOS + groups * self.width + ratio
