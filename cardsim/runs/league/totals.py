"""A league's pairings added up to one cell, which is then read like any other.

Reading thousands of pairings takes seconds, so the folder also keeps their total. That is named
after the files that it was made of, with their sizes and times, and is used only while those stay.
"""

import contextlib
import hashlib

import numpy as np

from cardsim.runs.league import pairings
from cardsim.runs.planning.plan import Plan
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Array, Tally, add_bins
from cardsim.stats.intervals import sums_from_folds
from cardsim.support.errors import CardsimError

TOTALS = "totals"


class Total(CellRecord):
    def pairing(self, number: int) -> CellRecord:
        return pairings.played(self, number)


def read_league(plan: Plan, folder: RunFolder) -> CellRecord:
    return kept_total(plan, folder) or add_up(plan, folder)


def kept_total(plan: Plan, folder: RunFolder) -> CellRecord | None:
    layout = Layout(plan, 0)
    with contextlib.suppress(CardsimError):
        tally = folder.within(*total_path(plan, folder)).tally(layout, required=True)
        return Total(plan, layout, tally, folder)
    return None


def keep_total(record: CellRecord, folder: RunFolder) -> None:
    folder.within(*total_path(record.plan, folder)).checkpoint(record.layout, record.tally)


def total_path(plan: Plan, folder: RunFolder) -> tuple[str, str]:
    digest = hashlib.sha256()
    for path in pairings.paths_of(plan):
        with contextlib.suppress(OSError):
            about = folder.within(*path).sums_file(0).stat()
            digest.update(repr((path, about.st_size, about.st_mtime_ns)).encode())
    return TOTALS, digest.hexdigest()[: pairings.NAME_LENGTH]


def add_up(plan: Plan, folder: RunFolder) -> CellRecord:
    """Totals add up exactly. How they vary from deal to deal is measured across the folds."""
    layout = Layout(plan, 0)
    tally = Tally.empty(layout)
    for number, pair in enumerate(pairings.pairs_of(plan)):
        part = pairings.as_stored(pairings.pairing(plan, folder, pair), required=False)
        if part.tally.deals != layout.deals:
            raise CardsimError(
                f"{folder.name} lacks games of {' against '.join(part.cell.names)}. "
                "Run `cardsim league` on it to play them."
            )
        _add(tally, layout, part, number)
    for index, entrant in enumerate(layout.cell.entrants):
        sample = pairings.sample(layout.cell, folder, entrant, plan.member(entrant))
        tally.unrepeatable[index] |= pairings.as_stored(sample, False).tally.unrepeatable[0]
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
