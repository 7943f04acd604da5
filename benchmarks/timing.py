"""How things are timed, and how the figures are shown."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping

Player = Callable[[int], object]
"""Plays so many games."""

REPEATS = 5
SECONDS = 0.5


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Hold this process and its children to one core, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def rates(players: Mapping[str, Player], each: float = SECONDS) -> dict[str, float]:
    """Games a second: the best of several timings, taken in turn so that all share any noise."""
    sizes = {}
    for name, play in players.items():
        games = 2
        play(games)
        while (taken := seconds(lambda: play(games))) < each / 4:  # noqa: B023
            games *= 4
        sizes[name] = max(2, int(games * each / taken) // 2 * 2)
    best = dict.fromkeys(players, 0.0)
    for _ in range(REPEATS):
        for name, play in players.items():
            best[name] = max(best[name], sizes[name] / seconds(lambda: play(sizes[name])))  # noqa: B023
    return best


def python(*arguments: object, env: Mapping[str, str] | None = None) -> str:
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | dict(env or {})
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=environment
    ).stdout


def figure(name: str, value: float, unit: str = "") -> None:
    print(f"  {name:58}{value:>14,.{0 if value >= 100 else 2}f} {unit}".rstrip(), flush=True)


def goal(name: str, value: float, least: float | None = None, most: float | None = None) -> None:
    met = value >= least if least is not None else value <= (most or 0)
    wanted = f"at least {least:.3g}" if least is not None else f"at most {most:.3g}"
    print(f"  {name:58}{value:>14,.3f} ({wanted}: {'met' if met else 'MISSED'})", flush=True)
