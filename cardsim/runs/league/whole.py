"""A league's pairings added up to one cell, which is then read like any other."""

import numpy as np

from cardsim.runs.layout import TABLE_RATIOS, Layout
from cardsim.runs.league import pairings
from cardsim.runs.plan import Plan
from cardsim.runs.record import CellRecord
from cardsim.runs.store import RunFolder
from cardsim.runs.tally import Array, Tally, add_bins
from cardsim.stats.intervals import sums_from_folds
from cardsim.support.errors import CardsimError


def read_league(plan: Plan, folder: RunFolder) -> CellRecord:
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
    return CellRecord(plan, layout, tally, folder)


def _add(whole: Tally, layout: Layout, part: CellRecord, number: int) -> None:
    own, pair = part.tally, layout.pairs[number]
    groups = np.concatenate([layout.entrant_groups[pair], layout.seat_groups])
    in_groups = (groups[:, None] + np.arange(layout.width)).ravel()
    places = np.concatenate([np.arange(TABLE_RATIOS), in_groups, [layout.first_pair + number]])
    if not number:
        whole.running = np.zeros((len(own.running), *whole.running.shape[1:]))
    whole.counts[:] = own.deals, whole.declined + own.declined
    whole.sums[:, places] += own.sums
    whole.folds[..., places] += own.folds
    whole.running[..., places[:-1]] += own.running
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
