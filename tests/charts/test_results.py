import io
import itertools
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

import cardsim
from cardsim.charts import colours_afresh, colours_for
from tests.samples import MARKUP, TWELVE, sample

KINDS = ["win_rates", "head_to_head", "ratings", "points", "scores", "lengths", "seats"]
KINDS += ["convergence"]
WITH_DRINKS = ["drinks", "shots", "drink_causes", "drink_counts", "shot_counts"]


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def dots(ax):
    return [line for line in ax.lines if line.get_marker() == "o"]


def spans(ax):
    solid = [line for line in ax.lines if (line.get_marker(), line.get_ls()) == ("None", "-")]
    return np.array([line.get_xdata() for line in solid])


def colours(ax):
    return {name: to_hex(dot.get_color()) for name, dot in zip(rows(ax), dots(ax), strict=True)}


@pytest.mark.parametrize("kind", KINDS + WITH_DRINKS)
def test_a_chart_keeps_to_the_axes_that_it_is_given(kind):
    settings = dict(matplotlib.rcParams)
    figure, (ax, other) = plt.subplots(1, 2, figsize=(9, 2))
    assert sample("twelve").plot(kind, ax=ax) is ax
    assert ax.has_data() and not other.has_data()
    assert list(figure.get_size_inches()) == [9, 2]
    assert plt.get_fignums() == [figure.number]
    assert dict(matplotlib.rcParams) == settings


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize("kind", KINDS + WITH_DRINKS)
def test_twelve_long_names_stay_whole_apart_and_in_the_picture(kind):
    ax = sample("twelve").plot(kind)
    ax.figure.draw_without_rendering()
    texts = [*ax.texts, ax.xaxis.label]
    if kind == "convergence":
        named = ax.get_legend().get_texts()
    else:
        named = [] if kind in ("lengths", "seats") else ax.get_yticklabels()
    written = " ".join(" ".join(text.get_text() for text in named).split())
    assert not named or all(name in written for name in TWELVE)
    boxes = [text.get_window_extent() for text in [*texts, *named] if text.get_text()]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    picture = ax.figure.bbox.padded(1)
    assert all(picture.contains(*box.min) and picture.contains(*box.max) for box in boxes)
    assert ax.get_position().width > 0.5


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize("name", ["one game", "no winner", "matches"])
def test_odd_runs_draw_every_chart(name):
    result = sample(name)
    for kind in KINDS + WITH_DRINKS * result.rules.drinks:
        ax = result.plot(kind)
        ax.figure.draw_without_rendering()
        assert not any("nan" in text.get_text() for text in ax.figure.findobj(Text))


def test_charts_own_up_to_missing_data():
    assert "too little data" in sample("one game").plot("points").get_xlabel()
    for kind in ("head_to_head", "scores"):
        assert [text.get_text() for text in sample("no winner").plot(kind).texts] == ["no data"]
    assert "match" in sample("matches").plot("lengths").get_xlabel()


@pytest.mark.parametrize(
    ("kind", "table", "columns"),
    [
        ("win_rates", "standings", ["win_rate", "low", "high"]),
        ("points", "standings", ["mean_points", "points_low", "points_high"]),
        ("drinks", "standings", ["mean_drinks", "drinks_low", "drinks_high"]),
        ("shots", "standings", ["mean_shots", "shots_low", "shots_high"]),
        ("ratings", "ratings", ["rating", "low", "high"]),
        ("seats", "seats", ["win_rate", "low", "high"]),
    ],
)
def test_dots_and_intervals_are_the_tables(kind, table, columns):
    result = sample("twelve")
    ax, figures = result.plot(kind), getattr(result, table)[columns].to_numpy()
    assert [dot.get_xdata()[0] for dot in dots(ax)] == list(figures[:, 0])
    assert (spans(ax) == figures[:, 1:]).all()


def test_the_default_chart_has_the_standings_and_the_fair_share():
    result = sample("four")
    ax = result.plot()
    assert rows(ax) == list(result.standings["agent"])
    (line,) = [line for line in ax.lines if line.get_ls() == "--"]
    assert line.get_xdata()[0] == pytest.approx(result.standings["fair_share"].mean())


def test_the_matrix_is_the_table():
    result = sample("four")
    drawn = result.plot("head_to_head").collections[0].get_array().filled(np.nan)
    np.testing.assert_array_equal(drawn, result.head_to_head)


