"""The review folders of release 0.2.0. They hold a summary and the rows, but no sums or views."""

import shlex
from typing import Any

from cardsim.migrations.manifests import counts_of_format_1
from cardsim.rules import Rules, load_rules, parse_options


def upgrade_summary(summary: dict[str, Any]) -> None:
    """Give it a `plan`, which tells the reader that it stands in for a manifest."""
    if summary["format"] > 1:
        return

    def entrant(role: str) -> dict[str, Any]:
        unknown: dict[str, Any] = {"spec": None, "description": "", "digest": "", "parameters": {}}
        return {"name": role, "agent": summary[role]} | unknown

    rules = _rules_in(summary["command"])
    cell = {key: summary[key] for key in ("players", "games", "seed")} | {
        "mode": "compare",
        "rules": rules,
        "entrants": [entrant("agent"), entrant("against")],
        "panel": 1,
        "counts": counts_of_format_1(rules.drinks),
    }
    summary["plan"] = {key: summary[key] for key in ("seed", "rank_by", "command")} | {
        "cells": [cell],
        "review": {"reference": entrant("reference"), "rollouts": summary["rollouts"]},
    }
    for mistake in summary["mistakes"]:
        mistake |= {"view": None, "hand_number": None, "last_moves": ""}


def _rules_in(command: str) -> Rules:
    """The command spells them out, as changes to a preset."""
    is_for_windows = '--rule "' in command  # There a quote within quotes is doubled.
    words = shlex.split(command.replace('""', '\\"') if is_for_windows else command)[3:]
    flags = list(zip(words[::2], words[1::2], strict=True))
    changes = parse_options([value for flag, value in flags if flag == "--rule"])
    return load_rules(dict(flags).get("--game", "crazy-eights"), **changes)
