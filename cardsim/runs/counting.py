"""From finished games to a tally."""

import numpy as np

from cardsim.agents.seating import Schedule
from cardsim.engine import loop, state
from cardsim.engine.native.jit import inline, kernel, kernel_of, routine
from cardsim.engine.native.records import Array, Record, array
from cardsim.rules.measures import COUNTED, WINS
from cardsim.runs import layout as ratios
from cardsim.runs.layout import EDGE, FOLDS, MEAN, PER_SEAT, TABLE_RATIOS, Layout
from cardsim.runs.tally import BINS_AN_OCTAVE, EXACT_BELOW, FINGERPRINTS, Tally
from cardsim.stats.intervals import XX, XY, YY, X, Y

_WINS, _WINS_EDGE = MEAN[WINS], EDGE[WINS]
_MEANS, _EDGES, _PER_SEAT = np.array(
    [[at.get(m, 0) for m in COUNTED] for at in (MEAN, EDGE, PER_SEAT)]
)
"""For each measure in a seat's row, the places of its ratios; 0 for one that it doesn't have."""

Deal = tuple[Array, Array]
"""One deal's x and y for each ratio."""


class LayoutRecord(Record):
    """The parts of a `Layout` that the kernel needs."""

    first_deal: int
    games_a_deal: int
    ratios: int
    width: int
    first_seat_group: int
    difference_group: int
    beats_every_copy: bool
    """A's win against three seats of B counts three times, so that equal agents come out level."""
    table_totals: Array = array("i8", len(COUNTED))
    """Working space for one game's measures, summed over its seats."""


def tally_games(
    layout: Layout, schedule: Schedule, games: Array, seats: Array
) -> tuple[Tally, Array | slice]:
    """Tally whole deals. Also returns the places in the layout of the ratios that it holds."""
    places, pair_of = _ratios_in_use(layout, schedule)
    shape = LayoutRecord.one()
    shape.first_deal, shape.games_a_deal = schedule.deals[0], layout.games_a_deal
    shape.width, shape.first_seat_group = layout.width, layout.first_seat_group
    shape.ratios = count = layout.ratios if isinstance(places, slice) else len(places)
    shape.difference_group = layout.difference_group or 0
    shape.beats_every_copy = layout.seatings is not None

    tally = Tally.empty(layout, _bin(games[:, loop.TURNS].max()) + 1, _bin(seats.max()) + 1, count)
    tally.counts[:] = len(games) // layout.games_a_deal, games[:, loop.DECLINED].sum()
    recent, totals = np.zeros((2, FOLDS, count)), np.zeros((5, FOLDS, count))
    flat = recent.reshape(2, -1), totals.reshape(5, -1)
    _add_ratios(games, seats, schedule.lineups, shape, pair_of, *flat)
    tally.sums[:], tally.folds[:] = totals.sum(axis=1), totals[[X, Y]].swapaxes(0, 1)
    spreads = tally.lengths, tally.results, tally.causes, tally.notable
    _add_spreads(games, seats, schedule.lineups, schedule.numbers, *spreads)
    if (first := FINGERPRINTS - int(shape.first_deal) * layout.games_a_deal) > 0:
        turns, winners = games[:first, loop.TURNS], games[:first, loop.WINNER]
        points = seats[:first, :, loop.POINTS].sum(axis=1)
        tally.fingerprints = (points << 37) + (turns << 5) + winners + 1
    return tally, places


def _ratios_in_use(layout: Layout, schedule: Schedule) -> tuple[Array | slice, Array]:
    """The ratios that these games can add to, and where among those each pair of entrants is.

    In a large field at mixed tables, few of the pairs meet within one stretch of deals.
    """
    if layout.seatings is not None or len(layout.pairs) < layout.first_pair:
        return slice(None), layout.pair_of
    tables = schedule.lineups[:: layout.games_a_deal]
    met = np.unique(layout.pair_of[tables[:, :, None], tables[:, None, :]])
    places = np.concatenate([np.arange(layout.first_pair), met[met >= 0]])
    return places, np.searchsorted(places, layout.pair_of)


@inline
def _bin(value: int) -> int:
    if value < EXACT_BELOW:
        return value
    octave, steps = 0, value // (EXACT_BELOW // BINS_AN_OCTAVE)
    while steps >= 2 * BINS_AN_OCTAVE:
        octave, steps = octave + 1, steps // 2
    return EXACT_BELOW + (octave - 1) * BINS_AN_OCTAVE + steps


@inline
def _add(deal: Deal, ratio: int, x: int, y: int) -> None:
    deal[X][ratio] += x
    deal[Y][ratio] += y


