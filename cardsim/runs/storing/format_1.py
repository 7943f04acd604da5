"""Reading the manifests of format 1, which releases 0.1.0 and 0.2.0 wrote. Its sums are today's."""

from typing import Any

from cardsim.runs.planning.counts import Counts


def counts_of_format_1(has_drinks: bool) -> Counts:
    """The lists that it left unsaid."""
    of_drinks = ("drinks", "drinks_edge", "shots", "finished_drinks") if has_drinks else ()
    return Counts(
        table=("turns", "finished_turns", "blocked", "capped", "hands", "drinks", "shots"),
        group=("wins", "wins_edge", "points", "points_edge", *of_drinks),
        histograms=("points", "drinks", "shots"),
    )


def upgrade_plan(plan: dict[str, Any]) -> None:
    """Rewrite a plan, as JSON gives it, in the terms of format 2."""
    for cell in plan["cells"]:
        cell["coordinates"] = cell.pop("place", {})
        cell["counts"] = counts_of_format_1(cell["rules"].get("drinks", False))
    for failure in plan.get("disqualified", ()):
        if digest := failure.pop("digest", None):
            failure["identity"] = {"digest": digest, "parameters": None}
    if plan.get("league"):
        for entrant in plan["cells"][0]["entrants"]:
            _upgrade_member(plan["league"]["members"][entrant["name"]], entrant)


def _upgrade_member(member: dict[str, Any], entrant: dict[str, Any]) -> None:
    function, data = member.pop("function"), member.pop("data", "")
    member["key"] = function, member.pop("play")
    if not member["is_built_in"]:
        entrant |= {"function": function or None, "data": data if member["file"] else None}
    elif not member["file"]:
        entrant["function"] = function.removesuffix("-1")
