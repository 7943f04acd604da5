"""Hands that change seats. They take along all that is known of them.

Whoever hands cards over knows where they are until they are laid. The state has an entry for each
such card, oldest first. An older entry is known to all who know a newer one of the same hand.
"""

from cardsim.engine import events
from cardsim.engine.events import Log, note
from cardsim.engine.native.jit import cold, inline
from cardsim.engine.native.records import widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import seat_after
from cardsim.engine.sets import contains, only
from cardsim.engine.state import (
    CHOICE_FIELDS,
    CHOICES,
    CLUES,
    MAX_HANDED,
    TELLS,
    WIDTH,
    State,
    ViewRecord,
)
from cardsim.rules.cards import MAX_SEATS


@cold
def swap_hands(state: State, other: int, log: Log | None) -> None:
    seat = state.public.seat
    _watch_own_hand(state, seat)
    _watch_own_hand(state, other)
    _exchange(state, seat, other)
    note(log, events.SWAPPED, seat, 0, other)
    _note_hand(state, seat, log)
    _note_hand(state, other, log)


@cold
def rotate_hands(state: State, rules: RuleTables, log: Log | None) -> None:
    """The mover's seat hands on each hand in turn, and ends up with the last."""
    view = state.public
    for seat in range(rules.players):
        _watch_own_hand(state, seat)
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
    ours, theirs = view.choices[a], view.choices[b]
    for age in range(CHOICES):
        for n in range(CHOICE_FIELDS):
            ours[age, n], theirs[age, n] = theirs[age, n], ours[age, n]
    for n in range(state.handed):
        holder = widen(state.handed_holders[n])
        state.handed_holders[n] = b if holder == a else a if holder == b else holder


@cold
def _watch_own_hand(state: State, seat: int) -> None:
    """A seat is about to hand its cards over, and will know where each of them is."""
    if not state.keeps_choices:
        return
    _drop_laid_cards(state)
    for card in range(WIDTH):
        copies = widen(state.copies[seat, card])
        for n in range(state.handed if copies else 0):
            if state.handed_holders[n] == seat and state.handed_cards[n] == card:
                state.handed_watchers[n] |= only(seat)
                copies -= 1
        for _ in range(copies):
            watch(state, seat, card, only(seat))


@inline
def watch(state: State, holder: int, card: int, watchers: int) -> None:
    """Add an entry for a card that these seats know the holder to have."""
    n = state.handed
    if n < MAX_HANDED:
        state.handed_holders[n], state.handed_cards[n] = holder, card
        state.handed_watchers[n], state.handed = watchers, n + 1


@inline
def _drop_laid_cards(state: State) -> None:
    entries, state.handed = state.handed, 0
    for n in range(entries):
        if state.handed_watchers[n]:
            holder, card = widen(state.handed_holders[n]), widen(state.handed_cards[n])
            watch(state, holder, card, widen(state.handed_watchers[n]))


@cold
def laid(state: State, seat: int, card: int) -> None:
    """Everyone who knew of such a card in this hand must take it for that one."""
    for n in range(state.handed):
        is_it = state.handed_holders[n] == seat and state.handed_cards[n] == card
        if is_it and state.handed_watchers[n]:
            state.handed_watchers[n] = 0
            return


@cold
def show_known(state: State, seat: int, view: ViewRecord) -> None:
    """Fill in what a seat knows of the other hands."""
    _clear_known(view)
    for n in range(state.handed):
        if contains(widen(state.handed_watchers[n]), seat) and state.handed_holders[n] != seat:
            view.known[state.handed_holders[n], state.handed_cards[n]] += 1


@cold
def forget(state: State) -> None:
    state.handed = 0
    _clear_known(state.public)


@inline
def _clear_known(view: ViewRecord) -> None:
    for seat in range(MAX_SEATS):
        for card in range(WIDTH):
            view.known[seat, card] = 0


@cold
def _note_hand(state: State, seat: int, log: Log | None) -> None:
    if log is not None:
        for card in range(WIDTH):
            for _ in range(state.copies[seat, card]):
                note(log, events.RECEIVED, seat, card, 1)
