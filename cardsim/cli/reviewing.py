"""The command that says why an agent loses, for one agent or for a class."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call, show
from cardsim.support.errors import CardsimError
from cardsim.support.text import listing


def review(
    agent: Annotated[
        str, Argument(metavar="AGENT", help="The agent to review, or a folder of them.")
    ],
    against: Annotated[
        str, Option(metavar="AGENT", help="The rival in every other seat. Not a Python one.")
    ] = "learned",
    reference: Annotated[
        str, Option(metavar="AGENT", help="The agent to measure it by. Not a Python one.")
    ] = "learned",
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    games: Annotated[int | None, flags.how_many("[default: 10000; with search, 500]")] = None,
    rank_by: flags.RankBy = None,
    rollouts: Annotated[
        int | None, flags.how_many("For each decision. More suit a slow agent.  [default: 1]")
    ] = None,
    seed: flags.Seed = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the review's page and rows here.")
    ] = None,
    as_json: flags.Json = False,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    move_timeout: flags.MoveTimeout = None,
) -> None:
    """Say what an agent should change, by putting a cost on each of its decisions."""
    given = dict(locals())
    if _is_a_class(agent):
        _review_a_class(**given)
        return
    show(call(cardsim.review, **given), as_json)
    if out:
        print(f"Report: {out / 'report.html'}", file=sys.stderr)


def _is_a_class(agent: str) -> bool:
    from cardsim.agents.builtin.registry import BUILT_IN

    return os.path.isdir(agent) and agent not in BUILT_IN


def _review_a_class(agent: str, out: Path | None, as_json: bool, **given: Any) -> None:
    from cardsim.analysis.class_review import review_each

    if out is None:
        raise CardsimError(
            f"{agent} is a folder. Add --out FOLDER for a page for each agent in it."
        )
    results = sys.stdout

    def tell(**options: Any) -> list[dict[str, Any]]:
        entries = []
        for feedback in review_each(agent, out, **options):
            entries.append(feedback.to_dict())
            if not as_json:
                print(feedback, file=results, flush=True)
        return entries

    entries = call(tell, **given)
    if as_json:
        print(json.dumps({"reviews": entries}, indent=2))
    if stale := [entry["agent"] for entry in entries if not entry["page"]]:
        raise CardsimError(
            f"{out} keeps its earlier pages of {listing(stale, most=5)}. Use a new --out."
        )
    print(f"Reports: {out / 'NAME' / 'report.html'}", file=sys.stderr)
