"""The report in headless Chromium."""

import shutil

import pytest

from tests.samples import MARKUP, sample

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
REPORTS = ["two", "twelve", "grid", "rules", "markup"]
BEYOND_THE_EDGE = """selector => [...document.querySelectorAll(selector)]
    .filter(each => each.getBoundingClientRect().right > innerWidth + 0.5)
    .map(each => each.outerHTML.slice(0, 80))"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH to test the report in")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, report):
    """Open a report. By the test's end it must have logged, asked and fetched nothing."""
    page, noise, opened = browser.new_page(), [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error.message))
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: noise.append(request.url))

    def open_report(name, width=1100):
        opened.append(report(name).as_uri())
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(opened[-1])
        return page

    yield open_report
    page.close()
    assert [each for each in noise if not each.startswith("data:")] == opened


@pytest.mark.parametrize("name", REPORTS)
def test_it_fits_a_phone_and_a_sheet_of_paper(visit, name):
    page = visit(name, 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(BEYOND_THE_EDGE, "main *:not(.scroll *)") == []
    assert page.evaluate("[...document.images].every(each => each.naturalWidth && each.alt)")
    assert page.locator("img").count() >= 3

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
