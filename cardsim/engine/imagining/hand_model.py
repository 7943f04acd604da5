"""A small network that says how much more likely a rival's choices make each of its hands.

It has learned from the games of `learned`; see `training.hand_model`. Its odds are bounded, so a
rival who plays otherwise never has its true hand ruled out.
"""

import functools
from pathlib import Path

import numpy as np

from cardsim.engine.bits import contains, only
from cardsim.engine.dense import Shape, add_product, run_later_layers
from cardsim.engine.imagining.evidence import INPUTS, SUBJECTS, cards_of, describe, has_evidence
from cardsim.engine.imagining.guess import COUNTS, Guess, gather_facts
from cardsim.engine.native.jit import inline, kernel_of, routine
from cardsim.engine.native.records import Array, Record, array, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import WIDTH, ViewRecord
from cardsim.support.files import read_json

FORMAT = 1
PATH = Path(__file__).with_name("hand_model.json")
FIRST, SECOND, HEADS = 48, 32, 1 + COUNTS
"""The heads are log-odds: for each copy of a card, and then for each count of a group."""
SHAPE = Shape(INPUTS, FIRST, SECOND, HEADS)
LIMIT = 5.0
"""No head goes further from zero."""
EVERYONE = -1
"""The set of all seats."""


class _Activations(Record):
    inputs: Array = array("f4", INPUTS)
    first: Array = array("f4", FIRST)
    second: Array = array("f4", SECOND)
    heads: Array = array("f4", HEADS)


_ACTIVATIONS = _Activations.dtype


@functools.cache
def shipped() -> Array:
    return np.array(read_json(PATH, "a model of hands", FORMAT, 1 << 20)["weights"], "f4")


def guess_from(view: ViewRecord, rules: RuleTables, weighed: int) -> Guess:
    """The facts of a view, with odds for this set of seats."""
    guess = Guess.one()
    _gather_facts(view, rules, guess)
    if weighed:
        _weigh_choices(view, rules, shipped(), weighed, guess)
    return guess


@kernel_of("the imagining of hands")
def _gather_facts(view: ViewRecord, rules: RuleTables, guess: Guess) -> None:
    gather_facts(view, rules, guess)


@kernel_of("the model of hands")
def _weigh_choices(
    view: ViewRecord, rules: RuleTables, weights: Array, seats: int, guess: Guess
) -> None:
    weigh_choices(view, rules, weights, seats, guess)


@routine
def weigh_choices(
    view: ViewRecord, rules: RuleTables, weights: Array, seats: int, guess: Guess
) -> None:
    """Add odds for these seats to the facts."""
    net = scratch(_ACTIVATIONS)
    for seat in range(rules.players):
        if seat == view.seat or not contains(seats, seat) or not has_evidence(view, rules, seat):
            continue
        guess.weighed |= only(seat)
        for subject in range(SUBJECTS):
            cards = cards_of(view, rules, seat, subject)
            for n in range(HEADS):
                net.heads[n] = 0
            if cards:
                describe(view, rules, seat, subject, net.inputs)
                for n in range(FIRST):
                    net.first[n] = 0
                add_product(net.first, net.inputs, weights)
                run_later_layers(net.first, net.second, net.heads, weights[INPUTS * FIRST :])
            if subject < WIDTH:
                guess.card_odds[seat, subject] = _odds(net.heads[0])
            else:
                guess.groups[seat, subject - WIDTH] = cards
                for n in range(COUNTS):
                    guess.count_odds[seat, subject - WIDTH, n] = _odds(net.heads[1 + n])


@inline
def _odds(log_odds: float) -> float:
    """The exponential, by squaring: libraries of mathematics differ in their last digit."""
    odds = 1 + min(max(np.float64(log_odds), -LIMIT), LIMIT) / 4096
    for _ in range(12):
        odds *= odds
    return float(odds)
