"""A league's member, and whether an agent that is handed in is the same version, or a new one."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import WRITTEN
from cardsim.agents.loading import source_of, spec_of
from cardsim.agents.repeating import NotRepeating
from cardsim.leagues import pairings
from cardsim.runs.planning.entrants import changes_to, describe, with_data_read
from cardsim.runs.planning.plan import Cell, Entrant, Member
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing import audit
from cardsim.runs.storing.copies import workdirs_of
from cardsim.runs.storing.folder import CellRecord, RunFolder
from cardsim.runs.storing.lifecycle import play_cell
from cardsim.support.errors import AgentError


@dataclass
class Entry:
    entrant: Entrant
    member: Member
    file: Path | None
    """Where the member's file is now; None if it has none, or if that is gone."""
    agent: Agent | None = None
    """None for a member that can't play: its games are kept, for as long as it lacks none."""
    is_named: bool = False
    """Whether this call may replace it with a new version."""
    is_new_version: bool = False
    is_settled: bool = False
    """Whether it has been compared with the version that the league holds."""

    @property
    def name(self) -> str:
        return self.entrant.name

    @property
    def on_its_lost_file(self) -> str:
        """What to add to its failure, if it had to play from the league's copy."""
        if self.file or not self.member.file:
            return ""
        return (
            f"{self.member.file} is gone, and the league's copy may lack something that it needs, "
            "such as a file that a library reads for it. Put its folder back, or name the new one."
        )


def stored_entry(entrant: Entrant, member: Member, folder: RunFolder) -> Entry:
    """A member's file is looked for from the league's folder, and then where it was entered."""
    file = None
    if member.file:
        homes = [folder.path.resolve() / member.workdir]
        if not os.path.isfile(homes[0].resolve() / member.file):
            homes = workdirs_of(entrant, folder, homes[0])
        found = [path for home in homes if os.path.isfile(path := home.resolve() / member.file)]
        file = found[0].resolve() if found else None
    return Entry(entrant, member, file)


def member_of(agent: Agent, folder: RunFolder, workdir: Path) -> Member:
    """Where an agent was loaded from. Its paths count from `workdir`, unless its file says."""
    source = source_of(agent)
    return Member(
        is_built_in=agent._is_built_in,
        workdir=folder.relative_path(Path((source and source.workdir) or workdir)),
        file=source.path if source else None,
    )


def path_of(agent: Agent) -> Path | None:
    return Path(source.location) if (source := source_of(agent)) else None


def member_for(agent: Agent, entries: Iterable[Entry], replace: bool) -> Entry | None:
    """The member with its file or its name. Unless `replace`, none whose own file is another."""
    path = path_of(agent)
    comes_with_cardsim = agent._is_built_in and path is None
    free = [
        entry
        for entry in entries
        if not entry.is_named
        and comes_with_cardsim == (entry.member.is_built_in and not entry.member.file)
    ]
    eligible = [e for e in free if replace or None in (path, e.file) or e.file == path]
    namesakes = [entry for entry in eligible if entry.entrant.agent == agent.name]
    if path is None:
        return next(iter(sorted(namesakes, key=lambda entry: entry.file is not None)), None)
    for candidates in (
        [entry for entry in namesakes if entry.file == path],
        [entry for entry in free if entry.file == path and _is_it_unnamed(agent, entry)],
        [entry for entry in namesakes if _has_the_file_name(entry, path)],
        namesakes,
    ):
        if candidates:
            return min(candidates, key=lambda entry: entry.entrant.digest != agent._digest())
    return None


def _is_it_unnamed(agent: Agent, entry: Entry) -> bool:
    """An agent that was entered with its folder is named after its file, and not its function."""
    now, was = agent._identity(), entry.entrant
    return not agent._label and (now.function, now.parameters) == (was.function, was.parameters)


def _has_the_file_name(entry: Entry, path: Path) -> bool:
    return Path(entry.member.file or "").name == path.name


_log = logging.getLogger("cardsim")


