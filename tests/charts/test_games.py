import itertools

import matplotlib.pyplot as plt
import pandas as pd

import cardsim
from tests.samples import sample


def test_a_game_is_drawn_from_its_deal_to_its_last_hands():
    game, ax = sample("twelve").replay(0), plt.subplots()[1]
    assert game.plot(ax=ax) is ax
    assert [line.get_ydata()[0] for line in ax.lines] == [7] * 4
    assert [line.get_ydata()[-1] for line in ax.lines] == [len(hand) for hand in game.hands]


def test_seats_are_told_apart_whatever_their_names():
    game = cardsim.Game("last-card", 15, seed=1)
    game.names = ["$x^$"] * 15
    ax = game.plot()
    ax.figure.draw_without_rendering()
    assert len({(line.get_color(), line.get_ls()) for line in ax.lines}) == 15
    assert len({text.get_text() for text in ax.get_legend().get_texts()}) == 15


def test_the_learning_curve_is_its_table_and_its_ticks_stay_apart():
    curve = pd.DataFrame({"games": range(0, 45_000, 4096), "players": 2})
    curve = curve.assign(value=0.4 + curve.index / 100).eval(
        "low = value - 0.01\nhigh = value + 0.01"
    )
    ax = cardsim.Training(cardsim.load_agent("random"), curve, "greedy", "wins", 1, 1, None).plot()
    assert (ax.lines[0].get_xydata() == curve[["games", "value"]].to_numpy()).all()
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))
