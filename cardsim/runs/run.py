"""A run: its plan, what its folder holds, the games that are left, and disqualifications."""

import copy
import logging
from collections.abc import Iterator, Sequence

import pandas as pd

from cardsim.agents.interface import Agent
from cardsim.agents.repeating import NotRepeating, dont_repeat
from cardsim.agents.user.processes import Processes
from cardsim.engine.rng import settle_seed
from cardsim.rules.words import unit
from cardsim.runs.planning.builder import build_plan
from cardsim.runs.planning.entrants import AgentLoader, with_data_read
from cardsim.runs.planning.plan import Cell, Entrant, Plan
from cardsim.runs.planning.request import Request, count_workers
from cardsim.runs.playing.job import Job, Task
from cardsim.runs.playing.workers import Chunker, WorkerPool, open_pool
from cardsim.runs.storing import audit
from cardsim.runs.storing.copies import with_stored_weights
from cardsim.runs.storing.folder import CellRecord, Manifest
from cardsim.runs.storing.lifecycle import Lifecycle, Summaries, play_cell
from cardsim.runs.sums.estimates import overshoots
from cardsim.runs.sums.tally import Layout, Tally
from cardsim.support.errors import AgentError, CardsimError, reworded
from cardsim.support.notices import each_logged_once, progress_bar

MAX_ROWS_IN_MEMORY = 100_000_000
_log = logging.getLogger("cardsim")


