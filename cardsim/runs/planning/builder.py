"""From a request to a plan, with the agents that will play it."""

import itertools
from typing import Any

from cardsim.agents.interface import Agent
from cardsim.runs.planning.command import command_for
from cardsim.runs.planning.counts import counts_for
from cardsim.runs.planning.entrants import AgentLoader, absentees, describe
from cardsim.runs.planning.options import RunOptions
from cardsim.runs.planning.plan import MAX_ENTRANTS, MAX_ROUND_ROBIN, Cell, Plan, check_size
from cardsim.runs.planning.request import CellRequest, Request
from cardsim.support.errors import CardsimError, located, reworded, unknown
from cardsim.support.files import plain_key


def build_plan(request: Request, seed: int, loader: AgentLoader) -> tuple[Plan, list[list[Agent]]]:
    """The plan, and each of its cells' agents."""
    options, cells, agents = request.options, [], []
    try:
        with located("The study" if request.study == "" else request.study):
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
