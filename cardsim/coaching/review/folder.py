"""A review from its record, and what its folder has beyond a run's: highlights and summaries."""

import hashlib
import io
import json
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from cardsim.coaching.positions import MISTAKE_COLUMNS
from cardsim.coaching.review.decisions import Details
from cardsim.coaching.review.result import Findings, Review
from cardsim.coaching.review.wording import Replay
from cardsim.engine.state import ViewRecord
from cardsim.migrations.folders import upgrade_summary
from cardsim.results import tables, wording
from cardsim.results.base import jsonable
from cardsim.runs.planning.plan import Plan
from cardsim.runs.storing.folder import FORMAT, CellRecord, RunFolder
from cardsim.runs.sums.tally import Layout, Tally
from cardsim.support.errors import CardsimError
from cardsim.support.files import read_json, write_whole

SUMMARY, DECISIONS, _MISTAKES = "review.json", "decisions.parquet", "mistakes.json"
MAX_BYTES = 64 << 20
_OF_A_VIEW = [name for name in ViewRecord.dtype.names or () if name != "padding"]


def rows_of(record: CellRecord) -> dict[str, Any]:
    """The columns of a review's rows, as they are stored."""
    table = record.all_rows()
    return {name: table[name].to_numpy() for name in table.column_names}


def review_of(record: CellRecord, rows: dict[str, Any]) -> Review:
    """It has no mistakes or suggestions yet."""
    from cardsim.coaching.review.departures import decisions_table
    from cardsim.games.context import GameContext

    assert record.plan.review is not None
    cell, measure, own = record.cell, record.plan.measure, tables.entrants(record).iloc[0]
    findings = Findings(
        win_rate=float(own["win_rate"]),
        reference_win_rate=float(own["win_rate"]) + float(rows["wins_lost"].sum()) / record.games,
        mean=float(own[measure.columns[0]]),
        caveats=list(wording.caveats(record)),
        warnings=[*wording.unrepeatable([record]), *record.plan.review.warnings],
    )
    decisions = decisions_table(rows, GameContext(cell.rules, cell.players), measure)
    return Review(record, findings, decisions, mistakes_table([]), Details(rows, cell.rules.cards))


def review_from_its_summary(folder: RunFolder) -> Review | None:
    """For a folder that has nothing else. Such a review can't be replayed or extended."""
    if not (folder.path / SUMMARY).exists():
        return None
    summary = read_json(folder.path / SUMMARY, "a review", FORMAT, MAX_BYTES)
    try:
        upgrade_summary(summary)
        if "plan" not in summary:
            return None
        layout = Layout(plan := Plan(**summary["plan"]), 0)
        record = CellRecord(plan, layout, Tally.empty(layout))
        record.tally.counts[0] = layout.deals
        rates, mean = (summary["win_rate"], summary["reference_win_rate"]), plan.measure.columns[0]
        findings = Findings(*rates, summary[mean], [], summary["warnings"])
        decisions = pd.read_parquet(folder.path / DECISIONS)
        review = Review(record, findings, decisions, mistakes_table(summary["mistakes"]))
        if abs(review.gap - summary["gap"]) > 1e-9:
            raise ValueError
        str(review)  # A part that is missing is found now.
    except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError):
        raise folder.damaged(f"{SUMMARY} or {DECISIONS} can't be read") from None
    return review


def mistakes_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(MISTAKE_COLUMNS))
    return table.astype(dict.fromkeys(("cost", "low", "high"), float))


def store_highlights(review: Review) -> None:
    """Its mistakes and suggestions. Each view is kept as the fields of its record, by name."""
    record, rows = review._record, review._mistakes.to_dict("records")
    assert record.folder is not None
    for row in rows:
        fields = row["view"]._records[row["view"]._row]
        row["view"] = {name: fields[name].tolist() for name in _OF_A_VIEW}
    highlights = {
        "mistakes": jsonable(rows),
        "tips": [[str(tip), place, list(gain)] for tip, place, gain in review._tips],
    }
    highlights["replays"] = json.loads(json.dumps(review._replays))
    body = {
        "format": FORMAT,
        "checksum": _checksum(record, highlights),
        "games": record.games,
    } | highlights
    write_whole(record.folder.path / _MISTAKES, json.dumps(body).encode())


def load_highlights(review: Review) -> bool:
    """Give a review its mistakes and suggestions, if its folder has them for these very games."""
    from cardsim.agents.tips.tip import read_tip
    from cardsim.coaching.review.suggestions import PlacedTip
    from cardsim.games.context import GameContext
    from cardsim.games.view import view_of_record

    record = review._record
    if record.folder is None or not (path := record.folder.path / _MISTAKES).exists():
        return False
    body = read_json(path, "a review's mistakes", FORMAT, MAX_BYTES)
    if body.get("games") != record.games:
        return False
    if body.get("checksum") != _checksum(
        record, {key: body[key] for key in ("mistakes", "tips", "replays") if key in body}
    ):
        raise record.folder.damaged(f"{_MISTAKES} has been changed, or belongs to another review")
    context = GameContext(record.cell.rules, record.cell.players)
    for row in body["mistakes"]:
        fields = ViewRecord.many(1)
        for name in row["view"].keys() & set(_OF_A_VIEW):
            fields[name] = row["view"][name]
        row["view"] = view_of_record(context, fields[0])
    review._mistakes = mistakes_table(body["mistakes"])
    review._replays = [Replay(*each) for each in body.get("replays", ())]
    review._tips = [
        PlacedTip(read_tip(tomllib.loads(f"tip = {text}")["tip"]), *more)
        for text, *more in body["tips"]
    ]
    return True


def _checksum(record: CellRecord, highlights: object) -> str:
    return hashlib.sha256(record.cell.stamp() + json.dumps(highlights).encode()).hexdigest()


def write_review(review: Review, folder: Path) -> None:
    rows, summary = io.BytesIO(), {"format": FORMAT} | review.to_dict()
    review.decisions.to_parquet(rows)
    write_whole(folder / DECISIONS, rows.getvalue())
    write_whole(folder / SUMMARY, json.dumps(summary, indent=1).encode())
    review._write_page(folder)


def stored_review(record: CellRecord, folder: RunFolder, is_finished: bool) -> Review:
    review = review_of(record, rows_of(record))
    if not load_highlights(review) and is_finished:
        raise CardsimError(f"{folder.name} lacks its mistakes. Run the review again to find them.")
    return review
