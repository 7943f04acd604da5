"""One game of a run, as a `Game` to look at."""

from collections.abc import Sequence

from cardsim.agents.loading import AgentLike
from cardsim.agents.seating import Roster
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.runs.playing.schedule import schedule_games
from cardsim.runs.replaying.checked import refuse_unrepeatable
from cardsim.runs.replaying.jobs import play_recorded
from cardsim.runs.replaying.originals import Originals
from cardsim.runs.replaying.selection import game_numbers, parts_of
from cardsim.runs.storing.record import CellRecord


def replay(whole: CellRecord, number: int, given: Sequence[AgentLike]) -> Game:
    (part,) = parts_of(whole, game_numbers([number], [whole]))
    record, cell = part.record, part.record.cell
    refuse_unrepeatable(part)
    roster = Roster(GameContext(cell.rules, cell.players), Originals(whole, given).audited(record))
    schedule = schedule_games(record.layout, part.indexes(0, 1))
    made = play_recorded(roster, schedule)[2][schedule.numbers.item()]

    game = Game(cell.rules, cell.players, seed=cell.seed, deal=int(schedule.deals[0]))
    seated = [cell.entrants[index].agent for index in schedule.lineups[0]]
    game.names = [f"{name} (seat {seat})" for seat, name in enumerate(seated)]
    choices = (move for _, move in made)
    while not game.is_over:
        moves = game.legal_moves
        game.step(moves[0] if len(moves) == 1 else next(choices))
    return game
