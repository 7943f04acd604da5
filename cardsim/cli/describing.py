"""The commands that describe and check agents and rules."""

import dataclasses
import json
from typing import Annotated

from typer import Argument, Exit, Option

import cardsim
from cardsim.cli import flags
from cardsim.cli.calling import call, house_rules
from cardsim.support.errors import CardsimError


def agents(as_json: flags.Json = False) -> None:
    """List the built-in agents."""
    found = cardsim.list_agents()
    if as_json:
        listed = [
            {"agent": a.name, "description": a.description, "parameters": a.parameters}
            for a in found
        ]
        print(json.dumps({"agents": listed}, indent=2))
        return
    for agent in found:
        print(f"{agent.name:16}{agent.description}")
        if parameters := ", ".join(f"{key}={value!r}" for key, value in agent.parameters.items()):
            print(f"{'':16}({parameters})")


def rules(
    name: Annotated[str | None, Argument(metavar="[GAME]", help="A preset or a TOML file.")] = None,
    game: Annotated[
        str | None, Option(metavar="GAME", help="The same, as in other commands.")
    ] = None,
    rule: flags.Rule = None,
    as_json: flags.Json = False,
) -> None:
    """Print a game's rules in plain words."""
    if name and game:
        raise CardsimError("Name the game once: as GAME, or with --game.")
    found = cardsim.load_rules(name or game or "crazy-eights", **house_rules(rule))
    print(json.dumps(found.model_dump(mode="json"), indent=2) if as_json else found)


def check(
    agents: Annotated[list[str], Argument(metavar="AGENT...", help="Agents, or folders of them.")],
    game: Annotated[
        str | None, Option(metavar="GAME", help="Try variants of this game only.")
    ] = None,
    games: Annotated[int, Option(help="The most games at each table.")] = 40,
    seed: Annotated[int, Option(help="The deals to try it on.")] = 0,
    move_timeout: flags.MoveTimeout = 10.0,
    as_json: flags.Json = False,
) -> None:
    """Try agents on many rules and tables, and report what goes wrong."""
    checks = call(
        cardsim.check, *agents, game=game, games=games, seed=seed, move_timeout=move_timeout
    )
    if as_json:
        found = [dataclasses.asdict(each) | {"passed": each.passed} for each in checks]
        print(json.dumps({"agents": found}, indent=2))
    else:
        print(*checks, sep="\n")
    if not all(each.passed for each in checks):
        raise Exit(1)
