"""How often the intervals hold the truth, by simulation.

`pytest -s` prints the rates, and CARDSIM_TRIALS sets the number of trials.
"""

import os
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import cardsim
from cardsim.results import tables as frames
from cardsim.rules.measures import MEASURES, measures_of
from cardsim.runs.playing.job import Job, Task
from cardsim.runs.sums import estimates
from cardsim.runs.sums.tally import MILESTONES, Tally
from cardsim.stats import intervals
from cardsim.studies import sweep

TRIALS = int(os.environ.get("CARDSIM_TRIALS", 100))
SYNTHETIC = 20 * TRIALS
DEALS = 480
THREE = ["save-the-eight", "greedy", "random"]


def check(label, hits, least=0.94, most=0.96):
    """The share of hits lies in a range, give or take four standard errors."""
    rate, error = np.mean(hits), np.sqrt(0.05 * 0.95 / len(hits))
    print(f"\n{label}: {rate:.1%} of {len(hits):,}", end=" ")
    assert least - 4 * error <= rate <= most + 4 * error


def drawn_sums(x, y, chances, units, seed=0):
    """The sums of many samples of units that take each (x, y) with some chance."""
    parts = intervals.sums_of([x], [y])
    return parts @ np.random.default_rng(seed).multinomial(units, chances, SYNTHETIC).T


@pytest.mark.parametrize(
    ("x", "y", "chances", "units", "most"),
    [
        ([0, 1], [1, 1], [0.5, 0.5], 1000, 0.96),
        ([0, 1, 2], [2, 2, 2], [0.15, 0.6, 0.25], 100, 0.96),
        ([0, 1, 2, 0, 3], [3, 3, 3, 6, 6], [0.3, 0.3, 0.1, 0.1, 0.2], 300, 0.96),
        ([0, 1], [1, 1], [0.998, 0.002], 1000, 1),
        ([0, 1, 2], [2, 2, 2], [0.001, 0.996, 0.003], 1000, 1),
    ],
    ids=["coins", "two rotations", "uneven seats", "a rare event", "near twins"],
)
def test_synthetic_rates(request, x, y, chances, units, most):
    truth = np.dot(x, chances) / np.dot(y, chances)
    _, low, high = intervals.rate_interval(drawn_sums(x, y, chances, units))
    check(request.node.callspec.id, (low <= truth) & (truth <= high), most=most)


def test_a_synthetic_skewed_mean():
    x = np.arange(400)
    chances = stats.geom.pmf(x + 1, 1 / 30) * 0.25 + 0.75 * (x == 0)
    chances /= chances.sum()
    _, low, high = intervals.mean_interval(drawn_sums(x, np.ones(400), chances, 1000))
    check("skewed mean", (low <= x @ chances) & (x @ chances <= high))


def short_runs(long_run):
    """Records of many short runs, on deals that the long one didn't play."""
    record = long_run._record
    job = Job(record.layout, record.agents, per_game=False)
    for first in range(DEALS * 10**6, DEALS * (10**6 + TRIALS), DEALS):
        tallies = [piece.tally for piece in job.play(Task(first, first + DEALS)).pieces]
        whole = Tally.empty(record.layout)
        for tally in tallies:
            whole.extend(tally)
        yield replace(record, tally=whole)


def games_for_truth(players):
    return DEALS * players * TRIALS // 2


def hits(tables, truth, value, low="low", high="high"):
    return [
        (t[low] <= truth[value]).to_numpy() & (truth[value] <= t[high]).to_numpy() for t in tables
    ]


@pytest.mark.parametrize(
    ("mode", "agents", "players", "game"),
    [
        ("compare", ["greedy", "random"], 2, "crazy-eights"),
        ("compare", ["save-the-eight", "random"], 4, "last-card"),
        ("tournament", THREE, 2, "crazy-eights"),
        ("tournament", [*THREE, "greedy(name='twin')"], 3, "crazy-eights"),
        ("tournament", THREE[1:], 3, "crazy-eights"),
    ],
    ids=["duel", "one against three", "round robin", "4 agents at 3 seats", "2 agents at 3 seats"],
)
def test_real_games(request, mode, agents, players, game):
    label, games = request.node.callspec.id, games_for_truth(players)
    long_run = getattr(cardsim, mode)(*agents, players=players, game=game, games=games, seed=1)
    runs, record = list(short_runs(long_run)), long_run._record
    tables, truth = [frames.entrants(run) for run in runs], frames.entrants(record)
    for measure in measures_of(record.cell.rules):
        check(f"{label}, {measure.name}", hits(tables, truth, *measure.columns))
    check(f"{label}, edge", hits(tables, truth, "edge", "edge_low", "edge_high"))
    # Seats are shared out evenly within blocks of deals, which the intervals take no credit for.
    most = 1 if mode == "tournament" and players > len(agents) else 0.96
    check(
        f"{label}, pairs", hits(map(frames.pairs, runs), frames.pairs(record), "share"), most=most
    )
    truth, *ratings = (frames.elo(run).set_index("agent").sort_index() for run in [record, *runs])
    check(f"{label}, ratings", hits(ratings, truth, "rating"), most=most)


