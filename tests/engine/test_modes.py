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
