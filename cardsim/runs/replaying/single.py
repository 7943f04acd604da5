"""One game of a run, as a `Game` to look at."""

import logging
from collections.abc import Sequence

from cardsim.agents.loading import AgentLike
from cardsim.agents.seating import Roster, play
from cardsim.games.context import GameContext, Move
from cardsim.games.game import Game
from cardsim.runs.playing.schedule import schedule_games
from cardsim.runs.replaying.originals import Originals
from cardsim.runs.replaying.selection import game_numbers, parts_of
from cardsim.runs.storing.record import CellRecord


def replay(whole: CellRecord, number: int, given: Sequence[AgentLike]) -> Game:
    (part,) = parts_of(whole, game_numbers([number], [whole]))
    record, cell = part.record, part.record.cell
    roster = Roster(GameContext(cell.rules, cell.players), Originals(whole, given).audited(record))
    if record.tally.unrepeatable.any():
        logging.getLogger("cardsim").warning("An agent doesn't repeat, so the replay may differ.")

    schedule = schedule_games(record.layout, part.indexes(0, 1))
    made: list[Move] = []
    play(roster, schedule, observer=lambda game, view, move: made.append(move))

    game = Game(cell.rules, cell.players, seed=cell.seed, deal=int(schedule.deals[0]))
    seated = [cell.entrants[index].agent for index in schedule.lineups[0]]
    game.names = [f"{name} (seat {seat})" for seat, name in enumerate(seated)]
    choices = iter(made)
    while not game.is_over:
        moves = game.legal_moves
        game.step(moves[0] if len(moves) == 1 else next(choices))
    return game
