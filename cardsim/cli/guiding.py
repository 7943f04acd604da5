"""The commands that say how to play."""

import json
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call, house_rules, show
from cardsim.support.errors import CardsimError


def guide(
    game: flags.Game = "crazy-eights",
    rule: flags.Rule = None,
    players: flags.Players = 2,
    rank_by: flags.RankBy = None,
    against: Annotated[
        str, Option(metavar="AGENT", help="The agent in every other seat.")
    ] = "save-the-eight",
    tips: Annotated[int, Option(metavar="N", help="The most tips that it may use.")] = 10,
    counting: Annotated[
        bool, Option(help="Whether tips may need a memory of the discards.")
    ] = True,
    games: Annotated[
        int | None, flags.how_many("Behind each figure.  [default: about a minute's worth]")
    ] = None,
    seed: flags.Seed = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write strategy.toml and report.html here.")
    ] = None,
    as_json: flags.Json = False,
    workers: flags.Workers = None,
) -> None:
    """Find the best short list of tips for a game, and say what each is worth."""
    show(call(cardsim.guide, **locals()), as_json)
    if out:
        print(f"Report: {out / 'report.html'}\nAgent: {out / 'strategy.toml'}", file=sys.stderr)


def tips(
    file: Annotated[
        str | None, Argument(metavar="[FILE.toml]", help="Put this strategy into words instead.")
    ] = None,
    game: Annotated[
        str | None, Option(metavar="GAME", help="Use the words of this game's cards.")
    ] = None,
    rule: flags.Rule = None,
    as_json: flags.Json = False,
) -> None:
    """List the traits and the conditions that a strategy file's tips may use."""
    from cardsim.agents.tips.listing import conditions, traits

    rules = (
        cardsim.load_rules(game or "crazy-eights", **house_rules(rule)) if game or rule else None
    )
    if file:
        _put_into_words(file, rules, as_json)
        return
    if as_json:
        print(json.dumps({"traits": traits(rules), "conditions": conditions(rules)}, indent=2))
        return
    print('A tip is written { most = "TRAIT" } or { least = "TRAIT", when = "CONDITION" }.')
    print("Traits marked * need a memory of the discards.\n")
    for trait in traits(rules):
        _print_entry(trait["name"] + (" *" if trait["needs_counting"] else ""), trait["meaning"])
        for end in ("most", "least"):
            if trait[end]:
                _print_entry("", f"{end}: {trait[end]}")
    print('\nA condition compares these with numbers or one another, as in "next_cards <= 2".')
    print('It may use <, <=, ==, !=, >= and >, and join comparisons with "and".\n')
    for condition in conditions(rules):
        _print_entry(condition["name"], condition["meaning"])


def _put_into_words(file: str, rules: "cardsim.Rules | None", as_json: bool) -> None:
    from cardsim.agents.tips.wording import sentences

    if not file.lower().endswith(".toml"):
        raise CardsimError(f"{file} is no strategy file. For a game's traits, use --game.")
    texts = sentences(cast(Any, cardsim.load_agent(file))._tips, rules)
    numbered = "\n".join(f"{number:2}. {text}" for number, text in enumerate(texts, 1))
    print(json.dumps({"sentences": texts}, indent=2) if as_json else numbered)


def _print_entry(name: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"{name:22}", subsequent_indent=" " * 24))
