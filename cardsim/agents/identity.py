"""All that decides how an agent plays, and the one comparison that says if it is still the same.

It is blind to some things, such as a model in memory. For those, games are played again.
"""

import hashlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from cardsim.agents.isolation.data_files import WRITTEN
from cardsim.support.stored import Stored
from cardsim.support.text import was_and_is


class Identity(Stored):
    """A part that is None is unknown, as in an earlier release's folder, and is not compared."""

    digest: str
    """Of its code. For a built-in agent it stands for the revision and the weights."""
    parameters: dict[str, Any] | None
    function: str | None = None
    """Which of its file's agents it is, or which built-in agent."""
    revision: int | None = None
    data: dict[str, str] | str | None = None
    """A digest of each file that it reads. The leagues of release 0.2.0 have one for them all."""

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
        elif self.digest != now.digest and now.revision is None:
            yield f"the source of {name} has changed"
        elif self.digest != now.digest:
            if self.revision in (None, now.revision):
                yield f"{name} has changed its revision or its weights"
            else:
                yield was_and_is(f"the revision of {name}", self.revision, now.revision)

    def other_data(self, now: "Identity") -> list[str]:
        """The data files that differ."""
        if self.data is None or not isinstance(now.data, dict):
            return []
        if isinstance(self.data, str):
            return [] if self.data == _digest_of_all(now.data) else ["a file"]
        return changed_files(self.data, now.data)

    @property
    def files(self) -> dict[str, str]:
        """The data files that are known by name."""
        return self.data if isinstance(self.data, dict) else {}


def changed_files(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The files that have other contents, have gone or are new. One that only moved has not."""
    written = {name for data in (before, now) for name in data if data[name] == WRITTEN}
    edited = {name for name in before.keys() & now.keys() if before[name] != now[name]}
    gone = {name for name in before.keys() - now.keys() if before[name] not in now.values()}
    new = {name for name in now.keys() - before.keys() if now[name] not in before.values()}
    new = {name for name in new if not name.endswith(".py")}  # Older folders list no loaded agents.
    return sorted((edited | gone | new) - written)


def _digest_of_all(data: Mapping[str, str]) -> str:
    read = sorted(digest for digest in data.values() if digest != WRITTEN)
    return hashlib.sha256(repr(read).encode()).hexdigest() if read else ""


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
