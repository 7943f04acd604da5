"""Agents disturb neither each other nor the run."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cardsim
from cardsim.agents.user import decorators
from cardsim.agents.user.processes import Processes
from tests.running import assert_same, contents, python, scratch  # noqa: F401

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and /proc")
IMPORTS = {
    "in a function": ("helper.py", "", "import helper; n = helper.N"),
    "by name": ("helper.py", "import helper, importlib", "n = importlib.import_module('helper').N"),
    "from a package": ("lib/tuning.py", "", "from lib import tuning; n = tuning.N"),
    "along its own path": (
        "src/model.py",
        "import os, sys; sys.path.insert(0, os.path.dirname(__file__) + '/src')",
        "from model import N as n",
    ),
}


def duel(*agents, **options):
    return cardsim.compare(*agents, **{"games": 100, "seed": 1, "workers": 1} | options)


def nth(n, name):
    return cardsim.agent(lambda view: view.playable[n], name=name)


@pytest.mark.parametrize(("helper", "top", "line"), IMPORTS.values(), ids=IMPORTS)
def test_each_version_gets_its_own_helper_on_any_worker(helper, top, line, write):
    for folder, n in (("v1", 0), ("v2", -1)):
        write(f"{folder}/{helper}", f"N = {n}")
        write(f"{folder}/bot.py", f"{top}\ndef bot(view):\n    {line}\n    return view.playable[n]")
    agents, path = ("v1/bot.py:bot(name='a')", "v2/bot.py:bot(name='b')"), list(sys.path)
    expected = duel(nth(0, "a"), nth(-1, "b"))
    assert_same(duel(*agents), expected)
    assert_same(duel(*agents, move_timeout=10), expected)
    with ThreadPoolExecutor(4) as pool:
        assert_same(duel(*agents, executor=pool, workers=4), expected)
    assert sys.path == path


def test_a_package_travels_with_its_relative_imports(write):
    write("a.py", "from lib import tuning\nbot = cardsim.agent(lambda v: v.playable[tuning.N])")
    write("lib/__init__.py", "from .deep.values import LAST")
    write("lib/deep/values.py", "from ..base import ONE\nLAST = -ONE")
    write("lib/base.py", "ONE = 1")
    write("lib/tuning.py", "from . import LAST as N")
    agent = cardsim.load_agent("a.py", name="a")
    for path in Path().rglob("*.py"):
        path.unlink()
    assert_same(duel(agent, "random", move_timeout=10), duel(nth(-1, "a"), "random"))


def test_a_helpers_class_unpickles_and_the_users_own_namesake_stays(write, monkeypatch):
    write("helper.py", "class Model: n = -1")
    Path("model.pickle").write_bytes(b"chelper\nModel\n)R.")
    write(
        "a.py",
        """
        import helper, pickle
        bot = cardsim.agent(lambda v: v.playable[pickle.load(open("model.pickle", "rb")).n])
        """,
    )
    monkeypatch.setitem(sys.modules, "helper", pytest)
    assert_same(duel("a.py(name='a')", "random"), duel(nth(-1, "a"), "random"))
    assert sys.modules["helper"] is pytest


def test_an_installed_package_is_not_displaced_by_a_students_file(write):
    write("numpy.py", "raise SystemExit")
    write("a.py", "import numpy\nbot = cardsim.agent(lambda v: v.playable[numpy.int64(0)])")
    assert duel("a.py", "random").games == 100


def test_a_helper_that_the_user_imported_too_is_shared_until_it_is_edited(write, monkeypatch):
    write("settings_of_mine.py", "import threading\nLOCK, N, ASKED = threading.Lock(), 0, []")
    write(
        "a.py",
        """
        import settings_of_mine as mine
        N = mine.N
        bot = cardsim.agent(lambda view: mine.ASKED.append(1) or view.playable[N], name="a")
        """,
    )
    monkeypatch.syspath_prepend(".")
    mine = __import__("settings_of_mine")
    mine.N = -1
    for options in ({}, {"move_timeout": 10}):
        assert_same(duel("a.py", "random", **options), duel(nth(-1, "a"), "random"))
    assert mine.ASKED
    write("settings_of_mine.py", "N, ASKED = 1, []")
    assert_same(duel("a.py", "random"), duel(nth(1, "a"), "random"))


def test_an_agent_may_ask_others_on_threads_and_pickle_its_helpers_objects_at_exit(write):
    write("table.py", "class Table: n = 0")
    write("member.py", "import table\nbot = cardsim.agent(lambda v: v.playable[table.Table.n])")
    write(
        "a.py",
        """
        import atexit, concurrent.futures, pickle, table
        member, kept = cardsim.load_agent("member.py"), table.Table()
        atexit.register(lambda: open("kept", "wb").write(pickle.dumps(kept)))

        @cardsim.agent
        def ensemble(view):
            with concurrent.futures.ThreadPoolExecutor(1) as pool:
                return pool.submit(member, view).result(timeout=60)
        """,
    )
    ran = python("-m", "cardsim", "compare", "a.py:ensemble", "random", "--games", 4)
    assert ran.returncode == 0 and b"Table" in Path("kept").read_bytes(), ran.stderr


def test_numbas_cache_of_an_agents_function_outlives_a_change_of_path(write):
    write(
        "bots/a.py",
        """
        import numba, numpy
        last = numba.njit(cache=True)(lambda n: numpy.arange(n)[-1])
        bot = cardsim.agent(lambda view: view.playable[last(len(view.playable))])
        """,
    )
    for folder, name in ((".", "bots/a.py"), ("bots", "a.py")):
        ran = python("-m", "cardsim", "compare", name, "random", "--games", 4, cwd=folder)
        assert ran.returncode == 0, ran.stderr


WANDERERS = {
    "at loading": "os.chdir(os.path.dirname(__file__))\nn = lambda: int(open('n.txt').read())",
    "at each move": "n = lambda: os.chdir(os.path.dirname(__file__)) or -1",
}


@pytest.mark.parametrize("code", WANDERERS.values(), ids=WANDERERS)
@pytest.mark.parametrize("on_error", ["stop", "disqualify"])
def test_nothing_moves_when_an_agent_changes_its_folder(code, on_error, write, tmp_path):
    write("class/a.py", f"import os\n{code}\nbot = cardsim.agent(lambda v: v.playable[n()])")
    write("class/b.py", "bot = cardsim.agent(lambda v: v.playable[int(open('n.txt').read())])")
    Path("class/n.txt").write_text("-1")
    Path("n.txt").write_text("0")
    duel("greedy", "random", out="class/out")
    theirs, options = contents(Path("class/out")), {"games": 100, "seed": 1, "workers": 1}
    result = cardsim.tournament("class", out="out", on_error=on_error, **options)
    assert_same(result, cardsim.tournament(nth(-1, "a"), nth(0, "b"), **options))
    assert (Path.cwd(), contents(Path("class/out"))) == (tmp_path, theirs)
    assert_same(cardsim.load("out"), result)


def test_nor_when_an_agent_without_a_file_does(tmp_path):
    duel(lambda view: os.chdir(tmp_path.parent) or view.playable[0], "random")
    assert Path.cwd() == tmp_path


@pytest.mark.parametrize("flags", [[], ["--move-timeout", 10]])
def test_what_a_child_process_prints_goes_to_stderr(flags, write):
    write(
        "a.py",
        """
        import atexit, os
        atexit.register(print, "bye")
        bot = cardsim.agent(lambda view: os.system("echo hi") or view.playable[0])
        """,
    )
    ran = python("-m", "cardsim", "compare", "a.py", "random", "--games", 2, "--json", *flags)
    assert json.loads(ran.stdout)["games"] == 2 and "hi\n" in ran.stderr


SEGFAULT = """
    import ctypes, os
    HOME = {home}

    @cardsim.agent
    def reckless(view):
        if os.getpid() != HOME:
            ctypes.string_at(0)
        return view.playable[0]
