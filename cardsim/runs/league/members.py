"""Who is in a league after a call, and where each member is loaded from."""

import contextlib
import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cardsim.agents.builtin.registry import BUILT_IN, as_it_was
from cardsim.agents.interface import Agent
from cardsim.agents.loading import is_folder
from cardsim.agents.user.files import FileOrigin
from cardsim.agents.user.sources import Source
from cardsim.runs.copies import load_again
from cardsim.runs.entrants import AgentLoader, describe, free_name
from cardsim.runs.plan import Entrant, Member, Plan
from cardsim.runs.request import Request
from cardsim.runs.store import RunFolder
from cardsim.support.errors import CardsimError, reworded, unknown

_log = logging.getLogger("cardsim")


@dataclass
class Entry:
    entrant: Entrant
    member: Member
    agent: Agent | None = None
    """None for a member that came from no file, and was not given again."""
    is_named: bool = False
    """Whether this call may replace it with a new version."""


def gather(
    request: Request, drop: Sequence[str], folder: RunFolder, held: Plan | None
) -> list[Entry]:
    """The field, in the order of its names. A member that is not named plays as it was stored."""
    (asked,), loader = request.cells, AgentLoader(request)
    entries = {e.name: Entry(e, held.member(e)) for e in held.cells[0].entrants} if held else {}
    for name in dict.fromkeys(drop):
        if name not in entries:
            raise unknown("member", name, entries)
        del entries[name]
    texts = [each for each in asked.agents if isinstance(each, str) and each not in BUILT_IN]
    by_name = [text for text in texts if text in entries and not is_folder(text)]
    others = [each for each in asked.agents if each not in by_name]
    for agent in loader.load(others, asked.rules, asked.players):
        _enter(entries, agent, folder)
    for name, entry in entries.items():
        if entry.is_named or entry.entrant.spec is None:
            continue
        entry.is_named = name in by_name or not (asked.agents or drop)
        home, file = folder.path.resolve() / entry.member.workdir, _file_of(entry.member, folder)
        try:
            if file and entry.is_named:
                loader.try_loading(name, entry.entrant.spec, home, asked.rules, asked.players)
            entry.agent = load_again(entry.entrant, folder, home, latest=entry.is_named)
        except CardsimError as error:
            advice = f"The league is as it was. Mend {name}, or remove it with --drop."
            if file and "Unknown agent" in str(error):
                advice += f' If it was renamed, enter "{entry.member.file}(name={name!r})".'
            raise reworded(error, f"{error}\n{advice}") from None
        if not entry.is_named:
            entry.agent = as_it_was(entry.agent, [entry.entrant.digest], folder.name)
        _notice_old_copy(entry, file)
    return [entries[name] for name in sorted(entries)]


def _notice_old_copy(entry: Entry, file: Path | None) -> None:
    name, path = entry.entrant.name, entry.member.file
    if path and not file:
        _log.warning("%s is gone, so %s plays from its stored copy.", path, name)
    with contextlib.suppress(CardsimError):
        if file and not entry.is_named and Source.read(file).digest() != entry.entrant.digest:
            _log.warning(
                "%s has been edited, but plays as it was. To update it, name %s.", name, path
            )


def _enter(entries: dict[str, Entry], agent: Agent, folder: RunFolder) -> None:
    """An agent is a version of the member with its name, unless they are in different files."""
    member = member_of(agent, folder, folder.way_to(Path.cwd()))
    file, agent = _file_of(member, folder), _under_its_known_name(entries, agent, member, folder)
    namesakes = [
        entry
        for entry in entries.values()
        if entry.entrant.agent == agent.name
        and not entry.is_named
        and entry.member.is_built_in == member.is_built_in
    ]
    files = [_file_of(e.member, folder) for e in namesakes]
    versions = [entry for entry, its in zip(namesakes, files, strict=True) if its == file]
    versions += [entry for entry, its in zip(namesakes, files, strict=True) if None in (its, file)]
    if versions:
        entry = versions[0]
        entry.agent, entry.is_named = agent, True
        entry.member = entry.member.model_copy(update={"workdir": member.workdir})
        return
    name = free_name(agent.name, entries)
    if name != agent.name:
        message = "The league has another %s, so %s is entered as %s."
        _log.warning(message, agent.name, member.file or "this one", name)
    (entrant,) = describe([agent])
    entries[name] = Entry(entrant.model_copy(update={"name": name}), member, agent, is_named=True)


def _under_its_known_name(
    entries: dict[str, Entry], agent: Agent, member: Member, folder: RunFolder
) -> Agent:
    """An agent that was entered with its folder is named after its file, and not its function."""
    if not member.file or agent._label or agent.name in entries:
        return agent
    wanted = _file_of(member, folder), member.function, describe([agent])[0].parameters
    for entry in entries.values():
        known = _file_of(entry.member, folder), entry.member.function, entry.entrant.parameters
        if known == wanted and not entry.is_named:
            return agent(name=entry.entrant.agent)
    return agent


def member_of(agent: Agent, folder: RunFolder, workdir: str, play: str = "") -> Member:
    origin = agent._origin
    source = origin.file.source if isinstance(origin, FileOrigin) else None
    return Member(
        is_built_in=agent._is_built_in,
        workdir=folder.way_to(Path(source.workdir)) if source and source.workdir else workdir,
        file=source.path if source else None,
        function=function_of(agent),
        play=play,
        data=data_of(agent),
    )


def _file_of(member: Member, folder: RunFolder) -> Path | None:
    path = (folder.path.resolve() / member.workdir / (member.file or "")).resolve()
    return path if member.file and path.is_file() else None


def data_of(agent: Agent) -> str:
    read = agent._origin.file._data if isinstance(agent._origin, FileOrigin) else {}
    return hashlib.sha256(repr(sorted(read.values())).encode()).hexdigest() if read else ""


def function_of(agent: Agent) -> str:
    return agent._origin.name if isinstance(agent._origin, FileOrigin) else str(agent._origin or "")
