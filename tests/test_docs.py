"""The examples in the README and the manual run, and their links lead somewhere.

Python blocks run in order, and so do the `cardsim` lines of shell blocks. A block whose first line
is a comment with a file's name is that file.
"""

import re
import shlex
import shutil
import types
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

pytestmark = pytest.mark.usefixtures("few_resamples")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
TAKE_LONG = ("guide", "assess", "review", "league")


def commands(text):
    lines = text.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("cardsim ")]


def runs(kind, text):
    return kind == "python" or (kind == "sh" and commands(text))


WITH_EXAMPLES = [p for p in PAGES if any(runs(*b) for b in BLOCK.findall(p.read_text("utf-8")))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, cli):
    for folder in ("agents", "experiments"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = vars(types.ModuleType("page"))
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if file := re.match(r"# ([\w/.-]+\.(?:py|toml))\n", text):
            Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file[1]).write_text(text, "utf-8")
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif kind == "sh":
            for words in commands(text):
                ran = cli(*words, *["--games", "400"] * (words[0] in TAKE_LONG))
                assert ran.status == 0 and ran.out, (words, ran.err)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme
    ] == []
