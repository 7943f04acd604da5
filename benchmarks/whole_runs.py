"""Whole processes: how fast they start, and how long runs scale."""

import json
import tempfile
from pathlib import Path

from benchmarks.timing import REPEATS, figure, goal, python, seconds

COMPARE = ("-m", "cardsim", "compare", "save-the-eight", "random", "--games", "100000")
_MEASURED = """
import json, re, resource, sys, time
import cardsim
from cardsim.runs.storing import folder as store

spent, checkpoint = [], store.RunFolder.checkpoint

def timed(*arguments):
    started = time.perf_counter()
    checkpoint(*arguments)
    spent.append(time.perf_counter() - started)

store.RunFolder.checkpoint = timed
games, rows, out = int(sys.argv[1]), sys.argv[2] == "True", sys.argv[3]
cardsim.compare("save-the-eight", "random", games=100, per_game=rows, out=out + "-warm")
started = time.perf_counter()
cardsim.compare("save-the-eight", "random", games=games, seed=1, per_game=rows, out=out)
try:  # Linux's ru_maxrss would include this process's parent.
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
except OSError:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
print(json.dumps([time.perf_counter() - started, peak, sum(spent)]))
"""


def starting(program: str | None) -> None:
    commands = {
        "import": ("-c", "import numba, pandas"),
        "help": ("-m", "cardsim", "--help"),
        "compare": COMPARE,
    }
    python(*COMPARE)
    best = {
        name: min(seconds(lambda: python(*command)) for _ in range(REPEATS))  # noqa: B023
        for name, command in commands.items()
    }
    with tempfile.TemporaryDirectory() as cache:
        cold = seconds(lambda: python(*COMPARE, env={"NUMBA_CACHE_DIR": cache}))
    figure("import numba, pandas", best["import"], "s")
    goal("--help over that", best["help"] / best["import"], most=0.5)
    goal("compare, 100,000 games, over that", best["compare"] / best["import"], most=3)
    goal("the first run's compiling over that", (cold - best["compare"]) / best["import"], most=20)


def scale(program: str | None) -> None:
    for rows in (False, True):
        runs = []
        for games in (10_000_000, 100_000_000):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(json.loads(python("-c", _MEASURED, games, rows, Path(folder, "run"))))
        (short, small, _), (long, large, saving) = runs
        figure(f"100 million games, {'with' if rows else 'no'} per-game rows", long, "s")
        goal("peak memory in MB", large, most=500)
        figure("memory over that of 10 million", large / small)
        figure("time a game over that of 10 million", long / short / 10)
        if not rows:
            goal("checkpoints' share of the time", saving / long, most=0.05)
