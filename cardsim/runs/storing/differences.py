"""What keeps a plan from going on where a stored one stopped. More games or precision don't."""

from collections.abc import Iterator, Sequence

from cardsim.agents.interface import Agent
from cardsim.runs.planning.entrants import changes_to
from cardsim.runs.planning.plan import Cell, Plan
from cardsim.support.text import listing, was_and_is


def between_plans(stored: Plan, asked: Plan, agents: Sequence[list[Agent]]) -> Iterator[str]:
    if len(stored.cells) != len(asked.cells):
        yield was_and_is("the number of cells", len(stored.cells), len(asked.cells))
    for old, new, seated in zip(stored.cells, asked.cells, agents, strict=False):
        yield from in_play(old, new)
        yield from _in_the_field(old, new)
        for entrant, agent in zip(old.entrants, seated, strict=False):
            yield from changes_to(entrant, agent)
    if stored.per_game != asked.per_game:
        yield was_and_is("per_game", stored.per_game, asked.per_game)
    if (stored.margin is None) != (asked.margin is None):
        yield was_and_is("until_decided", stored.margin is not None, asked.margin is not None)
    elif stored.margin != asked.margin:
        yield was_and_is("margin", stored.margin, asked.margin)
    if stored.rank_by != asked.rank_by and (stored.stops_early or stored.review):
        yield was_and_is("rank_by", stored.rank_by, asked.rank_by)


def in_play(old: Cell, new: Cell) -> Iterator[str]:
    if old.mode != new.mode:
        commands = ({"against": "compare --against"}.get(c.mode, c.mode) for c in (old, new))
        yield was_and_is("the command", *commands)
    before, now = old.rules.model_dump(), new.rules.model_dump()
    for option in before:
        if before[option] != now[option]:
            name = "the game" if option == "name" else option
            yield was_and_is(name, before[option], now[option])
    for setting in ("players", "seed", "panel"):
        if getattr(old, setting) != getattr(new, setting):
            yield was_and_is(setting, getattr(old, setting), getattr(new, setting))


def _in_the_field(old: Cell, new: Cell) -> Iterator[str]:
    if old.names == new.names:
        return
    added = [name for name in new.names if name not in old.names]
    removed = [name for name in old.names if name not in new.names]
    changes = [
        f"{listing(names, most=5)} {'were' if len(names) > 1 else 'was'} {verb}"
        for names, verb in ((added, "added"), (removed, "removed"))
        if names
    ]
    yield ", and ".join(changes) or f"the agents were in the order {listing(old.names, most=10)}"
