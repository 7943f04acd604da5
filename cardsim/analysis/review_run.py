"""A review as a run: a duel whose rows are the agent's decisions, with their costs."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster
from cardsim.analysis.costs import ReviewJob
from cardsim.analysis.review_mistakes import mistakes_in, replays_of
from cardsim.analysis.review_tips import tips_for
from cardsim.games.context import GameContext
from cardsim.results import tables
from cardsim.results.review.folder import (
    load_highlights,
    review_of,
    rows_of,
    store_highlights,
    write_review,
)
from cardsim.results.review.result import Review
from cardsim.rules.words import unit
from cardsim.runs.planning.command import command_for_review
from cardsim.runs.planning.entrants import changes_to, describe
from cardsim.runs.planning.options import count_workers
from cardsim.runs.planning.plan import Entrant, Plan, ReviewSettings
from cardsim.runs.planning.request import Request
from cardsim.runs.playing.chunker import Chunker
from cardsim.runs.playing.stalling import TRIAL_GAMES, capped_share, is_slow, mostly_capped
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.run import Run
from cardsim.runs.storing.copies import with_stored_weights
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import MILESTONES
from cardsim.support.errors import CardsimError
from cardsim.support.memory import refuse_unless_it_fits, usable_bytes
from cardsim.support.text import counted, was_and_is

_DEALS_COSTED_AGAIN = 16
_GAMES_OF_THE_REFERENCE, _CAPPED_TOO_OFTEN = 1000, 0.01
_BYTES_A_DECISION = 1000
"""At the peak, when the rows become a table."""


class ReviewRun(Run):
    kind = "review"
    rollouts: int
    result: Review

    def __init__(self, request: Request, reference: Agent) -> None:
        super().__init__(request, self._summarise)
        self._reference, self._is_known_to_fit = reference, False

    def make_plan(self) -> None:
        super().make_plan()
        cell = self.plan.cells[0]
        self._reference = self._reference._at_table(cell.rules, cell.players)
        if self.folder and self.stored and (stored := self.stored.plan.review):
            self._reference = with_stored_weights(self._reference, stored.reference, self.folder)
        Roster(GameContext(cell.rules, cell.players), [self._reference])
        settings = ReviewSettings(
            reference=describe([self._reference])[0],
            rollouts=self.rollouts,
        )
        plan = self.plan.model_copy(update={"review": settings})
        self.plan = plan.model_copy(update={"command": command_for_review(plan)})

    def differences(self, stored: Plan) -> Iterator[str]:
        assert stored.review is not None
        yield from super().differences(stored)
        yield from self._in_settings(stored.review)
        yield from changes_to(stored.review.reference, self._reference)

    def seated(self) -> Iterator[tuple[Entrant, Agent]]:
        assert self.plan.review is not None
        yield from super().seated()
        yield self.plan.review.reference, self._reference

    def job(self, record: CellRecord) -> ReviewJob:
        agents = [*(record.agents or []), self._reference]
        return ReviewJob(record.layout, agents, self.plan.rank_by, self.rollouts)

    def after_a_piece(self, record: CellRecord) -> None:
        super().after_a_piece(record)
        if not self._is_known_to_fit and record.games >= TRIAL_GAMES:
            self._refuse_what_will_not_fit(record)
        is_last = record.tally.deals == record.layout.deals
        if record.tally.deals in MILESTONES or is_last:  # Pieces end there whatever the timing.
            self._refuse_capped_games(record)

    def _refuse_capped_games(self, record: CellRecord) -> None:
        """A capped game is a win for nobody, so a reference that plays longer would look weak."""
        of_games = tables.outcomes(record)["capped"] / record.games
        hands = tables.unfinished_hands(record)
        own = hands["capped"] / hands["played"] if hands else of_games
        is_last = record.games == record.layout.games
        if max(own, of_games) > 0.5 + (0 if is_last else 1.5 / math.sqrt(record.tally.deals)):
            raise mostly_capped(record.cell.names)
        usual = self._reference_capped
        noise = math.sqrt(usual * (1 - usual) * (1 / record.games + 1 / _GAMES_OF_THE_REFERENCE))
        if usual - own > _CAPPED_TOO_OFTEN + 3 * noise:
            raise CardsimError(
                f"Under these rules about {usual:.0%} of the games of {self._reference.name} are "
                f"capped, and {own:.0%} of those of {record.cell.names[0]}. The gap would be about "
                "the cap, and not about play. Raise max_turns, or use another reference."
            )

    @functools.cached_property
    def _reference_capped(self) -> float:
        cell, pair = self.plan.cells[0], [self._reference, self.agents[0][1]]
        if any(map(is_slow, pair)):
            pair = [LEARNED if is_slow(agent) else agent for agent in pair]
        return capped_share(pair, cell.rules, cell.players, _GAMES_OF_THE_REFERENCE)

    def audit(self, records: Sequence[CellRecord], pool: WorkerPool) -> None:
        """The reference has no seat, so a change in it shows only in the costs."""
        super().audit(records, pool)
        (record,) = records
        if not (record.tally.deals and self.has_the_same_engine):
            return
        stored = review_of(replace(record), rows_of(record))  # A record caches its tables.
        if not self._costs_alike(record, stored, pool):
            raise self.refusal("its decisions now have other costs, as if an agent had changed")

    def play(self) -> list[CellRecord]:
        (record,) = super().play()
        rows, workers = rows_of(record), count_workers(self.options.workers)
        review = self.result = review_of(record, rows)
        if not load_highlights(review):
            review._mistakes = mistakes_in(self.job(record), rows, workers)
            review._replays = replays_of(review._mistakes, self.job(record), rows)
            review._tips = tips_for(record, review._departures(), self.agents[0][0], workers)
            if self.folder:
                store_highlights(review)
        record.rows = []  # The result has them as its table.
        return [record]

    def _refuse_what_will_not_fit(self, record: CellRecord) -> None:
        """A seat has at most about one decision a turn, and the first games show the turns."""
        turns = tables.overall(replace(record))["value"]["mean_turns"]
        a_game = _BYTES_A_DECISION * turns / record.cell.players
        noun, fitting = unit(record.cell.rules), float(f"{0.9 * usable_bytes() / a_game:.1g}")
        refuse_unless_it_fits(
            a_game * record.layout.games,
            f"A review of {counted(record.layout.games, noun)}",
            f"Lower --games: about {fitting / 2:,.0f} are safe.",
        )
        self._is_known_to_fit = True

    def _summarise(self, records: Sequence[CellRecord], folder: Path) -> None:
        write_review(self.result, folder)

    def _in_settings(self, stored: ReviewSettings) -> Iterator[str]:
        if stored.reference.agent != self._reference.name:
            yield was_and_is("the reference", stored.reference.agent, self._reference.name)
        if stored.rollouts != self.rollouts:
            yield was_and_is("rollouts", stored.rollouts, self.rollouts)

    def _costs_alike(self, record: CellRecord, stored: Review, pool: WorkerPool) -> bool:
        job, rows = self.job(record), stored._decisions
        deals = 1 if any(map(is_slow, job.agents)) else _DEALS_COSTED_AGAIN
        deals = min(deals, stored.games // record.cell.players)
        with contextlib.closing(pool.play(Chunker(job, 0, deals))) as pieces:
            lost = pa.concat_tables([piece.rows for piece in pieces])["lost"].to_numpy()
        return np.array_equal(self.plan.measure.sign * lost, rows["cost"][rows["deal"] < deals])
