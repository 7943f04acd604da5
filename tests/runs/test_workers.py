"""The figures depend on the seed alone: not on workers, chunks, processes or clusters."""

import contextlib
import json
import logging
import multiprocessing
import os
import queue
import random
import socket
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

import cardsim
from cardsim import AgentError, CardsimError
from cardsim.runs.playing import cluster
from tests.running import AGENT_FILE, assert_same, python, scratch  # noqa: F401


def mixed(*agents, **options):
    options = {"games": 1500, "seed": 0, "per_game": True} | options
    return cardsim.tournament(*agents, game="last-card", players=3, **options)


@pytest.fixture(scope="module")
def alone():
    return mixed(workers=1)


@pytest.mark.parametrize(("workers", "numbers"), [(2, 1 << 21), (7, 1000), (1, 1)])
def test_any_workers_and_chunks(monkeypatch, alone, workers, numbers):
    monkeypatch.setattr("cardsim.runs.playing.workers._MAX_NUMBERS_IN_CHUNK", numbers)
    assert_same(mixed(workers=workers), alone)


def test_seed_zero_in_fresh_processes(alone):
    code = """if True:
        import json, random, sys, numpy, cardsim
        workers = int(sys.argv[1])
        random.seed(workers), numpy.random.seed(workers)
        options = dict(game="last-card", players=3, games=1500, per_game=True, workers=workers)
        print(json.dumps(cardsim.tournament(seed=0, **options).to_dict()))
    """
    for workers in "14":
        ran = python("-c", code, workers, env=os.environ | {"PYTHONHASHSEED": workers})
        assert json.loads(ran.stdout) == alone.to_dict()
    assert not mixed(seed=1).per_game.equals(alone.per_game)


class AtOnce(Executor):
    def submit(self, function, /, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


@pytest.mark.parametrize(
    "make",
    [
        AtOnce,
        lambda: ThreadPoolExecutor(3),
        lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")),
    ],
    ids=["plain", "threads", "processes"],
)
def test_any_executor(make):
    class Counter:
        def __init__(self):
            self.moves = 0

        def play(self, view):
            self.moves += 1
            return view.legal_moves[self.moves % len(view.legal_moves)]

    with make() as executor:
        away = mixed(Counter, "heuristic", games=240, executor=executor)
        assert executor.submit(abs, -1).result() == 1
    assert_same(away, mixed(Counter, "heuristic", games=240, workers=1))


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """A scheduler on loopback, with two worker processes that run in an empty folder."""
    distributed = pytest.importorskip("distributed")
    home = tmp_path_factory.mktemp("workers")
    options = {"n_workers": 0, "host": "127.0.0.1", "scheduler_port": 0}
    with contextlib.ExitStack() as stack:
        local = stack.enter_context(
            distributed.LocalCluster(dashboard_address="127.0.0.1:0", **options)
        )
        address = local.scheduler_address
        flags = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        for _ in range(2):
            command = [sys.executable, "-m", "dask", "worker", address, *flags]
            worker = stack.enter_context(
                subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL)
            )
            stack.callback(worker.kill)
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        yield address


def test_a_cluster_gives_the_local_figures(scheduler, alone):
    assert_same(mixed(scheduler=scheduler, out="out"), alone)


def test_a_cluster_is_sent_agents_files_and_returns_their_errors(scheduler):
    Path("cluster_helper.py").write_text("PICK = -1")
    Path("mine.py").write_text(
        "from cluster_helper import PICK" + AGENT_FILE.replace("=0", "=PICK")
    )
    local, agent = mixed("mine.py", "random", games=90), cardsim.load_agent("mine.py")
    for path in Path().glob("*.py"):
        path.unlink()
    assert_same(mixed(agent, "random", games=90, scheduler=scheduler), local)
    loose = cardsim.agent(lambda view: random.choice(view.playable), name="loose")
    assert_same(mixed(agent, loose, games=300, scheduler=scheduler), mixed(agent, loose, games=300))
    with pytest.raises(AgentError, match="IndexError"):
        mixed(agent(pick=99), "random", scheduler=scheduler)


def test_a_killed_worker_changes_nothing(scheduler):
    mark, here = Path("killed").resolve(), os.getpid()

    def fatal(view):
        if os.getpid() != here and view.turn > 100 and not mark.exists():
            with contextlib.suppress(FileExistsError):
                mark.touch(exist_ok=False)
                os.kill(os.getpid(), 9)
        return view.legal_moves[0]

    away = mixed(fatal, "random", games=300, scheduler=scheduler)
    assert mark.exists()
    assert_same(away, mixed(fatal, "random", games=300, workers=1))


def test_a_lost_scheduler_fails_the_chunks_in_flight():
    client = mock.Mock(status="running")
    client.get_executor().submit.return_value = Future()
    with cluster._Watched(client) as executor:
        future = executor.submit(abs, -1)
        client.status = "connecting"
        assert isinstance(future.exception(timeout=60), ConnectionError)
        with pytest.raises(ConnectionError):
            executor.submit(abs, -1)


def test_a_cluster_without_workers_says_that_it_waits(monkeypatch):
    monkeypatch.setattr(cluster, "_TICKS_BETWEEN_COUNTS", 1)
    client, said = mock.Mock(status="running"), queue.Queue()
    client.nthreads.side_effect = [{"a worker": 1}, {}]
    monkeypatch.setattr(logging.getLogger("cardsim"), "warning", lambda *words: said.put(words[0]))
    with cluster._Watched(client):
        assert "Waiting for one" in said.get(timeout=60)


def test_an_unreachable_scheduler(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(CardsimError, match="No Dask scheduler answers"):
            mixed(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CardsimError, match=r"pip install.*\[dask\]"), cluster.connect(""):
        pass


def test_an_agent_that_kills_a_clusters_workers_is_named_and_disqualified():
    distributed = pytest.importorskip("distributed")
    Path("fatal.py").write_text(f"import os{AGENT_FILE}".replace("return", "os._exit(1) or"))
    Path("sound.py").write_text(AGENT_FILE.replace("mine", "sound"))
    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "scheduler_port": 0}
    settings |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"allowed_failures": 0}}
    with distributed.LocalCluster(**settings) as local:
        options = {"games": 60, "scheduler": local.scheduler_address, "on_error": "disqualify"}
        result = mixed("sound.py", "fatal.py", "random", **options)
    assert "mine crashed its process" in result.disqualified["mine"]
    assert_same(result, mixed("sound.py", "random", games=60))