class Versions:
    """Settles each member's version, and collects the samples that have yet to be stored."""

    def __init__(self, league: Cell, folder: RunFolder, pool: WorkerPool) -> None:
        self._league, self._folder, self._pool = league, folder, pool
        self._seconds = audit.SECONDS / len(league.entrants)
        self._unsaved: dict[str, CellRecord] = {}

    def settle(self, entry: Entry, agent: Agent) -> None:
        """Describe it anew if it has changed. Only a member that was named may have other code."""
        changes = changes_to(entry.entrant, agent) if entry.member.key else ["it is new"]
        if changes and not entry.is_named:
            raise AgentError(
                f"{self._folder.name} can't play its version of {entry.name} any more: "
                f"{changes[0]}. Restore that, or name {entry.name} too, to enter the new version.",
                entry.name,
            )
        if changes or self._plays_differently(entry, agent):
            self._enter_new_version(entry, agent)
        else:
            _describe_again(entry, agent)
        if entry.entrant.deal_seed is not None:
            self.deal_afresh(entry)
        entry.is_settled = True

    def deal_afresh(self, entry: Entry) -> None:
        """For a member that doesn't repeat. None of its stored games counts any more."""
        entry.entrant = entry.entrant.with_fresh_deals()
        self._unsaved.pop(entry.name, None)

    def save_samples(self) -> None:
        while self._unsaved:
            _, sample = self._unsaved.popitem()
            assert sample.folder is not None
            sample.folder.checkpoint(sample.layout, sample.tally)

    def _sample(self, entry: Entry) -> CellRecord:
        sample = pairings.sample(self._league, self._folder, entry.entrant, entry.member)
        return replace(sample, agents=[entry.agent, BUILT_IN["random"]] if entry.agent else None)

    def _fill(self, entry: Entry, sample: CellRecord) -> None:
        """Play what a sample lacks, as it does once the league has more games."""
        if not sample.reason_to_stop:
            play_cell(replace(sample, folder=None), self._pool)
            self._unsaved[entry.name] = sample

    def _plays_differently(self, entry: Entry, agent: Agent) -> bool:
        if entry.entrant.deal_seed is not None:
            return False
        sample = pairings.as_stored(self._sample(entry), required=False)
        if agent._is_built_in and not sample.tally.deals:  # Nothing speaks against it.
            self._fill(entry, sample)
            return False
        try:
            if not sample.tally.deals or sample.unrepeatable:
                change: str | None = f"{entry.name} can't be shown to play as it did"
            elif not (change := audit.audit(sample, self._pool, self._seconds)):
                self._fill(entry, sample)
        except NotRepeating:
            self.deal_afresh(entry)
            return False
        if change and entry.on_its_lost_file and sample.tally.deals and not sample.unrepeatable:
            raise AgentError(f"{entry.name} no longer plays as it did.", entry.name)
        if change and not entry.is_named:
            _log.warning("%s. Its pairings are played again.", change)
        return bool(change)

    def _enter_new_version(self, entry: Entry, agent: Agent) -> None:
        """Its key covers its play too, for a change that its identity doesn't show."""
        identity = agent._identity(entry.entrant).model_dump()
        key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode())
        spec = spec_of(agent) if entry.is_named else entry.entrant.spec
        entry.entrant = describe([agent])[0].model_copy(update={"name": entry.name, "spec": spec})
        entry.is_new_version, sample = True, self._sample(entry)
        try:
            play_cell(replace(sample, folder=None), self._pool)
            key.update(sample.tally.fingerprints.astype("<i8").tobytes())
            key.update(sample.tally.sums.astype("<f8").tobytes())
        except NotRepeating:
            self.deal_afresh(entry)
        entry.member = entry.member.model_copy(update={"key": (key.hexdigest(),)})
        entry.entrant = with_data_read(entry.entrant, agent)
        if sample.tally.deals:
            self._unsaved[entry.name] = replace(self._sample(entry), tally=sample.tally)


def _describe_again(entry: Entry, agent: Agent) -> None:
    """The same version may have moved, and the folder may know less about it."""
    stored = entry.entrant
    now = agent._identity(stored)
    written = {name: digest for name, digest in stored.files.items() if digest == WRITTEN}
    entry.entrant = stored.model_copy(
        update={
            "function": now.function,
            "weights": now.weights,
            "data": now.files | written if written else now.data,
            "spec": spec_of(agent) if entry.is_named else stored.spec,
        }
    )
