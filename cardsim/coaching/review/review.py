"""`review`, of one agent or of a folder. It is a duel whose rows are the agent's decisions."""

import contextlib
import functools
import json
import logging
import math
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from cardsim.agents.builtin.registry import BUILT_IN, LEARNED
from cardsim.agents.hand_ins import log_not_entered
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, expand_folders, is_folder, load_agent
from cardsim.agents.seating import Roster
from cardsim.agents.user.processes import DEFAULT_TIMEOUT
from cardsim.coaching.review.folder import (
    load_highlights,
    review_of,
    rows_of,
    store_highlights,
    write_review,
)
from cardsim.coaching.review.play import ReviewJob
from cardsim.coaching.review.python_reference import PythonReferenceJob
from cardsim.coaching.review.result import Review
from cardsim.coaching.review.suggestions import tips_for
from cardsim.coaching.review.worst_mistakes import mistakes_in, replays_of
from cardsim.coaching.rollouts import compiled_only, judge_for, why_not_learned
from cardsim.engine.rng import settle_seed
from cardsim.games.context import GameContext
from cardsim.results import tables
from cardsim.rules import GameLike, rules_for
from cardsim.rules.measures import shared_measure
from cardsim.rules.model import check_table
from cardsim.rules.words import unit
from cardsim.runs.planning.builder import command_for_review
from cardsim.runs.planning.entrants import changes_to, describe, free_name
from cardsim.runs.planning.plan import Entrant, Plan, ReviewSettings
from cardsim.runs.planning.request import (
    DEFAULT_GAMES,
    CellRequest,
    Request,
    RunOptions,
    count_workers,
)
from cardsim.runs.playing.trials import (
    TRIAL_GAMES,
    capped_share,
    is_slow,
    mostly_capped,
    refuse_stalling,
)
from cardsim.runs.playing.workers import Chunker, WorkerPool
from cardsim.runs.run import Run
from cardsim.runs.storing.copies import with_stored_weights
from cardsim.runs.storing.folder import REPORT, CellRecord
from cardsim.runs.sums.tally import MILESTONES
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import claim_folder, read_json, remove, user_path, write_whole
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
        kind = ReviewJob if self._reference._is_compiled else PythonReferenceJob
        return kind(record.layout, agents, self.plan.rank_by, self.rollouts)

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
        a_game = _BYTES_A_DECISION * turns / record.cell.sides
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
        deals = min(deals, stored.games // record.layout.games_a_deal)
        with contextlib.closing(pool.play(Chunker(job, 0, deals))) as pieces:
            lost = pa.concat_tables([piece.rows for piece in pieces])["lost"].to_numpy()
        return np.array_equal(self.plan.measure.sign * lost, rows["cost"][rows["deal"] < deals])


MAX_REVIEWED = 1_000_000
MAX_ROLLOUTS = 10_000
_GAMES_FOR_A_PYTHON_REFERENCE = 4000
_FOR_SEARCH = {"games": 500, "rollouts": 100}


def review(
    agent: AgentLike,
    *,
    against: AgentLike = "learned",
    reference: AgentLike | None = None,
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    games: int | None = None,
    rank_by: str | None = None,
    rollouts: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    progress: bool | None = None,
) -> Review:
    """Play an agent against a rival, and lay the gap to `reference`'s result at its decisions.

    The reference is `learned`, unless that plays these rules badly. The rival can't be a Python
    agent. For a slow agent, more `rollouts` for each decision pin the gap from fewer games. With
    `out`, the same call resumes.
    """
    played = rules_for(game, rules)
    players = check_table(played, players)
    model = judge_for(played, players) if reference is None else load_agent(reference)
    rival = compiled_only(against, "against")
    if reference is None and model is not LEARNED:
        logging.getLogger("cardsim").warning("%s", why_not_learned(model))
    if not model._is_compiled and rollouts not in (None, 1):
        raise CardsimError("With a reference in Python, rollouts must be 1. Leave it out.")
    refuse_stalling([model, rival], played, players)
    options = RunOptions(
        seed=seed,
        rank_by=shared_measure(rank_by, [played]).name,
        out=out,
        workers=workers,
        executor=executor,
        scheduler=scheduler,
        move_timeout=move_timeout,
        progress=progress,
    )
    if is_folder(agent) and agent not in BUILT_IN:
        raise CardsimError(
            f"{agent} is a folder. Name one agent in it, or use `cardsim review` with --out."
        )
    request = Request([CellRequest("compare", played, players, [agent, rival])], options)
    run = ReviewRun(request, model)
    seated = run.loader.load([agent, rival], played, players)
    if reference is None and model is not LEARNED and seated[0].name == model.name:
        raise CardsimError(
            f"No built-in agent is shown to play these rules better than {model.name}, so it has "
            "no judge. Name a stronger agent as the reference."
        )
    has_slow_agent = any(map(is_slow, [*seated, model]))
    defaults = _FOR_SEARCH if has_slow_agent else {"games": DEFAULT_GAMES, "rollouts": 1}
    if not model._is_compiled:
        defaults = {"games": min(defaults["games"], _GAMES_FOR_A_PYTHON_REFERENCE), "rollouts": 1}
    options.games = whole_number(
        "games", defaults["games"] if games is None else games, 1, MAX_REVIEWED
    )
    if rollouts is None:  # More repay only where they are quicker than the agent's own moves.
        rollouts = 1 if is_slow(rival) or is_slow(model) else defaults["rollouts"]
    run.rollouts = whole_number("rollouts", rollouts, 1, MAX_ROLLOUTS)
    run.carry_out()
    return run.result


FORMAT = 1
_MARKER = "class.json"
_FAULT = "fault.txt"


@dataclass(frozen=True)
class Feedback:
    agent: str
    page: Path | None
    """None if the agent's folder holds something that must not be replaced."""
    review: Review | None = None
    fault: str | None = None

    def to_dict(self) -> dict[str, Any]:
        page = str(self.page) if self.page else None
        figures = self.review.to_dict() if self.review else {}
        return figures | {"agent": self.agent, "page": page, "fault": self.fault}

    def __str__(self) -> str:
        if self.review is None:
            return f"{self.agent}: Not reviewed. {(self.fault or '?').splitlines()[0]}"
        rival = self.review._record.cell.entrants[1].agent
        advice = "".join(f" First tip: {tip}" for tip in self.review.suggestions["sentence"][:1])
        return f"{self.agent}: Wins {self.review.win_rate:.1%} against {rival}.{advice}"


def review_each(folder: str, out: str | os.PathLike[str], **options: Any) -> Iterator[Feedback]:
    """Each agent gets a subfolder of `out`, under the name that a league gives it."""
    (entries, not_entered), top = expand_folders([folder], Path()), user_path(out)
    log_not_entered(not_entered)
    _try_the_options(options)
    if not options.get("scheduler"):
        options.setdefault("move_timeout", DEFAULT_TIMEOUT)
    with claim_folder(top, _MARKER):
        options["seed"] = _shared_seed(top, Path(folder).resolve().name, options.get("seed"))
        taken: set[str] = set()
        for name, agent in entries:
            taken.add(name := free_name(name, taken))
            yield _feedback(name, str(agent), top / name, options)


def _try_the_options(options: dict[str, Any]) -> None:
    """A mistake of the teacher's must not be told to every student as theirs."""
    shortest: dict[str, Any] = {"games": 1, "progress": False}
    review("save-the-eight", **options | shortest)
    if "games" in options:
        whole_number("games", options["games"], 1, MAX_REVIEWED)


def _shared_seed(top: Path, source: str, asked: int | None) -> int:
    """All play the same deals, also those who are mended later."""
    if not (marker := top / _MARKER).exists():
        seed = settle_seed(asked)
        write_whole(marker, json.dumps({"format": FORMAT, "agents": source, "seed": seed}).encode())
        return seed
    stored = read_json(marker, "a class's reviews", FORMAT, 10_000)
    if stored.get("agents") != source or asked not in (None, stored.get("seed")):
        raise CardsimError(f"{top} holds the reviews of another folder or seed. Use a new --out.")
    return settle_seed(stored.get("seed"))


def _feedback(name: str, agent: str, folder: Path, options: dict[str, Any]) -> Feedback:
    if (folder / _FAULT).exists():
        remove(folder / _FAULT)
        remove(folder / REPORT)
    is_new = not folder.exists() or not any(folder.iterdir())
    try:
        return Feedback(name, folder / REPORT, review(agent, out=folder, **options))
    except CardsimError as error:
        if not is_new:
            return Feedback(name, None, fault=str(error))
        shutil.rmtree(folder, ignore_errors=True)  # The games before it failed.
        write_whole(folder / _FAULT, f"{error}\n".encode())
        from cardsim.results.page_parts import fill_page

        page = fill_page("fault.html", title=f"Review of {name}", reason=str(error))
        write_whole(folder / REPORT, page.encode())
        return Feedback(name, folder / REPORT, fault=str(error))
