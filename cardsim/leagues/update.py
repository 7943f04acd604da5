"""One call on a league: the field, the pairings that it lacks, and new versions' gains."""

import contextlib
import datetime
import logging
import re
import shutil
from collections.abc import Iterator, Sequence

import numpy as np

from cardsim.agents.interface import Agent
from cardsim.agents.repeating import NotRepeating
from cardsim.leagues import pairings
from cardsim.leagues.members import Field, LeagueOptions
from cardsim.leagues.pairings import Total
from cardsim.leagues.versions import Entry, Versions
from cardsim.rules.words import unit
from cardsim.runs.planning.builder import command_for
from cardsim.runs.planning.entrants import absentees, with_data_read
from cardsim.runs.planning.plan import (
    MAX_ROUND_ROBIN,
    Cell,
    Change,
    Entrant,
    Gain,
    LeagueState,
    Plan,
    counts_for,
)
from cardsim.runs.planning.request import DEFAULT_GAMES, Request
from cardsim.runs.playing.workers import WorkerPool, open_pool
from cardsim.runs.storing import audit
from cardsim.runs.storing.copies import DATA, keep_data
from cardsim.runs.storing.folder import CellRecord, RunFolder
from cardsim.runs.storing.lifecycle import Lifecycle, Summaries, play_cell
from cardsim.runs.sums.tally import Array, Layout, Tally
from cardsim.stats.intervals import paired_difference, ratio
from cardsim.support.errors import AgentError, CardsimError, reworded
from cardsim.support.files import remove
from cardsim.support.notices import each_logged_once, progress_bar


def changes_between(old: Plan, new: Plan, folder: RunFolder) -> Iterator[Change]:
    """A member that doesn't repeat shares no deals, so it has no part in this."""
    before, after = (
        {each.name: each for each in plan.cells[0].entrants if each.deal_seed is None}
        for plan in (old, new)
    )
    stayed = [(before[name], entrant) for name, entrant in after.items() if name in before]
    changed = [now.name for was, now in stayed if old.member(was).key != new.member(now).key]
    same = [
        now.name
        for was, now in stayed
        if now.name not in changed or _plays_alike(old, was, new, now, folder)
    ]
    assert old.league is not None
    for name in changed:
        rivals = [rival for rival in same if rival != name]
        version = 2 + sum(change.agent == name for change in old.league.history)
        gains = _gains(old, new, folder, name, rivals) if rivals else {}
        yield Change(agent=name, version=version, rivals=tuple(rivals), gains=gains)


def _plays_alike(old: Plan, was: Entrant, new: Plan, now: Entrant, folder: RunFolder) -> bool:
    """Whether an edit to its code, as to another agent in its file, has left its sample alone."""
    if was.parameters != now.parameters or was.other_data(now):
        return False
    samples = (
        pairings.sample(plan.cells[0], folder, entrant, plan.member(entrant))
        for plan, entrant in ((old, was), (new, now))
    )
    then, since = (pairings.as_stored(each, False).tally.fingerprints for each in samples)
    return bool(len(then)) and np.array_equal(then, since[: len(then)])


def _gains(
    old: Plan, new: Plan, folder: RunFolder, name: str, rivals: Sequence[str]
) -> dict[str, Gain]:
    (before, deals), (after, _) = (_folds(plan, folder, name, rivals) for plan in (old, new))
    gains = {}
    layout = Layout(new, 0)
    for measure in (each for each in layout.cell.measures if each.sign):
        then, now = before[..., layout.mean(measure)], after[..., layout.mean(measure)]
        _, low, high = map(float, paired_difference(now, then, deals))
        is_known = np.isfinite(high - low)
        gains[measure.name] = Gain(
            before=float(ratio(then.sum(axis=0))),
            after=float(ratio(now.sum(axis=0))),
            low=low if is_known else None,
            high=high if is_known else None,
        )
    return gains


def _folds(plan: Plan, folder: RunFolder, name: str, rivals: Sequence[str]) -> tuple[Array, int]:
    """A member's group of ratios by fold, over its pairings with these rivals; and their deals."""
    names, parts = plan.cells[0].names, []
    for rival in rivals:
        first, second = sorted((names.index(name), names.index(rival)))
        part = pairings.as_stored(pairings.pairing(plan, folder, (first, second)))
        group = part.layout.entrant_groups[part.cell.names.index(name)]
        parts.append(part.tally.folds[..., group : group + part.layout.width])
    return np.sum(parts, axis=0), part.tally.deals


_PART = re.compile(f"[0-9a-f]{{{pairings.NAME_LENGTH}}}")


class _MemberFailed(Exception):
    def __init__(self, entry: Entry, reason: str) -> None:
        self.entry, self.reason = entry, reason


