"""Advice on a position: each move's chance of winning, or its place."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.builtin.search import MAX_SIMULATIONS
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike
from cardsim.coaching.described import tell_draws, tell_scores, view_of_position
from cardsim.coaching.positions import known_of_rivals
from cardsim.coaching.rollouts import Rollouts, compiled_only, judge_for, plans_of, why_not_learned
from cardsim.engine.native.records import Array
from cardsim.engine.rng import settle_seed
from cardsim.games import position
from cardsim.games.context import GameContext
from cardsim.games.view import View
from cardsim.rules import GameLike, rules_for
from cardsim.rules.cards import Card
from cardsim.rules.measures import usual_measure
from cardsim.rules.positions import GOOD, PLAIN, Mark
from cardsim.runs.planning.request import count_workers
from cardsim.runs.playing.trials import mostly_capped
from cardsim.stats.intervals import ALPHA, mean_interval, rate_interval, sums_of
from cardsim.support import html
from cardsim.support.errors import CardsimError, whole_number

_OFTEN = 0.1
"""The share of a move's games that may be capped without a warning."""


class Advice(pd.DataFrame):
    """A DataFrame that a notebook shows below its position. Parts of it are plain ones."""

    _metadata = ["_drawing"]  # noqa: RUF012
    _drawing = ""

    def _repr_html_(self) -> str:
        return self._drawing + (super()._repr_html_() or "")  # type: ignore[misc]


def advise(
    hand: position.Cards | View,
    top: Card | str | None = None,
    *,
    rivals: int | Sequence[int] | None = None,
    suit: str | None = None,
    seen: position.Cards = "",
    drew: str | Sequence[str] = (),
    owed: int = 0,
    suit_before: str | None = None,
    jumping: bool = False,
    demand: str | None = None,
    scores: Sequence[int] | None = None,
    hands_played: int = 0,
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    against: AgentLike | None = None,
    weights: str | os.PathLike[str] | None = None,
    simulations: int = 10_000,
    seed: int | None = None,
) -> pd.DataFrame:
    """Each legal move with its chance of winning if all play on as `learned` does.

    The rivals are taken to have played like it too, so their choices say something of their hands.
    `against` names another rival to play on with, which must be built-in, compiled or a strategy.

    Give a `View`, or describe the position: `rivals` are the others' hand sizes in the order of
    play, `seen` the discards under the top card, and `drew` what rivals had to draw on, such as
    "hearts" or "2:5H". `owed` is a penalty that you may answer, and `suit_before` the suit under
    a wild that you may challenge. With `jumping`, you may jump in out of turn. `demand` is the
    face that the player before you has demanded. The chances are for the match
    if you give a match's view, or its `scores`.

    A wild is listed with each suit. `behind` is how far a move trails the first, over the same
    imagined deals, with the half-width of its interval in `behind_error`. Moves that can't be told
    apart share a `rank`. With `play_on` they go by their expected place, which is in `mean_place`.
    """
    simulations = whole_number("simulations", simulations, 2, MAX_SIMULATIONS)
    assumed: list[str] = []
    if isinstance(hand, View):
        given = [
            part is not None for part in (top, rivals, suit, suit_before, demand, scores, rules)
        ]
        if any([*given, seen, drew, owed, jumping, hands_played, game != "crazy-eights"]):
            raise CardsimError("A view has the whole position and its rules. Give it alone.")
        view, for_match = hand, hand.rules.is_match
    elif top is None or rivals is None:
        raise CardsimError("advise needs a View, or a hand with top and rivals.")
    else:
        view = view_of_position(
            rules_for(game, rules),
            hand,
            top,
            rivals,
            suit,
            seen,
            owed,
            suit_before,
            jumping,
            demand,
        )
        if drew:
            tell_draws(view, drew)
        if scores is not None or hands_played:
            tell_scores(view, () if scores is None else scores, hands_played)
        for_match = scores is not None
        tables, card = view._context.tables, view.top.id
        if not view.debt and (tables.answers[card] or tables.challenged >> card & 1):
            fix = " If you do, give `owed`." if view.top.draws else ""
            assumed = [f"This assumes that you owe nothing for {view.top}.{fix}"]
        if view.partner:
            assumed.append(f"Player {view.partner} after you is your partner, and plays as you do.")
        if view.top.demands and not view.demand:
            assumed.append("This assumes that no face is demanded. If one is, give `demand`.")
        if view.rules.is_match and view.rules.scoring == "penalty" and not for_match:
            assumed.append("This ignores what your cards would cost you. For that, give `scores`.")
    player = LEARNED(weights=os.fspath(weights)) if weights else judge_for(view.rules, view.players)
    assumed += [] if player._plays_like_learned else [why_not_learned(player)]
    rival = player if against is None else compiled_only(against, "against")
    table = chances(view, player, rival, for_match, simulations, settle_seed(seed))
    advice = Advice(table)
    advice.attrs = table.attrs | {"warnings": table.attrs["warnings"] + assumed}
    advice._drawing = _drawn(view, table)
    return advice


