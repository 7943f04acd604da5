"""The options that a league has beyond those of any run, some of which it remembers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from cardsim.agents.user.watchdog import check_timeout
from cardsim.runs.planning.plan import Plan
from cardsim.support.errors import CardsimError, brief, one_of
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
