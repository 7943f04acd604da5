"""A review of each agent in a folder. One that is broken gets a page too, and stops nobody."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim.agents.hand_ins import log_not_entered
from cardsim.agents.loading import expand_folders
from cardsim.agents.user.watchdog import DEFAULT_TIMEOUT
from cardsim.analysis.review import MAX_REVIEWED, review
from cardsim.engine.rng import settle_seed
from cardsim.results.report.template import fill_page
from cardsim.results.review.result import Review
from cardsim.runs.planning.entrants import free_name
from cardsim.runs.storing.folder import REPORT
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import claim_folder, read_json, remove, user_path, write_whole

FORMAT = 1
_MARKER = "class.json"
_FAULT = "fault.txt"


@dataclass(frozen=True)
class Feedback:
    agent: str
    page: Path | None
    """None if the agent's folder holds something that must not be replaced."""
    review: Review | None = None
    fault: str | None = None

    def to_dict(self) -> dict[str, Any]:
        page = str(self.page) if self.page else None
        figures = self.review.to_dict() if self.review else {}
        return figures | {"agent": self.agent, "page": page, "fault": self.fault}

    def __str__(self) -> str:
        if self.review is None:
            return f"{self.agent}: Not reviewed. {(self.fault or '?').splitlines()[0]}"
        rival = self.review._record.cell.entrants[1].agent
        advice = "".join(f" First tip: {tip}" for tip in self.review.suggestions["sentence"][:1])
        return f"{self.agent}: Wins {self.review.win_rate:.1%} against {rival}.{advice}"


def review_each(folder: str, out: str | os.PathLike[str], **options: Any) -> Iterator[Feedback]:
    """Each agent gets a subfolder of `out`, under the name that a league gives it."""
    (entries, not_entered), top = expand_folders([folder], Path()), user_path(out)
    log_not_entered(not_entered)
    _try_the_options(options)
    if not options.get("scheduler"):
        options.setdefault("move_timeout", DEFAULT_TIMEOUT)
    with claim_folder(top, _MARKER):
        options["seed"] = _shared_seed(top, Path(folder).resolve().name, options.get("seed"))
        taken: set[str] = set()
        for name, agent in entries:
            taken.add(name := free_name(name, taken))
            yield _feedback(name, str(agent), top / name, options)


def _try_the_options(options: dict[str, Any]) -> None:
    """A mistake of the teacher's must not be told to every student as theirs."""
    shortest: dict[str, Any] = {"games": 1, "progress": False}
    review("save-the-eight", **options | shortest)
    if "games" in options:
        whole_number("games", options["games"], 1, MAX_REVIEWED)


def _shared_seed(top: Path, source: str, asked: int | None) -> int:
    """All play the same deals, also those who are mended later."""
    if not (marker := top / _MARKER).exists():
        seed = settle_seed(asked)
        write_whole(marker, json.dumps({"format": FORMAT, "agents": source, "seed": seed}).encode())
        return seed
    stored = read_json(marker, "a class's reviews", FORMAT, 10_000)
    if stored.get("agents") != source or asked not in (None, stored.get("seed")):
        raise CardsimError(f"{top} holds the reviews of another folder or seed. Use a new --out.")
    return settle_seed(stored.get("seed"))


def _feedback(name: str, agent: str, folder: Path, options: dict[str, Any]) -> Feedback:
    if (folder / _FAULT).exists():
        remove(folder / _FAULT)
        remove(folder / REPORT)
    is_new = not folder.exists() or not any(folder.iterdir())
    try:
        return Feedback(name, folder / REPORT, review(agent, out=folder, **options))
    except CardsimError as error:
        if not is_new:
            return Feedback(name, None, fault=str(error))
        shutil.rmtree(folder, ignore_errors=True)  # The games before it failed.
        write_whole(folder / _FAULT, f"{error}\n".encode())
        page = fill_page("fault.html", title=f"Review of {name}", reason=str(error))
        write_whole(folder / REPORT, page.encode())
        return Feedback(name, folder / REPORT, fault=str(error))
