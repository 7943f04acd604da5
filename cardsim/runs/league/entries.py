"""A league's member, as one call on the league sees it."""

import os
from dataclasses import dataclass
from pathlib import Path

from cardsim.agents.interface import Agent
from cardsim.agents.loading import source_of
from cardsim.runs.planning.plan import Entrant, Member
from cardsim.runs.storing.copies import workdirs_of
from cardsim.runs.storing.folder import RunFolder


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
