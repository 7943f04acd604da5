"""`guide`: the best short list of tips for a table, with each tip's worth and an example of it."""

import contextlib
import math
import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.loading import AgentLike, load_agent, spec_of
from cardsim.agents.tips.strategy import FILE_NAME
from cardsim.agents.tips.tip import KEEP_WILDS
from cardsim.coaching.guide.examples import examples_for
from cardsim.coaching.guide.gains import Races, Tips, without_each
from cardsim.coaching.guide.result import BESIDE, Guide, GuideFindings
from cardsim.coaching.guide.search import LEAST_WORTH, Search, rounds_for
from cardsim.engine.rng import settle_seed
from cardsim.games.context import GameContext
from cardsim.rules import GameLike, rules_for
from cardsim.rules.measures import shared_measure
from cardsim.rules.model import check_table
from cardsim.runs.planning.builder import command_for_guide
from cardsim.runs.planning.request import count_workers
from cardsim.runs.playing.trials import is_slow, refuse_stalling
from cardsim.support.errors import CardsimError, whole_number
from cardsim.support.files import claim_folder, remove, user_path, write_whole
from cardsim.support.notices import progress_bar

MAX_TIPS, MAX_GAMES = 20, 10_000_000
_TURNS_A_TRIAL = 2_800_000
"""Against a simple rival. The games follow from this and not from a clock, so that seeds repeat."""
_SLOWER = {"python": 12, "network": 4, "voluntary_draw": 2.2}
"""How many times as long a turn takes with these. The last makes a decision of every turn."""
_TO_MEASURE = 2
"""The games behind each figure, over those of the search's largest trials."""
_LAST_STEPS = 3
_UNFINISHED = ".unfinished"
"""Marks a folder that has only some of its files, and that the same command may write again."""


def guide(
    game: GameLike = "crazy-eights",
    *,
    rules: Mapping[str, Any] | None = None,
    players: int = 2,
    rank_by: str | None = None,
    against: AgentLike = "save-the-eight",
    tips: int = 8,
    counting: bool = True,
    games: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Guide:
    """Find at most so many `tips` that do best `against` a rival, and measure them on fresh deals.

    Without `counting`, no tip needs a memory of the discards. `games` are those behind each
    figure, and the search grows with them. By default it takes under a minute on two cores.
    """
    played, rival = rules_for(game, rules), load_agent(against)
    context = GameContext(played, check_table(played, players))
    most, measure = whole_number("tips", tips, 1, MAX_TIPS), shared_measure(rank_by, [played])
    asked = None if games is None else whole_number("games", games, 100, MAX_GAMES)
    if is_slow(rival):
        raise CardsimError(
            f"A guide takes millions of games, and {rival.name} is too slow for that. Use learned."
        )
    trials = Races(context, rival, measure, settle_seed(seed), count_workers(workers))
    refuse_stalling([BUILT_IN["save-the-eight"], trials.compiled_rival], played, context.players)
    settings = {
        "against": spec_of(rival) or f"FILE.py:{rival.name}",
        "players": context.players,
        "rank_by": measure.name,
        "tips": most,
        "no_counting": not counting,
        "games": asked,
        "seed": trials.seed,
    }
    command = command_for_guide(played, settings)
    with contextlib.nullcontext() if out is None else claim_folder(user_path(out), _UNFINISHED):
        usual = _usual_games(trials)
        findings = _find(trials, most, counting, asked or usual, progress)
        found = Guide(context.rules, context.players, rival.name, trials.seed, command, findings)
        if out is not None:
            write_whole(user_path(out) / _UNFINISHED, b"")
            found._write(user_path(out))
            remove(user_path(out) / _UNFINISHED)
            found.agent = load_agent(user_path(out) / FILE_NAME)
    return found


def _usual_games(trials: Races) -> int:
    turns = trials.play([(KEEP_WILDS,)], 200).overall["value"]["mean_turns"]
    slower = _SLOWER["voluntary_draw"] if trials.context.rules.voluntary_draw else 1
    if not trials.rival._is_compiled:
        slower *= _SLOWER["python"]
    elif trials.rival._plays_like_learned:
        slower *= _SLOWER["network"]
    games = _TO_MEASURE * _TURNS_A_TRIAL / (max(turns, 15) * slower)
    return max(int(float(f"{games:.2g}")), 100)


def _find(
    trials: Races, most: int, counting: bool, games: int, progress: bool | None
) -> GuideFindings:
    with progress_bar(rounds_for(most) + _LAST_STEPS, "round", progress) as bar:
        tips = Search(trials, most, counting, games // _TO_MEASURE).best_list(bar.update)
        tips, worths = _those_shown_to_help(trials, tips, games)
        bar.update()
        growing = [tips[:size] for size in range(len(tips) + 1)]
        result = trials.play([*growing, *(BUILT_IN[name] for name in BESIDE)], games)
        bar.update()
        examples = examples_for(trials, tips)
    standings = result.standings.set_index("agent")
    figures = standings.loc[[str(n) for n in range(len(growing) + len(BESIDE))]]
    each = result.games // len(figures)
    return GuideFindings(tips, worths, figures, examples, trials.measure, each, result.warnings)


def _those_shown_to_help(trials: Races, tips: Tips, games: int) -> tuple[Tips, pd.DataFrame]:
    """With the loss from leaving each out. Whenever some are dropped, the rest get new deals.

    Two tips that do the same both look worthless, so only the weaker half goes at a time.
    """
    while tips:
        worths = trials.leads(trials.play([tips, *without_each(tips)], games))
        is_worth_it = worths["value"] >= LEAST_WORTH * trials.measure.margin
        doubtful = worths[~((worths["low"] > 0) & is_worth_it)]
        if doubtful.empty:
            return tips, worths
        dropped = doubtful.nsmallest(math.ceil(len(doubtful) / 2), "value").index
        tips = tuple(tip for n, tip in enumerate(tips) if n not in dropped)
    return (), pd.DataFrame(columns=["value", "low", "high"], dtype=float)
