"""The `learned` agent's network, which gives each option a score and a value.

Two hidden layers of rectifiers. The sums run in a fixed order with no fused multiplication, so
every processor gives the same moves.
"""

import math

import numpy as np

from cardsim.agents.builtin.network.features import (
    OPTION,
    POSITION,
    Features,
    describe_option,
    describe_position,
)
from cardsim.engine.bits import lowest, rest
from cardsim.engine.choosing import pick, shortest_hands
from cardsim.engine.native import primitives
from cardsim.engine.native.jit import compiled_as, inline, kernel, routine
from cardsim.engine.native.records import Array, Record, array, scratch
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import ACCEPTS, CHALLENGE, PLAY, RULE, SUIT, SWAP, ViewRecord

FIRST, SECOND = 64, 32
LAYERS = {
    "first": (POSITION + OPTION, FIRST),  # The position's first number is 1, for a bias.
    "second_bias": (SECOND,),
    "second": (FIRST, SECOND),
    "heads": (SECOND, 2),
}
SCORE, VALUE = range(2)
"""The heads: the option's log-odds of being chosen, and the reward to expect after it."""

_SIZES = [math.prod(shape) for shape in LAYERS.values()]
_FIRST, _SECOND_BIAS, _SECOND, _HEADS, SIZE = (sum(_SIZES[:n]) for n in range(len(_SIZES) + 1))
_FOR_OPTION = _FIRST + POSITION * FIRST


def layers(weights: Array) -> dict[str, Array]:
    """Each layer, as a view into one flat array of weights."""
    parts = np.split(weights, np.cumsum(_SIZES)[:-1])
    return {name: part.reshape(LAYERS[name]) for name, part in zip(LAYERS, parts, strict=True)}


class Activations(Record):
    """The working space of one decision."""

    from_position: Array = array("f4", FIRST)
    first: Array = array("f4", FIRST)
    second: Array = array("f4", SECOND)
    heads: Array = array("f4", 2)
    features: Features


ACTIVATIONS = Activations.dtype


@compiled_as(primitives.dense)
def _add_product(totals: Array, inputs: Array, weights: Array) -> None:
    """Add `inputs` times the matrix at the start of `weights`, row by row."""
    for row, factor in enumerate(inputs):
        totals += factor * weights[row * len(totals) : (row + 1) * len(totals)]


@inline
def _rectify(values: Array) -> None:
    for n in range(len(values)):
        values[n] = values[n] if values[n] > 0 else 0


@routine
def take_in_position(view: ViewRecord, rules: RuleTables, me: Player, net: Activations) -> None:
    """Take in the position, once for all of its options."""
    describe_position(view, rules, net.features)
    for n in range(FIRST):
        net.from_position[n] = 0
    _add_product(net.from_position, net.features.position, me.weights[_FIRST:])


@routine
def evaluate_option(
    view: ViewRecord, rules: RuleTables, me: Player, option: int, net: Activations
) -> None:
    """Leave an option's score and value in `net.heads`."""
    describe_option(view, rules, option, net.features)
    for n in range(FIRST):
        net.first[n] = net.from_position[n]
    _add_product(net.first, net.features.option, me.weights[_FOR_OPTION:])
    _rectify(net.first)
    for n in range(SECOND):
        net.second[n] = me.weights[_SECOND_BIAS + n]
    _add_product(net.second, net.first, me.weights[_SECOND:])
    _rectify(net.second)
    net.heads[SCORE] = net.heads[VALUE] = 0
    _add_product(net.heads, net.second, me.weights[_HEADS:])


@inline
def is_scored(view: ViewRecord) -> bool:
    """Whether the network makes this decision."""
    return view.phase == PLAY or view.phase == SUIT or view.phase == RULE


@inline
def default_option(view: ViewRecord) -> int:
    """For any other decision, what agents do by default. Whoever gets a drink, it isn't me."""
    if view.phase == CHALLENGE:
        return ACCEPTS
    return pick(view, shortest_hands(view, view.legal) if view.phase == SWAP else view.legal)


@routine
def favourite(view: ViewRecord, rules: RuleTables, me: Player) -> tuple[int, float]:
    """The option with the best score, and its value."""
    if not is_scored(view):
        return default_option(view), 0.0
    net = scratch(ACTIVATIONS)
    take_in_position(view, rules, me, net)
    options, best, highest, value = view.legal, -1, 0.0, 0.0
    while options:
        option, options = lowest(options), rest(options)
        evaluate_option(view, rules, me, option, net)
        if best < 0 or net.heads[SCORE] > highest:
            best, highest, value = option, net.heads[SCORE], net.heads[VALUE]
    return best, value


@kernel
def best_option(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return favourite(view, rules, me)[0]
