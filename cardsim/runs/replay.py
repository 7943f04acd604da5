"""Playing a run's games again, from their numbers alone."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, resolve
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.games.context import GameContext, Move
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.rules.cards import spell
from cardsim.runs import resume
from cardsim.runs.entrants import describe
from cardsim.runs.plan import Entrant
from cardsim.runs.record import CellRecord
from cardsim.runs.schedule import schedule_deals
from cardsim.runs.signature import signature
from cardsim.support.errors import CardsimError, whole_number

_COLUMNS = (
    "game", "turn", "seat", "agent", "decision", "hand", "top", "suit", "hand_sizes",
    "legal_moves", "choice", "view",
)  # fmt: skip


def replay(record: CellRecord, number: int, agents: Sequence[AgentLike]) -> Game:
    cell, schedule = record.cell, _schedule(record, number)
    choices = iter(_choices(_roster(record, agents), schedule))
    game = Game(cell.rules, cell.players, seed=cell.seed, deal=int(schedule.deals[0]))
    seated = [cell.entrants[index].agent for index in schedule.lineups[0]]
    game.names = [f"{name} (seat {seat})" for seat, name in enumerate(seated)]
    while not game.is_over:
        moves = game.legal_moves
        game.step(moves[0] if len(moves) == 1 else next(choices)[1])
    return game


def decisions(
    record: CellRecord, numbers: Iterable[int], agents: Sequence[AgentLike]
) -> pd.DataFrame:
    roster, names = _roster(record, agents), record.cell.names
    rows: list[tuple[Any, ...]] = []
    for number in numbers:
        schedule = _schedule(record, number)
        for view, move in _choices(roster, schedule):
            who = number, view.turn, view.seat, names[schedule.lineups[0, view.seat]], view.decision
            seen = spell(view.hand), str(view.top), view.suit, view.hand_sizes
            rows.append((*who, *seen, view.legal_moves, move, view))
    return pd.DataFrame(rows, columns=list(_COLUMNS))


def _choices(roster: Roster, schedule: Schedule) -> list[tuple[View, Move]]:
    choices = []

    def observe(view: View, move: Move) -> None:
        choices.append((view, move))

    play(roster, schedule, observer=observe)
    return choices


def _schedule(record: CellRecord, number: int) -> Schedule:
    layout = record.layout
    last = layout.number(record.games - 1)
    game, index = divmod(whole_number("The game's number", number, 0, last), layout.cells)
    if index != layout.index:
        raise CardsimError(f"Game {number} belongs to cell {index}. Replay it from the study.")
    deal, place = divmod(game, layout.games_a_deal)
    return schedule_deals(layout, deal, deal + 1)[place : place + 1]


def _roster(record: CellRecord, given: Sequence[AgentLike]) -> Roster:
    cell, agents = record.cell, record.agents
    manifest = record.folder.manifest() if record.folder else None
    if manifest and manifest.engine != signature():
        raise CardsimError(
            "This engine plays other games than the one that made the run. "
            f"Replay it with cardsim {manifest.versions.get('cardsim')}."
        )
    if agents is None:
        assert record.folder is not None and manifest is not None
        at_hand = {agent.name: agent for agent in (resolve(each, Path()) for each in given)}
        home = record.folder.path.resolve() / manifest.workdir
        agents = [_find(entrant, at_hand, home) for entrant in cell.entrants]
    return Roster(GameContext(cell.rules, cell.players), agents)


def _find(entrant: Entrant, at_hand: dict[str, Agent], home: Path) -> Agent:
    """Load an entrant again, and see that it is still the same."""
    if entrant.agent in at_hand:
        agent = at_hand[entrant.agent]
    elif entrant.spec is None:
        raise CardsimError(
            f"{entrant.agent} was not loaded from a file. Replay from Python, with agents=[it]."
        )
    else:
        try:
            agent = resolve(entrant.spec, home)
        except CardsimError:  # The folder has moved, perhaps without the agent's file.
            agent = resolve(entrant.spec, Path())
    for change in resume.of_entrants(entrant, describe([agent])[0]):
        if entrant.spec not in BUILT_IN:
            raise CardsimError(f"The games can't be replayed: {change}. Restore the agent.")
        logging.getLogger("cardsim").warning("The replay may differ from the run: %s.", change)
    return agent
