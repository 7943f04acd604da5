"""Which member of a league, if any, an agent that is handed in is a version of."""

from collections.abc import Iterable
from pathlib import Path

from cardsim.agents.interface import Agent
from cardsim.runs.league.entries import Entry, path_of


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
