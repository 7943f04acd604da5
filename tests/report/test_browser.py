"""The report in a headless browser."""

import random

import pytest

import cardsim
from cardsim.agents.tips.tip import Tip, plain_tips, read_condition
from cardsim.agents.tips.wording import sentence
from tests.report.conftest import FIREFOX
from tests.samples import MARKUP, sample

REPORTS = ["two", "twelve", "grid", "rules", "markup"]
BEYOND_THE_EDGE = """selector => [...document.querySelectorAll(selector)]
    .filter(each => each.getBoundingClientRect().right > innerWidth + 0.5)
    .map(each => each.outerHTML.slice(0, 80))"""
on_paper = pytest.mark.skipif(bool(FIREFOX), reason="Playwright can't put Firefox in print mode")


@pytest.fixture
def visit(open_page, report):
    return lambda name, width=1100: open_page(report(name), width)


@pytest.mark.parametrize("name", REPORTS)
def test_it_fits_a_phone(visit, name):
    page = visit(name, 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(BEYOND_THE_EDGE, "main *:not(.scroll *)") == []
    assert page.evaluate("[...document.images].every(each => each.naturalWidth && each.alt)")
    assert page.locator("img").count() >= 3


@on_paper
@pytest.mark.parametrize("name", REPORTS)
def test_it_fits_a_sheet_of_paper(visit, name):
    page = visit(name, 390)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert page.evaluate(BEYOND_THE_EDGE, "main *") == []
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(s => s.scrollHeight <= s.clientHeight + 1)"
    )


@pytest.mark.parametrize("name", REPORTS)
def test_on_a_desktop_no_column_is_hidden(visit, name):
    assert visit(name).evaluate(
        "[...document.querySelectorAll('.scroll')].every(s => s.scrollWidth <= s.clientWidth)"
    )


def test_tables_sort_both_ways_by_mouse_and_by_keyboard(visit):
    table = visit("twelve").locator("table").first
    names = table.locator("tbody td:first-child")
    standings = sample("twelve").standings
    assert names.all_inner_texts() == list(standings["agent"])

    def points():
        return [
            float(text.split()[0]) for text in table.locator("td:nth-child(4)").all_inner_texts()
        ]

    table.get_by_role("button", name="points").click()
    assert points() == pytest.approx(sorted(standings["mean_points"]), abs=0.006)
    table.get_by_role("button", name="points").press("Enter")
    assert points() == sorted(points(), reverse=True)
    assert table.locator("th[aria-sort=descending]").inner_text() == "points"
    table.get_by_role("button", name="agent").click()
    assert names.first.inner_text() == "greedy"


def test_signed_figures_sort_as_numbers(visit):
    table = visit("grid").locator("table").first
    table.get_by_role("button", name="change").click()
    cells = table.locator("td:nth-child(6)").all_inner_texts()
    changes = [float(cell.split("%")[0]) for cell in cells if "%" in cell]
    assert changes == sorted(changes) and changes[0] < 0


def test_markup_stays_text(visit):
    page = visit("markup")
    assert MARKUP in page.locator("td.name").all_inner_texts()
    assert "Plays <i>any</i> card." in page.locator("dd").all_inner_texts()
    assert page.locator("main script, main b, main i").count() == 0
    page = visit("rules")
    assert page.title() == page.locator("h1").inner_text() == MARKUP


@on_paper
def test_a_guide_of_ten_tips_prints_on_one_sheet(open_page, tmp_path):
    guide = cardsim.guide("uno-official", players=4, games=3000, tips=2, seed=1)
    tips = guide._examples()
    longest = max(
        plain_tips(cardsim.load_rules("uno-official")), key=lambda tip: len(sentence(tip, None))
    )
    headline = sentence(Tip(longest.end, longest.name, read_condition("fewest_cards > 3")), None)
    guide._examples = lambda: [tips[0]._replace(headline=headline)] * 10
    page = open_page(cardsim.write_report(guide, tmp_path / "guide.html"), 390)
    assert page.evaluate(BEYOND_THE_EDGE, "main *:not(.scroll *)") == []
    for paper in ("A4", "Letter"):
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 1


def test_a_review_shows_its_positions_on_a_phone(open_page, tmp_path):
    review = cardsim.review("random", game="uno-official", games=3000, seed=1)
    page = open_page(cardsim.write_report(review, tmp_path / "review.html"), 390)
    assert page.locator("h2").all_inner_texts()[:2] == ["What to change", "The worst mistakes"]
    assert page.evaluate(BEYOND_THE_EDGE, ".examples *") == []
    mistake, drawn = review.mistakes.iloc[0], page.locator(".examples").nth(1).locator("li").first
    cards = drawn.get_by_role("img").evaluate_all("cards => cards.map(card => card.title)")
    assert cards == [mistake["top"], *mistake["hand"].split()]
    assert mistake["last_moves"] in drawn.inner_text()
    assert drawn.locator("b").all_inner_texts()[1:] in (["played", "better"], ["better", "played"])


def test_a_leagues_page_opens_with_its_standings(open_page, tmp_path):
    @cardsim.agent
    def careless(view):
        return random.SystemRandom().choice(view.playable)

    field = careless, "greedy", "heuristic"
    cardsim.league(tmp_path, *field, games=200, seed=1, title="Spring term", workers=1)
    page = open_page(tmp_path / "report.html")
    shown = page.locator("main").inner_text()
    assert shown.startswith("Spring term\n\nStandings of ") and "repeat" not in shown
    assert page.locator("tbody tr").first.inner_text().split()[:2] == ["1", "heuristic"]
    everything = page.locator("main").text_content()
    assert "doesn't repeat" in everything and "gives the same figures" not in everything
