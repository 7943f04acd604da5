"""The engine's property tests again, with Numba's bounds checks on and with the JIT off."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BEYOND_THE_END = """
from cardsim.engine.native.jit import kernel
from cardsim.engine.piles import add_to_hand
from cardsim.engine.state import State
kernel(lambda state: add_to_hand(state, 20, 0))(State.one())
"""


@pytest.mark.parametrize("mode", ["NUMBA_BOUNDSCHECK", "NUMBA_DISABLE_JIT"])
def test_the_properties_hold(mode):
    def run(*arguments):
        env = os.environ | {mode: "1", "CARDSIM_RANDOM_GAMES": "25"}
        return subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)

    assert "IndexError" in run("-c", BEYOND_THE_END).stderr, "this mode checks no bounds"
    tests = run(
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        Path(__file__).with_name("test_properties.py"),
    )
    assert tests.returncode == 0, tests.stdout


ON_A_DIRTY_STACK = """
import cardsim
from cardsim.agents.builtin.search import play_out
from cardsim.agents.tips.tip import KEEP_WILDS, Tip
from cardsim.coaching.guide.gains import GainEstimates, Races
from cardsim.engine.imagining.hand_model import guess_from
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.native import records
from cardsim.engine.sets import lowest
from cardsim.engine.state import State
from cardsim.games.context import GameContext
from cardsim.rules.measures import WINS

near_the_limit = cardsim.Game.from_position(
    ["5C 9H KH", "2C 7D", "3S 4S"], top="5H", game=cardsim.load_rules(hand_size=2, hand_limit=4)
)
for records.LEFT_OVER in (0, 0xFF, 0xA5):
    context = GameContext(cardsim.load_rules(hand_size=3, max_turns=12), 2)
    races = Races(context, cardsim.load_agent("random"), WINS, 1, 1)
    gains = GainEstimates(races, [Tip("most", "suit_kept")], [()]).gains([KEEP_WILDS], 24, False)
    world, value = records.scratch(State.dtype), []
    view, tables = near_the_limit.view()._records, near_the_limit._context.tables_as_array
    me = cardsim.load_agent("search")._seated_at(near_the_limit._context)[0]
    for key in range(12):
        imagine(world, view[0], tables[0], guess_from(view, tables, 0)[0], key)
        value.append(play_out(world, tables[0], me, lowest(view[0].legal), 2))
    print(gains.ravel().tolist(), value)
"""


def test_no_result_depends_on_what_lay_on_the_stack():
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run(
        [sys.executable, "-c", ON_A_DIRTY_STACK], env=env, capture_output=True, text=True
    )
    lines = ran.stdout.splitlines()
    assert len(lines) == 3 and len(set(lines)) == 1, ran.stdout + ran.stderr
