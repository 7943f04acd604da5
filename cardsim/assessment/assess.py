"""From games and changes to try, through a study of three cells for each, to their measures."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.builtin.agent import Trained
from cardsim.agents.builtin.network.weights import shipped
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, load_agent, spec_of
from cardsim.assessment.measures import Ratio, ratios_of
from cardsim.assessment.result import ASPECTS, COLUMNS, Assessment
from cardsim.rules import GameLike, Rules, load_rules, rules_for
from cardsim.rules.loading import PRESETS, parse_options, spell_options, split_options
from cardsim.rules.model import check_table
from cardsim.runs.planning.plan import Plan
from cardsim.runs.planning.request import CellRequest, Request, RunOptions
from cardsim.runs.run import Run
from cardsim.runs.storing.folder import CellRecord
from cardsim.stats.intervals import ALPHA, mean_interval, paired_difference, sums_from_folds
from cardsim.support.errors import CardsimError, brief, located, whole_number
from cardsim.support.files import plain_keys
from cardsim.support.text import listing

GAMES, MAX_GAMES, MAX_VARIANTS = 20_000, 10_000_000, 50
_RIVALS = ("random", "save-the-eight")
Change = str | Mapping[str, Any]


def assess(
    game: GameLike = "crazy-eights",
    *variants: GameLike,
    tries: Change | Sequence[Change] = (),
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    agent: AgentLike = "learned",
    games: int = GAMES,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Assessment:
    """Measure a game's length, fairness, luck and skill, and what each variant does to them.

    A variant is a further game, or one of the `tries`: changes to the first game, such as
    `{"stacking": True}`. `rules` apply to them all. With no variant, the game is set beside the
    presets. `games` are those behind each figure.
    """
    tries = [tries] if isinstance(tries, str | Mapping) else list(tries)
    if len(variants) + len(tries) > MAX_VARIANTS:
        raise CardsimError(f"assess takes {MAX_VARIANTS} variants at most. Split them up.")
    given = [rules_for(each, rules) for each in (game, *variants)]
    named = [(each.name, each) for each in given] + [_tried(given[0], each) for each in tries]
    if rules:
        named[0] = f"{given[0].name} with {_written(rules)}", given[0]
    if is_alone := len(named) == 1:
        named += _presets_beside(given[0], players)
    names = [name for name, _ in named]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise CardsimError(f"Two of the games are called {brief(twice)}. Drop or rename one.")

    chosen, tables, cells = load_agent(agent), [], []
    for name, played in named:
        with located(name if played is not given[0] else None):
            tables.append((played, check_table(played, players)))
    for name, table, player in zip(names, tables, _equally_trained(chosen, tables), strict=True):
        place = {"variant": name, "against": "itself"}
        cells.append(CellRequest("simulate", *table, [player], coordinates=place))
        for rival in _RIVALS:
            place = {"variant": name, "against": rival}
            cells.append(CellRequest("compare", *table, [player, rival], coordinates=place))
    options = RunOptions(
        whole_number("games", games, 1, MAX_GAMES), seed, "wins",
        out=out, workers=workers, progress=progress,
    )  # fmt: skip
    words = ["assess", *(_spec(each) for each in (game, *variants))]
    words += [word for each in spell_options(rules or {}) for word in ("--rule", each)]
    words += [word for each in tries for word in ("--try", _written(each))]
    words += ["--players", str(players), "--agent", spec_of(chosen) or f"FILE.py:{chosen.name}"]
    found: list[Assessment] = []

    def measure(records: Sequence[CellRecord], folder: Path | None = None) -> None:
        found.append(Assessment(records, _table(records, workers, is_alone), is_alone))
        if folder:
            found[0]._write_summaries(folder)

    request = Request(cells, options, "", "Assessment", overridden=["games"], command=words)
    records = _AssessmentRun(request, measure).carry_out()
    if not found:
        measure(records)
    return found[0]


class _AssessmentRun(Run):
    def differences(self, stored: Plan) -> Iterator[str]:
        before, now = (
            list(dict.fromkeys(str(cell.coordinates.get("variant")) for cell in plan.cells))
            for plan in (stored, self.plan)
        )
        if stored.title == self.plan.title and before != now:
            yield f"it assesses {listing(before, most=5)}"
        yield from super().differences(stored)


def _equally_trained(agent: Agent, tables: Sequence[tuple[Rules, int]]) -> list[Agent]:
    """The loss of its special weights for Crazy Eights would count against a rule."""
    if not isinstance(agent, Trained):
        return [agent] * len(tables)
    weights = [agent.weights_for(*table) for table in tables]
    if shipped("family") not in weights:
        return [agent] * len(tables)
    general = agent.with_weights(shipped("family"))
    return [general if each is shipped("crazy-eights") else agent for each in weights]


def _tried(baseline: Rules, change: Change) -> tuple[str, Rules]:
    """A variant is called by its changes, unless they give it a name."""
    if not isinstance(change, str | Mapping):
        raise CardsimError(f'A try is a change such as {{"stacking": True}}, not {brief(change)}.')
    options = (
        parse_options(split_options(change)) if isinstance(change, str) else plain_keys(change)
    )
    if "players" in options:
        raise CardsimError("All variants have one size of table. Assess each size on its own.")
    tried = baseline.change(**options)
    if tried.change(name=baseline.name) == baseline:
        raise CardsimError(f"{brief(change)} changes nothing in {baseline.name}. Leave it out.")
    return tried.name if "name" in options else _written(change), tried


def _written(change: Change) -> str:
    return change.strip() if isinstance(change, str) else " ".join(spell_options(change))


def _spec(game: GameLike) -> str:
    if isinstance(game, Rules):
        return game.name if game.name in PRESETS and game == load_rules(game.name) else "GAME.toml"
    return os.fspath(game)


def _presets_beside(game: Rules, players: int) -> Iterator[tuple[str, Rules]]:
    for preset in map(load_rules, PRESETS):
        if preset != game and check_table(game, players) <= preset.max_players:
            yield f"{preset.name} as usual" if preset.name == game.name else preset.name, preset


def _table(records: Sequence[CellRecord], workers: int | None, is_alone: bool) -> pd.DataFrame:
    size = 1 + len(_RIVALS)
    variants = {
        records[first].cell.coordinates["variant"]: ratios_of(
            records[first : first + size], workers
        )
        for first in range(0, len(records), size)
    }
    counted = dict.fromkeys(measure for ratios in variants.values() for measure in ratios)
    for ratios in () if is_alone else variants.values():  # A game without drinks has 0 of them.
        none = Ratio(ratios["turns"].folds * [0, 1], ratios["turns"].deals)
        ratios |= {measure: none for measure in counted if measure not in ratios}
    baseline, *others = variants.values()
    strict = ALPHA / max(sum(len(each.keys() & baseline.keys()) for each in others), 1)
    rows = []
    for name, ratios in variants.items():
        for measure, ratio in ratios.items():
            change, is_clear = [np.nan] * 3, False
            if ratios is not baseline and measure in baseline:
                change = _difference(ratio, baseline[measure], ALPHA)
                _, low, high = _difference(ratio, baseline[measure], strict)
                is_clear = low > 0 or high < 0
            rows.append((name, measure, *_estimate(measure, ratio), *change, is_clear))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _estimate(measure: str, ratio: Ratio) -> list[float]:
    sums = sums_from_folds(ratio.folds.sum(axis=0), ratio.folds, ratio.deals)
    least = -1 if ASPECTS[measure].is_a_lead or measure == "deal" else 0
    most = 1 if ASPECTS[measure].notable else np.inf
    return [float(np.clip(each, least, most)) for each in mean_interval(sums)]


def _difference(ratio: Ratio, baseline: Ratio, alpha: float) -> list[float]:
    deals = min(ratio.deals, baseline.deals)
    return list(map(float, paired_difference(ratio.folds, baseline.folds, deals, alpha)))
