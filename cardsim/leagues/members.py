"""Who is in a league after a call, where each member is loaded from, and who has failed."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.loading import is_folder, source_of
from cardsim.agents.user.files import Source
from cardsim.agents.user.processes import check_timeout
from cardsim.leagues.versions import Entry, member_for, member_of, path_of, stored_entry
from cardsim.runs.planning.entrants import AgentLoader, Guard, describe, free_name
from cardsim.runs.planning.plan import Disqualification, Plan
from cardsim.runs.planning.request import Request
from cardsim.runs.storing.copies import load_again, workdirs_of
from cardsim.runs.storing.folder import RunFolder
from cardsim.support.errors import CardsimError, brief, nearest, one_of, reworded, unknown
from cardsim.support.text import is_a_printable_name

_MAX_TITLE = 200


@dataclass(frozen=True)
class LeagueOptions:
    drop: Sequence[str]
    replace: bool
    title: str | None
    disqualifies: bool
    move_timeout: float | None

    @classmethod
    def given(
        cls,
        stored: Plan | None,
        drop: Sequence[str],
        replace: bool,
        title: str | None,
        on_error: str | None,
        move_timeout: float | None,
    ) -> Self:
        """What a call leaves out is as the league has it. An empty title or a 0 takes that away."""
        if stored and stored.league:
            title = stored.title if title is None else title
            on_error = on_error or stored.league.on_error
            move_timeout = stored.league.move_timeout if move_timeout is None else move_timeout
        is_text = isinstance(title, str) and len(title) <= _MAX_TITLE and is_a_printable_name(title)
        if title and not is_text:
            raise CardsimError(
                f"title is one line of up to {_MAX_TITLE} characters, not {brief(title)}."
            )
        disqualifies = one_of("on_error", on_error or "stop", ("stop", "disqualify")) != "stop"
        timeout = check_timeout(move_timeout) if move_timeout else None
        return cls(drop, replace, title or None, disqualifies, timeout)

    def filled_into(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """A run's keywords. On others' workers, a time limit that is only remembered lapses."""
        is_elsewhere = keywords.get("executor") or keywords.get("scheduler")
        timeout = keywords.get("move_timeout") if is_elsewhere else self.move_timeout
        on_error = "disqualify" if self.disqualifies else "stop"
        return keywords | {"on_error": on_error, "move_timeout": timeout or None}


_log = logging.getLogger("cardsim")


class Field:
    """The members, from those that are stored and those that a call names or drops."""

    def __init__(self, request: Request, folder: RunFolder, stored: Plan | None) -> None:
        self._request, self._folder = request, folder
        members = (
            [(each, stored.member(each)) for each in stored.cells[0].entrants] if stored else []
        )
        members += stored.league.benched if stored and stored.league else ()
        self._stored_entrants = {entrant.name: (entrant, member) for entrant, member in members}
        self._entries = {name: self._as_stored(name) for name in self._stored_entrants}
        self.benched: list[Entry] = []
        self.not_entered = stored.not_entered if stored else {}
        """From the latest call that named a folder of hand-ins."""
        self._earlier_failures = list(stored.disqualified if stored else ())
        self._failures: list[Disqualification] = []
        self._updates_all = False

    @property
    def entries(self) -> list[Entry]:
        """In the order of their names."""
        return [self._entries[name] for name in sorted(self._entries)]

    @property
    def failures(self) -> tuple[Disqualification, ...]:
        """Those of this call, and the earlier ones for which nothing has been handed in since."""
        tried = [entry for entry in self._entries.values() if entry.is_named]
        files = {each.member.file for each in tried} | {each.file for each in self._failures}
        names = [e.name for e in tried if e.is_new_version or not self._updates_all]
        names += [failure.agent for failure in self._failures]
        standing = (
            failure
            for failure in self._earlier_failures
            if failure.agent not in names and failure.file not in files - {None}
        )
        return tuple(sorted([*standing, *self._failures], key=lambda failure: failure.agent))

    def gather(self, drop: Sequence[str], replace: bool) -> None:
        """Load every member. One that is not named plays as it was stored."""
        (asked,), loader = self._request.cells, AgentLoader(self._request)
        self._updates_all = not (asked.agents or drop)
        for name in dict.fromkeys(drop):
            self._drop(name)
        texts = [each for each in asked.agents if isinstance(each, str) and each not in BUILT_IN]
        by_name = [text for text in texts if text in self._entries and not is_folder(text)]
        others = [each for each in asked.agents if each not in by_name]
        for agent in loader.load(others, asked.rules, asked.players):
            self._enter(self._at_the_table(agent), replace)
        self._failures += loader.not_loaded
        if any(map(is_folder, others)):
            self.not_entered = {
                path: reason + self._if_it_plays_on(path)
                for path, reason in loader.not_entered.items()
            }
        with loader.guarding(asked.rules, asked.players) as guard:
            for entry in [entry for entry in self.entries if not entry.is_named]:
                is_gone = entry.member.file and not entry.file
                entry.is_named = (self._updates_all or entry.name in by_name) and not is_gone
                self._load(entry, guard)

    def disqualify(self, entry: Entry, reason: str) -> None:
        """A newcomer is left out, and a new version gives way to the last good one.

        If that is the one that failed, it keeps its games, and plays no more in this call.
        """
        is_another_version = entry.is_named and (entry.is_new_version or not entry.is_settled)
        self._list_failure(entry, reason)
        if entry.name not in self._stored_entrants:
            del self._entries[entry.name]
            return
        self._entries[entry.name] = last_good = self._as_stored(entry.name)
        if is_another_version:
            with contextlib.suppress(CardsimError):
                last_good.agent = self._stored_agent(last_good)

    def bench(self, entry: Entry) -> None:
        """Leave a member that lacks games, and can't play them, out of the standings."""
        self.benched.append(self._entries.pop(entry.name))

    def has_failed(self, entry: Entry) -> bool:
        """Whether something that was handed in for it has failed in this call."""
        return any(
            failure.agent == entry.name
            or (failure.file is not None and failure.file == entry.member.file)
            for failure in self._failures
        )

    def _if_it_plays_on(self, hand_in: str) -> str:
        entry = self._entries.get(Path(hand_in).parts[1].partition(".")[0])
        return f" The earlier {entry.name} plays on." if entry and not entry.is_named else ""

    def _list_failure(self, entry: Entry, reason: str) -> None:
        reason = f"{entry.on_its_lost_file}\n{reason}".lstrip()
        failure = Disqualification(agent=entry.name, reason=reason, file=entry.member.file)
        if failure not in self._failures:
            self._failures.append(failure)

    def _as_stored(self, name: str) -> Entry:
        return stored_entry(*self._stored_entrants[name], self._folder)

    def _drop(self, name: str) -> None:
        failed = [failure.agent for failure in self._earlier_failures]
        if name not in self._entries and name not in failed:
            raise unknown("member", name, dict.fromkeys([*self._entries, *failed]))
        self._entries.pop(name, None)
        self._stored_entrants.pop(name, None)
        self._earlier_failures = [each for each in self._earlier_failures if each.agent != name]

    def _enter(self, agent: Agent, replace: bool) -> None:
        member = member_of(agent, self._folder, Path.cwd())
        if entry := member_for(agent, self._entries.values(), replace):
            is_renamed = agent.name != entry.entrant.agent
            entry.agent = agent(name=entry.entrant.agent) if is_renamed else agent
            entry.member = member.model_copy(update={"key": entry.member.key})
            entry.file, entry.is_named = path_of(agent), True
            return
        name = free_name(agent.name, self._entries)
        if name != agent.name:
            message = "The league has another %s, so %s is entered as %s."
            if member.file and not replace and agent.name in self._stored_entrants:
                message += " To make it a new version instead, drop that, and use --replace."
            _log.warning(message, agent.name, member.file or "this one", name)
        elif replace and self._stored_entrants:
            alike = nearest(name, self._stored_entrants, 0.8)
            advice = (
                f" If it is {alike}, use --drop {name}, and rename its folder to {alike}."
                if alike
                else ""
            )
            _log.warning("%s is new to the league.%s", name, advice)
        entrant = describe([agent])[0].model_copy(update={"name": name})
        self._entries[name] = Entry(entrant, member, path_of(agent), agent, is_named=True)

    def _load(self, entry: Entry, guard: Guard) -> None:
        entry.is_named &= entry.entrant.spec is not None
        try:
            if entry.is_named:
                entry.agent = self._latest_agent(entry, guard)
            else:
                entry.agent = self._stored_agent(entry)
                self._notice_old_copy(entry)
        except CardsimError as error:
            if not self._request.options.disqualifies:
                raise reworded(error, f"{error}\n{_advice(entry, error)}") from None
            if entry.is_named:
                self.disqualify(entry, str(error))
            elif not self.has_failed(entry):
                self._list_failure(entry, str(error))

    def _workdirs(self, entry: Entry) -> list[Path]:
        home = self._folder.path.resolve() / entry.member.workdir
        return workdirs_of(entry.entrant, self._folder, home)

    def _latest_agent(self, entry: Entry, guard: Guard) -> Agent:
        workdirs = self._workdirs(entry)
        if entry.member.file:
            workdirs = [each for each in workdirs if (each / entry.member.file).is_file()]
            guard(entry.name, str(entry.entrant.spec), workdirs[0])
        agent = load_again(entry.entrant, self._folder, workdirs, latest=True)
        assert agent is not None
        member = member_of(agent, self._folder, workdirs[0])
        entry.member = member.model_copy(update={"key": entry.member.key})
        return self._at_the_table(agent)

    def _at_the_table(self, agent: Agent) -> Agent:
        return agent._at_table(self._request.cells[0].rules, self._request.cells[0].players)

    def _stored_agent(self, entry: Entry) -> Agent | None:
        agent = load_again(entry.entrant, self._folder, self._workdirs(entry))
        return agent and self._at_the_table(agent)

    def _notice_old_copy(self, entry: Entry) -> None:
        name, path = entry.name, entry.member.file
        if path and not entry.file:
            _log.warning("%s is gone, so %s plays from its stored copy.", path, name)
        elif entry.file and entry.agent and not self.has_failed(entry):
            with contextlib.suppress(CardsimError):
                stored = source_of(entry.agent)
                now = Source.read(entry.file)
                if stored and (now.digest(), now.location) != (stored.digest(), stored.location):
                    message = "%s has been edited, but plays as it was. To update it, name %s."
                    _log.warning(message, name, path)


def _advice(entry: Entry, error: CardsimError) -> str:
    advice = (
        f"The league is as it was. Mend {entry.name}, remove it with --drop, "
        "or add --on-error disqualify."
    )
    if entry.on_its_lost_file:
        advice = f"The league is as it was. {entry.on_its_lost_file}"
    if entry.file and "Unknown agent" in str(error):
        advice += f' If it was renamed, enter "{entry.member.file}(name={entry.name!r})".'
    return advice
