import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex

import cardsim
from cardsim.charts import colours_for
from tests.samples import sample


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize("name", ["grid", "rules"])
@pytest.mark.parametrize("kind", ["sweep", "heatmap", "differences"])
@pytest.mark.parametrize("measure", [None, "mean_turns", "capped_rate"])
def test_each_chart_draws_each_sort_of_measure(name, kind, measure):
    ax = plt.subplots()[1]
    assert sample(name).plot(kind, ax, measure=measure) is ax
    ax.figure.draw_without_rendering()


def test_lines_are_the_estimates_in_their_agents_colours():
    study = sample("grid")
    ax, table = study.plot(), study.estimates.query("measure == 'win_rate'")
    parts = table.groupby(["agent", "players"])
    lines = dict(zip(legend(ax), ax.lines, strict=True))
    assert len(lines) == len(parts)
    for (agent, players), part in parts:
        line = lines[f"{agent}, players={players}"]
        assert (line.get_xydata() == part[["hand_size", "value"]].to_numpy()).all()
        assert to_hex(line.get_color()) == colours_for([agent])[agent].lower()
    assert len({(line.get_color(), line.get_ls()) for line in ax.lines}) == len(lines)


def test_the_axis_and_the_agent_can_be_chosen():
    ax = sample("grid").plot(x="players", agent="heuristic", measure="points")
    assert legend(ax) == ["hand_size=3", "hand_size=5", "hand_size=7"]
    assert list(ax.get_xticks()) == [2, 3]
    assert "heuristic" in ax.get_ylabel()


def test_the_fair_share_falls_with_the_size_of_the_table():
    ax = sample("tables").plot()
    assert legend(ax) == ["fair share"]
    assert ax.lines[-1].get_ydata() == pytest.approx([1 / 2, 1 / 3, 1 / 4], abs=0.01)


def test_a_sweep_owns_up_to_missing_data():
    study = cardsim.run({"agents": ["greedy", "random"], "sweep": {"max_turns": [1, 2]}}, games=2)
    assert [text.get_text() for text in study.plot(measure="mean_turns_finished").texts] == [
        "no data"
    ]


def test_the_heat_map_is_the_estimates():
    study = sample("grid")
    table = study.estimates.query("measure == 'mean_turns'")
    drawn = study.plot("heatmap", measure="mean_turns").collections[0].get_array()
    np.testing.assert_allclose(drawn, table.pivot(index="players", columns="hand_size")["value"])


def test_the_differences_are_the_table():
    study = sample("rules")
    table = study.differences.query("measure == 'win_rate'")
    dots = [line for line in study.plot("differences").lines if line.get_marker() == "o"]
    assert [dot.get_xdata()[0] for dot in dots] == list(table["difference"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "handsize!"}, "hand_size"),
        ({"measure": "mean_turn"}, "mean_turns"),
        ({"agent": "heuristc"}, "heuristic"),
        ({"agent": "heuristic", "measure": "mean_turns"}, "whole table"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(cardsim.CardsimError, match=message):
        sample("grid").plot(**options)


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize("kind", ["sweep", "heatmap"])
def test_edges_and_ratings_can_be_drawn_across_table_sizes(kind):
    study = sample("tables")
    edges = [cell.standings.set_index("agent").edge["heuristic"] for cell in study.cells]
    ratings = [cell.ratings.set_index("agent").rating["heuristic"] for cell in study.cells]
    for measure, values in (("edge", edges), ("rating", ratings)):
        ax = study.plot(kind, measure=measure, agents=["heuristic"])
        drawn = ax.lines[0].get_ydata() if kind == "sweep" else ax.collections[0].get_array()
        assert list(drawn.ravel()) == values
