"""Win rates and means that other programs found for the same rules."""

import math
import os

import pytest

import cardsim
from cardsim.runs.playing.signature import in_general

GAMES = 400_000
ERRORS = 4
SAVER = "save-the-eight"

# From two C models, at 2 to 10 million games a row. Rates are good to 0.001, and means to 0.1.
FIGURES = [
    ("crazy-eights", ["random"] * 2, [0.5086, 0.4914], 35.8, {"winner_scores": 29.4}),
    ("crazy-eights", [SAVER, "random"], [0.6050, 0.3950], 32.4, {}),
    ("crazy-eights", ["greedy", "random"], [0.5498, 0.4502], 36.1, {}),
    (
        "crazy-eights",
        ["random"] * 4,
        [0.2678, 0.2563, 0.2439, 0.2319],
        40.5,
        {"winner_scores": 84.2},
    ),
    (
        "crazy-eights",
        [SAVER] * 5,
        [0.2341, 0.2140, 0.1975, 0.1823, 0.1684],
        47.9,
        {"capped": 0.0037},
    ),
    (
        "last-card",
        ["random"] * 2,
        [0.5089, 0.4911],
        55.5,
        {"drinks": [20.7, 20.8], "shots": [0.71, 0.70]},
    ),
    (
        "last-card",
        ["random"] * 4,
        [0.2653, 0.2462, 0.2445, 0.2439],
        64.6,
        {"drinks": [13.7, 14.0, 13.8, 13.6]},
    ),
]


def agrees(value, low, high, expected, known_to):
    """Within four of our standard errors, and the expected figure's own uncertainty."""
    return abs(value - expected) <= ERRORS * (high - low) / 2 / 1.96 + known_to


@pytest.mark.parametrize(("game", "agents", "wins", "turns", "other"), FIGURES)
def test_the_figures_of_independent_models(game, agents, wins, turns, other):
    result = cardsim.simulate(
        *agents, game=game, games=GAMES, seed=11, per_game="winner_scores" in other
    )
    seats, overall = result.seats, result.overall
    for seat, expected in zip(seats.itertuples(), wins, strict=True):
        assert agrees(seat.win_rate, seat.low, seat.high, expected, 0.001)
    assert agrees(*overall.loc["mean_turns"], turns, 0.1)
    for measure, known_to in (("drinks", 0.1), ("shots", 0.01)):
        columns = seats.filter([f"mean_{measure}", f"{measure}_low", f"{measure}_high"])
        for seat, expected in enumerate(other.get(measure, [])):
            assert agrees(*columns.iloc[seat], expected, known_to)
    if "capped" in other:
        assert agrees(*overall.loc["capped_rate"], other["capped"], 0.0001)
    if "winner_scores" in other:
        scores = result.estimate(lambda rows: rows["points"].where(rows["won"]), by=None)
        assert agrees(*scores.iloc[0][["value", "low", "high"]], other["winner_scores"], 0.1)


@cardsim.agent
class Newest:
    """Lays the playable card that it received most recently."""

    def __init__(self):
        self.held, self.read = [], 0

    def play(self, view):
        history = view.history
        for event in history[self.read :]:
            if event.seat == view.seat and event.kind in ("dealt", "draw"):
                self.held.insert(0, event.card)
            elif event.seat == view.seat and event.kind == "play":
                self.held.remove(event.card)
        self.read = len(history)
        playable = view.playable
        return next(card for card in self.held if card in playable)


NUMBERS_ONLY = {
    "deck": [{"face": face, "copies": 2, "points": face} for face in range(10)],
    "drinks": False,
    "draw_limit": 1,
    "refill": "when-needed",
}


# From the README of github.com/Mdominykas/Uno-simulator, commit 3070eee.
@pytest.mark.parametrize(
    ("published", "of_games"),
    [([0.5176, 0.4824], 1_397_000), ([0.2796, 0.2602, 0.2397, 0.2204], 3_823_000)],
)
def test_a_published_table_with_a_deck_of_our_own(published, of_games):
    games = int(os.environ.get("CARDSIM_PUBLISHED_GAMES", 5000))
    seats = [Newest] * len(published)
    result = cardsim.simulate(*seats, game="last-card", rules=NUMBERS_ONLY, games=games, seed=12)
    for rate, expected in zip(result.seats["win_rate"], published, strict=True):
        error = math.sqrt(expected * (1 - expected) * (1 / games + 1 / of_games))
        assert abs(rate - expected) < ERRORS * error


def test_a_seed_gives_the_games_that_it_always_has():
    """Speed work must not change these. Whatever does is a new engine: see Stability."""
    assert in_general() == "de7e199e7b06b612"
    result = cardsim.tournament(game="last-card", players=3, games=3000, seed=0)
    assert (result.standings["win_rate"] * result.standings["played"]).round().tolist() == [
        888,
        841,
        642,
        629,
    ]