class Run(Lifecycle):
    """Plays a request, or what its folder lacks of it. A disqualification starts it again."""

    kind = "run"
    plan: Plan
    agents: list[list[Agent]]
    """Those of each cell."""

    def __init__(self, request: Request, write_summaries: Summaries) -> None:
        super().__init__(request, write_summaries)
        self.loader = AgentLoader(request, self.stored.plan if self.stored else None)
        self._not_repeating: set[str] = set()
        self._as_found: list[tuple[Layout, Tally]] = []
        self._earlier = None
        """The stored run, unless it ended before its first checkpoint and has nothing to lose."""
        if self.folder and self.stored and (self.stored.finished or self.folder.has_sums()):
            self._earlier = self.stored

    def compare(self) -> None:
        self._seed = self.seed()
        self.make_plan()
        if self._earlier is None:
            return
        stored = self._earlier.plan
        if difference := next(self.differences(stored), None):
            was, now = stored.cells[0], self.plan.cells[0]
            advice = "Use another --out."
            if was.mode == now.mode == "tournament" and set(was.names) != set(now.names):
                advice += " For a field that changes, use `cardsim league`."
            raise self.refusal(difference, f"{advice} {self._still_shown}")
        if names := [e.agent for c in stored.cells for e in c.entrants if e.deal_seed is not None]:
            raise self._cannot_go_on(names)
        self.refuse_unknown_counts()
        self.plan = self.plan.with_cells(map(_going_on, stored.cells, self.plan.cells))

    def play(self) -> list[CellRecord]:
        while True:
            try:
                return self._play_plan()
            except AgentError as error:
                if self.options.disqualifies and self._earlier:
                    advice = "keeps its earlier games. To go on without it, use a new --out."
                    raise reworded(error, f"{error}\n{self.options.out} {advice}") from None
                self.loader.disqualify_or_raise(error, self.plan)
            except NotRepeating as found:
                if self._earlier:
                    self._restore_the_folder(self._earlier)
                    raise self._cannot_go_on(found.names) from None
                _log.warning("%s Starting again, with a new deal for each of those games.", found)
                self._not_repeating.update(found.names)
            self.make_plan()
            if self.folder:
                for index in range(len(self.plan.cells)):
                    self.folder.rewind(index, 0)

    def seated(self) -> Iterator[tuple[Entrant, Agent]]:
        for cell, agents in zip(self.plan.cells, self.agents, strict=True):
            yield from zip(cell.entrants, agents, strict=True)

    @each_logged_once()
    def make_plan(self) -> None:
        self.plan, self.agents = build_plan(self.request, self._seed, self.loader)
        if self.folder and self._earlier:
            for cell, agents in zip(self._earlier.plan.cells, self.agents, strict=False):
                for n, (entrant, agent) in enumerate(zip(cell.entrants, agents, strict=False)):
                    agents[n] = with_stored_weights(agent, entrant, self.folder)
        if self._not_repeating:
            self.plan = self.plan.with_cells(map(self._with_fresh_deals, self.plan.cells))

    def differences(self, stored: Plan) -> Iterator[str]:
        return audit.between_plans(stored, self.plan, self.agents)

    def job(self, record: CellRecord) -> Job:
        return Job(record.layout, record.agents or [], self.plan.per_game)

    def after_a_piece(self, record: CellRecord) -> None:
        """The manifest gets each data file as soon as an agent is seen to read it."""
        cell, agents = self.plan.cells[record.layout.index], record.agents or []
        if self.folder and _with_data_read(cell, agents) is not cell:
            self.plan = self.plan.with_cells(map(_with_data_read, self.plan.cells, self.agents))
            self.begin(self.plan)

    def audit(self, records: Sequence[CellRecord], pool: WorkerPool) -> None:
        """Refuse stored games that the agents no longer play."""
        played = [record for record in records if record.tally.deals]
        if not (played and self.folder):
            return
        if not self.has_the_same_engine:
            message = "%s was played by another engine, so its games can't be checked against this."
            _log.warning(message, self.folder.name)
            return
        for record in played:
            if change := audit.audit(record, pool, audit.SECONDS / len(played)):
                raise self.refusal(
                    change, f"Restore that, or use another --out. {self._still_shown}"
                )

    @property
    def _still_shown(self) -> str:
        return f"`cardsim report {self.options.out}` still shows what is stored."

    def _cannot_go_on(self, names: Sequence[str]) -> NotRepeating:
        names = list(dict.fromkeys(names))
        return NotRepeating(
            names,
            f"{self.options.out} can't be continued: {dont_repeat(names)}, so the stored games "
            f"can't be shown to be those of the same play. Use another --out. {self._still_shown}",
        )

    def _restore_the_folder(self, earlier: Manifest) -> None:
        """Take back the games of this call, which were played before the agent was found out."""
        assert self.folder is not None
        for layout, tally in self._as_found:
            if tally.deals:
                self.folder.checkpoint(layout, tally)
            self.folder.rewind(layout.index, tally.deals)
        if self._as_found:
            self.folder.store_manifest(earlier)

    def _with_fresh_deals(self, cell: Cell) -> Cell:
        entrants = (
            e.with_fresh_deals() if e.agent in self._not_repeating else e for e in cell.entrants
        )
        return cell.model_copy(update={"entrants": tuple(entrants)})

    def _play_plan(self) -> list[CellRecord]:
        records, options = self._take_up(), self.options
        unplayed = [record for record in records if not record.reason_to_stop]
        if not unplayed:  # Showing a finished run needs no cluster.
            with Processes(1, options.move_timeout) as processes:
                self.audit(records, WorkerPool(processes))
            return records
        if self._earlier and not self.has_the_same_engine:
            raise self.refusal("the engine has changed, and now plays other games")
        rows = sum(each.layout.games * each.cell.players for each in records)
        if self.plan.per_game and not self.folder and rows > MAX_ROWS_IN_MEMORY:
            raise CardsimError(
                f"per_game could make {rows:,} rows, and {MAX_ROWS_IN_MEMORY:,} is the limit in "
                "memory. Give an output folder, or fewer games."
            )
        for record in unplayed:  # An agent that can't be seated is found before any play.
            self.job(record)
        total = None if self.plan.stops_early else sum(each.layout.games for each in records)
        noun, played = unit(self.plan.cells[0].rules), sum(each.games for each in records)
        with open_pool(options) as pool, progress_bar(total, noun, options.progress, played) as bar:
            self.audit(records, pool)
            if self._earlier:
                self._as_found = [(each.layout, copy.deepcopy(each.tally)) for each in unplayed]
            self.begin(self.plan)
            for done, record in enumerate(unplayed, 1):
                to_follow = len(unplayed) - done
                play_cell(record, pool, bar, to_follow, self.job(record), self.after_a_piece)
        return self._under_the_plan(records)

    def _take_up(self) -> list[CellRecord]:
        """Each cell as far as it was played."""
        plan, folder, earlier = self.plan, self.folder, self._earlier
        layouts = [Layout(plan, index) for index in range(len(plan.cells))]
        records = [
            CellRecord(plan, layout, Tally.empty(layout), folder, seated)
            for layout, seated in zip(layouts, self.agents, strict=True)
        ]
        if not (folder and earlier):
            return records
        for record in records:
            record.tally = folder.tally(record.layout, earlier.finished)
            if plan.keeps_rows:
                folder.rows(record.layout, record.tally.deals)  # Refuses a folder that lacks some.
        if names := [entrant.agent for record in records for entrant in record.unrepeatable]:
            raise self._cannot_go_on(names)
        within = [each for each in records if not overshoots(plan, each.layout, each.tally)]
        if len(within) == len(records):
            return records
        if not earlier.finished or any(not each.reason_to_stop for each in within):
            raise CardsimError(
                f"{folder.name} already holds more games than this asks for. "
                "Ask for as many as before, or use another --out."
            )
        _log.warning("%s holds more games. All are shown.", folder.name)
        shown = {"rank_by": plan.rank_by, "baseline": plan.baseline}
        self.plan = earlier.plan.model_copy(update=shown)
        return self._under_the_plan(records)

    def _under_the_plan(self, records: list[CellRecord]) -> list[CellRecord]:
        for record in records:
            if record.plan is not self.plan:
                record.plan, record.layout = self.plan, Layout(self.plan, record.layout.index)
        return records


