"""All that decides how an agent plays, and the one comparison that says if it is still the same.

It is blind to some things, such as a model in memory. For those, games are played again.
"""

import hashlib
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cardsim.agents.isolation.data_files import WRITTEN
from cardsim.support.stored import Stored
from cardsim.support.text import was_and_is


class Identity(Stored):
    """A part that is None is unknown, and is not compared."""

    digest: str
    """Of its code. A built-in agent has none."""
    is_digest_comparable: bool = True
    """False if cardsim has since changed how such a digest is worked out."""
    parameters: dict[str, Any] | None
    function: str | None = None
    """Which of its file's agents it is, or which built-in agent."""
    weights: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None
    """The checksum of its network."""
    data: dict[str, str] | None = None
    """A digest of each file that it reads."""

    def differences(self, now: "Identity", name: str) -> list[str]:
        """A clause for each way in which the agent of that name is no longer this one."""
        found = list(self._in_code(now, name))
        found += self._in_parameters(now, name)
        return found + [f"{file}, which {name} reads, has changed" for file in self.other_data(now)]

    def _in_parameters(self, now: "Identity", name: str) -> Iterator[str]:
        if self.parameters is not None and now.parameters is not None:
            for key in self.parameters | now.parameters:
                before, after = self.parameters.get(key), now.parameters.get(key)
                if before != after:
                    yield was_and_is(f"{key} of {name}", before, after)

    def _in_code(self, now: "Identity", name: str) -> Iterator[str]:
        if self.function and now.function and self.function != now.function:
            yield was_and_is(name, self.function, now.function)
        elif self.is_digest_comparable and now.digest and self.digest != now.digest:
            yield f"the source of {name} has changed"
        elif self.weights and now.weights and self.weights != now.weights:
            yield f"the weights of {name} have changed"

    def other_data(self, now: "Identity") -> list[str]:
        """The data files that differ."""
        return [] if self.data is None or now.data is None else changed_files(self.data, now.data)

    @property
    def files(self) -> dict[str, str]:
        """The data files that are known by name."""
        return self.data or {}


def changed_files(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The files that have other contents, have gone or are new. One that only moved has not."""
    written = {name for data in (before, now) for name in data if data[name] == WRITTEN}
    edited = {name for name in before.keys() & now.keys() if before[name] != now[name]}
    gone = {name for name in before.keys() - now.keys() if before[name] not in now.values()}
    new = {name for name in now.keys() - before.keys() if now[name] not in before.values()}
    new = {name for name in new if not name.endswith(".py")}  # Older folders list no loaded agents.
    return sorted((edited | gone | new) - written)


def plain_value(value: Any) -> Any:
    """A parameter as JSON can hold it, and the same in every process."""
    if isinstance(value, bool | int | str | None) or (
        isinstance(value, float) and math.isfinite(value)
    ):
        return value
    if isinstance(value, np.ndarray):
        return f"array {hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    if isinstance(value, set | frozenset):
        return repr(sorted(map(repr, value)))
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)
