"""What looking inside a run's games takes, beside the run itself."""

import json
from functools import partial

import cardsim
from benchmarks.reviews import hoarder
from benchmarks.timing import figure, goal, one_core, python, seconds

_MEMORY = """
import json, re, cardsim
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
cardsim.compare("heuristic", "random", games=1000, seed=1).counts()
result = cardsim.compare("heuristic", "random", games=10_000_000, seed=1)
before = peak()
table = result.counts()
print(json.dumps([peak() - before, int(table.memory_usage().sum())]))
"""


def inside(_: str | None) -> None:
    _beside_the_run("heuristic", 200_000, {"counts": 8, "events": 25})
    _beside_the_run(hoarder, 20_000, {"counts": 2, "events": 2})
    grown, table = json.loads(python("-c", _MEMORY))
    figure("the counts of ten million games", table / 2**20, "MB")
    goal("the memory that making them takes, over that", grown / table, most=1.3)


def _beside_the_run(agent: cardsim.Agent | str, games: int, goals: dict[str, float]) -> None:
    run = partial(cardsim.compare, agent, "random", games=games, seed=1, workers=1, progress=False)
    result = run()
    ways = [run, *(partial(getattr(result, name), workers=1) for name in goals)]
    with one_core():
        turns = [[seconds(way) for way in ways] for _ in range(4)]
    playing, *looking = map(min, zip(*turns, strict=True))
    for (name, most), taken in zip(goals.items(), looking, strict=True):
        goal(
            f"{name} over the run, for {getattr(agent, 'name', agent)}", taken / playing, most=most
        )