@kernel_of("the statistics")
def _add_ratios(
    games: Array,
    seats: Array,
    lineups: Array,
    shape: LayoutRecord,
    pair_of: Array,
    recent: Array,
    totals: Array,
) -> None:
    """`recent` holds x and y for the latest deal of each fold, and `totals` each fold's sums."""
    players, fold, left = lineups.shape[1], shape.first_deal % FOLDS, shape.games_a_deal
    for n in range(len(games)):
        deal = recent[X, fold * shape.ratios :], recent[Y, fold * shape.ratios :]
        winner, turns, outcome = games[n, loop.WINNER], games[n, loop.TURNS], games[n, loop.OUTCOME]
        won = 1 if outcome == state.WON else 0
        _add(deal, ratios.TURNS, turns, 1)
        _add(deal, ratios.FINISHED_TURNS, turns * won, won)
        _add(deal, ratios.BLOCKED, 1 if outcome == state.BLOCKED else 0, 1)
        _add(deal, ratios.CAPPED, 1 if outcome == state.CAPPED else 0, 1)
        _add(deal, ratios.HANDS, games[n, loop.HANDS_PLAYED], 1)
        for column in range(len(_MEANS)):
            shape.table_totals[column] = 0
            for seat in range(players if column < seats.shape[2] else 0):
                shape.table_totals[column] += seats[n, seat, column]
            if _PER_SEAT[column]:
                _add(deal, _PER_SEAT[column], shape.table_totals[column], players)
        for seat in range(players):
            own, wins = seats[n, seat], 1 if seat == winner else 0
            for by_seat in range(2 if shape.first_seat_group else 1):
                group = shape.first_seat_group + seat if by_seat else lineups[n, seat]
                at = TABLE_RATIOS + group * shape.width
                _add(deal, at + _WINS, wins, 1)
                _add(deal, at + _WINS_EDGE, players * wins - won, 1)
                for column in range(len(_MEANS)):
                    if column < len(own):
                        _add(deal, at + _MEANS[column], own[column], 1)
                        if _EDGES[column]:
                            edge = players * own[column] - shape.table_totals[column]
                            _add(deal, at + _EDGES[column], edge, 1)
                if len(own) > loop.DRINKS:
                    _add(deal, at + ratios.FINISHED_DRINKS, own[loop.DRINKS] * won, won)
        if won:
            _add_pairs(deal, lineups[n], winner, pair_of, shape.beats_every_copy)

        left -= 1
        if left == 0:
            for place in range(shape.width if shape.difference_group else 0):
                first = TABLE_RATIOS + place
                lead = deal[X][first] - deal[X][first + shape.width]
                _add(deal, shape.difference_group + place, lead, deal[Y][first])
            fold, left = (fold + 1) % FOLDS, shape.games_a_deal
        if (fold == 0 and left == shape.games_a_deal) or n == len(games) - 1:
            _close_deals(recent, totals)


@inline
def _add_pairs(deal: Deal, lineup: Array, winner: int, pair_of: Array, every_copy: bool) -> None:
    victor, seat = lineup[winner], winner
    for _ in range(len(lineup) - 1):
        seat = seat + 1 if seat + 1 < len(lineup) else 0
        rival = lineup[seat]
        counts = rival != victor
        for earlier in range(0 if every_copy else seat):
            counts &= lineup[earlier] != rival
        if counts:
            _add(deal, pair_of[victor, rival], 1 if victor < rival else 0, 1)


@routine
def _close_deals(recent: Array, totals: Array) -> None:
    """Add up a deal for each fold at once, in loops long and plain enough to vectorise."""
    x, y = recent[X], recent[Y]
    _add_products(totals[XX], x, x)
    _add_products(totals[XY], x, y)
    _add_products(totals[YY], y, y)
    for kind in (X, Y):
        for n in range(len(x)):
            totals[kind, n] += recent[kind, n]
            recent[kind, n] = 0


@routine
def _add_products(totals: Array, a: Array, b: Array) -> None:
    for n in range(len(totals)):
        totals[n] += a[n] * b[n]


@inline
def _keep_best(notable: Array, kind: int, value: int, game: int) -> None:
    if value > notable[kind, 0]:
        notable[kind, 0], notable[kind, 1] = value, game


@kernel
def _add_spreads(
    games: Array,
    seats: Array,
    lineups: Array,
    numbers: Array,
    lengths: Array,
    results: Array,
    causes: Array,
    notable: Array,
) -> None:
    for n in range(len(games)):
        turns, outcome = games[n, loop.TURNS], games[n, loop.OUTCOME]
        lengths[outcome, _bin(turns)] += 1
        if outcome == state.WON:
            _keep_best(notable, 0, turns, numbers[n])
            _keep_best(notable, 1, seats[n, games[n, loop.WINNER], loop.POINTS], numbers[n])
        else:
            _keep_best(notable, 1 + outcome, 0, numbers[n])
        for seat in range(lineups.shape[1]):
            for column in range(seats.shape[2]):
                if column < loop.FIRST_CAUSE:
                    results[lineups[n, seat], column, _bin(seats[n, seat, column])] += 1
                else:
                    causes[lineups[n, seat], column - loop.FIRST_CAUSE] += seats[n, seat, column]