class _LacksGames(Exception):
    """A member that has failed has games to play."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry


class LeagueUpdate(Lifecycle):
    """The league changes only with the last step, when its manifest is replaced."""

    kind = "league"
    folder: RunFolder

    def __init__(self, request: Request, own: LeagueOptions, write_summaries: Summaries) -> None:
        super().__init__(request, write_summaries)
        self._own, self._old = own, self.stored.plan if self.stored else None
        self._field = Field(request, self.folder, self._old)
        self._seed, self._played = self.seed(), set[str]()
        self._was_finished = bool(self.stored and self.stored.finished)

    def compare(self) -> None:
        self._field.gather(self._own.drop, self._own.replace)
        cell = self._cell()
        if not self._old:
            return
        old = self._old.cells[0]
        if difference := next(audit.in_play(old, cell), None):
            advice = "Leave out --game, --rule, --players and --seed, or use another folder."
            raise self.refusal(difference, advice)
        if cell.games < old.games:
            raise CardsimError(
                f"{self.folder.name} has {old.games:,} games for each pairing, and can't have "
                "fewer. Leave out --games, or use another folder."
            )
        if not self.has_the_same_engine:
            raise CardsimError(
                f"{self.folder.name} was played by an engine that plays other games. Show it with "
                "`cardsim report`, or start a league in another folder."
            )
        self.refuse_unknown_counts()

    @each_logged_once()
    def play(self) -> list[CellRecord]:
        with open_pool(self.options) as pool:
            versions = Versions(self._cell(), self.folder, pool)
            while True:
                try:
                    return [self._play_field(versions, pool)]
                except NotRepeating as found:
                    for entry in self._field.entries:
                        if entry.entrant.agent in found.names and entry.agent:
                            versions.deal_afresh(entry)
                except _LacksGames as lacking:
                    self._field.bench(lacking.entry)
                except _MemberFailed as failed:
                    self._field.disqualify(failed.entry, failed.reason)
                    message = (
                        "The agent of %s can't play, so the league goes on without that version."
                    )
                    logging.getLogger("cardsim").warning(message, failed.entry.name)

    def seated(self) -> Iterator[tuple[Entrant, Agent | None]]:
        return ((entry.entrant, entry.agent) for entry in self._field.entries)

    def outdates_summaries(self, plan: Plan) -> bool:
        assert plan.league is not None
        if not (self._old and self._was_finished) or plan.league.changed or plan.league.played:
            return True
        return plan.model_copy(update={"league": self._old.league}) != self._old

    def tidy(self, plan: Plan) -> None:
        if self._field.benched:  # Their games and files wait for them.
            return
        wanted = {*pairings.paths_of(plan), pairings.total_path(plan, self.folder)}
        read = {digest for each in plan.cells[0].entrants for digest in each.files.values()}
        for path in (self.folder.path / DATA).glob("?" * 64):
            if path.name not in read:
                remove(path)
        for kind in (pairings.PAIRINGS, pairings.SAMPLES, pairings.TOTALS):
            for path in (self.folder.path / kind).glob("*"):
                if _PART.fullmatch(path.name) and (kind, path.name) not in wanted:
                    shutil.rmtree(path, ignore_errors=True)

    def _cell(self) -> Cell:
        """The league's cell. What the call leaves out is as the folder has it."""
        (asked,), entries = self.request.cells, self._field.entries
        old = self._old.cells[0] if self._old else None
        if not (old or entries or self._field.failures):
            raise CardsimError(
                f"There is no league in {self.folder.name}. To start one, name its members."
            )
        if not 2 <= len(entries) <= MAX_ROUND_ROBIN:
            change = "more" if len(entries) < 2 else "fewer"
            failures = absentees(self._field.failures, self._field.not_entered)
            raise CardsimError(
                f"A league has 2 to {MAX_ROUND_ROBIN} members, and {self.folder.name} would have "
                f"{len(entries)}. Name {change} agents after the folder.{failures}"
            )
        return Cell(
            mode="league",
            rules=asked.rules,
            players=asked.players,
            entrants=tuple(entry.entrant for entry in entries),
            games=self.options.games or (old.games if old else DEFAULT_GAMES),
            seed=self._seed,
            counts=old.counts if old else counts_for(asked.rules),
        )

    def _plan(self) -> Plan:
        old, options = self._old, self.options
        state = LeagueState(
            members={entry.name: entry.member for entry in self._field.entries},
            benched=tuple((entry.entrant, entry.member) for entry in self._field.benched),
            history=old.league.history if old and old.league else (),
            on_error="disqualify" if self._own.disqualifies else "stop",
            move_timeout=self._own.move_timeout,
        )
        plan = Plan(
            cells=(self._cell(),),
            seed=self._seed,
            title=self._own.title,
            rank_by=options.measure.name,
            disqualified=self._field.failures,
            not_entered=self._field.not_entered,
            league=state,
        )
        return plan.model_copy(update={"command": command_for(plan, self.request)})

    def _play_field(self, versions: Versions, pool: WorkerPool) -> CellRecord:
        for entry in self._field.entries:
            if entry.agent and not entry.is_settled:
                with self._blaming([entry]):
                    versions.settle(entry, entry.agent)
        plan = self._plan()
        if not self._was_finished:  # A new league remembers its field at once.
            self.begin(plan)
        versions.save_samples()
        record = pairings.cached_total(plan, self.folder)
        if record is None or record.tally.unrepeatable.any():
            self._play_pairings(plan, pool)
            record = pairings.add_up(plan, self.folder)
            pairings.cache_total(record, self.folder)
        return self._with_the_news(record)

    def _play_pairings(self, plan: Plan, pool: WorkerPool) -> None:
        entries, left = self._field.entries, {}
        for pair in pairings.pairs_of(plan):
            record = self._so_far(plan, pair)
            if not record.reason_to_stop:
                left[pair] = record.layout.games - record.games
            elif record.folder and not record.folder.has_sums():  # More games, but no more deals.
                record.folder.checkpoint(record.layout, record.tally)
        if absent := [entries[n] for pair in left for n in pair if entries[n].agent is None]:
            raise self._cannot_play(absent[0])
        noun = unit(plan.cells[0].rules)
        with progress_bar(sum(left.values()), noun, self.options.progress) as bar:
            for done, pair in enumerate(left, 1):
                record, players = self._so_far(plan, pair), [entries[n] for n in pair]
                record.agents = [entry.agent for entry in players if entry.agent]
                with self._blaming(players):
                    play_cell(record, pool, bar, cells_to_follow=len(left) - done)
                assert record.folder is not None
                self._played.add(record.folder.path.name)

    def _so_far(self, plan: Plan, pair: pairings.Pair) -> CellRecord:
        """A pairing with its games, or with those from when the league had fewer."""
        record = pairings.as_stored(pairings.pairing(plan, self.folder, pair), required=False)
        if self._old and not record.tally.deals and self._old.cells[0].games < record.cell.games:
            fewer = plan.cells[0].model_copy(update={"games": self._old.cells[0].games})
            shorter = pairings.pairing(plan.with_cells([fewer]), self.folder, pair)
            record.tally = pairings.as_stored(shorter, required=False).tally
        if record.tally.unrepeatable.any() and all(self._field.entries[n].agent for n in pair):
            record.tally = Tally.empty(record.layout)
        return record

    def _cannot_play(self, entry: Entry) -> Exception:
        if self._field.has_failed(entry):
            return _LacksGames(entry)
        return CardsimError(
            f"{entry.name} came from no file, and has games to play. "
            "Give it again with the others, or drop it."
        )

    @contextlib.contextmanager
    def _blaming(self, players: Sequence[Entry]) -> Iterator[None]:
        """Turn an agent's failure into its disqualification, or say what becomes of the league."""
        try:
            yield
        except AgentError as error:
            blamed = [entry for entry in players if entry.name == error.agent]
            blamed = blamed or [entry for entry in players if entry.entrant.agent == error.agent]
            if self.options.disqualifies and blamed:
                raise _MemberFailed(blamed[0], str(error)) from None
            advice = "To go on without it, add --on-error disqualify."
            if blamed and blamed[0].on_its_lost_file:
                advice = f"{blamed[0].on_its_lost_file} {advice}"
            if self._was_finished:
                advice = f"The league is as it was. {advice}"
            raise reworded(error, f"{error}\n{advice}") from None

    def _with_the_news(self, record: CellRecord) -> CellRecord:
        """The league's record under its final plan, which says what this call has changed."""
        entries = self._field.entries
        for entry in entries:
            if entry.agent:
                entry.entrant = with_data_read(entry.entrant, entry.agent)
                keep_data(self.folder, entry.entrant, entry.agent)
        plan = self._plan()
        assert plan.league is not None
        old = self._old if self._was_finished else None
        changes = tuple(changes_between(old, plan, self.folder)) if old else ()
        kept = {name for _, name in pairings.paths_of(plan)} if self._played else set()
        is_as_it_was = old and old.cells[0].names == plan.cells[0].names and not self._played
        news = {
            "date": old.league.date
            if old and old.league and is_as_it_was
            else datetime.date.today(),
            "history": plan.league.history + changes,
            "changed": len(changes),
            "played": len(self._played & kept),
        }
        plan = plan.model_copy(update={"league": plan.league.model_copy(update=news)})
        agents = [entry.agent for entry in entries if entry.agent]
        seated = agents if len(agents) == len(entries) else None
        return Total(plan, Layout(plan, 0), record.tally, self.folder, seated)
