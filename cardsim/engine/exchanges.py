"""Hands that change seats, and take their clues and tells along."""

from cardsim.engine import events
from cardsim.engine.events import Log, note
from cardsim.engine.native.jit import cold
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import seat_after
from cardsim.engine.state import CLUES, TELLS, WIDTH, State


@cold
def swap_hands(state: State, other: int, log: Log | None) -> None:
    seat = state.public.seat
    _exchange(state, seat, other)
    note(log, events.SWAPPED, seat, 0, other)
    _note_hand(state, seat, log)
    _note_hand(state, other, log)


@cold
def rotate_hands(state: State, rules: RuleTables, log: Log | None) -> None:
    """The mover's seat hands on each hand in turn, and ends up with the last."""
    view = state.public
    other = seat_after(view, rules, view.seat)
    while other != view.seat:
        _exchange(state, view.seat, other)
        other = seat_after(view, rules, other)
    note(log, events.ROTATED, view.seat, 0, view.direction)
    for seat in range(rules.players):
        _note_hand(state, seat, log)


@cold
def _exchange(state: State, a: int, b: int) -> None:
    view = state.public
    state.hands[a], state.hands[b] = state.hands[b], state.hands[a]
    view.sizes[a], view.sizes[b] = view.sizes[b], view.sizes[a]
    for card in range(WIDTH):
        state.copies[a, card], state.copies[b, card] = state.copies[b, card], state.copies[a, card]
    for n in range(TELLS):
        view.tells[a, n], view.tells[b, n] = view.tells[b, n], view.tells[a, n]
    for n in range(CLUES):
        view.clue_cards[a, n], view.clue_cards[b, n] = view.clue_cards[b, n], view.clue_cards[a, n]
        view.clue_sizes[a, n], view.clue_sizes[b, n] = view.clue_sizes[b, n], view.clue_sizes[a, n]


@cold
def _note_hand(state: State, seat: int, log: Log | None) -> None:
    if log is not None:
        for card in range(WIDTH):
            for _ in range(state.copies[seat, card]):
                note(log, events.RECEIVED, seat, card, 1)
