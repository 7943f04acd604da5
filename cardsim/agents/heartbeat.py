"""The record of which decision an agent is busy with, for error messages and for the watchdog."""

from cardsim.engine.bits import contains
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array, Record, array, assign
from cardsim.engine.players import Player, call
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import PASS, ViewRecord

IDLE, LOADING, DECIDING = range(3)


class Heartbeat(Record):
    shown: ViewRecord
    activity: int
    beat: int
    """Goes up with every decision."""
    watched: bool
    """Each move is timed, so `beat`, `game` and `shown` are kept up for each."""
    agent: int
    row: int
    game: int
    seconds_stuck: float
    sighting: Array = array("u1", 1024)
    """Who is stuck and where, as two lines of text; see `lookout`."""


def beat(heartbeat: Heartbeat, views: Array, games: Array, row: int) -> None:
    """Note that a Python or NumPy agent starts on a row."""
    heartbeat.row, heartbeat.game = row, games[row]
    heartbeat.shown = views[row]
    heartbeat.beat += 1
    heartbeat.activity = DECIDING


@kernel
def ask_each(
    views: Array,
    games: Array,
    rules: RuleTables,
    player: Player,
    options: Array,
    heartbeat: Heartbeat,
) -> bool:
    """Ask a compiled agent about each view, and stop at an illegal answer."""
    for row in range(len(views)):
        view = views[row]
        heartbeat.row, heartbeat.game = row, games[row]
        assign(heartbeat.shown, view)
        heartbeat.beat += 1
        heartbeat.activity = DECIDING
        option = options[row] = call(player.code[view.phase], view, rules, player)
        if not (0 <= option <= PASS and contains(view.legal, option)):
            return False
    return True
