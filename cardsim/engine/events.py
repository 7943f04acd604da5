"""The log of what happens in a game. Kernels that are given None for it compile without it.

`note` is the one place that follows the turn, the top card, the suit and the hands' sizes from
event to event. Histories, tables of events and counts only read its rows.
"""

import struct
from typing import NamedTuple

from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.sets import contains
from cardsim.engine.state import CHALLENGE, DRAW, NO_CARD, NO_SUIT, NOBODY, PLAY, WIDTH, ViewRecord
from cardsim.rules.cards import MAX_CARDS, MAX_SEATS

NO_CARDS, GAINED, LAID, SHED, TURNED_UP = range(5)
"""What becomes of an event's card. Only its seat sees one that is gained."""


class EventKind(NamedTuple):
    """A kind of event. Histories, transcripts, replays and counts all follow from this."""

    name: str
    sentence: str
    """`history.narrate` fills in the words in braces."""
    cards: int = NO_CARDS


KINDS: list[EventKind] = []


def _kind(name: str, sentence: str, cards: int = NO_CARDS) -> int:
    KINDS.append(EventKind(name, sentence, cards))
    return len(KINDS) - 1


NEW_DEAL = _kind("deal", "The cards are dealt.")
DEALT = _kind("dealt", "{who} holds {cards}.", GAINED)
STARTER = _kind("starter", "The starter is {cards}.", TURNED_UP)
PLAYED = _kind("play", "{who} plays {cards}.", LAID)
DREW = _kind("draw", "{who} draws {cards}.", GAINED)
PENALTY = _kind("penalty", "{who} must draw {cards}.", GAINED)
PASSED = _kind("pass", "{who} passes.")
NAMED = _kind("suit", "{who} names {detail}.")
SKIPPED = _kind("skipped", "{who} loses the turn.")
REVERSED = _kind("reverse", "The direction flips.")
REFILLED = _kind("refill", "The discards make a new stock of {amount}.")
DRANK = _kind("drink", "{who} {takes} {drinks} ({reason}).")
SHOT = _kind("shot", "{who} takes a shot (the very same card).")
CALL = _kind("call", '{who} calls "{call}".')
FORGOT = _kind("forgot", "{who} forgets to call.")
WAS_CAUGHT = _kind("caught", "{who} is caught.")
MADE_RULE = _kind("rule", "{who} makes a rule: {detail}.")
ENDED = _kind("end", "{who} wins and scores {amount}.")
PLAYED_ON = _kind("play", "{who} plays {cards}.", LAID)
"""A further card in the same turn."""
SWAPPED = _kind("swap", "{who} swaps hands with {other}.")
ROTATED = _kind("rotate", "Every hand moves on by one seat.")
RECEIVED = _kind("received", "{who} now holds {cards}.", GAINED)
CHALLENGED = _kind("challenge", "{who} challenges, {detail}ly.")
WENT_OUT = _kind("out", "{who} is out, in {place} place.")
SCORED = _kind("scored", "{who} is charged {points}.")
DISCARDED = _kind("discard", "{who} discards {cards}.", SHED)
KNOCKED_OUT = _kind("knocked_out", "{who} is out, with too many cards.")
JUMPED = _kind("jump", "{who} jumps in with {cards}.")
"""The card follows as PLAYED."""
DEMANDED = _kind("demand", "{who} demands {a_face}.")
LAPSED = _kind("lapsed", "The demand lapses.")


def _kinds_whose_card_is(*fates: int) -> int:
    return sum(1 << number for number, kind in enumerate(KINDS) if kind.cards in fates)


GAINS, PLAYS = _kinds_whose_card_is(GAINED), _kinds_whose_card_is(LAID)
LOSSES, _LAYING = _kinds_whose_card_is(LAID, SHED), _kinds_whose_card_is(LAID, TURNED_UP)
WITH_A_CARD = GAINS | LOSSES | _LAYING
_IN_A_TURN = 1 << DREW | 1 << PLAYED | 1 << PASSED | 1 << JUMPED
NAMES = tuple(kind.name for kind in KINDS)

