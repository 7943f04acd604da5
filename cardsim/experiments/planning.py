"""From what a user asks for to a checked plan, with the agents that will play it."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cardsim.agents.base import Agent
from cardsim.errors import CardsimError, brief, whole_number
from cardsim.experiments.entrants import describe, unique
from cardsim.experiments.plan import MAX_ENTRANTS, MAX_GAMES, MAX_ROUND_ROBIN, Cell, Mode, Plan
from cardsim.rules import Rules
from cardsim.rules.measures import check_measure
from cardsim.rules.model import check_table

DEFAULT_GAMES = 10_000
DEFAULT_MARGINS = {"wins": 0.005, "points": 0.25, "drinks": 0.1}
_CAP_UNTIL_DECIDED = 1_000_000
_CAP_FOR_PRECISION = 100_000_000


@dataclass(frozen=True)
class Ready:
    """A plan, and each of its cells' agents."""

    plan: Plan
    agents: list[list[Agent]]


@dataclass(frozen=True)
class Goal:
    """What a run measures, and when it may stop."""

    rank_by: str = "wins"
    precision: float | None = None
    until_decided: bool = False
    margin: float | None = None

    def settings(self, rules: Rules) -> dict[str, Any]:
        """The goal as fields of a plan."""
        measure = check_measure(self.rank_by, rules)
        if self.margin is not None and not self.until_decided:
            raise CardsimError("margin belongs to until_decided. Add that, or leave it out.")
        margin = DEFAULT_MARGINS[measure] if self.margin is None else self.margin
        return {
            "rank_by": measure,
            "precision": None
            if self.precision is None
            else _small("precision", self.precision, measure),
            "margin": _small("margin", margin, measure, 0) if self.until_decided else None,
        }

    def games(self, asked: int | None, rules: Rules, players: int, entrants: int) -> int:
        """The games to play, or with a stopping rule the most."""
        if asked is not None:
            return whole_number("games", asked, 1, MAX_GAMES)
        settings = self.settings(rules)
        if settings["precision"] and settings["rank_by"] == "wins":
            # Four times what coin flips would need: only a run without variance gets there.
            return min(
                MAX_GAMES, 4 * max(players, entrants) * math.ceil(settings["precision"] ** -2)
            )
        if settings["precision"]:
            return _CAP_FOR_PRECISION
        return _CAP_UNTIL_DECIDED if self.until_decided else DEFAULT_GAMES


def _small(name: str, value: Any, measure: str, least: float = 1e-6) -> float:
    most = 0.5 if measure == "wins" else 1e6
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and least <= value < most):
        hint = " For 0.2 percentage points, write 0.002." if measure == "wins" else ""
        raise CardsimError(
            f"{name} must be from {least:g} to under {most:g}, not {brief(value)}.{hint}"
        )
    return float(value)


def make_cell(
    mode: Mode,
    rules: Rules,
    players: int,
    agents: Sequence[Agent],
    games: int,
    seed: int,
    panel: int = 0,
    place: dict[str, Any] | None = None,
) -> Cell:
    most = MAX_ROUND_ROBIN if mode == "tournament" else MAX_ENTRANTS
    if not 2 <= len(agents) <= most or len(agents) == panel:
        raise CardsimError(f"{mode} takes 2 to {most:,} agents, not {len(agents):,}.")
    names = [agent.name for agent in agents]
    if mode == "simulate":
        names = [f"{name} (seat {seat})" for seat, name in enumerate(names)]
    return Cell(
        mode=mode,
        rules=rules,
        players=check_table(rules, players),
        entrants=describe(agents, unique(names)),
        panel=panel,
        games=games,
        seed=seed,
        place=place or {},
    )
