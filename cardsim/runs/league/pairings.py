"""A league's pairings. Each is a run of two entrants, in a folder named after all that decides it.

New games therefore never overwrite old ones, and replacing the manifest alone changes the league.
"""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import replace

from cardsim.runs.layout import Layout
from cardsim.runs.plan import Cell, Entrant, Member, Plan
from cardsim.runs.record import CellRecord
from cardsim.runs.store import RunFolder
from cardsim.runs.tally import Tally
from cardsim.support.errors import CardsimError

Pair = tuple[int, int]
"""Two members' places in the league, the lower first. Members are in the order of their names."""

_SAMPLE_GAMES = 1024
SAMPLE_RIVAL = Entrant(
    name="(random)", agent="random", spec="random", parameters={}, digest="", description=""
)


def pairs_of(plan: Plan) -> Iterator[Pair]:
    return itertools.combinations(range(len(plan.cells[0].entrants)), 2)


def pairing(plan: Plan, folder: RunFolder, pair: Pair) -> CellRecord:
    """The record of one pairing, with no games in it yet."""
    league = plan.cells[0]
    cell = league.model_copy(update={"entrants": tuple(league.entrants[n] for n in pair)})
    members = [plan.member(entrant) for entrant in cell.entrants]
    return _record(cell, folder, "pairings", cell.games, *(m.identity for m in members))


def sample(league: Cell, folder: RunFolder, entrant: Entrant, member: Member) -> CellRecord:
    """The record of a member's few games against `random`, by which a change in it is noticed."""
    games = min(league.games, _SAMPLE_GAMES)
    changes = {"mode": "compare", "entrants": (entrant, SAMPLE_RIVAL), "panel": 1, "games": games}
    return _record(league.model_copy(update=changes), folder, "samples", member.identity)


def _record(cell: Cell, folder: RunFolder, kind: str, *identity: object) -> CellRecord:
    name = hashlib.sha256(cell.stamp() + repr(identity).encode()).hexdigest()[:20]
    plan = Plan(cells=(cell,), seed=cell.seed)
    layout = Layout(plan, 0)
    return CellRecord(plan, layout, Tally.empty(layout), folder.within(kind, name))


def as_stored(record: CellRecord, required: bool = True) -> CellRecord:
    """The same record with the games that its folder holds."""
    assert record.folder is not None
    return replace(record, tally=record.folder.tally(record.layout, required))


def holding(league: CellRecord, game: int) -> tuple[CellRecord, int]:
    """The pairing that has one of the league's games, ready for replay, and its number there."""
    layout, folder = league.layout, league.folder
    assert folder is not None
    each = layout.games_a_deal // len(layout.pairs)
    deal, place = divmod(game, layout.games_a_deal)
    first, second = layout.pairs[place // each].tolist()
    record = as_stored(pairing(league.plan, folder, (first, second)), required=False)
    if not record.tally.deals:
        raise CardsimError(f"{folder.name} no longer holds game {game}. Load the league again.")
    agents = league.agents and [league.agents[first], league.agents[second]]
    found = replace(record, plan=league.plan, folder=folder, agents=agents)
    return found, deal * each + place % each
