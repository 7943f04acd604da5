"""Opening and writing results. Nothing here compiles, or runs an agent."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardsim.results.exports import DISQUALIFIED, csv_files
from cardsim.results.guide import Guide
from cardsim.results.result import Result, result_of
from cardsim.results.review.folder import (
    load_highlights,
    review_from_its_summary,
    review_of,
    rows_of,
    write_tables,
)
from cardsim.results.review.result import Review
from cardsim.results.study.result import StudyResult
from cardsim.runs.league.totals import read_league
from cardsim.runs.storing.folder import MANIFEST, REPORT, RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import Layout
from cardsim.support.errors import CardsimError
from cardsim.support.files import remove, user_path, write_whole

if TYPE_CHECKING:
    from cardsim.games.game import Game


def load(folder: str | os.PathLike[str]) -> Result | StudyResult | Review:
    """The result that a run, a league or a review stored, just as that returned it."""
    stored = RunFolder(folder)
    manifest = stored.manifest()
    if not (manifest and manifest.finished) and (review := review_from_its_summary(stored)):
        return review
    if manifest is None:
        within = min((path.parent.name for path in stored.path.glob(f"*/{MANIFEST}")), default=None)
        example = f", such as {Path(stored.name, within)}" if within else ""
        raise CardsimError(
            f"{stored.name} has no {MANIFEST}. Give the --out folder of a run{example}."
        )
    plan, records = manifest.plan, []
    if plan.league:
        return result_of(read_league(plan, stored))
    for index in range(len(plan.cells)):
        layout = Layout(plan, index)
        records.append(CellRecord(plan, layout, stored.tally(layout, manifest.finished), stored))
        if not records[-1].tally.deals:
            raise CardsimError(
                f"The {plan.kind} in {stored.name} is not finished. Run it again to go on."
            )
    if plan.review:
        return _stored_review(records[0], stored, manifest.finished)
    return result_of(records[0]) if plan.study is None else StudyResult(records)


def _stored_review(record: CellRecord, folder: RunFolder, is_finished: bool) -> Review:
    review = review_of(record, rows_of(record))
    if not load_highlights(review) and is_finished:
        raise CardsimError(f"{folder.name} lacks its mistakes. Run the review again to find them.")
    return review


def write_report(
    result: "Result | StudyResult | Review | Guide | Game",
    path: str | os.PathLike[str],
    *,
    turn: int | None = None,
    hand: int | None = None,
) -> Path:
    """Write a result as one HTML page that needs no other file.

    A `Game` becomes a replay, which opens at `turn`; in a match, that of `hand`, counted from 1.
    """
    write_whole(user_path(path), _page_of(result, turn, hand).encode())
    return user_path(path)


def _page_of(result: Any, turn: int | None, hand: int | None) -> str:
    if not isinstance(result, Result | StudyResult | Review | Guide):
        from cardsim.games.game import Game

        if not isinstance(result, Game):
            kind = type(result).__name__
            raise CardsimError(
                f"A page shows a result, a review, a guide or a Game, and no {kind}."
            )
        return result._page(turn, hand)
    if turn is not None or hand is not None:
        raise CardsimError("turn and hand are for the replay of a Game. Leave them out.")
    from cardsim.results.report import render, render_guide, render_review

    if isinstance(result, Review):
        return render_review(result)
    if isinstance(result, Guide):
        return render_guide(result)
    return render(result._records if isinstance(result, StudyResult) else [result._record])


def write_summaries(records: Sequence[CellRecord], folder: Path) -> None:
    from cardsim.results.report import render

    if not records[0].plan.disqualified:
        remove(folder / DISQUALIFIED)  # The broken file may have been taken out.
    for name, contents in csv_files(records):
        write_whole(folder / name, contents)
    write_whole(folder / REPORT, render(records).encode())


def write_review(review: Review, folder: Path) -> None:
    write_tables(review, folder)
    write_report(review, folder / REPORT)


def write_guide(guide: Guide, folder: Path) -> None:
    from cardsim.agents.tips.strategy import FILE_NAME, as_file

    heading = f"{guide._title()}.\nMade by: {guide.command}"
    write_whole(folder / FILE_NAME, as_file(guide._findings.tips, guide._rules, heading).encode())
    write_report(guide, folder / REPORT)
