"""Which decision an agent is busy with, and saying how it failed there."""

import os
import signal
import traceback

from cardsim.engine.loop import Player, call
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array, Record, array, assign
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains
from cardsim.engine.state import PASS, ViewRecord
from cardsim.games.context import GameContext
from cardsim.games.view import View
from cardsim.support.errors import AgentError, CardsimError, Fault
from cardsim.support.files import PACKAGE

_OUR_FRAMES = ("<frozen", f"{PACKAGE}{os.sep}")


class Terminated(SystemExit):
    """The process was sent SIGTERM, and is cleaning up on its way out."""


class BadAnswer(Exception):
    """An agent's answer in the heartbeat's row is no legal move. The text says what it did."""


def illegal_option(context: GameContext, phase: int, option: int) -> BadAnswer:
    move = context.move(phase, option)
    meaning = "" if isinstance(move, int) else f" ({move})"
    return BadAnswer(f"returned {option}{meaning}, which is not a legal move")


def place_of(game: int, view: View) -> str:
    """Games below 0 are those of a trial; see `repeating`."""
    which = f"game {game}" if game >= 0 else "a trial game against random"
    return f"In {which}, turn {view.turn} ({view.rules.name}, {view.players} players)"


def failure(name: str, game: int, view: View, error: BaseException) -> AgentError:
    """The error to show for an agent's bad answer, or for an exception in its code."""
    who = f"{place_of(game, view)}, {name}"
    if isinstance(error, BadAnswer):
        return AgentError(f"{who} {error}.\n{view}", name, Fault.ILLEGAL)
    message = f"{who} raised {summary(error)}.{user_frames(error)}\n{view}"
    return AgentError(message, name, Fault.RAISED, type(error).__name__)


def is_our_stop(error: BaseException) -> bool:
    """Whether this is Ctrl-C or SIGTERM. Workers ignore Ctrl-C, so there it is an agent's doing."""
    heeded = signal.getsignal(signal.SIGINT) is not signal.SIG_IGN
    return isinstance(error, Terminated) or (heeded and isinstance(error, KeyboardInterrupt))


def summary(error: BaseException) -> str:
    """An exception on one line."""
    text = " ".join(str(error).split())[:300].rstrip(".")
    if isinstance(error, CardsimError):
        return text
    if isinstance(error, FileNotFoundError) and not os.path.isabs(str(error.filename or os.sep)):
        text += ". To open a file beside the agent, write Path(__file__).parent / NAME"
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def user_frames(error: BaseException) -> str:
    """The lines of a traceback that lie outside cardsim, each after a line break."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_OUR_FRAMES)
    ]
    return "".join(f"\n{lines.rstrip()}" for lines in traceback.format_list(frames[-20:]))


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
