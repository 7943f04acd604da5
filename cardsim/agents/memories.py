"""The memories of all the seats in some games. Only Python agents have a use for one."""

import numpy as np

from cardsim.engine.native.records import Array
from cardsim.engine.slots import GameSlots
from cardsim.games.context import GameContext
from cardsim.games.history import History
from cardsim.games.memory import SeatMemory

BLANK = SeatMemory(0, tuple)
_NO_GAME = -1


class Memories:
    """A seat gets a new one when it is first asked in a game, or in a hand of a match."""

    def __init__(self, context: GameContext, size: int) -> None:
        self._labels, self._players = context.labels, context.players
        self._all = [BLANK] * (size * context.players)
        self._made_in = np.full((size, context.players), _NO_GAME)

    def of(self, games: GameSlots, slots: Array, views: Array) -> list[SeatMemory]:
        """The memory of each view's seat."""
        indexes, numbers = slots * self._players + views["seat"], views["games"]
        made_in, memories = self._made_in.ravel(), self._all
        stale = (made_in[indexes] != numbers).nonzero()[0]
        for index, number in zip(indexes[stale].tolist(), numbers[stale].tolist(), strict=True):
            history = memories[index].history
            if made_in.item(index) == _NO_GAME:
                history = History(self._labels, games, *divmod(index, self._players))
            memories[index] = SeatMemory(number, history)
        made_in[indexes] = numbers
        return list(map(memories.__getitem__, indexes.tolist()))

    def forget(self, slots: Array, are_kept: bool) -> None:
        """These slots get other games. If views may have been kept, they keep their histories."""
        for slot in slots.tolist() if are_kept else ():
            for memory in self._all[slot * self._players : (slot + 1) * self._players]:
                if isinstance(memory.history, History):
                    memory.history.close()
        self._made_in[slots] = _NO_GAME
