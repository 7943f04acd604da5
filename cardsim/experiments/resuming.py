"""Whether a folder holds the run that is being asked for."""

from collections.abc import Iterator

from cardsim.errors import brief
from cardsim.experiments.plan import Cell, Entrant, Plan


def differences(stored: Plan, asked: Plan) -> Iterator[str]:
    """What keeps `asked` from going on where `stored` stopped. More games or precision don't."""
    if len(stored.cells) != len(asked.cells):
        yield _was("the number of cells", len(stored.cells), len(asked.cells))
    for old, new in zip(stored.cells, asked.cells, strict=False):
        yield from _of_cells(old, new)
    if stored.per_game != asked.per_game:
        yield _was("per_game", stored.per_game, asked.per_game)
    if (stored.margin is None) != (asked.margin is None):
        yield _was("until_decided", stored.margin is not None, asked.margin is not None)
    elif stored.margin != asked.margin:
        yield _was("margin", stored.margin, asked.margin)
    if stored.rank_by != asked.rank_by and (stored.margin is not None or stored.precision):
        yield _was("rank_by", stored.rank_by, asked.rank_by)


def _of_cells(old: Cell, new: Cell) -> Iterator[str]:
    if old.mode != new.mode:
        yield _was("the command", old.mode, new.mode)
    before, now = old.rules.model_dump(), new.rules.model_dump()
    for option in before:
        if before[option] != now[option]:
            yield _was("the game" if option == "name" else option, before[option], now[option])
    for setting in ("players", "seed", "panel"):
        if getattr(old, setting) != getattr(new, setting):
            yield _was(setting, getattr(old, setting), getattr(new, setting))
    if old.names != new.names:
        gone, added = (
            [n for n in a.names if n not in b.names] for a, b in ((old, new), (new, old))
        )
        yield _was("the agents", gone or old.names, added or new.names)
    for one, other in zip(old.entrants, new.entrants, strict=False):
        yield from of_entrants(one, other)


def of_entrants(old: Entrant, new: Entrant) -> Iterator[str]:
    if old.digest != new.digest:
        yield f"the source of {old.name} has changed"
    for key in old.parameters | new.parameters:
        if old.parameters.get(key) != new.parameters.get(key):
            yield _was(f"{key} of {old.name}", old.parameters.get(key), new.parameters.get(key))


def _was(what: str, before: object, now: object) -> str:
    if brief(before) == brief(now):
        return f"{what} has changed"
    return f"{what} was {brief(before)} and is now {brief(now)}"
