"""Which of a run's games were asked for, and the cells or pairings that played them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cardsim.engine.native.records import Array
from cardsim.runs.storing.folder import CellRecord
from cardsim.support.errors import CardsimError, brief, whole_number

Games = int | Iterable[int] | None
"""One game's number, several, or None for all."""

MAX_CHOSEN = 100_000_000


@dataclass(frozen=True)
class SelectedGames:
    """The games that were asked of one cell, or of one pairing of a league."""

    record: CellRecord
    chosen: Array | None
    """Their indexes among its games, in order; None for all."""
    league: CellRecord | None = None
    pair: int = 0

    def __len__(self) -> int:
        return self.record.games if self.chosen is None else len(self.chosen)

    def indexes(self, first: int, last: int) -> Array:
        """Those of a stretch of its games."""
        return np.arange(first, last) if self.chosen is None else self.chosen[first:last]

    def numbers_in_the_run(self, numbers: Array) -> Array:
        """A pairing numbers its games by itself, and a league takes them deal by deal."""
        if self.league is None:
            return numbers
        each = self.record.layout.games_a_deal
        deals, within = np.divmod(numbers, each)
        return np.asarray(deals * self.league.layout.games_a_deal + self.pair * each + within)

    def entrants_in_the_run(self, entrants: Array) -> Array:
        return self.league.layout.pairs[self.pair][entrants] if self.league else entrants


def game_numbers(games: Games, records: Sequence[CellRecord]) -> Array | None:
    """The numbers as an array, in the order given. Each is that of a game in one of these cells."""
    if games is None:
        return None
    last = max(record.layout.number(record.games - 1) for record in records)
    numbers = _as_array(games, last)
    cells = records[0].layout.cells
    played = np.zeros(cells, np.int64)
    played[[record.layout.index for record in records]] = [record.games for record in records]
    if len(strays := numbers[numbers // cells >= played[numbers % cells]]):
        number, cell = strays[0], strays[0] % cells
        if played[cell]:
            raise CardsimError(f"There is no game {number}: cell {cell} stopped before it.")
        raise CardsimError(f"Game {number} belongs to cell {cell}. Replay it from the study.")
    return numbers


def _as_array(games: int | Iterable[int], last: int) -> Array:
    def checked(number: object) -> int:
        return whole_number("The game's number", number, 0, last)

    if isinstance(games, range) and games:
        checked(games[0]), checked(games[-1])
        if len(games) > MAX_CHOSEN:
            raise CardsimError(f"At most {MAX_CHOSEN:,} games can be chosen. Take them in parts.")
        return np.arange(games.start, games.stop, games.step)
    if isinstance(games, str):
        raise CardsimError(f"Give games by number, as in 7 or range(100), and not {brief(games)}.")
    if not isinstance(games, Iterable):
        return np.array([checked(games)])
    if hasattr(games, "dtype") and (numbers := np.asarray(games)).dtype.kind in "iu":
        for extreme in (numbers.min(initial=0), numbers.max(initial=0)):
            checked(extreme.item())
        return numbers.astype(np.int64).ravel()
    return np.array([checked(number) for number in games], np.int64)


def parts_of(record: CellRecord, numbers: Array | None) -> list[SelectedGames]:
    """The parts that hold this cell's share of these games."""
    layout, chosen = record.layout, None
    if numbers is not None:
        chosen = np.unique(numbers[numbers % layout.cells == layout.index] // layout.cells)
        if not len(chosen):
            return []
        if len(chosen) == record.games:
            chosen = None
    if not record.plan.league:
        return [SelectedGames(record, chosen)]
    if chosen is None:
        return [SelectedGames(record.pairing(n), None, record, n) for n in range(len(layout.pairs))]
    each = layout.games_a_deal // len(layout.pairs)
    deals, within_deal = np.divmod(chosen, layout.games_a_deal)
    pairs, within_pair = np.divmod(within_deal, each)
    indexes = deals * each + within_pair
    return [
        SelectedGames(record.pairing(pair), indexes[pairs == pair], record, pair)
        for pair in np.unique(pairs).tolist()
    ]
