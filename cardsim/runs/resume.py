"""Taking a plan up where its folder left off, if the folder holds that very run."""

import logging
from collections.abc import Iterator, Sequence

from cardsim.agents.interface import Agent
from cardsim.runs import audit
from cardsim.runs.entrants import describe
from cardsim.runs.layout import Layout
from cardsim.runs.plan import Cell, Entrant, Plan
from cardsim.runs.record import CellRecord
from cardsim.runs.signature import signature
from cardsim.runs.stopping import overshoots
from cardsim.runs.store import RunFolder
from cardsim.runs.tally import Tally
from cardsim.runs.workers import WorkerPool
from cardsim.support.errors import CardsimError, brief
from cardsim.support.text import listing


def take_up(
    plan: Plan, agents: Sequence[list[Agent]], folder: RunFolder | None
) -> tuple[list[CellRecord], bool]:
    """Each cell as far as it was played, and whether the folder's summaries are out of date."""
    layouts = [Layout(plan, index) for index in range(len(plan.cells))]
    records = [
        CellRecord(plan, layout, Tally.empty(layout), folder, seated)
        for layout, seated in zip(layouts, agents, strict=True)
    ]
    stored = folder.manifest() if folder else None
    if folder and stored and stored.plan.league:
        raise _another_run(folder, "a league, which `cardsim league` goes on with")
    if not (folder and stored and (stored.finished or folder.has_sums())):
        return records, True
    for difference in _differences(stored.plan, plan, agents):
        was, now = stored.plan.cells[0], plan.cells[0]
        grows = was.mode == now.mode == "tournament" and set(was.names) != set(now.names)
        advice = " For a field that changes, use `cardsim league`." * grows
        raise CardsimError(f"{_another_run(folder, difference)}{advice}")
    for record in records:
        record.tally = folder.tally(record.layout, stored.finished)
        if plan.per_game:
            folder.rows(record.layout, record.tally.deals)  # Refuses a folder that lacks some.
    within = [each for each in records if not overshoots(plan, each.layout, each.tally)]
    goes_on = any(not each.reason_to_stop for each in within)
    if len(within) < len(records):
        if goes_on or not stored.finished:
            raise CardsimError(
                f"{folder.name} already holds more games than this asks for. "
                "Ask for as many as before, or use another --out."
            )
        logging.getLogger("cardsim").warning("%s holds more games. All are shown.", folder.name)
        shown = stored.plan.model_copy(update={"rank_by": plan.rank_by, "baseline": plan.baseline})
        for record in records:
            record.plan, record.layout = shown, Layout(shown, record.layout.index)
        return records, False
    if goes_on and stored.engine != signature():
        raise _another_run(folder, "the engine has changed, and now plays other games")
    return records, not stored.finished or stored.plan != plan


def audit_stored_games(records: Sequence[CellRecord], pool: WorkerPool) -> bool:
    """Refuse stored games that the agents no longer play. Says if a warning was added to any."""
    played, flagged = [record for record in records if record.tally.deals], False
    if not (played and (folder := played[0].folder) and (stored := folder.manifest())):
        return False
    if stored.engine != signature():
        message = "%s was played by another engine, so its games can't be checked against this one."
        logging.getLogger("cardsim").warning(message, folder.name)
        return False
    flags = [record.tally.unrepeatable.copy() for record in played]
    for record in played:
        if change := audit.audit(record, pool, audit.SECONDS / len(played)):
            raise CardsimError(
                f"{folder.name} holds another run: {change}. Restore that, or use another --out."
            )
    for record, before in zip(played, flags, strict=True):
        if (record.tally.unrepeatable != before).any():
            folder.checkpoint(record.layout, record.tally, [])
            flagged = True
    return flagged


def _another_run(folder: RunFolder, difference: str) -> CardsimError:
    return CardsimError(f"{folder.name} holds another run: {difference}. Use another --out.")


def _differences(stored: Plan, asked: Plan, agents: Sequence[list[Agent]]) -> Iterator[str]:
    """What keeps `asked` from going on where `stored` stopped. More games or precision don't."""
    if len(stored.cells) != len(asked.cells):
        yield _was("the number of cells", len(stored.cells), len(asked.cells))
    for old, new, seated in zip(stored.cells, asked.cells, agents, strict=False):
        yield from differences_in_play(old, new)
        yield from _in_the_field(old, new)
        for entrant, agent in zip(old.entrants, seated, strict=False):
            yield from changes_to(entrant, agent)
    if stored.per_game != asked.per_game:
        yield _was("per_game", stored.per_game, asked.per_game)
    if (stored.margin is None) != (asked.margin is None):
        yield _was("until_decided", stored.margin is not None, asked.margin is not None)
    elif stored.margin != asked.margin:
        yield _was("margin", stored.margin, asked.margin)
    if stored.rank_by != asked.rank_by and stored.stops_early:
        yield _was("rank_by", stored.rank_by, asked.rank_by)


def differences_in_play(old: Cell, new: Cell) -> Iterator[str]:
    if old.mode != new.mode:
        commands = ({"against": "compare --against"}.get(c.mode, c.mode) for c in (old, new))
        yield _was("the command", *commands)
    before, now = old.rules.model_dump(), new.rules.model_dump()
    for option in before:
        if before[option] != now[option]:
            yield _was("the game" if option == "name" else option, before[option], now[option])
    for setting in ("players", "seed", "panel"):
        if getattr(old, setting) != getattr(new, setting):
            yield _was(setting, getattr(old, setting), getattr(new, setting))


def _in_the_field(old: Cell, new: Cell) -> Iterator[str]:
    if old.names != new.names:
        gone, added = (
            [n for n in a.names if n not in b.names] for a, b in ((old, new), (new, old))
        )
        changes = [
            f"{listing(names, most=5)} {'were' if names[1:] else 'was'} {verb}"
            for names, verb in ((added, "added"), (gone, "removed"))
            if names
        ]
        order = f"the agents were in the order {listing(old.names, most=10)}"
        yield ", and ".join(changes) or order


def changes_to(old: Entrant, agent: Agent) -> Iterator[str]:
    (new,) = describe([agent])
    if not agent._had_digest(old.digest):
        yield f"the source of {old.name} has changed"
    for key in old.parameters | new.parameters:
        if old.parameters.get(key) != new.parameters.get(key):
            yield _was(f"{key} of {old.name}", old.parameters.get(key), new.parameters.get(key))


def _was(what: str, before: object, now: object) -> str:
    if brief(before) == brief(now):
        return f"{what} has changed"
    return f"{what} was {brief(before)} and is now {brief(now)}"