def _going_on(stored: Cell, asked: Cell) -> Cell:
    """A folder goes on counting what it began to, with the entrants as it knows them."""
    entrants = []
    for old, new in zip(stored.entrants, asked.entrants, strict=True):
        known = {"digest": old.digest, "weights": old.weights or new.weights}
        data = old.files | new.files if old.files else new.data
        entrants.append(new.model_copy(update=known | {"data": data}))
    return asked.model_copy(update={"counts": stored.counts, "entrants": tuple(entrants)})


def _with_data_read(cell: Cell, agents: Sequence[Agent]) -> Cell:
    entrants = tuple(map(with_data_read, cell.entrants, agents))
    return cell if entrants == cell.entrants else cell.model_copy(update={"entrants": entrants})


_SECONDS_IN_ALL = 2.0


def forecast(request: Request) -> pd.DataFrame:
    """A row for each cell: its coordinates, agents, games and seconds."""
    plan, seated = build_plan(request, settle_seed(request.options.seed), AgentLoader(request))
    workers, rows = count_workers(request.options.workers), []
    budget = min(0.1, _SECONDS_IN_ALL / len(plan.cells))
    for index, (cell, agents) in enumerate(zip(plan.cells, seated, strict=True)):
        layout = Layout(plan, index)
        job = Job(layout, agents, per_game=False)
        job.play(Task(0, 1))  # Compiling and loading don't count.
        chunker, spent = Chunker(job, 0, layout.deals), 0.0
        while spent < budget and chunker.has_deals:
            chunk = job.play(chunker.take(budget))
            chunker.note(chunk)
            spent += chunk.seconds
        cost = {
            "entrants": len(cell.entrants),
            "games_in_all": layout.games,
            "seconds": chunker.seconds_a_deal * layout.deals / workers,
        }
        rows.append({"cell": index} | cell.coordinates | cost)
    return pd.DataFrame(rows)
