"""A league's pairings, and their total. Each is a run in a folder named after all that decides it.

New games therefore never overwrite old ones, and replacing the manifest alone changes the league.

Reading thousands of pairings takes seconds, so the folder also keeps their total. That is named
after the files that it was made of, with their sizes and times, and is used only while those stay.
"""

import contextlib
import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cardsim.runs.planning.plan import Cell, Entrant, Member, Plan
from cardsim.runs.storing.folder import CellRecord, RunFolder
from cardsim.runs.sums.tally import Array, Layout, Tally, add_bins
from cardsim.stats.intervals import sums_from_folds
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


TOTALS = "totals"


class Total(CellRecord):
    def pairing(self, number: int) -> CellRecord:
        return played(self, number)


def read_league(plan: Plan, folder: RunFolder) -> CellRecord:
    return cached_total(plan, folder) or add_up(plan, folder)


def cached_total(plan: Plan, folder: RunFolder) -> CellRecord | None:
    layout = Layout(plan, 0)
    with contextlib.suppress(CardsimError):
        tally = folder.within(*total_path(plan, folder)).tally(layout, required=True)
        return Total(plan, layout, tally, folder)
    return None


def cache_total(record: CellRecord, folder: RunFolder) -> None:
    folder.within(*total_path(record.plan, folder)).checkpoint(record.layout, record.tally)


def total_path(plan: Plan, folder: RunFolder) -> tuple[str, str]:
    digest = hashlib.sha256()
    for path in paths_of(plan):
        with contextlib.suppress(OSError):
            about = folder.within(*path).sums_file(0).stat()
            digest.update(repr((path, about.st_size, about.st_mtime_ns)).encode())
    return TOTALS, digest.hexdigest()[:NAME_LENGTH]


def add_up(plan: Plan, folder: RunFolder) -> CellRecord:
    """Totals add up exactly. How they vary from deal to deal is measured across the folds."""
    layout = Layout(plan, 0)
    tally = Tally.empty(layout)
    for number, pair in enumerate(pairs_of(plan)):
        part = as_stored(pairing(plan, folder, pair), required=False)
        if part.tally.deals != layout.deals:
            raise CardsimError(
                f"{folder.name} lacks games of {' against '.join(part.cell.names)}. "
                "Run `cardsim league` on it to play them."
            )
        _add(tally, layout, part, number)
    for index, entrant in enumerate(layout.cell.entrants):
        first_games = sample(layout.cell, folder, entrant, plan.member(entrant))
        tally.unrepeatable[index] |= as_stored(first_games, False).tally.unrepeatable[0]
    if len(layout.pairs) > 1:
        # A pair's own ratio comes from one pairing, and is exact.
        shared = slice(layout.first_pair)
        folds = tally.folds[..., shared]
        tally.sums[:, shared] = sums_from_folds(tally.sums[:, shared], folds, layout.deals)
        for sums in tally.running:
            sums[:] = sums_from_folds(sums, folds, layout.deals)
    return Total(plan, layout, tally, folder)


def _add(whole: Tally, layout: Layout, part: CellRecord, number: int) -> None:
    own, pair = part.tally, layout.pairs[number]
    groups = np.concatenate([layout.entrant_groups[pair], layout.seat_groups])
    in_groups = (groups[:, None] + np.arange(layout.width)).ravel()
    positions = np.concatenate(
        [np.arange(len(layout.table)), in_groups, [layout.first_pair + number]]
    )
    if not number:
        whole.running = np.zeros((len(own.running), *whole.running.shape[1:]))
    whole.counts[:] = own.deals, whole.declined + own.declined
    whole.sums[:, positions] += own.sums
    whole.folds[..., positions] += own.folds
    whole.running[..., positions[:-1]] += own.running
    whole.lengths = add_bins(whole.lengths, own.lengths)
    if (more := own.results.shape[-1] - whole.results.shape[-1]) > 0:
        whole.results = np.pad(whole.results, [(0, 0), (0, 0), (0, more)])
    whole.results[pair, :, : own.results.shape[-1]] += own.results
    whole.causes[pair] += own.causes
    whole.unrepeatable[pair] |= own.unrepeatable
    _keep_notable(whole.notable, own.notable, part.layout.games_a_deal, number, layout)


def _keep_notable(best: Array, found: Array, each: int, number: int, layout: Layout) -> None:
    """`found` numbers the games within a pairing, which has `each` of them for a deal."""
    for kind, (value, game) in enumerate(found.tolist()):
        game = game // each * layout.games_a_deal + number * each + game % each
        if value >= 0 and (value, -game) > (best[kind, 0], -best[kind, 1]):
            best[kind] = value, game
