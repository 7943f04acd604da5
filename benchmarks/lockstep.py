"""Whether it pays to step several games together: each of a group takes one step in turn."""

import numpy as np

import cardsim
from benchmarks.timing import Player, figure, one_core, rates
from cardsim.engine import rng
from cardsim.engine.bits import count, nth
from cardsim.engine.dealing import begin
from cardsim.engine.jit import kernel
from cardsim.engine.moves import apply, legal
from cardsim.engine.records import Array
from cardsim.engine.state import OVER, State
from cardsim.engine.tables import Tables, compile_rules


@kernel
def _play(states: Array, rules: Tables, games: int) -> None:
    dealt = stream = 0
    while dealt < games + len(states):
        for state in states:
            if state.public.phase == OVER:
                begin(state, rules, 1, dealt)
                dealt += 1
            options, stream = legal(state, rules), rng.step(stream)
            apply(state, rules, nth(options, rng.below(stream, count(options))), None)


def _together(width: int) -> Player:
    def play(games: int) -> None:
        states = State.many(width)
        states["public"]["phase"] = np.int64(OVER)
        _play(states, compile_rules(cardsim.load_rules(), 2), games)

    return play


def lockstep(program: str | None) -> None:
    with one_core():
        rate = rates({str(width): _together(width) for width in (1, 2, 8)})
    for width in ("2", "8"):
        figure(f"{width} games in step over one at a time", rate[width] / rate["1"])
