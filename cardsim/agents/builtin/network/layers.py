"""The `learned` agent's network, which gives each option a score and a value.

Two hidden layers of rectifiers. The sums run in a fixed order with no fused multiplication, so
every processor gives the same moves. A network of format 1 is the special case in which the further
features and the last units of the first layer have no weight.
"""

import math

import numpy as np

from cardsim.agents.builtin.network import features, rule_features
from cardsim.agents.builtin.network.features import OPTION, OPTION_1, POSITION, POSITION_1, Features
from cardsim.engine.bits import lowest, rest
from cardsim.engine.choosing import pick, playable, shortest_hands
from cardsim.engine.dense import add_product, rectify
from cardsim.engine.native.jit import inline, kernel_of, routine
from cardsim.engine.native.records import Array, Record, array, fill_from, scratch
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import ACCEPTS, CHALLENGE, GIVE, PLAY, SWAP, ViewRecord

FIRST, SECOND = 96, 32
FIRST_1 = 64
LAYERS = {
    "first": (POSITION + OPTION, FIRST),  # The position's first number is 1, for a bias.
    "second_bias": (SECOND,),
    "second": (FIRST, SECOND),
    "heads": (SECOND, 2),
}
SCORE, VALUE = range(2)
"""The heads: the option's log-odds of being chosen, and the reward to expect after it."""
_PATIENCE = 200
"""After so many turns it lays a card whenever it can. Training cuts such games short, so it has
learned nothing of them, and two of its kind could go on drawing for ever."""

_SIZES = [math.prod(shape) for shape in LAYERS.values()]
_FIRST, _SECOND_BIAS, _SECOND, _HEADS, SIZE = (sum(_SIZES[:n]) for n in range(len(_SIZES) + 1))
_FOR_OPTION = _FIRST + POSITION * FIRST


def layers(weights: Array) -> dict[str, Array]:
    """Each layer, as a view into one flat array of weights."""
    parts = np.split(weights, np.cumsum(_SIZES)[:-1])
    return {name: part.reshape(LAYERS[name]) for name, part in zip(LAYERS, parts, strict=True)}


def _positions_of_format_1() -> Array:
    positions = layers(np.arange(SIZE))
    rows = [*range(POSITION_1), *range(POSITION, POSITION + OPTION_1)]
    positions |= {
        "first": positions["first"][rows, :FIRST_1],
        "second": positions["second"][:FIRST_1],
    }
    return np.concatenate([part.ravel() for part in positions.values()])


POSITIONS = {1: _positions_of_format_1(), 2: np.arange(SIZE)}
"""For each format, where its weights go in the network."""


def in_full(values: Array, version: int) -> Array:
    """Weights of any format, along the last axis, as those of the whole network."""
    full = np.zeros((*values.shape[:-1], SIZE), "f4")
    full[..., POSITIONS[version]] = values
    return full


def install(player: Player, rules: RuleTables, values: Array, version: int) -> None:
    player.weights[:SIZE], player.weights_format = in_full(values, version), version
    player.about_rules[:] = rule_features.about_rules(rules)


class Activations(Record):
    """The working space of one decision."""

    from_position: Array = array("f4", FIRST)
    first: Array = array("f4", FIRST)
    second: Array = array("f4", SECOND)
    heads: Array = array("f4", 2)
    features: Features


ACTIVATIONS = Activations.dtype


@routine
def take_in_position(view: ViewRecord, rules: RuleTables, me: Player, net: Activations) -> None:
    """Take in the position, once for all of its options."""
    features.describe_position(view, rules, net.features)
    for n in range(FIRST):
        net.from_position[n] = 0
    inputs, weights = net.features.position, me.weights[_FIRST:]
    if me.weights_format > 1:
        rule_features.describe_position(view, rules, me.about_rules, net.features)
        add_product(net.from_position, inputs, weights, POSITION, FIRST)
    else:
        add_product(net.from_position, inputs, weights, POSITION_1, FIRST_1)


@routine
def evaluate_option(
    view: ViewRecord, rules: RuleTables, me: Player, option: int, net: Activations
) -> None:
    """Leave an option's score and value in `net.heads`."""
    features.describe_option(view, rules, option, net.features)
    if me.weights_format > 1:
        rule_features.describe_option(view, rules, option, net.features)
        _run_layers(me, net, OPTION, FIRST)
    else:
        _run_layers(me, net, OPTION_1, FIRST_1)


@inline
def _run_layers(me: Player, net: Activations, inputs: int, units: int) -> None:
    fill_from(net.first, net.from_position)
    add_product(net.first, net.features.option, me.weights[_FOR_OPTION:], inputs, units)
    rectify(net.first)
    fill_from(net.second, me.weights[_SECOND_BIAS:])
    add_product(net.second, net.first, me.weights[_SECOND:], units, SECOND)
    rectify(net.second)
    net.heads[SCORE] = net.heads[VALUE] = 0
    add_product(net.heads, net.second, me.weights[_HEADS:], SECOND, 2)


@inline
def is_scored(view: ViewRecord, me: Player) -> bool:
    """Whether the network makes this decision."""
    is_added = view.phase == SWAP or view.phase == CHALLENGE
    return view.phase != GIVE and (me.weights_format > 1 or not is_added)


@inline
def default_option(view: ViewRecord) -> int:
    """For any other decision, what agents do by default. Whoever gets a drink, it isn't me."""
    if view.phase == CHALLENGE:
        return ACCEPTS
    return pick(view, shortest_hands(view, view.legal) if view.phase == SWAP else view.legal)


@routine
def favourite(view: ViewRecord, rules: RuleTables, me: Player) -> tuple[int, float]:
    """The option with the best score, and its value."""
    if not is_scored(view, me):
        return default_option(view), 0.0
    net = scratch(ACTIVATIONS)
    take_in_position(view, rules, me, net)
    options, best, highest, value = view.legal, -1, 0.0, 0.0
    if view.turns > _PATIENCE and me.weights_format > 1 and view.phase == PLAY and playable(view):
        options = playable(view)
    while options:
        option, options = lowest(options), rest(options)
        evaluate_option(view, rules, me, option, net)
        if best < 0 or net.heads[SCORE] > highest:
            best, highest, value = option, net.heads[SCORE], net.heads[VALUE]
    return best, value


@kernel_of("the network of the learned agents")
def best_option(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return favourite(view, rules, me)[0]
