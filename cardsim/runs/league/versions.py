"""Whether a league's members are still the versions that it holds, in code and in play."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.runs import audit, resume
from cardsim.runs.entrants import describe
from cardsim.runs.execute import play_cell
from cardsim.runs.league import pairings
from cardsim.runs.league.members import Entry, data_of, function_of, member_of
from cardsim.runs.plan import Cell
from cardsim.runs.record import CellRecord
from cardsim.runs.store import RunFolder
from cardsim.runs.workers import WorkerPool
from cardsim.support.errors import CardsimError

_log = logging.getLogger("cardsim")


def settle_versions(
    entries: Sequence[Entry], league: Cell, folder: RunFolder, pool: WorkerPool
) -> list[CellRecord]:
    """Describe anew the members whose code or play has changed. Returns the samples to store."""
    seconds = audit.SECONDS / max(sum(not entry.member.is_built_in for entry in entries), 1)
    samples = []
    for entry in entries:
        if (agent := entry.agent) is None:
            continue
        sample = pairings.as_stored(_sample(entry, league, folder), required=False)
        flags, name = sample.tally.unrepeatable.copy(), entry.entrant.name
        change = next(_changes(entry, agent, sample, pool, seconds), None)
        if change and not entry.is_named:
            raise CardsimError(
                f"{folder.name} can't play its version of {name} any more: {change}. "
                f"Restore that, or name {name} too, to enter the new version."
            )
        if entry.is_named:  # Even if it has not changed, its file may have moved.
            (entrant,) = describe([agent])
            kept = entrant if change else entry.entrant
            entry.entrant = kept.model_copy(update={"name": name, "spec": entrant.spec})
            entry.member = member_of(agent, folder, entry.member.workdir, entry.member.play)
        if change:
            sample = _sample_afresh(entry, agent, league, folder, pool)
        if sample.tally.deals and (change or (sample.tally.unrepeatable != flags).any()):
            samples.append(sample)
    return samples


def _sample(entry: Entry, league: Cell, folder: RunFolder) -> CellRecord:
    sample = pairings.sample(league, folder, entry.entrant, entry.member)
    return replace(sample, agents=[entry.agent, BUILT_IN["random"]] if entry.agent else None)


def _changes(
    entry: Entry, agent: Agent, sample: CellRecord, pool: WorkerPool, seconds: float
) -> Iterator[str]:
    is_another = entry.is_named and entry.member.function != function_of(agent)
    if is_another or not entry.member.play:
        yield "it is another agent"
    yield from resume.changes_to(entry.entrant, agent)
    if not agent._is_built_in:
        if not sample.tally.deals:
            yield "the sample of its games is missing"
        if change := audit.audit(sample, pool, seconds):
            yield change
        if sample.tally.unrepeatable[0]:
            if entry.member.data != data_of(agent):
                yield "a file that it reads has changed"
            _log.warning(
                "%s doesn't repeat its games, so only a change to its code, or to files that it "
                "reads as it loads, is noticed. After any other, drop it and enter it again.",
                entry.entrant.name,
            )


def _sample_afresh(
    entry: Entry, agent: Agent, league: Cell, folder: RunFolder, pool: WorkerPool
) -> CellRecord:
    """Play a new version's sample, and note the digest of its play."""
    sample = replace(_sample(entry, league, folder), folder=None)
    if agent._is_built_in:
        play = repr((entry.member.function, agent._digest(), agent.parameters)).encode()
    else:
        play_cell(sample, pool)
        play = sample.tally.fingerprints.astype("<i8").tobytes()
    entry.member = entry.member.model_copy(update={"play": hashlib.sha256(play).hexdigest()})
    return replace(_sample(entry, league, folder), tally=sample.tally)
