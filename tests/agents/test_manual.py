"""The manual's tables name what exists, and all of it."""

import re
from pathlib import Path

import cardsim
from cardsim import compiled
from cardsim.agents.tips.wording import sentences
from cardsim.engine import events, rule_tables, state

DOCS = Path(__file__).parents[2] / "docs" / "reference"


def first_column(page, heading):
    section = (DOCS / page).read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return re.findall(r"`([\w.]+)[^`]*`", " ".join(cells))


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_python_view_and_its_history():
    assert set(first_column("agents.md", "The view")) == public(cardsim.View)
    assert set(first_column("agents.md", "Classes and history")) == {"kind", *events.NAMES}


def test_the_compiled_records_and_helpers():
    names = set(first_column("agents.md", "Compiled agents"))
    fields = {f"view.{name}" for name in state.ViewRecord.dtype.names}
    fields |= {f"rules.{name}" for name in rule_tables.RuleTables.dtype.names}
    assert names - fields == set(compiled.__all__) - {"DRAW", "PASS", "ACCEPT", "CHALLENGE"}


def test_batches_of_views():
    views = cardsim.Batch(1, "uno-official", seed=0).views
    assert set(first_column("batch.md", "Views")) == public(views)
    widest = cardsim.Batch(1, "makao", seed=0).views
    assert first_column("batch.md", "Observations") == list(widest.fields)


def test_how_to_win_has_the_sentences_of_the_shipped_guides():
    page = " ".join((DOCS.parent / "guides" / "how-to-win.md").read_text("utf-8").split())
    guides = sorted((DOCS.parents[1] / "agents" / "guides").glob("*.toml"))
    assert len(guides) == 6
    for path in guides:
        game, _, players = path.stem.rpartition("-")
        texts = sentences(cardsim.load_agent(path)._tips, cardsim.load_rules(game), int(players))
        for number, text in enumerate(texts, 1):
            assert f"{number}. {text}" in page
