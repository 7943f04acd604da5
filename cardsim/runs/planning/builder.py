"""From a request to a plan, with the agents that will play it and the command that repeats it."""

import itertools
import re
import shlex
import sys
from typing import Any

from cardsim.agents.interface import Agent
from cardsim.agents.user.processes import DEFAULT_TIMEOUT
from cardsim.rules import Rules
from cardsim.rules.loading import PRESETS, changes_to_a_preset
from cardsim.rules.measures import usual_measure
from cardsim.runs.planning.entrants import AgentLoader, absentees, describe
from cardsim.runs.planning.plan import (
    MAX_ENTRANTS,
    MAX_ROUND_ROBIN,
    Cell,
    Entrant,
    Plan,
    check_size,
    counts_for,
)
from cardsim.runs.planning.request import CellRequest, Request, RunOptions
from cardsim.support.errors import CardsimError, located, reworded, unknown
from cardsim.support.files import plain_key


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
        words = [*request.command] or ["run", plan.study]
        flags = {key: getattr(options, key) for key in request.overridden}
        flags["seed"] = None if "seed" in cell.coordinates else plan.seed
        if plan.disqualified:
            flags["on_error"] = "disqualify"
            flags["move_timeout"] = f"{options.move_timeout or DEFAULT_TIMEOUT:g}"
    return "" if plan.study == "" and not request.command else _command(words, flags)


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
    usual = {"against": "save-the-eight", "players": 2, "tips": 8}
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


def build_plan(request: Request, seed: int, loader: AgentLoader) -> tuple[Plan, list[list[Agent]]]:
    """The plan, and each of its cells' agents."""
    options, cells, agents = request.options, [], []
    try:
        with located("The study" if request.study == "" and not request.command else request.study):
            for asked in request.cells:
                cell, seated = _build_cell(asked, options, seed, loader)
                cells.append(cell)
                agents.append(seated)
                check_size(cells)
    except CardsimError as error:
        reasons = absentees(loader.disqualified, loader.not_entered)
        raise reworded(error, f"{error}{reasons}") from None
    plan = Plan(
        cells=tuple(cells),
        seed=cells[0].seed,
        title=request.title,
        study=request.study,
        baseline=request.baseline,
        rank_by=options.measure.name,
        precision=options.precision,
        margin=options.margin,
        per_game=bool(options.per_game),
        disqualified=loader.disqualified,
        not_entered=loader.not_entered,
    )
    return plan.model_copy(update={"command": command_for(plan, request)}), agents


def _build_cell(
    asked: CellRequest, options: RunOptions, seed: int, loader: AgentLoader
) -> tuple[Cell, list[Agent]]:
    with located(asked.agents_key):
        agents = loader.load(asked.agents, asked.rules, asked.players)
    with located(asked.agents_key and "panel"):
        panel = loader.load(asked.panel, asked.rules, asked.players)
    with located(asked.agents_key):
        if asked.mode == "compare" and not asked.panel:
            if len(agents) != 2:
                raise CardsimError("compare takes two agents. For more, add a panel.")
            agents, panel = agents[:1], agents[1:]
        elif asked.mode == "simulate":
            if len(agents) > asked.players:
                raise CardsimError(f"There are more agents than the {asked.players} seats.")
            agents = list(itertools.islice(itertools.cycle(agents), asked.players))
        most = MAX_ROUND_ROBIN if asked.mode == "tournament" else MAX_ENTRANTS
        seated = [*agents, *panel]
        if not 2 <= len(seated) <= most or not agents:
            raise CardsimError(f"{asked.mode} takes 2 to {most:,} agents, not {len(seated):,}.")
    if asked.panel and not panel:
        raise CardsimError("panel has no agent left. Add another, or mend the one that failed.")
    for axis in (axis for axis in asked.swept if "." in axis):
        with located(f"sweep.{axis}"):
            _set_parameter(seated, axis, asked.swept[axis], asked.mode == "simulate")
    seated = [agent._at_table(asked.rules, asked.players) for agent in seated]
    cell = Cell(
        mode=asked.mode,
        rules=asked.rules,
        players=asked.players,
        entrants=describe(seated, by_seat=asked.mode == "simulate"),
        panel=len(panel),
        games=asked.swept.get("games", options.games)
        or options.usual_games(asked.players, len(seated)),
        seed=asked.swept.get("seed", seed),
        coordinates=asked.coordinates,
        counts=counts_for(asked.rules),
    )
    return cell, seated


def _set_parameter(agents: list[Agent], axis: str, value: Any, everywhere: bool) -> None:
    """Change the first agent of that name, which keeps its name in every cell."""
    name, _, parameter = axis.rpartition(".")
    namesakes = [n for n, agent in enumerate(agents) if plain_key(agent.name) == plain_key(name)]
    if not namesakes:
        raise unknown("agent", name, (agent.name for agent in agents))
    for n in namesakes if everywhere and len(set(agents)) > 1 else namesakes[:1]:
        known = {plain_key(key): key for key in agents[n].parameters}
        key = (
            parameter if parameter in known.values() else known.get(plain_key(parameter), parameter)
        )
        agents[n] = agents[n]._variant(agents[n].name, {key: value})
