"""The review folders of release 0.2.0. They hold the figures and the rows, but no sums or views."""

import os
import shlex
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cardsim.results.review.folder import DECISIONS, MAX_BYTES, SUMMARY, mistakes_table
from cardsim.results.review.result import Findings, Review
from cardsim.rules import Rules, load_rules, parse_options
from cardsim.runs.planning.plan import Cell, Entrant, Plan, ReviewSettings
from cardsim.runs.storing.folder import FORMAT, RunFolder
from cardsim.runs.storing.format_1 import counts_of_format_1
from cardsim.runs.storing.record import CellRecord
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Tally
from cardsim.support.files import read_json


@dataclass(frozen=True)
class ReleasedReview:
    review: Review
    stamp: str
    """That of its cell, which is all that it knows of the agent's and the rival's identities."""


def released_review(folder: RunFolder) -> ReleasedReview | None:
    """The review of format 1 that a folder holds, if any."""
    if not os.path.exists(folder.path / SUMMARY):
        return None
    summary = read_json(folder.path / SUMMARY, "a review", FORMAT, MAX_BYTES)
    if summary["format"] != 1:
        return None
    try:
        decisions = pd.read_parquet(folder.path / DECISIONS)
        review = _review(summary, decisions)
        if abs(review.gap - summary["gap"]) > 1e-9:
            raise ValueError
        str(review)  # A part that is missing is found now.
        return ReleasedReview(review, summary["identity"][1])
    except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError):
        raise folder.damaged(f"{SUMMARY} or {DECISIONS} can't be read") from None


def _review(summary: dict[str, Any], decisions: pd.DataFrame) -> Review:
    plan = _plan(summary)
    layout = Layout(plan, 0)
    tally = Tally.empty(layout)
    tally.counts[0] = layout.deals
    findings = Findings(
        win_rate=summary["win_rate"],
        reference_win_rate=summary["reference_win_rate"],
        mean=summary[plan.measure.columns[0]],
        caveats=[],
        warnings=summary["warnings"],
    )
    mistakes = mistakes_table(summary["mistakes"])
    return Review(CellRecord(plan, layout, tally), findings, decisions, mistakes)


def _plan(summary: dict[str, Any]) -> Plan:
    def entrant(role: str, digest: str = "") -> Entrant:
        return Entrant(
            name=role, agent=summary[role], spec=None, description="", digest=digest, parameters={}
        )

    rules = _rules_in(summary["command"])
    cell = Cell(
        mode="compare",
        rules=rules,
        players=summary["players"],
        entrants=(entrant("agent"), entrant("against")),
        panel=1,
        games=summary["games"],
        seed=summary["seed"],
        counts=counts_of_format_1(rules.drinks),
    )
    reference = entrant("reference", summary["identity"][2])
    return Plan(
        cells=(cell,),
        seed=cell.seed,
        rank_by=summary["rank_by"],
        command=summary["command"],
        review=ReviewSettings(reference=reference, rollouts=summary["rollouts"]),
    )


def _rules_in(command: str) -> Rules:
    """The command spells them out, as changes to a preset."""
    is_for_windows = '--rule "' in command  # There a quote within quotes is doubled.
    words = shlex.split(command.replace('""', '\\"') if is_for_windows else command)[3:]
    flags = list(zip(words[::2], words[1::2], strict=True))
    changes = parse_options([value for flag, value in flags if flag == "--rule"])
    return load_rules(dict(flags).get("--game", "crazy-eights"), **changes)
