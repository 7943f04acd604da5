"""Saying how an agent failed: what it did, where in which game, and in which of its own lines."""

import os
import signal
import traceback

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
    if isinstance(error, FileNotFoundError) and error.filename:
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
