"""Whether a league's member is still the version that it holds: by its identity, and in play."""

import hashlib
import json
import logging
from dataclasses import replace

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.isolation.data_files import WRITTEN
from cardsim.agents.loading import spec_of
from cardsim.runs.league import pairings
from cardsim.runs.league.entries import Entry
from cardsim.runs.planning.entrants import changes_to, describe, with_data_read
from cardsim.runs.planning.plan import Cell
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing import audit
from cardsim.runs.storing.checkpoints import play_cell
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import AgentError, CardsimError

_log = logging.getLogger("cardsim")


class VersionGone(CardsimError):
    """A member that was not named no longer plays as its stored games were played."""


class Versions:
    """Settles each member's version, and collects the samples that have yet to be stored."""

    def __init__(self, league: Cell, folder: RunFolder, pool: WorkerPool, users: int) -> None:
        self._league, self._folder, self._pool = league, folder, pool
        self._seconds = audit.SECONDS / max(users, 1)
        self._unsaved: dict[str, CellRecord] = {}

    def settle(self, entry: Entry, agent: Agent) -> None:
        """Describe it anew if it has changed, which only a member that was named may have."""
        sample = pairings.as_stored(self._sample(entry), required=False)
        before = sample.tally.deals, sample.tally.unrepeatable.tolist()
        change = self._change(entry, agent, sample)
        if change and not entry.is_named:
            raise VersionGone(
                f"{self._folder.name} can't play its version of {entry.name} any more: {change}. "
                f"Restore that, or name {entry.name} too, to enter the new version."
            )
        entry.is_settled, entry.is_new_version = True, change is not None
        if change:
            self._enter_new_version(entry, agent)
            return
        _describe_again(entry, agent)
        if not agent._is_built_in:
            self._fill(sample)
            if (sample.tally.deals, sample.tally.unrepeatable.tolist()) != before:
                self._unsaved[entry.name] = sample

    def save_samples(self) -> None:
        while self._unsaved:
            _, sample = self._unsaved.popitem()
            assert sample.folder is not None
            sample.folder.checkpoint(sample.layout, sample.tally)

    def _sample(self, entry: Entry) -> CellRecord:
        sample = pairings.sample(self._league, self._folder, entry.entrant, entry.member)
        return replace(sample, agents=[entry.agent, BUILT_IN["random"]] if entry.agent else None)

    def _fill(self, sample: CellRecord) -> None:
        """Play what a sample lacks, as it does once the league has more games."""
        if not sample.reason_to_stop:
            play_cell(replace(sample, folder=None), self._pool)

    def _change(self, entry: Entry, agent: Agent, sample: CellRecord) -> str | None:
        if not entry.member.key:
            return "it is a new member"
        if changes := changes_to(entry.entrant, agent):
            return changes[0]
        if agent._is_built_in:
            return None
        if not sample.tally.deals:
            return "the sample of its games is missing"
        try:
            change = audit.audit(sample, self._pool, self._seconds)
        except AgentError as error:
            if entry.is_named:
                raise
            return f"it now fails in a game that it played before ({str(error).splitlines()[0]})"
        if not change and sample.tally.unrepeatable[0]:
            _log.warning(
                "%s doesn't repeat its games, so only a change to its code, or to files that it "
                "reads, is noticed. After any other, drop it and enter it again.",
                entry.name,
            )
        return change

    def _enter_new_version(self, entry: Entry, agent: Agent) -> None:
        """Its key covers its play too, for a change that its identity doesn't show."""
        identity = agent._identity(entry.entrant).model_dump()
        key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode())
        entry.entrant = describe([agent])[0].model_copy(update={"name": entry.name})
        sample = self._sample(entry)
        if not agent._is_built_in:
            self._fill(sample)
            key.update(sample.tally.fingerprints.astype("<i8").tobytes())
            key.update(sample.tally.sums.astype("<f8").tobytes())
        entry.member = entry.member.model_copy(update={"key": (key.hexdigest(),)})
        entry.entrant = with_data_read(entry.entrant, agent)
        if sample.tally.deals:
            self._unsaved[entry.name] = replace(self._sample(entry), tally=sample.tally)


def _describe_again(entry: Entry, agent: Agent) -> None:
    """The same version may have moved, and an earlier release's folder knows less about it."""
    stored = entry.entrant
    now = agent._identity(stored)
    written = {name: digest for name, digest in stored.files.items() if digest == WRITTEN}
    entry.entrant = stored.model_copy(
        update={
            "function": now.function,
            "revision": now.revision,
            "data": now.files | written if written else now.data,
            "spec": spec_of(agent) if entry.is_named else stored.spec,
        }
    )
