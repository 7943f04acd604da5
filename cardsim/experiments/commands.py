"""The command line that reproduces a plan."""

import json
import shlex
from typing import Any

from cardsim.experiments.plan import Plan
from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import PRESETS


def command_for(plan: Plan) -> str:
    """It needs no game file: the rules are spelt out as changes to the nearest preset."""
    cell = plan.cells[0]
    agents = [entrant.spec or f"FILE.py:{entrant.agent}" for entrant in cell.entrants]
    words = ["cardsim", cell.mode, *agents, *rule_flags(cell.rules)]
    flags = {
        "--players": cell.players if cell.mode != "simulate" and cell.players != 2 else None,
        "--games": cell.games,
        "--seed": cell.seed,
        "--rank-by": plan.rank_by if plan.rank_by != "wins" else None,
        "--precision": plan.precision,
        "--margin": plan.margin,
    }
    words += [word for flag, v in flags.items() if v is not None for word in (flag, str(v))]
    words += ["--until-decided"] * (plan.margin is not None) + ["--per-game"] * plan.per_game
    return shlex.join(words)


def rule_flags(rules: Rules) -> list[str]:
    wanted = rules.model_dump()

    def changes(preset: str) -> list[str]:
        return [
            key for key, value in load_rules(preset).model_dump().items() if wanted[key] != value
        ]

    preset = rules.name if rules.name in PRESETS else min(PRESETS, key=lambda p: len(changes(p)))
    brief = rules.model_dump(exclude_defaults=True)
    flags = ["--game", preset] if preset != PRESETS[0] else []
    for option in changes(preset):
        value = brief.get(option, wanted[option])
        is_word = isinstance(value, str) and value[0].isalnum()
        flags += ["--rule", f"{option}={value if is_word else _as_toml(value)}"]
    return flags


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}={_as_toml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_toml, value))}]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
