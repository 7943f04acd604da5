"""How each measure of a game is counted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cardsim.agents.failures import Heartbeat
from cardsim.agents.seating import Schedule
from cardsim.engine import events, loop
from cardsim.engine.native.records import Array
from cardsim.engine.slots import Seeds
from cardsim.engine.state import NOBODY
from cardsim.games.logs import Logs
from cardsim.rules.measures import COUNTED, COUNTERS, WINS
from cardsim.rules.model import sides_at
from cardsim.runs.playing.job import Played
from cardsim.runs.replaying.jobs import LoggedGames, ReplayJob, play_logged
from cardsim.runs.replaying.replay import replay_rows
from cardsim.runs.replaying.selection import SelectedGames
from cardsim.runs.storing.folder import CellRecord
from cardsim.stats.intervals import X, Y


class _OtherLuck(LoggedGames):
    def seat(self, slots: Array, seed: Seeds, deals: Array, lineups: Array | None = None) -> None:
        super().seat(slots, seed, deals, lineups)
        self.states["has_other_luck"][slots] = True


class _SelfPlayJob(ReplayJob):
    """Its rows are columns with an entry for each game. Each deal is also played a second time."""

    def _play_games(self, schedule: Schedule, heartbeat: Heartbeat | None) -> Played:
        sides = self.roster.context.tables.sides
        again = play_logged(_OtherLuck, self.roster, schedule, heartbeat)[0]
        columns = {"winner_again": _side(again[:, loop.WINNER], sides)}
        games, seats, seated = play_logged(LoggedGames, self.roster, schedule, heartbeat)
        columns |= _from_logs(seated.all_logs(), sides) | {
            "turns": games[:, loop.TURNS].copy(),
            "winner": _side(games[:, loop.WINNER], sides),
            "choices": seated.turns_with_a_choice,
        }
        for measure in (each for each in COUNTERS if each in self.layout.cell.measures):
            columns[measure.name] = seats[:, :, COUNTED.index(measure)].mean(axis=1)
        return games, seats, lambda part: {name: each[part] for name, each in columns.items()}


def _side(seats: Array, sides: int) -> Array:
    return np.where(seats == NOBODY, NOBODY, seats % sides)


def _from_logs(logs: Logs, sides: int) -> dict[str, Array]:
    """For each game, its first mover, and how many of its hands were won, and by a comeback."""
    rows, game = logs.in_order()
    kind, side = rows["kind"].astype(int), _side(rows["seat"], sides)
    hand = (kind == events.NEW_DEAL).cumsum() - 1

    def first_side(is_it: Array, within: Array) -> Array:
        found = np.full(within[-1] + 1, NOBODY)
        groups, firsts = np.unique(within[is_it], return_index=True)
        found[groups] = side[is_it][firsts]
        return found

    # A seat that is knocked out discards its hand, and so passes through one card.
    latest_other = np.maximum.accumulate(np.arange(len(kind)) * (kind != events.DISCARDED))
    sheds = (events.LOSSES >> kind & 1 == 1) & (kind[latest_other] != events.KNOCKED_OUT)
    is_won = (kind == events.ENDED) & (side != NOBODY)
    leader = first_side(sheds & (rows["hand_size"] <= 1), hand)[hand[is_won]]
    is_a_comeback = (leader != NOBODY) & (leader != side[is_won])
    return {
        "first_mover": first_side(rows["turn"] == 1, game),
        "hands_won": np.bincount(game[is_won], minlength=len(logs)),
        "comebacks": np.bincount(game[is_won], is_a_comeback, len(logs)),
    }


class Ratio(NamedTuple):
    """A measure's numerator and denominator, summed over folds of so many deals."""

    folds: Array
    deals: int


def ratios_of(cells: Sequence[CellRecord], workers: int | None) -> dict[str, Ratio]:
    """From a variant's cells: the agent against itself, `random` and `save-the-eight`."""
    own, against_random, against_obvious = cells
    replayed = replay_rows(_SelfPlayJob, own, [SelectedGames(own, None)], (), workers)
    pieces = [rows for _, rows in replayed]
    games = pd.DataFrame({name: np.concatenate([p[name] for p in pieces]) for name in pieces[0]})
    folds = len(own.tally.folds)

    def folded(x: "pd.Series[Any]", y: "pd.Series[Any] | int" = 1) -> Ratio:
        sums = pd.DataFrame({X: x, Y: y}, dtype=float).groupby(games.index % folds).sum()
        return Ratio(sums.reindex(range(folds), fill_value=0).to_numpy(), len(games))

    is_won = games["winner"] != NOBODY
    first_won = games["winner"] == games["first_mover"]
    found = {
        "turns": folded(games["turns"]),
        "unfinished": folded(~is_won),
        "first_seat": folded(
            first_won - is_won / sides_at(own.cell.rules, own.cell.players), is_won
        ),
        "skill": _lead(against_random),
        "depth": _lead(against_obvious),
        "deal": folded(*_agreement(games["winner"], games["winner_again"])),
        "choices": folded(games["choices"], games["turns"]),
        "comebacks": folded(games["comebacks"], games["hands_won"]),
    }
    return found | {each.name: folded(games[each.name]) for each in COUNTERS if each.name in games}


def _agreement(
    one: "pd.Series[int]", other: "pd.Series[int]"
) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Cohen's kappa, as terms for each deal that also carry the error in the seats' shares."""
    are_won = (one != NOBODY) & (other != NOBODY)
    shares = pd.concat([one[are_won], other[are_won]]).value_counts(normalize=True)
    by_chance = (one.map(shares) + other.map(shares) - (shares**2).sum()).fillna(0)
    return ((one == other) - by_chance) * are_won, (1 - by_chance) * are_won


def _lead(record: CellRecord) -> Ratio:
    """The agent's share of the wins, less a fair share."""
    layout, folds, cell = record.layout, record.tally.folds, record.cell
    group = layout.entrant_groups[0]
    wins, edges = (folds[:, X, group + at] for at in (layout.mean(WINS), layout.edge(WINS)))
    seats_in_won_games = (cell.players * wins - edges) * cell.sides / cell.players
    lead = wins - seats_in_won_games / cell.sides
    return Ratio(np.stack([lead, seats_in_won_games], axis=1), record.tally.deals)
