"""Playing a run's games again, from their numbers alone."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cardsim.agents.base import Agent
from cardsim.agents.builtin import BUILT_IN
from cardsim.agents.loading import AgentLike, resolve
from cardsim.agents.table import Fixtures, Lineup, play
from cardsim.cards import spell
from cardsim.errors import CardsimError, whole_number
from cardsim.experiments import resuming
from cardsim.experiments.entrants import describe
from cardsim.experiments.plan import Entrant
from cardsim.experiments.record import CellRecord
from cardsim.experiments.schedule import fixtures
from cardsim.experiments.signature import signature
from cardsim.game import Game
from cardsim.view import Move, Setting, View

_COLUMNS = (
    "game", "turn", "seat", "agent", "decision", "hand", "top", "suit", "hand_sizes",
    "legal_moves", "choice", "view",
)  # fmt: skip


def replay(record: CellRecord, number: int, agents: Sequence[AgentLike]) -> Game:
    cell, fixture = record.layout.cell, _fixture(record, number)
    choices = iter(_choices(_lineup(record, agents), fixture))
    game = Game(cell.rules, cell.players, seed=cell.seed, deal=int(fixture.deals[0]))
    seated = [cell.entrants[index].agent for index in fixture.lineups[0]]
    game.names = [f"{name} (seat {seat})" for seat, name in enumerate(seated)]
    while not game.is_over:
        moves = game.legal_moves
        game.step(moves[0] if len(moves) == 1 else next(choices)[1])
    return game


def decisions(
    record: CellRecord, numbers: Iterable[int], agents: Sequence[AgentLike]
) -> pd.DataFrame:
    lineup, names = _lineup(record, agents), record.layout.cell.names
    rows: list[tuple[Any, ...]] = []
    for number in numbers:
        fixture = _fixture(record, number)
        for view, move in _choices(lineup, fixture):
            who = number, view.turn, view.seat, names[fixture.lineups[0, view.seat]], view.decision
            seen = spell(view.hand), str(view.top), view.suit, view.hand_sizes
            rows.append((*who, *seen, view.legal_moves, move, view))
    return pd.DataFrame(rows, columns=list(_COLUMNS))


def _choices(lineup: Lineup, fixture: Fixtures) -> list[tuple[View, Move]]:
    choices = []

    def observe(view: View, move: Move) -> None:
        choices.append((view, move))

    play(lineup, fixture, observer=observe)
    return choices


def _fixture(record: CellRecord, number: int) -> Fixtures:
    layout = record.layout
    last = layout.number(record.tally.deals * layout.games_a_deal - 1)
    game, index = divmod(whole_number("The game's number", number, 0, last), layout.cells)
    if index != layout.index:
        raise CardsimError(f"Game {number} belongs to cell {index}. Replay it from the study.")
    deal, place = divmod(game, layout.games_a_deal)
    return fixtures(layout, deal, deal + 1)[place : place + 1]


def _lineup(record: CellRecord, given: Sequence[AgentLike]) -> Lineup:
    cell, agents = record.layout.cell, record.agents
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
    return Lineup(Setting(cell.rules, cell.players), agents)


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
    for change in resuming.of_entrants(entrant, describe([agent])[0]):
        if entrant.spec not in BUILT_IN:
            raise CardsimError(f"The games can't be replayed: {change}. Restore the agent.")
        logging.getLogger("cardsim").warning("The replay may differ from the run: %s.", change)
    return agent
