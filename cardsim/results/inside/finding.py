"""Finding a run's games by who played them and how they ended."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardsim.engine.native.records import Array
from cardsim.results.inside.tables import COUNTS, replayed_table
from cardsim.rules.words import unit
from cardsim.runs.playing.schedule import schedule_games
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import CardsimError, unknown

_MOST_SEATINGS, _MOST_REPLAYS = 20_000_000, 20_000
"""The games of a cell whose seats are looked at, and those that are played again."""
_FIRST_BATCH, _SEATINGS_AT_ONCE = 32, 100_000


def find_games(
    records: Sequence[CellRecord],
    agent: str | None,
    against: str | None,
    won: bool | None,
    most: int,
) -> list[int]:
    """The numbers of the first few. `won` is about `agent`, which in a duel needs no naming."""
    if agent is None and won is not None:
        if not records[0].cell.is_duel:
            raise CardsimError("--won and --lost need to know whose games. Add --agent NAME.")
        names = records[0].cell.names
        agent = names[1] if against and _known_as(against, records) == names[0] else names[0]
    wanted = [_known_as(name, records) for name in (agent, against) if name is not None]
    for record in records:
        if found := _in_cell(record, wanted, won, most):
            return found
    meeting = " against ".join(wanted)
    ending = "" if won is None else f" that {wanted[0]} {'won' if won else 'lost'}"
    among = "" if won is None else f", among the first {_MOST_REPLAYS:,} that were tried"
    is_cut = any(record.games > _MOST_REPLAYS for record in records)
    raise CardsimError(
        f"There is no {unit(records[0].cell.rules)} of {meeting}{ending}{among if is_cut else ''}. "
        "Ask for less, or give a game's number."
    )


def _known_as(name: str, records: Sequence[CellRecord]) -> str:
    """An entrant's name or its agent's, which may have been typed in another letter case."""
    entrants = [entrant for record in records for entrant in record.cell.entrants]
    known = list(dict.fromkeys(each for e in entrants for each in (e.name, e.agent)))
    alike = [each for each in known if each.casefold() == name.casefold()]
    if name in known or len(alike) == 1:
        return name if name in known else alike[0]
    if any(failure.agent == name for failure in records[0].plan.disqualified):
        raise CardsimError(f"{name} was disqualified, and has no games. Name another agent.")
    raise unknown("agent", name, known)


def _in_cell(record: CellRecord, wanted: list[str], won: bool | None, most: int) -> list[int]:
    found: list[int] = []
    tried = 0
    for numbers in _meetings(record, wanted):
        while len(numbers) and len(found) < most and tried < _MOST_REPLAYS:
            size = max(_FIRST_BATCH, 3 * tried)
            batch, numbers = numbers[:size], numbers[size:]
            found += batch.tolist() if won is None else _ending_so(record, batch, wanted[0], won)
            tried += len(batch)
        if len(found) >= most or tried >= _MOST_REPLAYS:
            break
    return found[:most]


def _entrants_called(record: CellRecord, name: str) -> list[int]:
    entrants = list(enumerate(record.cell.entrants))
    return [n for n, e in entrants if e.name == name] or [n for n, e in entrants if e.agent == name]


def _meetings(record: CellRecord, wanted: list[str]) -> Iterator[Array]:
    """The numbers of the games at which all of these sat, stretch by stretch."""
    sides, games = (
        [_entrants_called(record, name) for name in wanted],
        min(record.games, _MOST_SEATINGS),
    )
    for first in range(0, games if all(sides) else 0, _SEATINGS_AT_ONCE):
        indexes = np.arange(first, min(first + _SEATINGS_AT_ONCE, games))
        schedule, fits = schedule_games(record.layout, indexes), np.ones(len(indexes), bool)
        for side in sides:
            fits &= np.isin(schedule.lineups, side).sum(axis=1) >= sides.count(side)
        yield schedule.numbers[fits]


def _ending_so(record: CellRecord, numbers: Array, agent: str, won: bool) -> list[int]:
    """A game is lost only if somebody else has won it."""
    rows = replayed_table(COUNTS, [record], numbers, (), None)
    winners = rows[rows["won"]]
    is_own = winners["agent"].cat.codes.isin(_entrants_called(record, agent))
    return list(winners["game"][is_own == won].tolist())
