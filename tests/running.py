"""What the tests of runs share."""

import contextlib
import subprocess
import sys

import pandas as pd
import pytest

import cardsim
from cardsim.agents.builtin.network.weights import released
from cardsim.migrations.networks import chosen_by_release_3
from cardsim.results.base import as_csv

TABLES = (
    "standings", "seats", "head_to_head", "pairs", "ratings", "overall", "lengths",
    "distributions", "drinks_by_cause", "running",
)  # fmt: skip

AGENT_FILE = """
import cardsim

@cardsim.agent
def mine(view, pick=0):
    return view.legal_moves[pick]
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Work in an empty folder, with a blank report page: drawing one takes seconds."""
    monkeypatch.chdir(tmp_path)
    blank_pages(monkeypatch)


def blank_pages(monkeypatch):
    for kind in (cardsim.Result, cardsim.League, cardsim.StudyResult):
        monkeypatch.setattr(kind, "_page", lambda result: "<html></html>")


@contextlib.contextmanager
def earlier_weights():
    """`learned` and `search` play with the weights of releases 0.2.0 and 0.3.0."""

    def shipped_for(rules, players, is_large_table):
        return released(chosen_by_release_3(rules, is_large_table))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cardsim.agents.builtin.agent.shipped_for", shipped_for)
        yield


def csv_files(result):
    return {f"{name}.csv": as_csv(table) for name, table in result._files()}


def assert_same(one, other, unknown=()):
    """Two results have exactly the same figures, and the same rows if they kept any.

    The first, from an earlier release's folder, has these figures of `overall` as `unknown`.
    """
    assert type(one) is type(other)
    if isinstance(one, cardsim.StudyResult):
        pd.testing.assert_frame_equal(one.differences, other.differences, check_exact=True)
        for cells in zip(one.cells, other.cells, strict=True):
            assert_same(*cells)
        return
    assert (one.games, one.seed, one.notable) == (other.games, other.seed, other.notable)
    for name in TABLES + ("per_game",) * one._record.plan.per_game:
        expected = getattr(other, name)
        if name == "overall":
            expected.loc[list(unknown)] = float("nan")
        pd.testing.assert_frame_equal(getattr(one, name), expected, check_exact=True)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def python(*words, **options):
    """Run a fresh interpreter."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, *map(str, words)], timeout=600, check=False, **options)
