"""Agents in other processes: the same results, and hangs and crashes that spoil nothing else."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import cardsim
from cardsim.agents.user import processes
from cardsim.agents.user.processes import Processes

SOUND = """
    @cardsim.agent
    def mine(view):
        return max(view.playable, key=lambda card: card.id * {} % 53 + view.rng.random())
"""
ENDLESS = """
    @cardsim.agent
    def mine(view):
        while view.turn > 9:
            pass
        return view.playable[0]
"""
ENDLESS_COMPILED = """
    from cardsim.compiled import lowest, playable

    @cardsim.compiled_agent
    def mine(view, rules):
        cards = playable(view)
        while cards:
            card = lowest(cards)
        return card
"""
CRASHES = "import os\nmine = cardsim.agent(lambda view: os._exit(0))"


def test_a_class_of_thirty_is_ranked_as_if_its_three_broken_agents_had_never_entered(cli, write):
    for n in range(27):
        for folder in ("all", "sound"):
            write(f"{folder}/pupil {n:02}.py", SOUND.format(n + 1))
    write("all/pupil 00 a.py", ENDLESS)
    write("all/pupil 01 a.py", "mine = cardsim.agent(lambda view: view.top)")
    write("all/pupil 13 a.py", "def mine(view) oops")
    options = ["--games", 2, "--seed", 1, "--json", "--workers", 1]
    ran = cli("tournament", "all", *options, "--on-error", "disqualify", "--move-timeout", 1)
    found, expected = json.loads(ran.out), json.loads(cli("tournament", "sound", *options).out)

    reasons = {each["agent"]: each["reason"] for each in found["disqualified"]}
    assert len(reasons) == 3
    assert "timed out after 1 second" in reasons["pupil 00 a"]
    assert "not a legal move" in reasons["pupil 01 a"]
    assert "doesn't load: SyntaxError" in reasons["pupil 13 a"]
    assert len(found["standings"]) == 27
    for key in ("games", "standings", "pairs", "ratings"):
        assert found[key] == expected[key]


def test_an_agent_that_kills_its_process_or_cannot_be_read_is_disqualified(write):
    write("class/crashes.py", CRASHES)
    write("class/exits.py", "import sys; sys.exit(); cardsim.agent")
    Path("latin.py").write_bytes(b"# caf\xe9")
    options = {"games": 20, "seed": 1, "workers": 1}
    result = cardsim.tournament(
        "class", "latin.py", "random", "greedy", on_error="disqualify", **options
    )
    assert "crashed its process" in result.disqualified["crashes"]
    assert "SystemExit" in result.disqualified["exits"]
    assert "Save it as UTF-8" in result.disqualified["latin.py"]
    assert result.standings.equals(cardsim.tournament("random", "greedy", **options).standings)


@pytest.mark.parametrize("spec", ["gredy", "missing.py", "heuristic(name='x', typo=1)"])
def test_the_callers_own_mistake_is_not_a_disqualification(spec, monkeypatch):
    monkeypatch.setattr(Processes, "run", lambda *_: None)
    with pytest.raises(cardsim.CardsimError):
        cardsim.tournament(spec, "random", "greedy", games=2, on_error="disqualify")


def test_check_outlives_an_endless_loop_in_compiled_code(write):
    (found,) = cardsim.check(write("a.py", ENDLESS_COMPILED), move_timeout=0.3)
    (problem,) = found.problems
    assert "timed out after 0.3 seconds" in problem
    assert "legal moves" in problem


def test_a_file_that_never_finishes_loading_is_stopped(write, monkeypatch):
    monkeypatch.setattr(processes, "LOADING_GRACE", 0)
    with pytest.raises(cardsim.AgentError, match=r"a.py timed out .* while loading"):
        cardsim.compare(write("a.py", "while True: pass"), "random", move_timeout=0.3)


SCRIPT = """
import numba
import numpy as np
from cardsim.compiled import pick, playable
from cardsim.runs.playing import workers as pool

print("started")
WEIGHTS = np.arange(1.0, 55)

@cardsim.agent
class Memory:
    def __init__(self, step=1):
        self.count, self.step = 0, step

    def play(self, view):
        self.count += self.step + view.rng.randrange(2)
        return view.playable[self.count % len(view.playable)]

@cardsim.batch_agent(size=8)
def arrays(views):
    return views.sample(views.playable * WEIGHTS)

@numba.njit
def any_card(view):
    return pick(view, playable(view))

@cardsim.compiled_agent
def compiled(view, rules):
    return any_card(view)

def played(**options):
    agents = Memory(step=2), arrays, compiled, "beside.py"
    return cardsim.simulate(
        agents, game="last-card", games=200, seed=1, per_game=True, **options
    ).per_game

alone = played(workers=1)
pools = []
start = pool.Processes._start
pool.Processes._start = lambda self: pools.append(self.count) or start(self)
pool._WORTH_PROCESSES, pool._SECONDS_IN_PROCESS = 0, 0.001
print(played(workers=2).equals(alone), pools)
"""


@pytest.mark.parametrize("how", [["script.py"], ["-c", "exec(open('script.py').read())"]])
def test_agents_in_a_script_or_a_cell_play_the_same_in_other_processes(how, write):
    write("script.py", SCRIPT)
    write("beside.py", SOUND.format(5))
    ran = subprocess.run([sys.executable, *how], capture_output=True, text=True, timeout=600)
    assert ran.stdout == "started\nTrue [2]\n", ran.stderr
    assert "started" not in ran.stderr