"""


def test_a_crash_in_this_process_shows_the_agents_frames(write):
    write("a.py", SEGFAULT.format(home=0))
    ran = python("-m", "cardsim", "compare", "a.py", "random")
    assert ran.returncode and 'a.py", line 9 in reckless' in ran.stderr


def test_a_crash_in_a_worker_is_named_without_a_timeout(write, monkeypatch):
    monkeypatch.setattr("cardsim.runs.playing.workers._WORTH_PROCESSES", 0)
    write("a.py", SEGFAULT.format(home=os.getpid()))
    with pytest.raises(cardsim.AgentError, match="reckless crashed its process"):
        duel(nth(0, "innocent"), "a.py", games=100_000, workers=2)


@contextlib.contextmanager
def started(code, write, *flags):
    """A command in a process group of its own, once its agent has made the file `playing`."""
    write("a.py", f"import os, pathlib, time\n@cardsim.agent\ndef bot(view):\n{code}")
    Path("temporary").mkdir()
    command = [sys.executable, "-m", "cardsim", "tournament", "a.py", "random", "greedy", *flags]
    env = os.environ | {"TMPDIR": str(Path("temporary").resolve())}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=env, start_new_session=True, **pipes) as process:
        try:
            wait_for(lambda: Path("playing").exists())
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def living(group):
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, own_group = path.read_text().rpartition(")")[2].split()[:3]
            if state != "Z" and int(own_group) == group:
                yield path


@posix_only
def test_play_goes_on_after_ctrl_z(write):
    code = """
        pathlib.Path("playing").touch()
        while not os.path.exists("go on"):
            time.sleep(0.01)
        return view.playable[0]
    """
    flags = ["--games", "2", "--json", "--on-error", "disqualify", "--move-timeout", "2"]
    with started(code, write, *flags) as process:
        time.sleep(0.2)
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(2.5)
        os.killpg(process.pid, signal.SIGCONT)
        time.sleep(0.2)
        Path("go on").touch()
        assert json.loads(process.communicate()[0])["disqualified"] == []


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_no_worker_outlives_the_run_in_a_long_c_call(name, write):
    code = "    pathlib.Path('playing').touch()\n    sum(range(10**15))"
    with started(code, write, "--move-timeout", "1000") as process:
        process.send_signal(getattr(signal, name))
        process.wait(120)
        wait_for(lambda: not any(living(process.pid)))
        if name == "SIGTERM":
            assert process.communicate()[1] == "" and not any(Path("temporary").iterdir())


UNSEEN_IMPORTS = {
    "unpickled": "import pickle\nn = lambda: pickle.loads(b'cmodel\\nN\\n.')",
    "by a name": "import importlib\nn = lambda: importlib.import_module('model').N",
    "in a folder": "import importlib\nn = lambda: importlib.import_module('lib.model').N",
}


@pytest.mark.parametrize("when", ["n()", "FIRST"])
@pytest.mark.parametrize("code", UNSEEN_IMPORTS.values(), ids=UNSEEN_IMPORTS)
def test_a_module_that_no_statement_imports_is_found_beside_it(code, when, write):
    for folder, n in (("v1", 0), ("v2", -1)):
        write(f"{folder}/model.py", f"N = {n}"), write(f"{folder}/lib/model.py", f"N = {n}")
        first = "FIRST = n()" if when == "FIRST" else ""
        write(f"{folder}/bot.py", f"{code}\n{first}\nbot = lambda view: view.playable[{when}]")
    agents = "v1/bot.py:bot(name='a')", "v2/bot.py:bot(name='b')"
    assert_same(duel(*agents, out="out"), duel(nth(0, "a"), nth(-1, "b")))
    write("v2/model.py", "N = -1 + 0"), write("v2/lib/model.py", "N = -1 + 0")
    with pytest.raises(cardsim.CardsimError, match=r"model.py, which b reads, has changed"):
        duel(*agents, out="out")


def test_a_users_module_reaches_workers_whatever_its_folder_is_called(write, monkeypatch):
    write("work-packages/trained_here.py", "N = 0\ndef n(): return N")
    monkeypatch.syspath_prepend("work-packages")
    trained = __import__("trained_here")
    trained.N = -1
    agent = cardsim.agent(lambda view: view.playable[trained.n()], name="a")
    assert_same(duel(agent, "random", move_timeout=10), duel(nth(-1, "a"), "random"))


def test_in_a_worker_of_multiprocessing_a_long_run_stays_where_it_is(write):
    write("a.py", "bot = cardsim.agent(lambda view: view.playable[0])")
    write(
        "main.py",
        """
        import multiprocessing

        def play(timeout):
            from cardsim.runs.playing import workers
            workers._WORTH_PROCESSES = 0
            try:
                options = {"games": 60_000, "workers": 2, "move_timeout": timeout}
                return cardsim.compare("a.py", "random", **options).games
            except cardsim.CardsimError as error:
                return str(error)

        if __name__ == "__main__":
            with multiprocessing.Pool(1) as pool:
                print(*pool.map(play, [None, 10]))
        """,
    )
    ran = python("main.py")
    assert ran.stdout.startswith("60000 Watching agents takes processes"), ran.stderr


@posix_only
def test_a_worker_that_grows_by_a_large_agent_is_not_restarted():
    def grow(megabytes, slot):
        sys.kept = b"x" * (megabytes << 20)
        time.sleep(1.1 if megabytes else 0)  # Loky looks at a worker's memory once a second.
        return os.getpid()

    with Processes(1, None) as processes:
        assert len({processes.run("", None, grow, size) for size in (0, 400, 0, 0)}) == 1


def test_a_compiled_file_is_compiled_again_only_when_what_it_freezes_has_changed(write):
    code = """
        import numpy as np, settings
        from cardsim.compiled import lowest, pick, playable
        TABLE = np.loadtxt("table.txt")

        @cardsim.compiled_agent
        def bot(view, rules):
            return pick(view, playable(view)) if TABLE[0] + settings.N else lowest(playable(view))
    """
    write("a.py", code)
    write("settings.py", "N = int(open('n.txt').read())")
    rates, before = [], len(decorators._policies)
    for table, n in ((0, 0), (0, 0), (1, 0), (0, 1), (0, 0)):
        Path("table.txt").write_text(f"{table} 0"), Path("n.txt").write_text(str(n))
        rates.append(duel("a.py", "random", games=1000).standings["mean_points"].sum())
    assert rates[0] == rates[1] == rates[4] != rates[2] == rates[3]
    assert len(decorators._policies) == before + 3
