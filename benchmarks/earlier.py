"""The working tree beside an earlier commit. Each runs in a process of its own, and in turn."""

import contextlib
import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import REPEATS, Player, figure, goal, one_core, python, seconds
from benchmarks.whole_runs import COMPARE

ROOT = Path(__file__).parent.parent
RELEASE, LAST_RELEASE = "8d0831b", "d7af501"
TABLES = {
    "random": ("random", "crazy-eights", 1.3),
    "random, Last Card": ("random", "last-card", 1.3),
    "heuristic": ("heuristic", "crazy-eights", 1.25),
    "learned-1": ("learned-1", "crazy-eights", 1.5),
    "learned": ("learned", "crazy-eights", 0.5),
} | {
    f"agents/{name}.py": (str(ROOT / f"agents/{name}.py"), "crazy-eights", least)
    for name, least in {"hoarder": 1.7, "counter": 2, "vectorised": 1.7, "keeper": 1}.items()
}
"""An agent that plays against `random`, the game, and the goal for its speed over RELEASE's.

Both trees play today's example files.
"""

_TURNS = 11
_SERVER = """
import functools, json, sys, cardsim
load = functools.cache(cardsim.load_agent)
print(cardsim.__path__[0], flush=True)
for line in sys.stdin:
    agent, game, games = json.loads(line)
    if agent not in [each.name for each in cardsim.list_agents()]:
        agent = agent.removesuffix("-1")  # Its name before there was a later revision.
    cardsim.simulate(load(agent), "random", game=game, games=games, seed=1, workers=1).to_dict()
    print("done", flush=True)
"""


def beside(commit: str) -> None:
    with checked_out(commit) as base, one_core():
        with _serving(ROOT) as now, _serving(base) as then:
            for name, (*table, least) in TABLES.items():
                ratio = _compare(name, _playing(now, *table), _playing(then, *table))
                if commit == RELEASE:
                    goal("  the same", ratio, least=least)
                elif commit == LAST_RELEASE:
                    goal("  the same", ratio, least=0.97)
        warm, cold = ([], []), ([], [])
        for repeat in range(REPEATS):
            for side, tree in enumerate((ROOT, base)):
                warm[side].append(_seconds_to_compare(tree))
                if repeat < 2:
                    with tempfile.TemporaryDirectory() as cache:
                        cold[side].append(_seconds_to_compare(tree, NUMBA_CACHE_DIR=cache))
    for name, times in (("a short compare", warm), ("the same with compiling", cold)):
        now_s, then_s = map(min, times)
        figure(f"{name}, in speed", then_s / now_s, f"({now_s:.2f} against {then_s:.2f} s)")


def _compare(name: str, now: Player, then: Player) -> float:
    """The median of the ratios between neighbouring turns, which share most of their noise."""
    games = 100
    now(games), then(games)
    while seconds(lambda: then(games)) < 0.6:  # noqa: B023
        games *= 2
    turns = [(seconds(lambda: now(games)), seconds(lambda: then(games))) for _ in range(_TURNS)]
    low, middle, high = statistics.quantiles(before / after for after, before in turns)
    best = games / min(after for after, _ in turns)
    figure(name, middle, f"(quartiles {low:.2f} and {high:.2f}; now {best:,.0f} games/s)")
    return middle


def _seconds_to_compare(tree: Path, **env: str) -> float:
    return seconds(lambda: python("-P", *COMPARE, env=env | {"PYTHONPATH": str(tree)}))


@contextlib.contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "tree.tar")
        command = ["git", "-C", str(ROOT), "archive", "-o", str(archive), commit, "cardsim"]
        if subprocess.run(command, check=False).returncode:
            sys.exit(f"Can't check out {commit}. Give BASE a commit of this repository.")
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        yield Path(folder)


@contextlib.contextmanager
def _serving(tree: Path) -> Iterator[subprocess.Popen[str]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _SERVER], cwd=tree, text=True, **pipes) as server:
        if not Path(server.stdout.readline().strip()).samefile(tree / "cardsim"):
            sys.exit(f"The process for {tree} imported another cardsim.")
        yield server


def _playing(server: subprocess.Popen[str], agent: str, game: str) -> Player:
    def play(games: int) -> None:
        print(json.dumps([agent, game, games]), file=server.stdin, flush=True)
        if server.stdout.readline() != "done\n":
            sys.exit(f"{agent} failed to play {game}.")

    return play
