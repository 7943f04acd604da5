"""The `search` agent: it tries its options in imagined games that the network plays on."""

import math

from cardsim.agents.builtin.network.layers import favourite, is_scored
from cardsim.engine import rng
from cardsim.engine.imagining.hand_model import EVERYONE, weigh_choices
from cardsim.engine.imagining.hidden_hands import GUESS, gather_facts
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.loop import Player, play_to_a_choice
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, assign, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import players_in
from cardsim.engine.sets import below, contains, count, lowest, only, rest
from cardsim.engine.state import DRAW, OVER, PLAY, RULE, WIDTH, State, ViewRecord

DEFAULTS = {
    "simulations": 3000,  # For one decision, over all of its options.
    "depth": 4,  # Decisions of my own in a simulation, before the network's value stands in.
    "caution": 0.5,  # Standard errors by which an option must beat the network's choice.
}
SIMULATIONS, DEPTH, CAUTION = range(len(DEFAULTS))
MAX_SIMULATIONS = 1_000_000

_STATE = State.dtype
_ROUND = 32
"""Imagined games between looks at which options can be dropped."""


class Gains(Record):
    """For each option, the sum of its gains over the network's choice, and of their squares."""

    gains: Array = array("f8", WIDTH)
    squares: Array = array("f8", WIDTH)


_GAINS = Gains.dtype


@noinline
def play_out(world: State, rules: RuleTables, me: Player, option: int, depth: int) -> float:
    """Make a move in a copy of a world, let the network play every seat, and say how I fare.

    That is my chance to win or, with `play_on`, the share of the rivals now in that I will beat.
    """
    state = scratch(_STATE)
    assign(state, world)
    view, seat = state.public, world.public.seat
    rivals = players_in(view, rules) - 1
    while True:
        play_to_a_choice(state, rules, option)
        if view.places[seat]:
            return float((rules.players - view.places[seat]) / rivals)
        if view.phase == OVER or contains(view.knocked_out, seat):
            return 1.0 if contains(state.winners, seat) else 0.0
        option, value = favourite(view, rules, me)
        state.streams[view.seat] = view.rng
        if view.seat == seat and view.phase == PLAY:
            depth -= 1
            if depth <= 0:
                return min(max(value, 0.0), 1.0) * ((players_in(view, rules) - 1) / rivals)


@inline
def _gain(sums: Gains, option: int, worlds: int, errors: float) -> float:
    """An option's mean gain, plus so many of its standard errors."""
    mean = sums.gains[option] / worlds
    variance = max(sums.squares[option] / worlds - mean * mean, 0.0) + 0.25 / worlds
    return float(mean + errors * math.sqrt(variance / worlds))


@kernel_of("the agent search")
def best_by_search(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """The network's choice, unless another option does clearly better in the same worlds."""
    usual = favourite(view, rules, me)[0]
    if view.phase == RULE or not is_scored(view, me):
        return usual
    rivals = view.legal & ~only(usual)
    if view.phase == PLAY:
        # A draw uses up the depth in fewer turns, and the network's earlier values are rosier.
        rivals &= ~only(DRAW)
        if not rivals:
            return usual
    world, guess, sums = scratch(_STATE), scratch(GUESS), scratch(_GAINS)
    gather_facts(view, rules, guess)
    weigh_choices(view, rules, me.hand_model, EVERYONE, guess)
    for option in range(WIDTH):
        sums.gains[option] = sums.squares[option] = 0
    key = below(view, 1 << 62)
    budget, depth, worlds = int(me.parameters[SIMULATIONS]), int(me.parameters[DEPTH]), 0
    while rivals and budget > count(rivals):
        imagine(world, view, rules, guess, rng.derive(key, worlds))
        baseline = play_out(world, rules, me, usual, depth)
        budget, worlds, options = budget - 1 - count(rivals), worlds + 1, rivals
        while options:
            option, options = lowest(options), rest(options)
            gain = play_out(world, rules, me, option, depth) - baseline
            sums.gains[option] += gain
            sums.squares[option] += gain * gain
            if worlds % _ROUND == 0 and _gain(sums, option, worlds, 1.5) < 0:
                rivals &= ~only(option)
    best, highest = usual, 0.0
    while rivals and worlds:
        option, rivals = lowest(rivals), rest(rivals)
        gain = _gain(sums, option, worlds, -me.parameters[CAUTION])
        if gain > highest:
            best, highest = option, gain
    return best
