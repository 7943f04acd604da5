"""Which of a review's moves are tried as its worst mistakes, and what the agent saw at each."""

import numpy as np
import pandas as pd

from cardsim.agents.seating import Roster, SeatedGames
from cardsim.coaching.mistakes import ROLLOUTS_A_CANDIDATE, Candidate, worst_mistakes
from cardsim.coaching.review import wording
from cardsim.coaching.review.departures import Rows
from cardsim.coaching.review.play import ReviewJob
from cardsim.coaching.review.wording import Replay
from cardsim.coaching.rollouts import RIVAL, MovePlan
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.games.replay import around_the_note
from cardsim.games.view import View
from cardsim.runs.playing.job import schedule_games
from cardsim.runs.playing.trials import is_slow

_LEAST_ROLLOUTS, _MOST_ROLLOUTS = 20_000, 100_000


def mistakes_in(job: ReviewJob, rows: Rows, workers: int) -> pd.DataFrame:
    """The candidates are a sample of all departures. How their games went plays no part in it."""
    cell = job.layout.cell
    budget = min(max(_LEAST_ROLLOUTS, job.layout.games), _MOST_ROLLOUTS)
    budget //= 4 if cell.rules.is_match else 1
    budget = 600 if any(map(is_slow, job.agents[RIVAL:])) else budget
    departures = np.flatnonzero(rows["option"] != rows["reference_option"])
    shuffled = np.random.default_rng(cell.seed).permutation(departures)
    plain_first = shuffled[
        np.argsort(~_are_plain(rows, shuffled, job.roster.context), kind="stable")
    ]
    chosen = np.sort(plain_first[: budget // ROLLOUTS_A_CANDIDATE])
    candidates = [
        Candidate(
            rows["game"].item(n),
            view,
            MovePlan(rows["option"].item(n)),
            MovePlan(rows["reference_option"].item(n)),
        )
        for n, view in zip(chosen.tolist(), _views_at(job, rows, chosen), strict=True)
    ]
    return worst_mistakes(candidates, job.rollouts, budget, cell.seed, workers)


def _are_plain(rows: Rows, indexes: Array, context: GameContext) -> Array:
    """Early in a game and with a modest hand, a player can see the point without counting."""
    early = rows["turn"][indexes] <= max(context.tables.deck_size // 4, 3 * context.players)
    modest = rows["hand_size"][indexes] <= context.rules.hand_size + 3
    return np.asarray(
        early & modest & (rows["stock_size"][indexes] > context.tables.deck_size // 5)
    )


def _views_at(job: ReviewJob, rows: Rows, chosen: Array) -> list[View]:
    """Replay games from the agent's recorded moves, to see what it saw at these rows."""
    numbers, context = np.unique(rows["game"][chosen]).astype(np.int64), job.roster.context
    if not len(numbers):
        return []
    games = schedule_games(job.layout, numbers)
    seated = SeatedGames(Roster(context, [None, job.agents[RIVAL]]), len(numbers), logged=True)
    slots, at, views = np.arange(len(numbers)), np.searchsorted(rows["game"], numbers), {}
    last = chosen[np.searchsorted(rows["game"][chosen], numbers, "right") - 1]
    seated.seat(slots, games.seed, games.deals, games.lineups)
    seated.advance(slots)
    while len(slots := slots[seated.stops[slots] == loop.WAITING]):
        for slot in slots[np.isin(at[slots], chosen)].tolist():
            views[at.item(slot)] = seated.view(slot, seated.public["seat"].item(slot))
        seated.advance(slots, rows["option"][at[slots]].astype(np.int64))
        at[slots] += 1
        slots = slots[at[slots] <= last[slots]]
    return [views[row] for row in chosen.tolist()]


def replays_of(mistakes: pd.DataFrame, job: ReviewJob, rows: Rows) -> list[Replay]:
    """Each mistake's game around it, from the agent's recorded moves."""
    cell, replays = job.layout.cell, []
    for mistake in mistakes.to_dict("records"):
        schedule = schedule_games(job.layout, np.array([mistake["game"]]))
        game = Game(cell.rules, cell.players, seed=cell.seed, deal=schedule.deals.item())
        game.names = [
            f"{cell.entrants[n].agent} (seat {s})" for s, n in enumerate(schedule.lineups[0])
        ]
        options = iter(rows["option"][rows["game"] == mistake["game"]].tolist())
        at, moment = None, _moment(mistake["view"])
        while not game.is_over:
            move, *others = game.legal_moves
            if others and schedule.lineups[0, game.seat] == RIVAL:
                move = job.agents[RIVAL](game.view())
            elif others:
                move = game._context.move((view := game.view())._get("phase"), next(options))
                at = len(game._logbook.moves) if at is None and _moment(view) == moment else at
            game.step(move)
        assert at is not None
        note = wording.at_the_mistake(mistake, job.rollouts.measure, cell.rules)
        frames, start = around_the_note(game._frames({at: note}))
        replays.append(Replay(frames, game.names, start, mistake["seat"]))
    return replays


def _moment(view: View) -> object:
    return view._get("games"), view.turn, view.decision, view.hand, view.drinks