def _drawn(view: View, table: pd.DataFrame) -> str:
    """Beneath each move stands its figure; beneath a wild, that with its best suit."""
    marks: dict[str, Mark] = {}
    for row in table.to_dict("records"):
        move = re.split(", (?:naming|picking|demanding) ", row["move"])[0]
        label = f"{row['win_rate']:.0%}" if "win_rate" in row else f"{row['mean_place']:.2f}"
        marks.setdefault(move, Mark(move, label, GOOD if row["rank"] == 1 else PLAIN))
    notes = [known_of_rivals(view), *view._situation()]
    return html.titled("Advice", view._position(list(marks.values()), notes).drawn())


def chances(
    view: View,
    player: Agent,
    rival: Agent,
    for_match: bool,
    simulations: int,
    seed: int,
    weighed: int | None = None,
) -> pd.DataFrame:
    """`weighed` is the set of seats whose choices are read, if that doesn't follow from `rival`."""
    if not view.legal_moves:
        raise CardsimError(f"Seat {view.seat} has no move to make now. Give the mover's view.")
    rules = view.rules if for_match else view.rules.change(target=None, hands=None)
    measure = usual_measure(rules)
    rollouts = Rollouts(GameContext(rules, view.players), player, rival, measure, weighed)
    plans, record = plans_of(view), view._records[view._row]
    names = [plan.name(view) for plan in plans]
    capped = rollouts.capped_shares(record, np.array(plans), seed)
    if capped.min() > 0.5:
        other = "itself" if rival.name == player.name else rival.name
        raise mostly_capped([player.name, other], "From this position")
    results = rollouts.results(record, np.array(plans), simulations, seed, count_workers(None))
    once, estimate = np.ones_like(results), rate_interval if measure.is_rate else mean_interval
    mean, low, high = estimate(sums_of(results, once))
    order = np.argsort(-measure.sign * mean, kind="stable")
    behind = mean_interval(sums_of(measure.sign * (results[:, order[:1]] - results), once))
    error = np.where(np.arange(len(plans)) == order[0], np.nan, behind.high - behind.value)
    columns = {measure.columns[0]: mean, "low": low, "high": high, "behind": behind.value + 0.0}
    table = pd.DataFrame({"move": names} | columns | {"behind_error": error})
    table = table.iloc[order].reset_index(drop=True)
    table["rank"] = _ranks(measure.sign * results[:, order])
    shares = zip(names, capped, strict=True)
    often = "; ".join(f"{share:.0%} after {move}" for move, share in shares if share > _OFTEN)
    counted_as = "count as not won" if measure.is_rate else "placed by their cards"
    warning = f"Many imagined games are capped, and {counted_as}: about {often}."
    table.attrs = {"seed": seed, "simulations": simulations, "warnings": [warning] if often else []}
    table.attrs |= {"chance_of": "match" if for_match else "game", "played_as": player.name}
    table.attrs |= {"against": rival.name, "weighs_choices": rollouts.weighed != 0}
    return table


def _ranks(results: Array) -> list[int]:
    """For moves from the best down. One that isn't shown to trail a rank's first shares it."""
    ranks, alpha = [1], ALPHA / max(results.shape[1] - 1, 1)
    for move in range(1, results.shape[1]):
        lead = results[:, ranks[-1] - 1] - results[:, move]
        is_behind = mean_interval(sums_of(lead, np.ones_like(lead)), alpha=alpha).low > 0
        ranks.append(move + 1 if is_behind else ranks[-1])
    return ranks
