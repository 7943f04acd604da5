"""Opening and writing results. Nothing here compiles, or runs an agent."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from cardsim.assessment.result import Assessment, stored_assessment
from cardsim.leagues.pairings import read_league
from cardsim.leagues.result import League
from cardsim.results.base import Shown
from cardsim.results.result import Result, result_of
from cardsim.runs.storing.folder import MANIFEST, CellRecord, RunFolder
from cardsim.runs.sums.tally import Layout
from cardsim.studies.result import StudyResult
from cardsim.support.errors import CardsimError
from cardsim.support.files import user_path, write_whole

if TYPE_CHECKING:
    from cardsim.coaching.guide.result import Guide
    from cardsim.coaching.review.result import Review
    from cardsim.games.game import Game


def load(folder: str | os.PathLike[str]) -> "Result | StudyResult | Review | Assessment":
    """The result that a run, a league, a review or `assess` stored, just as that returned it."""
    stored = RunFolder(folder)
    manifest = stored.manifest()
    if not (manifest and manifest.finished):
        from cardsim.coaching.review.folder import review_from_its_summary

        if review := review_from_its_summary(stored):
            return review
    if manifest is None:
        within = min((path.parent.name for path in stored.path.glob(f"*/{MANIFEST}")), default=None)
        example = f", such as {Path(stored.name, within)}" if within else ""
        raise CardsimError(
            f"{stored.name} has no {MANIFEST}. Give the --out folder of a run{example}."
        )
    plan, records = manifest.plan, []
    if plan.league:
        return League(read_league(plan, stored))
    for index in range(len(plan.cells)):
        layout = Layout(plan, index)
        records.append(CellRecord(plan, layout, stored.tally(layout, manifest.finished), stored))
        if not records[-1].tally.deals:
            raise CardsimError(
                f"The {plan.kind} in {stored.name} is not finished. Run it again to go on."
            )
    if plan.review:
        from cardsim.coaching.review.folder import stored_review

        return stored_review(records[0], stored, manifest.finished)
    if plan.command.startswith("cardsim assess "):
        return stored_assessment(records, stored)
    return result_of(records[0]) if plan.study is None else StudyResult(records)


def write_report(
    result: "Result | StudyResult | Review | Assessment | Guide | Game",
    path: str | os.PathLike[str],
    *,
    turn: int | None = None,
    hand: int | None = None,
) -> Path:
    """Write a result as one HTML page that needs no other file.

    A `Game` becomes a replay, which opens at `turn`; in a match, that of `hand`, counted from 1.
    """
    if isinstance(result, Shown):
        if turn is not None or hand is not None:
            raise CardsimError("turn and hand are for the replay of a Game. Leave them out.")
        page = result._page()
    else:
        from cardsim.games.game import Game

        if not isinstance(result, Game):
            kind = type(result).__name__
            raise CardsimError(
                f"A page shows a result, a review, a guide or a Game, and no {kind}."
            )
        page = result._page(turn, hand)
    write_whole(user_path(path), page.encode())
    return user_path(path)
