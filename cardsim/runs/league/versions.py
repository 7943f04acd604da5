"""Whether a league's member is still the version that it holds: by its identity, and in play."""

import hashlib
import json
import logging
from dataclasses import replace

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import WRITTEN
from cardsim.agents.loading import spec_of
from cardsim.agents.repeating import NotRepeating
from cardsim.runs.league import pairings
from cardsim.runs.league.entries import Entry
from cardsim.runs.planning.entrants import changes_to, describe, with_data_read
from cardsim.runs.planning.plan import Cell
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing import audit
from cardsim.runs.storing.checkpoints import play_cell
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import AgentError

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
