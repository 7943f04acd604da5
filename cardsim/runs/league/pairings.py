"""A league's pairings. Each is a run of two entrants, in a folder named after all that decides it.

New games therefore never overwrite old ones, and replacing the manifest alone changes the league.
"""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import replace

from cardsim.runs.planning.plan import Cell, Entrant, Member, Plan
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Tally
from cardsim.support.errors import CardsimError

Pair = tuple[int, int]
"""Two members' indexes in the league, the lower first. They stand in the order of their names."""

PAIRINGS, SAMPLES = "pairings", "samples"
NAME_LENGTH = 20
_SAMPLE_GAMES = 1024
SAMPLE_RIVAL = Entrant(
    name="(random)", agent="random", spec="random", parameters={}, digest="", description=""
)


def pairs_of(plan: Plan) -> Iterator[Pair]:
    return itertools.combinations(range(len(plan.cells[0].entrants)), 2)


def pairing(plan: Plan, folder: RunFolder, pair: Pair) -> CellRecord:
    """The record of one pairing, with no games in it yet."""
    return _record(_cell_of(plan, pair), folder.within(*_pairing_path(plan, pair)))


def sample(league: Cell, folder: RunFolder, entrant: Entrant, member: Member) -> CellRecord:
    """The record of a member's few games against `random`, by which a change in it is noticed."""
    cell = _sample_cell(league, entrant)
    return _record(cell, folder.within(*_path(SAMPLES, cell, member.key)))


def paths_of(plan: Plan) -> list[tuple[str, str]]:
    """The folder of each pairing and each sample, within the league's."""
    league = plan.cells[0]
    samples = (_path(SAMPLES, _sample_cell(league, e), plan.member(e).key) for e in league.entrants)
    return [*(_pairing_path(plan, pair) for pair in pairs_of(plan)), *samples]


def _cell_of(plan: Plan, pair: Pair) -> Cell:
    league = plan.cells[0]
    return league.model_copy(update={"entrants": tuple(league.entrants[n] for n in pair)})


def _sample_cell(league: Cell, entrant: Entrant) -> Cell:
    games = min(league.games, _SAMPLE_GAMES)
    changes = {"mode": "compare", "entrants": (entrant, SAMPLE_RIVAL), "panel": 1, "games": games}
    return league.model_copy(update=changes)


def _pairing_path(plan: Plan, pair: Pair) -> tuple[str, str]:
    cell = _cell_of(plan, pair)
    return _path(PAIRINGS, cell, cell.games, *(plan.member(each).key for each in cell.entrants))


def _path(kind: str, cell: Cell, *deciding: object) -> tuple[str, str]:
    return kind, hashlib.sha256(cell.stamp() + repr(deciding).encode()).hexdigest()[:NAME_LENGTH]


def _record(cell: Cell, folder: RunFolder) -> CellRecord:
    plan = Plan(cells=(cell,), seed=cell.seed)
    layout = Layout(plan, 0)
    return CellRecord(plan, layout, Tally.empty(layout), folder)


def as_stored(record: CellRecord, required: bool = True) -> CellRecord:
    """The same record with the games that its folder holds."""
    assert record.folder is not None
    return replace(record, tally=record.folder.tally(record.layout, required))


def played(league: CellRecord, number: int) -> CellRecord:
    """One of a league's pairings with its games, ready for replay."""
    folder, (first, second) = league.folder, league.layout.pairs[number].tolist()
    assert folder is not None
    record = as_stored(pairing(league.plan, folder, (first, second)), required=False)
    if not record.tally.deals:
        raise CardsimError(f"{folder.name} no longer holds these games. Load the league again.")
    record.tally.unrepeatable |= league.tally.unrepeatable[[first, second]]
    agents = league.agents and [league.agents[first], league.agents[second]]
    return replace(record, plan=league.plan, folder=folder, agents=agents)
