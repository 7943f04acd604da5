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

from benchmarks.timing import Player, figure, goal, one_core, python, seconds

ROOT = Path(__file__).parent.parent
LAST_RELEASE = "70d1319"
_HOARDER = str(ROOT / "agents/hoarder.py")
CASES = {
    "random": ("simulate", "random", "crazy-eights", 1.1),
    "random, Last Card": ("simulate", "random", "last-card", 1.1),
    "heuristic": ("simulate", "heuristic", "crazy-eights", 1),
    "learned": ("simulate", "learned", "crazy-eights", 1.5),
    **{
        f"agents/{name}.py": ("simulate", str(ROOT / f"agents/{name}.py"), "crazy-eights", least)
        for name, least in {"hoarder": 1.3, "counter": 1, "vectorised": 1.2, "keeper": 1}.items()
    },
    "a review of the README's agent": ("review", _HOARDER, "crazy-eights", 1.5),
    "a step of a Game": ("step", "", "", 6),
    "a copy and a step": ("copy_and_step", "", "", 15),
    "Game.from_view": ("from_view", "", "", 3),
    "a move in a Batch": ("batch", "", "", 1.2),
}
"""What is done, by which agent against `random` in which game, and the goal over LAST_RELEASE.

Both trees play today's example files.
"""
_FIRST_COMMANDS = (
    ("tournament", "--games", "200000", "--seed", "1", "--out", "{}/demo"),
    ("compare", _HOARDER, "random"),
    ("review", _HOARDER),
)
"""The README's."""

_TURNS = 7
_SERVER = """
import functools, json, runpy, sys, cardsim
single_games = runpy.run_path(sys.argv[1])
load = functools.cache(cardsim.load_agent)
print(cardsim.__path__[0], flush=True)
for line in sys.stdin:
    command, agent, game, games = json.loads(line)
    options = {"game": game, "games": games, "seed": 1, "workers": 1}
    if command == "review":
        str(cardsim.review(load(agent), **options))
    elif command == "simulate":
        cardsim.simulate(load(agent), "random", **options).to_dict()
    else:
        single_games[command](games)
    print("done", flush=True)
"""


def beside(commit: str) -> None:
    with checked_out(commit) as base:
        with one_core(), _serving(ROOT) as now, _serving(base) as then:
            for name, (*case, least) in CASES.items():
                games = 10_000 if case[0] == "review" else 100
                ratio = _compare(name, _playing(now, *case), _playing(then, *case), games)
                if commit == LAST_RELEASE:
                    goal("  the same", ratio, least=least)
        goal("cardsim guide", _guide(base) / _guide(ROOT), least=1.5)
        wait = _wait_for_compiling("now", ROOT) / _wait_for_compiling(commit, base)
    goal("the extra wait, over the earlier commit's", wait, most=1)


def _guide(tree: Path) -> float:
    command, environment = ("-P", "-m", "cardsim", "guide", "--seed", 1), {"PYTHONPATH": str(tree)}
    python(*command, "--games", 100, env=environment)
    return seconds(lambda: python(*command, env=environment))


def _wait_for_compiling(name: str, tree: Path) -> float:
    """The README's three commands with an empty cache, less the same once they are compiled."""

    def first_commands(cache: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for words in _FIRST_COMMANDS:
                arguments = [word.replace("{}", folder) for word in words]
                python(
                    "-P", "-m", "cardsim", *arguments, env=environment | {"NUMBA_CACHE_DIR": cache}
                )

    environment = {"PYTHONPATH": str(tree)}
    with tempfile.TemporaryDirectory() as cache:
        cold, *warm = (seconds(lambda: first_commands(cache)) for _ in range(3))
    figure(
        f"the README's commands, {name}: with an empty cache",
        cold,
        f"s, and then {min(warm):.1f} s",
    )
    return cold - min(warm)


def _compare(name: str, now: Player, then: Player, games: int) -> float:
    """The median of the ratios between neighbouring turns, which share most of their noise."""
    now(games), then(games)
    while seconds(lambda: then(games)) < 0.6:  # noqa: B023
        games *= 2
    turns = [(seconds(lambda: now(games)), seconds(lambda: then(games))) for _ in range(_TURNS)]
    low, middle, high = statistics.quantiles(before / after for after, before in turns)
    best = games / min(after for after, _ in turns)
    figure(name, middle, f"(quartiles {low:.2f} and {high:.2f}; now {best:,.0f} a second)")
    return middle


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
    command = [sys.executable, "-c", _SERVER, str(ROOT / "benchmarks/single_games.py")]
    with subprocess.Popen(command, cwd=tree, text=True, **pipes) as server:
        if not Path(server.stdout.readline().strip()).samefile(tree / "cardsim"):
            sys.exit(f"The process for {tree} imported another cardsim.")
        yield server


def _playing(server: subprocess.Popen[str], *case: str) -> Player:
    def play(games: int) -> None:
        print(json.dumps([*case, games]), file=server.stdin, flush=True)
        if server.stdout.readline() != "done\n":
            sys.exit(f"This failed: {' '.join(case)}")

    return play
