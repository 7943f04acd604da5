"""Runs with many agents or many cells, and a league that grows. Each is a process of its own."""

import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.earlier import ROOT, checked_out
from benchmarks.timing import figure, goal, python, seconds

FIRST_RELEASE, SECOND_RELEASE = "8d0831b", "d7af501"
_START = """
import json, re, sys, time, cardsim
def timed(clock, work):
    started = clock()
    work()
    return clock() - started
"""
_FIELD = """
field = [f"heuristic(hold_wilds={n / 50})" for n in range(int(sys.argv[1]))]
def play(agents): str(cardsim.tournament(agents, players=3, games=10_000, seed=1))
play(field[:4])
seconds = min(timed(time.perf_counter, lambda: play(field)) for _ in range(3))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([seconds, int(peak)]))
"""
_SWEEP = """
from cardsim import api
sweep = {"hand_size": range(2, 12), "heuristic.hold_wilds": [n / 20 for n in range(100)]}
study = {"agents": ["heuristic", "random"], "sweep": sweep, "games": 200, "seed": 1}
cardsim.run(study | {"sweep": {"hand_size": [2, 3]}}, out=sys.argv[1] + "/warm")
write, spent, found = api.write_summaries, [], []
api.write_summaries = lambda *given: spent.append(timed(time.process_time, lambda: write(*given)))
whole = timed(time.process_time, lambda: found.append(cardsim.run(study, out=sys.argv[1] + "/a")))
print(json.dumps([whole - spent[0], spent[0] + timed(time.process_time, lambda: str(found[0]))]))
"""
_LEAGUE = """
folder, agent, games = sys.argv[1], sys.argv[2], 10_000
field = [f"{agent}(name='{name}')" for name in "abcdefghi"]
cardsim.league(folder + "/league", field[:8], games=games, seed=1)
whole = lambda: cardsim.tournament(field, games=games, seed=1, out=folder + "/whole")
ninth = lambda: cardsim.league(folder + "/league", field[8])
print(json.dumps([timed(time.perf_counter, whole), timed(time.perf_counter, ninth)]))
"""


def large_runs(program: str | None) -> None:
    with checked_out(FIRST_RELEASE) as base:
        then, _ = json.loads(python("-P", "-c", _START + _FIELD, 40, env={"PYTHONPATH": str(base)}))
    now, peak = json.loads(python("-c", _START + _FIELD, 200))
    figure("200 agents at three seats, 10,000 games", now, "s")
    goal(f"that over 40 agents at {FIRST_RELEASE}", now / then, most=20)
    goal("peak memory in MB", peak / 1024, most=1000)
    with tempfile.TemporaryDirectory() as folder:
        play, summaries = json.loads(python("-c", _START + _SWEEP, folder))
        figure("a sweep of 1,000 cells of 200 games: the play", play, "CPU s")
        goal("its files, page and text over that", summaries / play, most=1)
        whole, ninth = json.loads(
            python("-c", _START + _LEAGUE, folder, ROOT / "agents/hoarder.py")
        )
        figure("a tournament of nine Python agents", whole, "s")
        goal("adding the ninth to a league of eight, over that", ninth / whole, most=0.4)
        _idle_league(folder)


def _idle_league(folder: str) -> None:
    """Each release starts a league of its own, and is then timed on a command that adds nothing."""
    members = Path(folder, "class")
    members.mkdir()
    for number in range(60):
        code = (ROOT / "agents/hoarder.py").read_text("utf-8")
        (members / f"student{number}.py").write_text(f"{code}\n# {number}\n", "utf-8")
    times = []
    with checked_out(SECOND_RELEASE) as base:
        for name, tree in (("now", ROOT), ("then", base)):
            command = ["-P", "-m", "cardsim", "league", Path(folder, name)]
            league = partial(python, *command, env={"PYTHONPATH": str(tree)})
            league(members, "--games", 20, "--seed", 1)
            times.append(min(seconds(league) for _ in range(3)))
    figure("a league of 60 with nothing to play", times[0], "s")
    goal(f"that over {SECOND_RELEASE}'s", times[0] / times[1], most=1 / 3)
