"""The `learned` agent's network, which gives each option a score and a value."""

from cardsim.agents.builtin.network import features, rule_features
from cardsim.agents.builtin.network.features import OPTION, POSITION, Features
from cardsim.engine.decisions import usual_option
from cardsim.engine.dense import Shape, add_product, run_later_layers
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, fill_from, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, lowest, playable, rest
from cardsim.engine.state import PLAY, ViewRecord

FIRST, SECOND = 96, 32
SHAPE = Shape(POSITION + OPTION, FIRST, SECOND, 2)
"""The position's first number is 1, for a bias."""
SIZE = SHAPE.size
SCORE, VALUE = range(2)
"""The heads: the option's log-odds of being chosen, and the reward to expect after it."""
_FOR_OPTION, _LATER_LAYERS = POSITION * FIRST, (POSITION + OPTION) * FIRST


class Activations(Record):
    """The working space of one decision."""

    from_position: Array = array("f4", FIRST)
    first: Array = array("f4", FIRST)
    second: Array = array("f4", SECOND)
    heads: Array = array("f4", 2)
    features: Features


ACTIVATIONS = Activations.dtype


@noinline
def take_in_position(view: ViewRecord, rules: RuleTables, me: Player, net: Activations) -> None:
    """Take in the position, once for all of its options."""
    features.describe_position(view, rules, net.features)
    rule_features.describe_position(view, rules, me.about_rules, net.features)
    for n in range(FIRST):
        net.from_position[n] = 0
    add_product(net.from_position, net.features.position, me.weights)


@noinline
def evaluate_option(
    view: ViewRecord, rules: RuleTables, me: Player, option: int, net: Activations
) -> None:
    """Leave an option's score and value in `net.heads`."""
    features.describe_option(view, rules, option, net.features)
    rule_features.describe_option(view, rules, option, net.features)
    fill_from(net.first, net.from_position)
    add_product(net.first, net.features.option, me.weights[_FOR_OPTION:])
    run_later_layers(net.first, net.second, net.heads, me.weights[_LATER_LAYERS:])


@inline
def is_scored(view: ViewRecord, me: Player) -> bool:
    """Whether the network makes this decision."""
    return contains(me.scored_phases, view.phase)


@noinline
def favourite(view: ViewRecord, rules: RuleTables, me: Player) -> tuple[int, float]:
    """The option with the best score, and its value."""
    if not is_scored(view, me):
        return usual_option(view, rules, view.legal), 0.0
    net = scratch(ACTIVATIONS)
    take_in_position(view, rules, me, net)
    options, best, highest, value = view.legal, -1, 0.0, 0.0
    if view.turns > me.patience and view.phase == PLAY and playable(view):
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
