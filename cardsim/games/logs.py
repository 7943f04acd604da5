"""The logs of many finished games, and how their rows move cards in and out of hands."""

from dataclasses import dataclass

from cardsim.engine import events
from cardsim.engine.bits import contains
from cardsim.engine.native.jit import inline
from cardsim.engine.native.records import Array

GAINS = sum(1 << kind for kind in (events.DEALT, events.DREW, events.PENALTY, events.RECEIVED))
PLAYS = 1 << events.PLAYED | 1 << events.PLAYED_ON
"""Sets of kinds of event: those that bring a card to a hand, and those that take one from it."""


@dataclass(frozen=True)
class Logs:
    """Each game has so many of the `rows`, from its start on."""

    rows: Array
    starts: Array
    lengths: Array

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, part: slice) -> "Logs":
        return Logs(self.rows, self.starts[part], self.lengths[part])


@inline
def follow_hands(totals: Array, kind: int, seat: int, amount: int, worth: int) -> None:
    """Keep a total over each seat's cards, where the card of this event has this `worth`.

    Hands that change seats are emptied, and then received card by card.
    """
    if contains(GAINS, kind):
        totals[seat] += worth
    elif contains(PLAYS, kind):
        totals[seat] -= worth
    elif kind == events.SWAPPED:
        totals[seat] = totals[amount] = 0
    elif kind == events.NEW_DEAL or kind == events.ROTATED:
        for each in range(len(totals)):
            totals[each] = 0
