"""Charts in a journal's column: 3.3 by 2.5 inches, in 8-point serif."""

from itertools import combinations

import matplotlib
import matplotlib.pyplot as plt
import pytest
from matplotlib.text import Text

import cardsim

AGENTS = ["random", "greedy", "save-the-eight", "heuristic"]
AGENTS += [f"heuristic(hold_wilds={n}, voids=0.5)" for n in (2, 3, 4)]
JOURNAL = {"font.size": 8, "font.family": "serif", "figure.figsize": (3.3, 2.5)}
KINDS = ["win_rates", "head_to_head", "ratings", "scores", "drink_causes", "lengths", "convergence"]


@pytest.fixture(scope="module")
def result():
    return cardsim.tournament(*AGENTS, game="last-card", games=400, seed=1, workers=1)


@pytest.fixture(autouse=True)
def journal():
    with matplotlib.rc_context(JOURNAL):
        yield
    plt.close("all")


def assert_legible(ax):
    ax.figure.draw_without_rendering()
    assert ax.figure.get_size_inches().tolist() == [3.3, 2.5]
    ticks = [tick.label1 for axis in (ax.xaxis, ax.yaxis) for tick in axis._update_ticks()]
    legend = ax.get_legend().findobj(Text) if ax.get_legend() else []
    texts = [
        t for t in [*ax.texts, *ticks, *legend, ax.xaxis.label, ax.yaxis.label] if t.get_text()
    ]
    boxes = {text: text.get_window_extent().padded(-1) for text in texts}
    for text, box in boxes.items():
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners()), text
    for one, other in combinations(texts, 2):
        assert not boxes[one].overlaps(boxes[other]), (one, other)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_overlaps_or_is_cut_off(result, kind):
    for ax in (None, plt.subplots()[1], plt.subplots(layout="constrained")[1]):
        assert_legible(result.plot(kind, ax=ax))


def test_a_matchs_chart_marks_its_hands_and_scores():
    game = cardsim.simulate("greedy", "random", rules={"target": 100}, games=2, seed=1).replay(0)
    ax, hands = game.plot(), sum(event.kind == "end" for event in game.history)
    assert_legible(ax)
    assert len(ax.patches) == hands // 2 > 0
    assert ax.texts[-1].get_text() == str(game.scores[game.winner])
    assert [int(t.get_text().split()[-1]) for t in ax.get_legend().texts] == game.scores
