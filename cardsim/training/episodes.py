"""The games that training plays, with a network that explores its moves."""

import math
from dataclasses import dataclass

import numpy as np

from cardsim.agents.builtin.network.layers import (
    ACTIVATIONS,
    INPUT_ROW,
    SCORE,
    VALUE,
    Network,
    evaluate_option,
    is_scored,
    take_in_position,
)
from cardsim.agents.seating import Roster, Schedule, SeatedGames
from cardsim.engine import loop
from cardsim.engine.decisions import usual_option
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import kernel, kernel_of
from cardsim.engine.native.records import Array, Record, assign, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import players_in
from cardsim.engine.sets import count, lowest, nth, rest, uniform
from cardsim.engine.state import CAPPED, OVER
from cardsim.games.batch import rewards_of
from cardsim.rules.measures import PLACE, Measure

LAMBDA = 0.7
"""How far a reward reaches back before the network's own values take over (GAE's lambda)."""
FOR_A_CAPPED_GAME = -0.2
"""In wins. If stalling were no worse than losing, a seat that is behind would learn to stall."""
BATCHES = 8
"""The games of a table are recorded in so many batches, each for one step of descent."""
_MAX_ROWS = 1 << 16


class Step(Record):
    """One decision."""

    slot: int
    seat: int
    options: int
    """How many there were. Each has a row of inputs."""
    choice: int
    chance: float
    """Of that choice."""
    value: float
    """Of the position, as the network saw it."""
    banked: float
    """The reward that the seat already had."""
    stake: int
    """How much reward a value of 1 stands for."""
    target: float
    """The value in hindsight."""


@dataclass
class Episodes:
    steps: Array
    rows: Array
    """The inputs for each step's options, in the order of the steps."""


class Recorder:
    """Room for one table's episodes. It is used again, as fresh memory is slow to write to."""

    def __init__(self, network: Network) -> None:
        self.columns = network.columns
        self.rows = np.empty((BATCHES, _MAX_ROWS, len(self.columns)), "f4")
        self.steps = Step.many(BATCHES * _MAX_ROWS // 2).reshape(BATCHES, -1)


def collect(
    roster: Roster, learner: Player, recorder: Recorder, schedule: Schedule, objective: Measure
) -> list[Episodes]:
    """Play games in which `learner` takes the seats that the roster leaves open."""
    tables, slots = roster.context.tables, np.arange(len(schedule))
    table = SeatedGames(roster, len(slots))
    table.seat(slots, schedule.seed, schedule.deals, schedule.lineups)
    table.advance(slots)
    rows, steps, columns = recorder.rows, recorder.steps, recorder.columns
    used, scale, row = (
        np.zeros((BATCHES, 2), np.int64),
        objective.reward_scale,
        np.zeros(1, INPUT_ROW),
    )
    # What each seat has so far, and what one of that is worth. Wins come only at the end.
    so_far = table.public[objective.field or "scores"]
    worth = so_far, scale * objective.sign * bool(objective.field), objective is PLACE
    record = row, row.view("f4"), columns, steps, rows, used
    while len(slots := slots[table.stops[slots] == loop.WAITING]):
        answers = np.empty(len(slots), np.int64)
        if not _explore(table.states, slots, tables, learner, *worth, *record, answers):
            break
        table.advance(slots, answers)
    finals = rewards_of(table.states, tables.players, objective).astype(float) * scale
    if objective.is_rate:
        finals[table.states["outcome"] == CAPPED] = FOR_A_CAPPED_GAME
    elif objective is PLACE:
        finals += tables.players  # The rivals that it beat.
        is_in = table.public["sizes"][:, : tables.players] > 0
        finals[is_in & (table.states["capped_hands"][:, None] > 0)] = FOR_A_CAPPED_GAME
    finals[table.public["phase"] != OVER] = np.nan  # The record filled up; their values stand in.
    batches = [Episodes(steps[n, : used[n, 0]], rows[n, : used[n, 1]]) for n in range(BATCHES)]
    for batch in batches:
        _look_back(batch.steps, finals)
    return batches


@kernel_of("training")
def _explore(
    states: Array,
    slots: Array,
    rules: RuleTables,
    me: Player,
    so_far: Array,
    worth: float,
    for_places: bool,
    whole_row: Array,
    its_numbers: Array,
    columns: Array,
    all_steps: Array,
    all_rows: Array,
    all_used: Array,
    answers: Array,
) -> bool:
    """Draw each game's move from the softmax of the scores. False when the record is full.

    For places, a value is the share that the seat will beat of the rivals who are still in. So it
    means the same at a table of two as when two are left of six.
    """
    net = scratch(ACTIVATIONS)
    for n in range(len(slots)):
        view, batch = states[slots[n]].public, slots[n] % BATCHES
        steps, rows, used = all_steps[batch], all_rows[batch], all_used[batch]
        if not is_scored(view, me):
            answers[n] = usual_option(view, rules, view.legal)
            continue
        if used[1] + count(view.legal) > len(rows):
            return False
        take_in_position(view, rules, me, net)
        step, options = steps[used[0]], view.legal
        step.slot, step.seat, step.options = slots[n], view.seat, count(options)
        total = value = chosen = 0.0
        for index in range(step.options):
            evaluate_option(view, rules, me, lowest(options), net)
            options, row = rest(options), rows[used[1] + index]
            assign(whole_row[0], net.inputs)
            for column in range(len(columns)):
                row[column] = its_numbers[columns[column]]
            odds = math.exp(min(max(float(net.heads[SCORE]), -300.0), 300.0))
            total, value = total + odds, value + odds * net.heads[VALUE]
            if uniform(view) * total < odds:  # One pass: keep each with its share so far.
                step.choice, chosen = index, odds
        step.chance, step.value = chosen / total, value / total
        step.banked = worth * so_far[slots[n], view.seat]
        step.stake = players_in(view, rules) - 1 if for_places else 1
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
        step.target = step.value if math.isnan(total) else (total - step.banked) / step.stake
        by_hindsight, by_value = LAMBDA * step.stake, (1 - LAMBDA) * step.stake
        outlook[step.slot, step.seat] = (
            step.banked + by_hindsight * step.target + by_value * step.value
        )
