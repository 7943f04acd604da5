"""The answer to a rule that cardsim doesn't have."""

from collections.abc import Iterable

from cardsim.support.errors import CardsimError, brief, nearest

_A_MISSPELLING = 0.75
"""How alike two names must be. Below this, `partners` would be taken for `starter_acts`."""


def unknown_rule(kind: str, name: object, known: Iterable[str]) -> CardsimError:
    """A misspelt name gets the right one. Any other is most likely a rule that we lack."""
    names = list(known)
    longer = [each for each in names if each.startswith(str(name).casefold()[:4])]
    if guess := nearest(name, names, _A_MISSPELLING) or nearest(name, longer, 0):
        return CardsimError(f"Unknown {kind} {brief(name)}. Did you mean {guess!r}?")
    return CardsimError(
        f"Unknown {kind} {brief(name)}: cardsim has no such rule, so it can't be played. "
        f"Use: {', '.join(names)}."
    )
