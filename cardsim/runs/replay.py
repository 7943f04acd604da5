"""Playing a run's games again, from their numbers alone."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cardsim.agents.builtin.registry import as_it_was
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, resolve
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.agents.user.files import forget_files
from cardsim.agents.user.processes import Processes
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext, Move
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.runs.league import pairings
from cardsim.runs.planning.entrants import changes_to
from cardsim.runs.planning.plan import Entrant
from cardsim.runs.playing.schedule import schedule_deals
from cardsim.runs.playing.signature import is_signed_alike
from cardsim.runs.playing.workers import WorkerPool
from cardsim.runs.storing import audit
from cardsim.runs.storing.copies import load_again, workdirs_of
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.storing.record import CellRecord
from cardsim.support.errors import CardsimError, located, whole_number


@dataclass(frozen=True)
class Replayed:
    """One game's decisions, with who made them and how it ended."""

    number: int
    agents: list[str]
    """The name of the agent in each seat."""
    choices: list[tuple[View, Move]]
    row: Array
    seat_rows: Array


def replay(record: CellRecord, number: int, agents: Sequence[AgentLike]) -> Game:
    record, schedule = _locate(record, number)
    cell = record.cell
    choices = iter(_play_again(_roster(record, agents), schedule)[0])
    game = Game(cell.rules, cell.players, seed=cell.seed, deal=int(schedule.deals[0]))
    seated = [cell.entrants[index].agent for index in schedule.lineups[0]]
    game.names = [f"{name} (seat {seat})" for seat, name in enumerate(seated)]
    while not game.is_over:
        moves = game.legal_moves
        game.step(moves[0] if len(moves) == 1 else next(choices)[1])
    return game


def replay_decisions(
    games: Iterable[tuple[CellRecord, int]], agents: Sequence[AgentLike]
) -> Iterator[Replayed]:
    """Play these games again, each given with its cell."""
    rosters: dict[object, Roster] = {}
    for whole, number in games:
        record, schedule = _locate(whole, number)
        names = record.cell.names
        key = record.layout.index, *names
        roster = rosters[key] = rosters.get(key) or _roster(record, agents)
        seated = [names[index] for index in schedule.lineups[0]]
        yield Replayed(number, seated, *_play_again(roster, schedule))


def _play_again(roster: Roster, schedule: Schedule) -> tuple[list[tuple[View, Move]], Array, Array]:
    choices: list[tuple[View, Move]] = []
    games, seats = play(roster, schedule, observer=lambda *choice: choices.append(choice))
    return choices, games[0], seats[0]


def _locate(record: CellRecord, number: int) -> tuple[CellRecord, Schedule]:
    """The cell that played a game, which in a league is its pairing, and the game's seating."""
    layout = record.layout
    last = layout.number(record.games - 1)
    game, index = divmod(whole_number("The game's number", number, 0, last), layout.cells)
    if index != layout.index:
        raise CardsimError(f"Game {number} belongs to cell {index}. Replay it from the study.")
    if record.plan.league:
        record, game = pairings.holding(record, game)
    deal, within = divmod(game, record.layout.games_a_deal)
    return record, schedule_deals(record.layout, deal, deal + 1)[within : within + 1]


def _roster(record: CellRecord, given: Sequence[AgentLike]) -> Roster:
    """The cell's agents, once they have been seen to play as they did."""
    manifest = record.folder.manifest() if record.folder else None
    if manifest and not is_signed_alike(manifest.engine, manifest.plan.cells):
        raise CardsimError(
            "This engine plays other games than the one that made the run. "
            f"Replay it with cardsim {manifest.versions.get('cardsim')}."
        )
    seated = record
    if record.agents is None:
        assert record.folder is not None and manifest is not None
        forget_files()
        at_hand = {agent.name: agent for agent in (resolve(each, Path()) for each in given)}
        folder, plan, agents = record.folder, record.plan, []
        with located("The games can't be replayed"):
            for entrant in record.cell.entrants:
                home = plan.member(entrant).workdir if plan.league else manifest.workdir
                agents.append(_find(entrant, at_hand, folder, folder.path.resolve() / home))
        seated = replace(record, agents=agents)
    roster = Roster(GameContext(record.cell.rules, record.cell.players), seated.agents or [])
    if roster.has_users_code or not (record.audited or record.agents):
        # Built-in agents can't change within a process. Others get a short check at every call.
        with Processes(1, timeout=None) as processes:
            seconds = 0 if record.audited else audit.SECONDS
            if change := audit.audit(seated, WorkerPool(processes), seconds):
                raise CardsimError(f"The games can't be replayed: {change}. Restore that.")
        record.audited = True
    if not given:
        record.agents = seated.agents
    if record.tally.unrepeatable.any():
        logging.getLogger("cardsim").warning("An agent doesn't repeat, so the replay may differ.")
    return roster


def _find(entrant: Entrant, at_hand: dict[str, Agent], folder: RunFolder, home: Path) -> Agent:
    """Load an entrant again, and see that it is still the same."""
    if entrant.agent in at_hand:
        agent = at_hand[entrant.agent]
    elif entrant.spec is None:
        raise CardsimError(
            f"{entrant.agent} was not loaded from a file. Replay from Python, with agents=[it]."
        )
    else:
        agent = load_again(entrant, folder, [*workdirs_of(entrant, folder, home), Path.cwd()])
    agent = as_it_was(agent, [entrant.digest], folder.name)
    if changes := changes_to(entrant, agent):
        raise CardsimError(f"{changes[0]}. Restore that.")
    return agent