def test_the_lengths_are_the_table():
    result = sample("four")
    ax, lengths = result.plot("lengths"), result.lengths
    shares, edges, _ = ax.patches[0].get_data()
    counts = np.histogram(lengths["turns"], edges, weights=lengths["games"])[0]
    assert shares == pytest.approx(counts / result.games)
    median, mean = (line.get_xdata()[0] for line in ax.lines)
    assert median == pytest.approx(result.overall["value"]["median_turns"], abs=0.5)
    assert mean == pytest.approx(result.overall["value"]["mean_turns"], rel=0.01)
    assert f"{1 - shares.sum():.1%} lie beyond" in ax.get_xlabel()


def test_the_causes_add_up_to_the_drinks():
    result = sample("twelve")
    bars = result.plot("drink_causes").containers
    totals = np.sum([[bar.get_width() for bar in cause] for cause in bars], axis=0)
    assert totals == pytest.approx(result.standings["mean_drinks"].to_numpy())


def test_convergence_follows_the_running_figures():
    result = sample("two")
    running = result.running.query("agent == 'save-the-eight'")
    line = result.plot("convergence").lines[0]
    assert (line.get_xydata() == running[["games", "win_rate"]].to_numpy()).all()


def test_an_agent_keeps_its_colour():
    own = colours(sample("four").plot())
    for name, kind in (("four", "ratings"), ("two", "points"), ("twelve", "drinks")):
        other = colours(sample(name).plot(kind))
        assert all(other[agent] == own[agent] for agent in own.keys() & other.keys())
    assert len(set(colours(sample("twelve").plot()).values())) == 12
    replayed = sample("two").replay(0).plot()
    assert {to_hex(line.get_color()) for line in replayed.lines} == {
        own["save-the-eight"],
        own["random"],
    }


@colours_afresh()
def test_new_agents_keep_their_colours_as_others_join_them():
    names = ["switcher", "patient", "watcher", "mine", "yours", "theirs"]
    alone = {name: colours_for([name])[name] for name in names}
    assert colours_for([*names, "random"]).items() > alone.items()
    assert len(set(colours_for([*names, "one more"]).values())) == 7


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_charts_save(suffix, start, tmp_path):
    sample("four").plot().figure.savefig(tmp_path / f"chart.{suffix}")
    assert (tmp_path / f"chart.{suffix}").read_bytes().startswith(start)


def test_a_loaded_result_draws_the_same(tmp_path):
    fresh = cardsim.compare("greedy", "random", games=200, seed=1, out=tmp_path / "run")
    loaded = cardsim.load(tmp_path / "run")
    for kind in ("win_rates", "scores", "convergence"):
        pictures = io.BytesIO(), io.BytesIO()
        for result, picture in zip((fresh, loaded), pictures, strict=True):
            result.plot(kind).figure.savefig(picture, format="raw", dpi=40)
        assert pictures[0].getvalue() == pictures[1].getvalue()


@pytest.mark.parametrize("kind", ["win_rates", "head_to_head", "scores", "convergence"])
def test_dollars_in_a_name_are_not_mathematics(kind):
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        sample("markup").plot(kind).figure.savefig(picture, format="svg")
    assert "$x^$" in MARKUP and "$x^$" in picture.getvalue()
    assert "<script>" not in picture.getvalue()


def test_a_wrong_kind_is_explained():
    with pytest.raises(cardsim.CardsimError, match="win_rates"):
        sample("two").plot("winrates!")
    with pytest.raises(cardsim.CardsimError, match="no drinks"):
        sample("two").plot("drink_causes")


@pytest.mark.parametrize("kind", ["win_rates", "ratings", "head_to_head", "scores", "drink_causes"])
def test_a_chart_can_be_limited_to_some_agents(kind):
    shown = rows(sample("twelve").plot(kind, agents=TWELVE[3:5]))
    assert len(shown) == 2
    assert all(name in " ".join(" ".join(shown).split()) for name in TWELVE[3:5])
    with pytest.raises(cardsim.CardsimError, match="Unknown agent"):
        sample("twelve").plot(kind, agents=["nobody"])


def test_a_league_draws_its_history_and_its_equilibrium():
    league = cardsim.load(Path(__file__).parent.parent / "data/league-1/league")
    (row,) = league.history.itertuples()
    assert spans(league.plot("history")).tolist() == [[row.difference_low, row.difference_high]]
    assert [d.get_xdata()[0] for d in dots(league.plot("equilibrium"))] == list(
        league.equilibrium.weight
    )
