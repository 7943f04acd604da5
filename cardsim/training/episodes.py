"""Playing games with a network that explores, and recording what it did and what came of it."""

import math
from dataclasses import dataclass

import numpy as np

from cardsim.agents.features import OPTION, POSITION
from cardsim.agents.network import SCORE, THOUGHT, VALUE, consider, weigh
from cardsim.agents.table import Fixtures, Lineup, Table
from cardsim.batch import rewards_of
from cardsim.engine import loop
from cardsim.engine.bits import count, lowest, nth, rest
from cardsim.engine.choosing import pick, uniform
from cardsim.engine.jit import kernel
from cardsim.engine.players import Player
from cardsim.engine.records import Array, Record, scratch
from cardsim.engine.state import GIVE, OVER
from cardsim.engine.tables import Tables

LAMBDA = 0.7
"""How far a reward reaches back before the network's own values take over (GAE's lambda)."""
_MAX_ROWS = 1 << 20
_REWARD_SCALE = {"wins": 1.0, "points": 1 / 100, "drinks": 1 / 20}


class Step(Record):
    """One decision."""

    slot: int
    seat: int
    options: int
    """How many there were. Each has a row of features."""
    choice: int
    chance: float
    """Of that choice."""
    value: float
    """Of the position, as the network saw it."""
    banked: float
    """The reward that the seat already had."""
    target: float
    """The value in hindsight."""


@dataclass
class Episodes:
    steps: Array
    rows: Array
    """The features of each step's options, in the order of the steps."""


def collect(lineup: Lineup, learner: Player, fixtures: Fixtures, objective: str) -> Episodes:
    """Play games in which `learner` takes the seats that the lineup leaves open."""
    tables, slots = lineup.setting.tables, np.arange(len(fixtures))
    table = Table(lineup, len(slots))
    table.seat(slots, fixtures.seed, fixtures.deals, fixtures.lineups)
    table.advance(slots)
    rows, steps = np.empty((_MAX_ROWS, POSITION + OPTION), "f4"), Step.many(_MAX_ROWS // 2)
    used, scale = np.zeros(2, np.int64), _REWARD_SCALE[objective]
    worth = scale * (objective == "points"), -scale * (objective == "drinks")
    while len(slots := slots[table.stops[slots] == loop.WAITING]):
        answers = np.empty(len(slots), np.int64)
        if not _explore(table.states, slots, tables, learner, *worth, steps, rows, used, answers):
            break
        table.advance(slots, answers)
    finals = rewards_of(table.states, tables.players, objective).astype(float) * scale
    finals[table.public["phase"] != OVER] = np.nan  # The record filled up; their values stand in.
    _look_back(steps[: used[0]], finals)
    return Episodes(steps[: used[0]], rows[: used[1]])


@kernel
def _explore(
    states: Array,
    slots: Array,
    rules: Tables,
    me: Player,
    per_point: float,
    per_drink: float,
    steps: Array,
    rows: Array,
    used: Array,
    answers: Array,
) -> bool:
    """Draw each game's move from the softmax of the scores. False when the record is full."""
    thought = scratch(THOUGHT)
    for n in range(len(slots)):
        view = states[slots[n]].public
        if view.phase == GIVE:
            answers[n] = pick(view, view.legal)
            continue
        if used[1] + count(view.legal) > len(rows):
            return False
        consider(view, rules, me, thought)
        step, options = steps[used[0]], view.legal
        step.slot, step.seat, step.options = slots[n], view.seat, count(options)
        total = value = chosen = 0.0
        for place in range(step.options):
            weigh(view, rules, me, lowest(options), thought)
            options, row = rest(options), rows[used[1] + place]
            for column in range(POSITION):
                row[column] = thought.features.position[column]
            for column in range(OPTION):
                row[POSITION + column] = thought.features.option[column]
            odds = math.exp(min(max(float(thought.heads[SCORE]), -300.0), 300.0))
            total, value = total + odds, value + odds * thought.heads[VALUE]
            if uniform(view) * total < odds:  # One pass: keep each with its share so far.
                step.choice, chosen = place, odds
        step.chance, step.value = chosen / total, value / total
        step.banked = per_point * view.scores[view.seat] + per_drink * view.drinks[view.seat]
        answers[n] = nth(view.legal, step.choice)
        used[0] += 1
        used[1] += step.options
    return True


@kernel
def _look_back(steps: Array, outlook: Array) -> None:
    """Set each step's target to its lambda-return. `outlook` starts as each seat's final reward."""
    for n in range(len(steps) - 1, -1, -1):
        step = steps[n]
        total = outlook[step.slot, step.seat]
        step.target = step.value if math.isnan(total) else total - step.banked
        outlook[step.slot, step.seat] = (
            step.banked + LAMBDA * step.target + (1 - LAMBDA) * step.value
        )
