"""The record of which decision an agent is busy with, for error messages and for the watchdog."""

from cardsim.engine.bits import contains
from cardsim.engine.jit import kernel
from cardsim.engine.players import Player, call
from cardsim.engine.records import Array, Record, assign
from cardsim.engine.state import PASS, View
from cardsim.engine.tables import Tables

IDLE, LOADING, DECIDING = range(3)


class Pulse(Record):
    shown: View
    activity: int
    beat: int
    """Goes up with every decision."""
    watched: bool
    """Another process reads this record, so `game` and `shown` are kept up too."""
    agent: int
    row: int
    game: int


def beat(pulse: Pulse, views: Array, games: Array, row: int) -> None:
    """Note that a Python or NumPy agent starts on a row."""
    pulse.row, pulse.game = row, games[row]
    pulse.shown = views[row]
    pulse.beat += 1
    pulse.activity = DECIDING


@kernel
def ask_each(
    views: Array, games: Array, rules: Tables, player: Player, options: Array, pulse: Pulse
) -> bool:
    """Ask a compiled agent about each view, and stop at an illegal answer."""
    for row in range(len(views)):
        view = views[row]
        pulse.row, pulse.game = row, games[row]
        assign(pulse.shown, view)
        pulse.beat += 1
        pulse.activity = DECIDING
        option = options[row] = call(player.code[view.phase], view, rules, player)
        if not (0 <= option <= PASS and contains(view.legal, option)):
            return False
    return True
