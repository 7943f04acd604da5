"""What Windows and shared home folders do otherwise, simulated."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import psutil
import pytest

import cardsim
from cardsim.agents.user.processes import Watchdog
from cardsim.runs.planning import builder
from cardsim.runs.storing import lifecycle

pytestmark = pytest.mark.usefixtures("few_resamples")

SMALL = {"games": 400, "seed": 1, "workers": 1}


@pytest.fixture
def hold_open(monkeypatch):
    """Refuses so many tries to replace or delete files of a name, as Windows does."""
    refusals, replace, unlink = {}, os.replace, os.unlink

    def check(path, deletes=False):
        if refusals.get(name := Path(path).name) and not (deletes and not os.path.exists(path)):
            refusals[name] -= 1
            raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", lambda old, new: check(new) or replace(old, new))
    monkeypatch.setattr(
        os, "unlink", lambda path, **more: check(path, True) or unlink(path, **more)
    )
    return refusals


def test_a_checkpoint_that_is_refused_is_made_up_for(tmp_path, hold_open, monkeypatch, caplog):
    monkeypatch.setattr(lifecycle, "CHECKPOINT_SECONDS", 0)
    hold_open["cell-0000.npz"] = 5
    options = SMALL | {"games": 60_000, "per_game": True}
    cardsim.compare("greedy", "random", out=tmp_path, **options)
    assert "The run goes on" in caplog.text
    expected = cardsim.compare("greedy", "random", **options)
    assert cardsim.load(tmp_path).per_game.equals(expected.per_game)


@pytest.mark.parametrize("kind", ["compare", "league"])
def test_a_table_in_a_spreadsheet_is_written_at_the_next_run(kind, tmp_path, hold_open, caplog):
    def play(games):
        options = SMALL | {"games": games}
        if kind == "league":
            return cardsim.league(tmp_path, "greedy", "random", **options)
        return cardsim.compare("greedy", "random", out=tmp_path, **options)

    play(400)
    before, hold_open["standings.csv"] = (tmp_path / "standings.csv").read_text(), 5
    assert play(800).games == 800
    assert "standings.csv" in caplog.text and "out of date" in caplog.text
    assert (tmp_path / "standings.csv").read_text() == before
    play(800)
    assert (tmp_path / "standings.csv").read_text() != before
    assert (tmp_path / "report.html").exists()


def test_a_file_that_must_be_written_names_the_cause(tmp_path, hold_open):
    hold_open["manifest.json"] = 5
    with pytest.raises(cardsim.CardsimError, match="open in another program"):
        cardsim.compare("greedy", "random", out=tmp_path, **SMALL)


def test_pictures_dont_depend_on_the_users_matplotlibrc(tmp_path, hold_open, caplog):
    cardsim.compare("greedy", "random", out=tmp_path / "plain", **SMALL)
    hostile = {"text.usetex": True, "font.size": 30, "axes.facecolor": "k", "savefig.bbox": "tight"}
    hold_open["training.json"] = 5
    with matplotlib.rc_context(hostile), caplog.at_level(logging.WARNING):
        cardsim.compare("greedy", "random", out=tmp_path / "styled", **SMALL)
        cardsim.train(games=4000, seed=1, workers=1, out=tmp_path / "net")
        assert matplotlib.rcParams["text.usetex"]
    pages = {(tmp_path / name / "report.html").read_text() for name in ("plain", "styled")}
    assert len(pages) == 1
    assert "Training goes on" in caplog.text and (tmp_path / "net" / "curve.png").exists()


def test_the_watchdog_closes_its_map_before_it_removes_its_folder(monkeypatch):
    watchdog, mapped = Watchdog(1, 2), []
    path, cleanup = str(watchdog.slot().path), watchdog._folder.cleanup

    def note():
        mapped.append(path in {each.path for each in psutil.Process().memory_maps()})

    monkeypatch.setattr(watchdog._folder, "cleanup", lambda: note() or cleanup())
    note()
    watchdog.close()
    assert mapped == [True, False]


def test_a_worker_ends_with_its_parent_though_getppid_stays_the_same():
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    code = (
        "import os, sys, time; from cardsim.agents.user import processes; "
        f"os.getppid = lambda: {parent.pid}; processes._start_worker({parent.pid}); "
        "print('started', flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as worker:
        assert worker.stderr.readline() == b"started\n"
        parent.communicate(b"\n")
        assert worker.wait(30) == 1


def test_commands_are_quoted_for_cmd(monkeypatch):
    words = ["a.py:b(x='y')", r"C:\my agents" + "\\", 'deck={"a&b"=1}', r"agents\a.py", "x=1,2"]
    monkeypatch.setattr(sys, "platform", "win32")
    assert builder._command(words, {"seed": 1}) == (
        """cardsim "a.py:b(x='y')" """
        r""""C:\my agents\\" "deck={""a&b""=1}" agents\a.py x=1,2 --seed 1"""
    )


def test_each_processor_has_its_own_compile_cache(tmp_path):
    code = "from cardsim.engine.native import cache; print(cache.cache_folder().name)"
    names = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | more
        )
        for more in ({}, {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_FEATURES": ""})
    }
    assert len(names) == 3
