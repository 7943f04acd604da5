"""What a seat carries from one decision of a game to the next."""

import io
import pickle
import random
from collections.abc import Callable
from typing import Any

from cardsim.games.history import Event

Past = Callable[[], tuple[Event, ...]]


class SeatMemory:
    """A seat's history, its generator, and the instances of agents that are classes."""

    __slots__ = ("game", "history", "instances", "rng", "stream")

    def __init__(self, game: int, history: Past) -> None:
        self.game, self.history = game, history
        self.rng: random.Random | None = None
        self.instances: dict[tuple[object, str], Any] = {}
        self.stream: int | None = None
        """Where the seat's stream stands after compiled agents were shown a `Game`'s views."""

    def __getstate__(self) -> tuple[Any, ...]:
        packed = self._pack_instances() if self.instances else b""
        return self.game, self.history, self.rng, self.stream, packed

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.game, self.history, self.rng, self.stream, packed = state
        self.instances = self._unpack_instances(packed) if packed else {}

    def _pack_instances(self) -> bytes:
        """An agent has taken its class's name, so pickle can't find the class: it goes by value.

        The instances travel under that name, by which the agent knows them in another process.
        One that has kept a view or the generator gets this memory's again.
        """
        import cloudpickle

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(_, thing: object) -> str | None:
                if isinstance(thing, SeatMemory) and thing.instances is self.instances:
                    return "memory"
                return "rng" if self.rng and thing is self.rng else None

        named = {
            (getattr(kind, "__qualname__", kind), name): instance
            for (kind, name), instance in self.instances.items()
        }
        Pickler(file := io.BytesIO()).dump(named)
        return file.getvalue()

    def _unpack_instances(self, packed: bytes) -> Any:
        class Unpickler(pickle.Unpickler):
            def persistent_load(_, name: str) -> object:
                return self if name == "memory" else self.rng

        return Unpickler(io.BytesIO(packed)).load()