@pytest.mark.parametrize("axis", [{"wild_keeps_rank": [False, True]}, {"players": [2, 3]}], ids=str)
def test_differences_in_a_sweep(axis):
    study = {"mode": "compare", "agents": ["greedy", "random"], "sweep": axis}
    baseline, cell = cardsim.run(study, games=games_for_truth(3), seed=1).cells
    truth = sweep.differences([cell._record], [baseline._record])
    found = np.array(
        hits(
            map(sweep.differences, zip(short_runs(cell)), zip(short_runs(baseline))),
            truth,
            "difference",
        )
    )
    for measure in ("win_rate", "mean_points", "mean_turns"):
        check(f"{next(iter(axis))}, {measure}", found[:, truth["measure"] == measure])


def peek(values, chances, players, measure, margin):
    """Runs whose deals give a contender these totals, watched at every real look up to the cap.

    Returns why each run stopped, its verdict then, and whether any interval missed the truth.
    """
    layout = cardsim.compare("random", "random", players=players, games=1)._record.layout
    rng, places = np.random.default_rng(0), np.arange(SYNTHETIC) * 4
    own, edge = (intervals.sums_of([x], [np.full(len(x), players)]) for x in values)
    truth = values[1] @ chances / players**2
    counts, seen = np.zeros((SYNTHETIC, len(chances))), 0
    ends, missed = np.full(SYNTHETIC, "cap", "U9"), np.zeros(SYNTHETIC, bool)
    for deals in (n for n in MILESTONES if intervals.FIRST_LOOK <= n <= 1_000_000 // players):
        counts += rng.multinomial(deals - seen, chances, SYNTHETIC)
        sums = np.stack([own @ counts.T, edge @ counts.T] * 2, axis=-1).reshape(5, -1)
        look, seen = (
            (layout, sums, places, MEASURES[measure], intervals.always_valid_multiplier(deals)),
            deals,
        )
        gap, verdict = estimates.edge(*look), estimates.verdicts(*look)
        missed |= (gap.low > truth) | (gap.high < truth)
        stops = (ends == "cap") & (intervals.standard_error(sums[:, places + 1]) > 0)
        stops &= (verdict != "undecided") | (np.maximum(-gap.low, gap.high) < margin)
        ends[stops] = verdict[stops]
    return ends, missed


def wins_of(chances):
    """Deals in which the contender wins 0, 1, 2... of the rotations."""
    wins, players = np.arange(len(chances)), len(chances) - 1
    return (wins, players * wins - players), np.array(chances), players, "wins"


def error_rate(label, errors):
    print(f"\n{label}: {np.mean(errors):.2%} of {len(errors):,}", end=" ")
    assert np.mean(errors) <= 0.05


@pytest.mark.parametrize(
    "chances",
    [[0.2, 0.6, 0.2], [0.002, 0.996, 0.002], stats.binom.pmf(range(6), 5, 0.2)],
    ids=["two seats", "near twins", "five seats"],
)
def test_peeking_seldom_tells_equal_agents_apart(request, chances):
    ends, _ = peek(*wins_of(chances), margin=0)
    error_rate(f"false verdicts, {request.node.callspec.id}", ends != "cap")


def test_a_difference_at_the_margin_is_seldom_dismissed_or_reversed():
    ends, _ = peek(*wins_of([0.195, 0.6, 0.205]), margin=0.005)
    error_rate("wrong stops at the margin", np.isin(ends, ["undecided", "worse"]))
    assert np.mean(ends == "better") > 0.9


def test_peeking_seldom_misses_the_truth_about_real_points():
    rows = cardsim.compare("greedy", "random", games=20_000, seed=1, per_game=True).per_game
    points = rows.pivot_table("points", "deal", "agent", "sum") // 20 * 20
    edges, counts = np.unique(points["greedy"] - points["random"], return_counts=True)
    _, missed = peek((edges, edges), counts / counts.sum(), 2, "points", margin=0)
    error_rate("ever missed, real points", missed)
