import html
import re

import matplotlib
import matplotlib.pyplot as plt

import cardsim
from cardsim.charts import colours_for
from tests.samples import sample


def words(path):
    body = path.read_text("utf-8").partition("<main>")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_it_opens_with_the_conclusion_and_ends_with_the_command(report):
    result, text = sample("two"), words(report("two"))
    parts = [result.conclusion, "Standings", "Head to head", "Seat advantage", "Method"]
    places = [text.index(part) for part in [*parts, result.command]]
    assert places == sorted(places)
    assert f"cardsim replay FOLDER {result.notable['longest']}" in text


def test_pairs_are_told_from_the_side_of_the_higher_agent(report):
    result, text = sample("markup"), words(report("markup"))
    first, *_, last = result.standings["agent"]
    assert f"{first} {last} {result.head_to_head.loc[first, last]:.2%}" in text


def test_drinks_have_a_section_only_where_they_are_counted(report):
    for name, counted in (("twelve", True), ("rules", True), ("two", False), ("grid", False)):
        assert ("Drinks and shots" in words(report(name))) == counted


def test_a_study_names_what_it_does_not_sweep_and_charts_unfinished_games(report):
    assert "last-card, 2 players, 3 cells" in words(report("rules"))
    assert "Share capped" in report("rules").read_text("utf-8")
    assert "crazy-eights, 6 cells" in words(report("grid"))


def test_a_long_sweep_keeps_its_lines(tmp_path):
    sweep = {"heuristic.hold_wilds": list(range(62))}
    keys = {"mode": "compare", "agents": ["heuristic", "random"], "games": 2, "sweep": sweep}
    page = cardsim.write_report(cardsim.run(keys, seed=1), tmp_path / "report.html")
    assert re.search(r'alt="Chart: Win rate[^"]*bands', page.read_text("utf-8"))


def test_a_run_without_winners_has_a_page(report):
    assert "Nobody won" in words(report("no winner"))
    assert not re.search(r"\b(nan|inf)\b", words(report("no winner")))


def test_writing_is_repeatable_and_leaves_matplotlib_alone(report, tmp_path):
    settings, figures = dict(matplotlib.rcParams), plt.get_fignums()
    first = report("markup").read_bytes()
    colours_for(["drawn", "in", "between"])
    assert cardsim.write_report(sample("markup"), tmp_path / "again.html").read_bytes() == first
    assert (dict(matplotlib.rcParams), plt.get_fignums()) == (settings, figures)
