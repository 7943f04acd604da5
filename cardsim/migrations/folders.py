"""The folders of releases 0.1.0 to 0.3.0. Their sums are today's, but their manifests are not.

An entrant's `digest` is never rewritten: it goes into the stamps of the sums, and into the names
of a league's folders.
"""

import contextlib
import hashlib
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cardsim.migrations.networks import chosen_by_release_1, chosen_by_release_3
from cardsim.rules import Rules, load_rules, parse_options
from cardsim.support.errors import CardsimError
from cardsim.support.files import read_json

Json = dict[str, Any]

_NETWORK_AGENT = re.compile(r"(learned|search)(-\d)?(\(.*)?", re.DOTALL)
_LEARNED_OF_RELEASE_1 = "2b1c0a2f707d6012a05fbf0ade5da8b3440e687f06e09e7cb00f6a58f241357c"
_WITH_SHIPPED_WEIGHTS = (
    "c2129e8bc7ee40d28f377bad0d19fc25a462feee85d2390f60d61ec24724b232",
    "0942fb0db06f4f5333ef4df1ec288c4c0a2b575baf4889ccfabd1ac09c1ddebf",
)
"""The digests of `learned` and `search` in release 0.3.0."""
_HAND_MODEL = "fa5163c82d539f607181978f96446412c163f772f7bc94548b35b2caed0e1c8d"


def upgrade_manifest(manifest: Json, folder: Path) -> None:
    plan = manifest["plan"]
    if manifest["format"] == 1:
        _upgrade_format_1(plan)
    if manifest["format"] <= 2:
        for entrant, cell in _entrants(plan):
            home = plan["league"]["members"][entrant["name"]] if plan.get("league") else manifest
            _upgrade_entrant(entrant, cell, [folder / home["workdir"], Path()])
        for failure in plan.get("disqualified", ()):
            _upgrade_identity(failure.get("identity") or {})
        if (review := plan.get("review")) and review.pop("reference_is_unseeded", False):
            review["warnings"] = [
                "These figures won't repeat with the same seed: "
                f"{review['reference']['agent']} did not take all randomness from the view."
            ]


def counts_of_format_1(has_drinks: bool) -> Json:
    """The lists that it left unsaid."""
    of_drinks = ["drinks", "drinks_edge", "shots", "finished_drinks"] if has_drinks else []
    return {
        "table": ["turns", "finished_turns", "blocked", "capped", "hands", "drinks", "shots"],
        "group": ["wins", "wins_edge", "points", "points_edge", *of_drinks],
        "histograms": ["points", "drinks", "shots"],
    }


def _upgrade_format_1(plan: Json) -> None:
    for cell in plan["cells"]:
        cell["coordinates"] = cell.pop("place", {})
        cell["counts"] = counts_of_format_1(cell["rules"].get("drinks", False))
    for failure in plan.get("disqualified", ()):
        if digest := failure.pop("digest", None):
            failure["identity"] = {"digest": digest, "parameters": None}
    for entrant in plan["cells"][0]["entrants"] if plan.get("league") else ():
        member = plan["league"]["members"][entrant["name"]]
        function = member.pop("function")
        member["key"] = function, member.pop("play")
        member.pop("data", None)
        if not (member["is_built_in"] and member["file"]):
            entrant["function"] = function or None


def _entrants(plan: Json) -> Iterator[tuple[Json, Json]]:
    for cell in plan["cells"]:
        yield from ((entrant, cell) for entrant in cell["entrants"])
    if plan.get("review"):
        yield plan["review"]["reference"], plan["cells"][0]


def _upgrade_identity(identity: Json) -> None:
    identity.pop("revision", None)
    if isinstance(identity.get("data"), str):  # One digest for all files. The audit stands in.
        identity["data"] = None


def _upgrade_entrant(entrant: Json, cell: Json, workdirs: Sequence[Path]) -> None:
    """`learned` and `search` had revisions, and a digest that covered all of their weights."""
    revision = entrant.get("revision")
    _upgrade_identity(entrant)
    if not entrant["spec"]:  # A notebook's agent. Its digest covered those of built-in agents.
        entrant["is_digest_comparable"] = False
    if not (named := _NETWORK_AGENT.fullmatch(entrant["spec"] or "")):
        return
    entrant["function"], digest, rules = named[1], entrant["digest"], Rules(**cell["rules"])
    if named[2]:
        entrant["spec"] = None
    if named[1] == "search" and revision != 3:
        entrant["needs_release"] = "0.3.0"
    elif digest == _LEARNED_OF_RELEASE_1:
        entrant["weights"] = chosen_by_release_1(rules)
    elif digest in _WITH_SHIPPED_WEIGHTS:
        is_large_table = cell["players"] >= 4 and named[1] == "learned"
        entrant["weights"] = chosen_by_release_3(rules, is_large_table)
    elif file := entrant["parameters"].get("weights"):
        # If the file has changed, no weights have this checksum, and so all count as others.
        entrant["weights"] = _checksum_in([each / file for each in workdirs], digest) or digest
    elif cell["mode"] == "league":  # They were in memory alone.
        entrant["weights"] = digest


def _checksum_in(paths: Sequence[Path], digest: str) -> str | None:
    """That of the first of these files of weights that gives an agent this digest."""
    for path in paths:
        with contextlib.suppress(CardsimError, KeyError):
            checksum = read_json(path, "a file of weights", 2, 4 << 20)["checksum"]
            texts = (
                f"8d592db7f66c637857e3f8038f6ccdff8b39f6db692c860188d0ef5a16123b93{[checksum]}",
                f"learned, revision 2{[checksum]}",
                f"search, revision 3{[checksum, _HAND_MODEL]}",
            )
            if digest in (hashlib.sha256(text.encode()).hexdigest() for text in texts):
                return str(checksum)
    return None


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
