"""From finished games to a tally."""

from collections.abc import Iterable

import numpy as np

from cardsim.agents.seating import Schedule
from cardsim.engine import loop, state
from cardsim.engine.native.jit import inline, kernel, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.sets import contains, count, lowest, rest
from cardsim.rules.measures import COUNTED, IN_DETAIL, WINS
from cardsim.runs.planning.plan import (
    CAME_LAST,
    IN_FINISHED_GAMES,
    OF_EVERY_TABLE,
    OF_HANDS,
    edge_name,
)
from cardsim.runs.sums.tally import BINS_AN_OCTAVE, EXACT_BELOW, FINGERPRINTS, FOLDS, Layout, Tally
from cardsim.stats.intervals import XX, XY, YY, X, Y

_OF_THE_TABLE = (*OF_EVERY_TABLE, *OF_HANDS)
_TURNS, _FINISHED_TURNS, _BLOCKED, _CAPPED, _HANDS, _BLOCKED_HANDS, _CAPPED_HANDS = range(7)
_MEASURES = len(COUNTED)
_IN_DETAIL = COUNTED.index(IN_DETAIL)
_NOT_COUNTED = -1

Deal = tuple[Array, Array]
"""One deal's x and y for each ratio."""


class LayoutRecord(Record):
    """The parts of a `Layout` that the kernels need. A position may be _NOT_COUNTED."""

    first_deal: int
    games_a_deal: int
    sides: int
    ratios: int
    width: int
    first_seat_group: int
    first_group: int
    difference_group: int
    beats_every_copy: bool
    """A's win against three seats of B counts three times, so that equal agents come out level."""
    wins: int
    wins_edge: int
    in_finished_games: int
    came_last: int
    table: Array = array("i8", len(_OF_THE_TABLE))
    per_seat: Array = array("i8", _MEASURES)
    """This and the next three have a position for each measure in a seat's row."""
    means: Array = array("i8", _MEASURES)
    edges: Array = array("i8", _MEASURES)
    histograms: Array = array("i8", _MEASURES)
    table_totals: Array = array("i8", _MEASURES)
    """Working space for one game's measures, summed over its seats."""
    worst_place: int
    """Working space too."""


def tally_games(
    layout: Layout, schedule: Schedule, games: Array, seats: Array
) -> tuple[Tally, Array | slice]:
    """Tally whole deals. Also returns the positions in the layout of the ratios that it holds."""
    positions, pair_of = _ratios_in_use(layout, schedule)
    shape = _as_record(layout)
    shape.first_deal = schedule.numbers[0] // layout.cells // layout.games_a_deal
    shape.ratios = ratios = layout.ratios if isinstance(positions, slice) else len(positions)

    tally = Tally.empty(layout, _bin(games[:, loop.TURNS].max()) + 1, _bin(seats.max()) + 1, ratios)
    tally.counts[:] = len(games) // layout.games_a_deal, games[:, loop.DECLINED].sum()
    recent, totals = np.zeros((2, FOLDS, ratios)), np.zeros((5, FOLDS, ratios))
    flat = recent.reshape(2, -1), totals.reshape(5, -1)
    _add_ratios(games, seats, schedule.lineups, shape, pair_of, *flat)
    tally.sums[:], tally.folds[:] = totals.sum(axis=1), totals[[X, Y]].swapaxes(0, 1)
    spreads = tally.lengths, tally.results, tally.causes, tally.notable
    _add_spreads(games, seats, schedule.lineups, schedule.numbers, shape, *spreads)
    if (first := FINGERPRINTS - int(shape.first_deal) * layout.games_a_deal) > 0:
        tally.fingerprints = fingerprints_of(games[:first], seats[:first])
    return tally, positions


def fingerprints_of(games: Array, seats: Array) -> Array:
    """A number for the result of each game."""
    points = seats[:, :, loop.POINTS].sum(axis=1)
    return np.asarray((points << 37) + (games[:, loop.TURNS] << 5) + games[:, loop.WINNER] + 1)


def _as_record(layout: Layout) -> LayoutRecord:
    def positions(known: dict[str, int], names: Iterable[str]) -> list[int]:
        return [known.get(name, _NOT_COUNTED) for name in names]

    shape, measures = LayoutRecord.one(), [measure.name for measure in COUNTED]
    shape.games_a_deal, shape.beats_every_copy = layout.games_a_deal, layout.seatings is not None
    shape.sides = layout.cell.sides
    shape.width, shape.first_seat_group = layout.width, layout.first_seat_group
    shape.first_group, shape.difference_group = len(layout.table), layout.difference_group or 0
    shape.wins, shape.wins_edge = layout.mean(WINS), layout.edge(WINS)
    shape.in_finished_games = layout.group.get(IN_FINISHED_GAMES, _NOT_COUNTED)
    shape.came_last = layout.group.get(CAME_LAST, _NOT_COUNTED)
    shape.table[:] = positions(layout.table, _OF_THE_TABLE)
    shape.per_seat[:] = positions(layout.table, measures)
    shape.means[:] = positions(layout.group, measures)
    shape.edges[:] = positions(layout.group, map(edge_name, COUNTED))
    shape.histograms[:] = positions(layout.histograms, measures)
    return shape


