"""Who sits where in which game. Everything follows from a deal's number, and nothing is stored.

A deal is played at each of the cell's tables, and at each table in every rotation of the seats.
Games are numbered in that order. The cells of a study take turns in one numbering.

A game with an agent that doesn't repeat has a deal of its own, which no other game shares.
"""

import numpy as np

from cardsim.agents.seating import Schedule
from cardsim.engine import rng
from cardsim.engine.native.jit import inline, kernel
from cardsim.engine.native.records import Array
from cardsim.runs.planning.plan import Cell
from cardsim.runs.sums.layout import Layout

_BEYOND_SHARED_DEALS = 1 << 48


def schedule_deals(layout: Layout, first: int, last: int) -> Schedule:
    """The games of the deals from `first` up to `last`."""
    cell, deals = layout.cell, np.arange(first, last)
    if layout.seatings is None:
        lineups = _mixed_tables(layout, deals)[:, layout.rotations].reshape(-1, cell.players)
    else:
        one_deal = layout.seatings[:, layout.rotations].reshape(-1, cell.players)
        repeated = bytearray(one_deal.tobytes()) * len(deals)  # Many times faster than np.tile.
        lineups = np.frombuffer(repeated, one_deal.dtype).reshape(-1, cell.players)
    start, stop = (layout.number(deal * layout.games_a_deal) for deal in (first, last))
    numbers = np.arange(start, stop, layout.cells)
    deals = deals.repeat(layout.games_a_deal) if layout.games_a_deal > 1 else deals
    return _schedule(cell, numbers, deals, np.ascontiguousarray(lineups))


def schedule_games(layout: Layout, indexes: Array) -> Schedule:
    """Any of a cell's games, by their indexes among its own."""
    deals, within = np.divmod(indexes, layout.games_a_deal)
    table, rotation = np.divmod(within, len(layout.rotations))
    tables = _mixed_tables(layout, deals) if layout.seatings is None else layout.seatings[table]
    lineups = np.take_along_axis(tables, layout.rotations[rotation], axis=1)
    return _schedule(layout.cell, indexes * layout.cells + layout.index, deals, lineups)


def _schedule(cell: Cell, numbers: Array, deals: Array, lineups: Array) -> Schedule:
    needs_fresh_deals = np.array([entrant.deal_seed is not None for entrant in cell.entrants])
    if needs_fresh_deals.any():
        first_fresh = _BEYOND_SHARED_DEALS + int.from_bytes(cell.stamp()[:6])
        deals = np.where(needs_fresh_deals[lineups].any(axis=1), first_fresh + numbers, deals)
    return Schedule(cell.seed, numbers, deals, lineups)


def _mixed_tables(layout: Layout, deals: Array) -> Array:
    cell = layout.cell
    tables = np.empty((len(deals), cell.players), np.int64)
    _mix_tables(cell.seed, deals, np.empty(len(cell.entrants), np.int64), tables)
    return tables


@inline
def _shuffle(items: Array, stream: int) -> None:
    for last in range(len(items) - 1, 0, -1):
        stream = rng.step(stream)
        other = rng.below(stream, last + 1)
        items[last], items[other] = items[other], items[last]


@kernel
def _mix_tables(seed: int, deals: Array, circle: Array, tables: Array) -> None:
    """Seat mixed tables so that, within each block of as many deals as entrants, all play alike.

    A block puts the entrants in a random circle, and each of its deals takes the next stretch of
    that circle, in a random order.
    """
    entrants, block = len(circle), -1
    for n in range(len(deals)):
        if deals[n] // entrants != block:
            block = deals[n] // entrants
            for entrant in range(entrants):
                circle[entrant] = entrant
            _shuffle(circle, rng.derive(rng.derive(seed, -1 - block), rng.LINEUP))
        for seat in range(tables.shape[1]):
            tables[n, seat] = circle[(deals[n] + seat) % entrants]
        _shuffle(tables[n], rng.derive(rng.derive(seed, deals[n]), -rng.LINEUP))
