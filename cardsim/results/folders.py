"""Opening and writing results. Nothing here needs the engine, or runs an agent."""

import os
from collections.abc import Sequence
from pathlib import Path

from cardsim.results.exports import DISQUALIFIED, csv_files
from cardsim.results.result import Result, result_of
from cardsim.results.review import Review
from cardsim.results.study_result import StudyResult
from cardsim.runs.layout import Layout
from cardsim.runs.league.whole import read_league
from cardsim.runs.record import CellRecord
from cardsim.runs.store import MANIFEST, REPORT, RunFolder
from cardsim.support.errors import CardsimError
from cardsim.support.files import remove, user_path, write_whole


def load(folder: str | os.PathLike[str]) -> Result | StudyResult:
    """The result that a run stored with `out`, just as the run returned it."""
    stored = RunFolder(folder)
    manifest = stored.manifest()
    if manifest is None:
        raise CardsimError(f"{stored.name} has no {MANIFEST}. Give the --out folder of a run.")
    plan, records = manifest.plan, []
    if plan.league:
        return result_of(read_league(plan, stored))
    for index in range(len(plan.cells)):
        layout = Layout(plan, index)
        records.append(CellRecord(plan, layout, stored.tally(layout, manifest.finished), stored))
        if not records[-1].tally.deals:
            raise CardsimError(f"The run in {stored.name} is not finished. Run it again to go on.")
    return result_of(records[0]) if plan.study is None else StudyResult(records)


def write_report(result: Result | StudyResult | Review, path: str | os.PathLike[str]) -> Path:
    """Write a result as one HTML page that needs no other file."""
    from cardsim.results.report import render, render_review

    if isinstance(result, Review):
        page = render_review(result)
    else:
        page = render(result._records if isinstance(result, StudyResult) else [result._record])
    write_whole(user_path(path), page.encode())
    return user_path(path)


def write_summaries(records: Sequence[CellRecord], folder: Path) -> None:
    from cardsim.results.report import render

    if not records[0].plan.disqualified:
        remove(folder / DISQUALIFIED)  # The broken file may have been taken out.
    for name, contents in csv_files(records):
        write_whole(folder / name, contents)
    write_whole(folder / REPORT, render(records).encode())
