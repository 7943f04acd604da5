"""Tuning an agent's numeric parameters with CMA-ES."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardsim import api
from cardsim.agents.builtin.agent import Trained
from cardsim.agents.interface import Agent, spell_parameters
from cardsim.agents.loading import AgentLike, load_agent, spec_of
from cardsim.engine.rng import MAX_SEED, settle_seed
from cardsim.results.base import Part, Shown, sentences
from cardsim.rules import GameLike, rules_for
from cardsim.rules.measures import ranked_measure, shared_measure
from cardsim.rules.model import check_table
from cardsim.runs.planning.plan import MAX_GAMES
from cardsim.runs.storing.folder import RunFolder
from cardsim.studies.result import StudyResult
from cardsim.support.errors import CardsimError, import_extra, unknown, whole_number
from cardsim.support.notices import progress_bar
from cardsim.support.text import figure, interval

_FIRST_STEP = 0.5
"""As a share of each parameter's size, or of 1 if that is more."""


@dataclass(frozen=True, repr=False)
class Tuning(Shown):
    """What `tune` found. The figures come from deals that it didn't tune on."""

    agent: Agent
    before: float
    after: float
    gain: float
    """`after` less `before`, with the interval from `low` to `high`."""
    low: float
    high: float
    rank_by: str
    test: StudyResult
    """The two agents' games against the rival."""

    def _summary(self) -> dict[str, Any]:
        figures = ("before", "after", "gain", "low", "high", "rank_by")
        summary: dict[str, Any] = {
            "agent": spec_of(self.agent),
            "parameters": self.agent.parameters,
        }
        return summary | {"seed": self.test.seed} | {key: getattr(self, key) for key in figures}

    def _parts(self) -> Iterator[Part]:
        measure = ranked_measure(self.rank_by, self.test.cells[0].rules)
        is_rate, name = measure.is_rate, measure.label
        side = measure.sign * ((self.low > 0) - (self.high < 0))
        verdict = {1: "better", -1: "worse", 0: "not shown to be better"}[side]
        yield sentences([spec_of(self.agent) or self.agent.name])
        yield sentences(
            [
                f"On {self.test.cells[0].games:,} fresh games (seed {self.test.seed}), the {name} "
                f"goes from {figure(self.before, is_rate)} to {figure(self.after, is_rate)}.",
                f"That is {figure(self.gain, is_rate, True)} "
                f"{interval(self.low, self.high, is_rate, True)}, so the tuned agent is {verdict}.",
            ]
        )


def tune(
    agent: AgentLike,
    rival: AgentLike = "save-the-eight",
    *,
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    rank_by: str | None = None,
    parameters: Sequence[str] = (),
    generations: int = 30,
    games: int = 10_000,
    test_games: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Tuning:
    """Search for better values of all numeric parameters, or of those named. Needs `cmaes`.

    The candidates of a generation play `games` each, on the same deals. A parameter whose default
    is an int stays whole. The test has ten times as many games, unless `test_games` says.
    """
    cmaes = import_extra("cmaes", "tune")
    start, opponent = load_agent(agent), load_agent(rival)
    played = rules_for(game, rules)
    measure, names = shared_measure(rank_by, [played]), _tunable(start, parameters)
    generations = whole_number("generations", generations, 1, 100_000)
    games = whole_number("games", games, 1, MAX_GAMES // 10)
    tests = whole_number(
        "test_games", 10 * games if test_games is None else test_games, 1, MAX_GAMES
    )
    seed = settle_seed(seed)
    if out is not None:  # Found out now, and not after the search.
        with RunFolder(out).claim():
            if RunFolder(out).manifest():
                raise CardsimError(f"{out} already holds a run. Give --out a new or empty folder.")
    table = {"game": played, "players": check_table(played, players), "panel": [opponent]}
    table["rank_by"] = measure.name

    origin = np.array([start.parameters[name] for name in names], float)
    scales = np.maximum(abs(origin), 1)

    def values_at(point: Any) -> dict[str, Any]:
        values = dict(zip(names, origin + scales * point[: len(names)], strict=True))
        whole = {n: round(v) for n, v in values.items() if isinstance(start._defaults[n], int)}
        if isinstance(start, Trained):  # A search needs a simulation and a step.
            whole = {name: max(value, 1) for name, value in whole.items()}
        return {name: float(f"{value:.3g}") for name, value in values.items()} | whole

    # CMA-ES needs two dimensions, so a lone parameter gets an idle companion.
    search = cmaes.CMA(np.zeros(max(len(names), 2)), _FIRST_STEP, seed=seed % 2**32)
    with progress_bar(generations, "generation", progress) as bar:
        for generation in range(1, generations + 1):
            points = [search.ask() for _ in range(search.population_size)]
            entrants = [start._variant(f"#{n}", values_at(p)) for n, p in enumerate(points)]
            study = table | {"agents": entrants}
            own_deals = (seed + generation * 0x9E3779B97F4A7C15) % MAX_SEED
            result = api.run(study, games=games, seed=own_deals, workers=workers, progress=False)
            scores = result.standings.set_index("agent")[measure.columns[0]]
            search.tell([(p, -measure.sign * scores[f"#{n}"]) for n, p in enumerate(points)])
            bar.update()

    tuned = start._variant(None, values_at(search.mean))
    title = f"Tuning {start.name}: {spell_parameters(values_at(search.mean))[1:-1]}"[:200]
    both = {"sweep": {"agents": [[start(name="before")], [tuned(name="after")]]}, "title": title}
    test = api.run(
        table | both, games=tests, seed=seed, out=out, workers=workers, progress=progress
    )
    before, after = test.estimates["value"][test.estimates["measure"] == measure.columns[0]]
    change = test.differences.set_index("measure").loc[measure.columns[0]]
    gain, low, high = (float(change[key]) for key in ("difference", "low", "high"))  # type: ignore[arg-type]
    return Tuning(tuned, float(before), float(after), gain, low, high, measure.name, test)


def _tunable(agent: Agent, wanted: Sequence[str]) -> list[str]:
    numeric = [key for key, value in agent.parameters.items() if type(value) in (int, float)]
    if not numeric:
        raise CardsimError(
            f"{agent.name} has no numeric parameters to tune. "
            "Give its function some, as in def mine(view, hold=1.0)."
        )
    names = list(dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)) or numeric
    if strays := [name for name in names if name not in numeric]:
        raise unknown(f"numeric parameter of {agent.name}", strays[0], numeric)
    return names
