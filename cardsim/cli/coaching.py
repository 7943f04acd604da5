"""The commands that say how to play: `guide`, `tips`, `review`, `advise` and `play`."""

import itertools
import json
import os
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cardsim
from cardsim.cli import common
from cardsim.cli.common import call, house_rules, show, whole_numbers, with_flags
from cardsim.cli.runs import check_page, write_page
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import user_path
from cardsim.support.text import listing


def guide(
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: common.Players = 2,
    rank_by: common.RankBy = None,
    against: Annotated[
        str, Option(metavar="AGENT", help="The agent in every other seat.")
    ] = "save-the-eight",
    tips: Annotated[int, Option(metavar="N", help="The most tips that it may use.")] = 8,
    counting: Annotated[
        bool, Option(help="Whether tips may need a memory of the discards.")
    ] = True,
    games: Annotated[
        int | None, common.how_many("Behind each figure.  [default: about a minute's worth]")
    ] = None,
    seed: common.Seed = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write strategy.toml and report.html here.")
    ] = None,
    as_json: common.Json = False,
    workers: common.Workers = None,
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
    rule: common.Rule = None,
    as_json: common.Json = False,
) -> None:
    """List the traits and the conditions that a strategy file's tips may use."""
    from cardsim.agents.tips.wording import conditions, traits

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
    print('Add decision = "play" or decision = "name_suit" to keep it to that decision.')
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


def _strategy(file: str) -> Any:
    path = os.path.join(file, "strategy.toml") if os.path.isdir(file) else file
    if not path.lower().endswith(".toml"):
        raise CardsimError(
            f"{file} is no strategy file. Name a .toml file of tips, such as a guide writes."
        )
    return cardsim.load_agent(path)


def _put_into_words(file: str, rules: "cardsim.Rules | None", as_json: bool) -> None:
    from cardsim.agents.tips.wording import sentences

    texts = sentences(_strategy(file)._tips, rules)
    numbered = "\n".join(f"{number:2}. {text}" for number, text in enumerate(texts, 1))
    print(json.dumps({"sentences": texts}, indent=2) if as_json else numbered)


def _print_entry(name: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"{name:22}", subsequent_indent=" " * 24))


def review(
    agent: Annotated[
        str, Argument(metavar="AGENT", help="The agent to review, or a folder of them.")
    ],
    against: Annotated[
        str, Option(metavar="AGENT", help="The rival in every other seat. Not a Python one.")
    ] = "learned",
    reference: Annotated[
        str | None, Option(metavar="AGENT", help="The agent to measure it by.  [default: learned]")
    ] = None,
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: common.Players = 2,
    games: Annotated[
        int | None, common.how_many("[default: 10000; fewer with slow agents]")
    ] = None,
    rank_by: common.RankBy = None,
    rollouts: Annotated[
        int | None, common.how_many("For each decision. More suit a slow agent.  [default: 1]")
    ] = None,
    seed: common.Seed = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the review's page and rows here.")
    ] = None,
    as_json: common.Json = False,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    move_timeout: common.MoveTimeout = None,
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
    from cardsim.coaching.review.review import review_each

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


def advise(
    hand: Annotated[str, Option(metavar="CARDS", help='Your cards, such as "8S KH 3D".')],
    top: Annotated[str, Option(metavar="CARD", help="The top card.")],
    rivals: Annotated[
        list[str],
        Option(metavar="SIZES", help="Rivals' hand sizes in the order of play, such as 4,2."),
    ],
    suit: Annotated[str | None, Option(help="The suit in force, after a wild.")] = None,
    seen: Annotated[str, Option(metavar="CARDS", help="The discards under the top card.")] = "",
    drew: Annotated[
        list[str] | None,
        Option(
            metavar="[RIVAL:]ON[:CARDS]",
            help="A rival had to draw on this suit or card, as in hearts or 2:5H. May be repeated.",
        ),
    ] = None,
    owed: Annotated[
        int, Option(metavar="N", help="The cards of a penalty that you may answer or take.")
    ] = 0,
    suit_before: Annotated[
        str | None, Option(metavar="SUIT", help="The suit under a wild that you may challenge.")
    ] = None,
    jumping: Annotated[
        bool, Option("--jumping", help="It is not your turn, but you may jump in.")
    ] = False,
    demand: Annotated[
        str | None, Option(metavar="FACE", help="The face that the player before you demanded.")
    ] = None,
    scores: Annotated[
        list[str] | None,
        Option(metavar="POINTS", help="In a match: yours, and then the rivals', such as 40,85."),
    ] = None,
    hands_played: Annotated[int, Option(help="In a match: the games already finished.")] = 0,
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    against: Annotated[
        str | None, Option(metavar="AGENT", help="The rival to play on with.  [default: learned]")
    ] = None,
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="Play on with these, and not learned's.")
    ] = None,
    simulations: Annotated[int, common.how_many("Games to play out for each move.")] = 10_000,
    seed: common.Seed = None,
    as_json: common.Json = False,
) -> None:
    """List each legal move in a position with its chance of winning."""
    given = locals() | {"rivals": whole_numbers("--rivals", rivals), "drew": drew or None}
    given["scores"] = whole_numbers("--scores", scores) if scores else None
    table = call(cardsim.advise, **given)
    if as_json:
        from cardsim.results.base import jsonable

        print(json.dumps(table.attrs | {"moves": jsonable(table)}, indent=2))
        return
    from cardsim.cli.terminal import advice_as_text, assumptions

    print(f"{advice_as_text(table)}\n\n{assumptions(table)}")
    print("Each move was tried {simulations:,} times, with the seed {seed}.".format(**table.attrs))
    for warning in table.attrs["warnings"]:
        print(with_flags(warning, given))
    if not drew and not cardsim.load_rules(game, **house_rules(rule)).voluntary_draw:
        print("It knows of no draws. If a rival had to draw, say so with --drew.")


def play(
    rivals: Annotated[
        list[str] | None, Argument(metavar="[RIVAL...]", help="Your rivals. By default, learned.")
    ] = None,
    game: common.Game = "crazy-eights",
    rule: common.Rule = None,
    players: Annotated[
        int | None, Option(help="The size of the table. The rivals are repeated to fill it.")
    ] = None,
    seat: Annotated[int, Option(help="Your seat. Seat 0 moves first.")] = 0,
    guide: Annotated[
        str | None, Option(metavar="FILE.toml", help="Be coached by this list of tips.")
    ] = None,
    seed: common.Seed = None,
    out: common.Replay = None,
) -> None:
    """Take a seat yourself, with hints, and afterwards a review of your moves."""
    from cardsim.cli.terminal import Sitting, wants_another

    named = rivals or ["learned"]
    size = 1 + len(named) if players is None else players
    table = call(cardsim.Game, game, size, seed=seed, rule=rule)
    if len(named) >= size:
        raise CardsimError(
            f"{len(named)} rivals and you need {len(named) + 1} seats. Raise --players."
        )
    seat = whole_number("seat", seat, 0, size - 1)
    check_page(out)
    agents = [call(cardsim.load_agent, each) for each in named]
    tips = None if guide is None else _strategy(guide)
    for deal in itertools.count(1):
        Sitting(table, seat, agents, tips).play(deal)
        if out and (deal == 1 or table.turns):
            write_page(table, _unused(out))
        if not (table.is_over and wants_another()):
            break
        table = cardsim.Game(table.rules, size, seed=table.seed, deal=deal)


def _unused(out: Path) -> Path:
    """A person's game can't be played again, so its page never takes the place of another."""
    numbered = (out.with_stem(f"{out.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([out], numbered) if not user_path(path).exists())