_LARGEST_STEP = 2 * MAX_CARDS
"""A step moves each card once at most, or half of them twice, and has few other events."""
_CAPACITY = _LARGEST_STEP + 1024


class Row(Record):
    kind: int = array("i1")
    seat: int = array("i1")
    what: int = array("i1")
    """A card, suit, cause, rule or outcome."""
    top: int = array("i1")
    suit: int = array("i2")
    """The top card and the suit are those just before the event."""
    hand_size: int = array("i2")
    """The seat's, just after it."""
    amount: int = array("i4")
    turn: int = array("i4")


ROW = struct.Struct("bbbbhhii")
"""The same, for reading a few rows in Python."""


class Log(Record):
    length: int
    turn: int
    is_mid_turn: bool
    top: int
    suit: int
    turns_with_a_choice: int
    latest_such_turn: int
    sizes: Array = array("i8", MAX_SEATS)
    suit_of: Array = array("i1", WIDTH)
    """The suit that each card puts in force, which for a wild is NO_SUIT."""
    rows: Array = array(Row.dtype, _CAPACITY)


@inline
def note(log: Log | None, kind: int, seat: int, what: int, amount: int) -> None:
    if log is not None:
        _append(log, kind, seat, what, amount)


@noinline
def _append(log: Log, kind: int, seat: int, what: int, amount: int) -> None:
    follow_hands(log.sizes, kind, seat, amount, 1)
    if kind == NEW_DEAL:
        log.turn, log.top, log.suit, log.latest_such_turn = 0, NO_CARD, NO_SUIT, 0
    if contains(_IN_A_TURN, kind) and not log.is_mid_turn:
        log.turn += 1
    if contains(_IN_A_TURN | _LAYING, kind):
        log.is_mid_turn = kind in (DREW, JUMPED)

    row = log.rows[log.length]
    row.kind, row.seat, row.what, row.amount = kind, seat, what, amount
    row.turn, row.top, row.suit = log.turn, log.top, log.suit
    row.hand_size = -1 if seat == NOBODY else log.sizes[seat]
    log.length += 1

    if contains(_LAYING, kind):
        log.top, log.suit = what, log.suit if log.suit_of[what] == NO_SUIT else log.suit_of[what]
    elif kind == NAMED:
        log.suit = what


@inline
def note_choice(log: Log | None, view: ViewRecord, move: int) -> None:
    """Count the turn of a move that is one of several, before it is made."""
    if log is None or view.phase == CHALLENGE:
        return
    opens_a_turn = view.phase == PLAY and not view.going_on
    # Taking a penalty is no turn, and nor is letting a chance to jump in go.
    is_no_turn = opens_a_turn and move >= DRAW and view.jumping | view.debt | view.skip_owed != 0
    if not is_no_turn and view.turns + opens_a_turn > log.latest_such_turn:
        log.latest_such_turn = view.turns + opens_a_turn
        log.turns_with_a_choice += 1


@inline
def follow_hands(totals: Array, kind: int, seat: int, amount: int, worth: int) -> None:
    """Keep a total over each seat's cards, where the card of this event has this `worth`.

    Hands that change seats are emptied, and then received card by card.
    """
    if contains(GAINS, kind):
        totals[seat] += worth
    elif contains(LOSSES, kind):
        totals[seat] -= worth
    elif kind == SWAPPED:
        totals[seat] = totals[amount] = 0
    elif kind in (NEW_DEAL, ROTATED):
        for each in range(len(totals)):
            totals[each] = 0


@inline
def is_full(log: Log | None) -> bool:
    """Whether the log must be emptied before the next step."""
    if log is None:
        return False
    return log.length > _CAPACITY - _LARGEST_STEP


@inline
def mark(log: Log | None) -> int:
    """A length to `rewind` to."""
    if log is None:
        return 0
    return log.length


@inline
def rewind(log: Log | None, length: int) -> None:
    if log is not None:
        log.length = length
