import functools
import os
import shutil

import pytest

import cardsim
from tests.samples import sample

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
FIREFOX = os.environ.get("CARDSIM_FIREFOX")
"""The path of a recent Firefox, to run these tests in that instead."""
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="package")
def report(tmp_path_factory):
    """The path of a sample's report."""
    folder = tmp_path_factory.mktemp("reports")
    return functools.cache(lambda name: cardsim.write_report(sample(name), folder / f"{name}.html"))


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM or FIREFOX):
        pytest.skip("no chromium on PATH to test the pages in")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        if FIREFOX:
            launched = playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            launched = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser):
    """Open a file. By the test's end it must have logged, asked and fetched nothing."""
    page, noise, opened = browser.new_page(), [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error.message))
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: noise.append(request.url))

    def open_file(path, width=1100, height=800):
        opened.append(path.as_uri())
        page.set_viewport_size({"width": width, "height": height})
        page.goto(opened[-1])
        return page

    yield open_file
    page.close()
    assert {each.partition("#")[0] for each in noise if not each.startswith("data:")} <= {*opened}
