"""For each tip of a list, a plain position from real play in which it decides the move."""

import numpy as np

from cardsim.agents.seating import Roster, SeatedGames
from cardsim.agents.tips.policy import trace_tips
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import Tip
from cardsim.agents.tips.wording import why
from cardsim.analysis.guide.racing import Races, Tips
from cardsim.engine import loop
from cardsim.engine.bits import lowest
from cardsim.engine.native.records import Array
from cardsim.engine.state import CARDS, PLAY, ViewRecord
from cardsim.games.traits.declaring import CARD, DECLINING
from cardsim.games.view import View, view_of_record
from cardsim.results.review.positions import known_of_rivals
from cardsim.rules.positions import BAD, GOOD, Mark, Position

_GAMES, _DECISIONS_A_GAME = 400, 40


def examples_for(trials: Races, tips: Tips) -> list[Position | None]:
    """None stands for a tip that decided nothing in these games."""
    records, choices = _decisions(trials, tips)
    examples: list[Position | None] = []
    for n, tip in enumerate(tips):
        chosen, passed_over = choices[:, n + 1], choices[:, n] & ~choices[:, n + 1]
        rows = np.flatnonzero((np.bitwise_count(chosen) == 1) & (passed_over != 0))
        if not len(rows):
            examples.append(None)
            continue
        moves = (chosen | passed_over)[rows]
        row = rows[np.argmin(_difficulty(records[rows], moves, tip, trials.context.tables.wilds))]
        view = view_of_record(trials.context, records[row])
        examples.append(_example(view, tip, lowest(int(chosen[row])), int(passed_over[row])))
    return examples


def _decisions(trials: Races, tips: Tips) -> tuple[Array, Array]:
    """Views from the list's games, with the moves that it would choose from after each tip."""
    context, slots = trials.context, np.arange(_GAMES)
    me = Roster(context, [Strategy("tips", tips)]).players[0]
    seated = SeatedGames(Roster(context, [None, trials.compiled_rival]), _GAMES)
    lineups = (np.arange(context.players) != slots[:, None] % context.players).astype(np.int64)
    seated.seat(slots, trials.next_seed(), slots, lineups)
    seated.advance(slots)
    records, traces = [], []
    for _ in range(_DECISIONS_A_GAME):
        slots = slots[seated.stops[slots] == loop.WAITING]
        records.append(seated.views(slots).copy())
        traces.append(np.empty((len(slots), len(tips) + 1), np.int64))
        moves = np.empty(len(slots), np.int64)
        trace_tips(records[-1], context.tables, me, traces[-1], moves)
        seated.advance(slots, moves)
    joined = np.frombuffer(bytearray().join(map(bytes, records)), ViewRecord.dtype)
    return joined, np.concatenate(traces)


def _difficulty(records: Array, moves: Array, tip: Tip, wilds: int) -> Array:
    """A hand of about four, early in a game, with two cards to choose from, is easiest to read."""
    hand_sizes = records["sizes"][np.arange(len(records)), records["seat"]]
    is_play = records["phase"] == PLAY
    hides_a_suit = is_play & (moves & wilds != 0) & (CARD < tip.trait.about < DECLINING)
    shape = abs(hand_sizes - 4) + np.bitwise_count(moves) + 2 * (hand_sizes <= 2)
    return np.asarray(shape + records["turns"] / 8 + 8 * hides_a_suit + 4 * ~is_play)


def _example(view: View, tip: Tip, chosen: int, passed_over: int) -> Position:
    context, phase = view._context, view._get("phase")
    options = chosen, lowest(passed_over & CARDS or passed_over)
    good, bad = (context.move(phase, option) for option in options)
    marks = [Mark(context.name_of(phase, chosen), "yes", GOOD)]
    marks += [Mark(context.name_of(phase, options[1]), "no", BAD)]
    notes = [known_of_rivals(view), *view._owed_in_words()]
    values = [view.traits(move)[tip.trait.shown_by] for move in (good, bad)]
    notes += why(tip, view.rules, (str(good), str(bad)), values)
    return view._position(marks, notes)
