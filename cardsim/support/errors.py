"""The errors that users are meant to read: each names its cause and its fix."""

import contextlib
import difflib
import enum
import faulthandler
import importlib
import numbers
from collections.abc import Iterable, Iterator
from types import ModuleType


class CardsimError(ValueError):
    """Something that cardsim was given can't be used."""


class Fault(enum.Enum):
    """The ways in which an agent can fail."""

    NOT_LOADED, NOT_COMPILED, RAISED, ILLEGAL, TIMED_OUT, CRASHED, UNREPEATABLE = range(7)


class AgentError(CardsimError):
    """An agent didn't load, raised, moved illegally or took too long."""

    def __init__(
        self, message: str, agent: str = "", fault: Fault = Fault.NOT_LOADED, raised: str = ""
    ) -> None:
        super().__init__(message)
        self.agent, self._fault, self._raised = agent, fault, raised


@contextlib.contextmanager
def located(where: object) -> Iterator[None]:
    """Put the name of a file or a key, if there is one, before any error that is raised within."""
    try:
        yield
    except CardsimError as error:
        raise reworded(error, f"{where}: {error}" if where else str(error)) from None


@contextlib.contextmanager
def frames_on_a_crash() -> Iterator[None]:
    """If an agent crashes this very process, have Python show where in its code that was."""
    with contextlib.ExitStack() as stack:
        if not faulthandler.is_enabled():
            faulthandler.enable(file=2, all_threads=False)
            stack.callback(faulthandler.disable)
        yield


def reworded(error: CardsimError, message: str) -> CardsimError:
    """The same error with another message."""
    error.args = (message,)
    return error


def brief(value: object, limit: int = 60) -> str:
    """Quote a user's value on one line, shortened if it is long."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def unknown(
    kind: str, name: object, known: Iterable[str], also: Iterable[str] = ()
) -> CardsimError:
    """The error for a name that isn't known: it suggests the nearest, or else lists them all.

    Those in `also` may be suggested, but are not listed.
    """
    choices = list(known)
    guess = nearest(name, (*also, *choices))
    fix = f"Did you mean {guess!r}?" if guess else f"Use: {', '.join(choices)}."
    return CardsimError(f"Unknown {kind} {brief(name)}. {fix}")


def nearest(name: object, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known name that is most like this one, if any is alike enough, on a scale of 0 to 1."""
    folded = {choice.casefold(): choice for choice in known}
    found = difflib.get_close_matches(str(name)[:100].casefold(), folded, 1, likeness)
    return folded[found[0]] if found else None


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    usable = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not usable or not low <= (number := int(value)) <= high:  # type: ignore[call-overload]
        raise CardsimError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}."
        )
    return int(number)


def one_of(kind: str, value: object, choices: Iterable[str]) -> str:
    """Return the choice that `value` names, in any letter case."""
    known = list(choices)
    name = str(value).strip().casefold()
    if name not in known:
        raise unknown(kind, value, known)
    return name


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of cardsim's extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise CardsimError(
            f"This needs {module}, from the extra {extra!r}. "
            f'In cardsim\'s source folder, run: pip install ".[{extra}]"'
        ) from error