def _ratios_in_use(layout: Layout, schedule: Schedule) -> tuple[Array | slice, Array]:
    """The ratios that these games can add to, and where among those each pair of entrants is.

    In a large field at mixed tables, few of the pairs meet within one stretch of deals.
    """
    if layout.seatings is not None or len(layout.pairs) < layout.first_pair:
        return slice(None), layout.pair_of
    tables = schedule.lineups[:: layout.games_a_deal]
    met = np.unique(layout.pair_of[tables[:, :, None], tables[:, None, :]])
    positions = np.concatenate([np.arange(layout.first_pair), met[met >= 0]])
    return positions, np.searchsorted(positions, layout.pair_of)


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


@inline
def _add_if_counted(deal: Deal, start: int, position: int, x: int, y: int) -> None:
    if position != _NOT_COUNTED:
        _add(deal, start + position, x, y)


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
        winners, won = games[n, loop.WINNERS], 1 if games[n, loop.OUTCOME] == state.WON else 0
        _add_table(deal, shape, games[n], seats[n])
        for seat in range(players):
            for by_seat in range(2 if shape.first_seat_group else 1):
                group = shape.first_seat_group + seat if by_seat else lineups[n, seat]
                start, wins = shape.first_group + group * shape.width, winners >> seat & 1
                _add(deal, start + shape.wins, wins, 1)
                _add(deal, start + shape.wins_edge, players * wins - count(winners), 1)
                _add_measures(deal, shape, start, seats[n, seat], players, won)
        while winners and lowest(winners) < shape.sides:
            sides, all_winners = lineups[n, : shape.sides], games[n, loop.WINNERS]
            _add_pairs(deal, sides, all_winners, lowest(winners), pair_of, shape.beats_every_copy)
            winners = rest(winners)

        left -= 1
        if left == 0:
            for position in range(shape.width if shape.difference_group else 0):
                first = shape.first_group + position
                lead = deal[X][first] - deal[X][first + shape.width]
                _add(deal, shape.difference_group + position, lead, deal[Y][first])
            fold, left = (fold + 1) % FOLDS, shape.games_a_deal
        if (fold == 0 and left == shape.games_a_deal) or n == len(games) - 1:
            _close_deals(recent, totals)


@inline
def _add_table(deal: Deal, shape: LayoutRecord, game: Array, seats: Array) -> None:
    turns, outcome, hands = game[loop.TURNS], game[loop.OUTCOME], game[loop.HANDS_PLAYED]
    won = 1 if outcome == state.WON else 0
    _add(deal, shape.table[_TURNS], turns, 1)
    _add(deal, shape.table[_FINISHED_TURNS], turns * won, won)
    _add(deal, shape.table[_BLOCKED], 1 if outcome == state.BLOCKED else 0, 1)
    _add(deal, shape.table[_CAPPED], 1 if outcome == state.CAPPED else 0, 1)
    _add(deal, shape.table[_HANDS], hands, 1)
    _add_if_counted(deal, 0, shape.table[_BLOCKED_HANDS], game[loop.BLOCKED_HANDS], hands)
    _add_if_counted(deal, 0, shape.table[_CAPPED_HANDS], game[loop.CAPPED_HANDS], hands)
    for column in range(_MEASURES):
        shape.table_totals[column] = 0
        for seat in range(len(seats) if column < seats.shape[1] else 0):
            shape.table_totals[column] += seats[seat, column]
        _add_if_counted(deal, 0, shape.per_seat[column], shape.table_totals[column], len(seats))
    if shape.came_last != _NOT_COUNTED:
        shape.worst_place = 0
        for seat in range(len(seats)):
            shape.worst_place = max(shape.worst_place, seats[seat, loop.PLACE])


@inline
def _add_measures(
    deal: Deal, shape: LayoutRecord, start: int, own: Array, players: int, won: int
) -> None:
    """Add one seat's row to the group that begins at `start`."""
    for column in range(_MEASURES):
        if column < len(own):
            edge = players * own[column] - shape.table_totals[column]
            _add_if_counted(deal, start, shape.means[column], own[column], 1)
            _add_if_counted(deal, start, shape.edges[column], edge, 1)
    if shape.came_last != _NOT_COUNTED:
        _add(deal, start + shape.came_last, 1 if own[loop.PLACE] == shape.worst_place else 0, 1)
    if len(own) > _IN_DETAIL:
        _add_if_counted(deal, start, shape.in_finished_games, own[_IN_DETAIL] * won, won)


@inline
def _add_pairs(
    deal: Deal, lineup: Array, winners: int, winner: int, pair_of: Array, every_copy: bool
) -> None:
    victor, seat = lineup[winner], winner
    for _ in range(len(lineup) - 1):
        seat = seat + 1 if seat + 1 < len(lineup) else 0
        rival = lineup[seat]
        counts = rival != victor and not contains(winners, seat)
        for earlier in range(0 if every_copy else seat):
            counts &= lineup[earlier] != rival
        if counts:
            _add(deal, pair_of[victor, rival], 1 if victor < rival else 0, 1)


@noinline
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


@noinline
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
    shape: LayoutRecord,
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
            for seat in range(lineups.shape[1]):
                _keep_best(notable, 1, seats[n, seat, loop.POINTS], numbers[n])
        else:
            _keep_best(notable, 1 + outcome, 0, numbers[n])
        for seat in range(lineups.shape[1]):
            for column in range(seats.shape[2]):
                entrant, result = lineups[n, seat], seats[n, seat, column]
                if column >= loop.FIRST_CAUSE:
                    causes[entrant, column - loop.FIRST_CAUSE] += result
                elif shape.histograms[column] != _NOT_COUNTED:
                    results[entrant, shape.histograms[column], _bin(result)] += 1
