"""The command line that reproduces a plan."""

import re
import shlex
import sys

from cardsim.agents.user.watchdog import DEFAULT_TIMEOUT
from cardsim.rules import Rules
from cardsim.rules.changes import changes_to_a_preset
from cardsim.rules.loading import PRESETS
from cardsim.rules.measures import usual_measure
from cardsim.runs.planning.plan import Entrant, Plan
from cardsim.runs.planning.request import Request


def command_for(plan: Plan, request: Request) -> str:
    """Rules are spelt out as changes to the nearest preset. A study given as a dict has none."""
    cell, options = plan.cells[0], request.options
    flags: dict[str, object]
    if plan.study is None:
        words = [cell.mode, *map(_spec, cell.entrants)]
        if cell.mode == "against":
            words = ["compare", *words[1:3], "--against", words[3]]
        elif cell.mode == "league":
            words.insert(1, "FOLDER")
        words += _rule_flags(cell.rules)
        flags = {
            "players": cell.players if cell.mode != "simulate" and cell.players != 2 else None,
            "games": cell.games,
            "seed": cell.seed,
            "rank_by": _unusual_measure(plan),
            "precision": plan.precision,
            "margin": plan.margin,
            "until_decided": plan.margin is not None,
            "per_game": plan.per_game,
        }
        if plan.league:
            flags["title"], flags["move_timeout"] = plan.title, plan.league.move_timeout
            flags["on_error"] = None if plan.league.on_error == "stop" else plan.league.on_error
    else:
        words = ["run", plan.study]
        flags = {key: getattr(options, key) for key in request.overridden}
        flags["seed"] = None if "seed" in cell.coordinates else plan.seed
        if plan.disqualified:
            flags["on_error"] = "disqualify"
            flags["move_timeout"] = f"{options.move_timeout or DEFAULT_TIMEOUT:g}"
    return "" if plan.study == "" else _command(words, flags)


def command_for_review(plan: Plan) -> str:
    assert plan.review is not None
    cell = plan.cells[0]
    flags: dict[str, object] = {
        "against": _spec(cell.entrants[1]),
        "reference": _spec(plan.review.reference),
        "players": cell.players if cell.players != 2 else None,
        "games": cell.games,
        "seed": cell.seed,
        "rank_by": _unusual_measure(plan),
        "rollouts": plan.review.rollouts,
    }
    return _command(["review", _spec(cell.entrants[0]), *_rule_flags(cell.rules)], flags)


def command_for_guide(rules: Rules, flags: dict[str, object]) -> str:
    usual = {"against": "save-the-eight", "players": 2, "tips": 10}
    usual["rank_by"] = usual_measure(rules).name
    unusual = {name: value for name, value in flags.items() if value != usual.get(name)}
    return _command(["guide", *_rule_flags(rules)], unusual)


def _unusual_measure(plan: Plan) -> str | None:
    return None if plan.measure is usual_measure(plan.cells[0].rules) else plan.rank_by


def _spec(entrant: Entrant) -> str:
    return entrant.spec or f"FILE.py:{entrant.agent}"


def _command(words: list[str], flags: dict[str, object]) -> str:
    for name, value in flags.items():
        if value is not None and value is not False:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return " ".join(map(_for_cmd if sys.platform == "win32" else shlex.quote, ["cardsim", *words]))


def _for_cmd(word: str) -> str:
    """`cmd.exe` knows only double quotes. Within them a quote is doubled, with its backslashes."""
    if re.fullmatch(r"[\w@+=:,./\\-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'


def _rule_flags(rules: Rules) -> list[str]:
    preset, changes = changes_to_a_preset(rules)
    flags = ["--game", preset] if preset != PRESETS[0] else []
    return flags + [word for change in changes for word in ("--rule", change)]
