"""The `learned` agent's network, which gives each option a score and a value."""

from typing import Any, NamedTuple

import numpy as np

from cardsim.agents.builtin.network import catalogue, option_inputs, position_inputs
from cardsim.agents.builtin.network.catalogue import OPTION_GROUPS, POSITION_GROUPS, Facts
from cardsim.engine.decisions import BY_PHASE, usual_option
from cardsim.engine.dense import Shape, add_product, run_later_layers
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import inline, kernel, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, clear, fill_from, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, lowest, playable, rest
from cardsim.engine.state import PLAY, ViewRecord
from cardsim.support.errors import CardsimError, unknown, whole_number

POSITION_INPUTS = tuple(name for group in POSITION_GROUPS for name in group.names)
OPTION_INPUTS = tuple(name for group in OPTION_GROUPS for name in group.names)
INPUTS = POSITION_INPUTS + OPTION_INPUTS
NARROW, WIDE, SECOND = 64, 96, 32
"""The kernels have a first layer in two widths. A network is padded with zeros to fit one."""
SCORE, VALUE = range(2)
"""The heads: the option's log-odds of being chosen, and the reward to expect after it."""
_POSITION, _INPUTS = len(POSITION_INPUTS), len(INPUTS)


class Network(NamedTuple):
    """What a set of weights is for: some inputs of the catalogue, and the widths of two layers."""

    inputs: tuple[str, ...] = INPUTS
    first: int = WIDE
    second: int = SECOND

    def checked(self) -> "Network":
        for name in set(self.inputs) - set(INPUTS):
            raise unknown("input", name, INPUTS)
        if "bias" not in self.inputs or len(set(self.inputs)) < len(self.inputs):
            raise CardsimError("A network's inputs must have `bias` among them, and none twice.")
        first = whole_number("The first width", self.first, 1, WIDE)
        return Network(self.inputs, first, whole_number("The second", self.second, 1, SECOND))

    @property
    def shape(self) -> Shape:
        return Shape(len(self.inputs), self.first, self.second, 2)

    @property
    def columns(self) -> Array:
        """Where each of its inputs lies in the catalogue."""
        numbers = {name: number for number, name in enumerate(INPUTS)}
        return np.array([numbers[name] for name in self.inputs])

    def install(self, values: Array, player: Player, rules: RuleTables) -> None:
        player.is_wide = self.first > NARROW
        padded = Shape(_INPUTS, WIDE if player.is_wide else NARROW, SECOND, 2)
        player.weights[:] = 0
        own, net = self.shape.layers(values), padded.layers(player.weights[: padded.size])
        net.first[self.columns, : self.first] = own.first
        net.second_bias[: self.second], net.heads[: self.second] = own.second_bias, own.heads
        net.second[: self.first, : self.second] = own.second
        for phase, groups in catalogue.groups_for(self.inputs, rules, BY_PHASE).items():
            player.input_groups[phase] = groups
        is_used = np.isin(np.arange(_POSITION + 128), self.columns)
        player.position_inputs[:] = np.packbits(is_used[:128], bitorder="little").view("<i8")
        player.option_inputs[:] = np.packbits(is_used[_POSITION:], bitorder="little").view("<i8")
        player.about_rules[:] = position_inputs.about_rules(rules)


_OF_INPUTS = {
    "position": catalogue.record_of(POSITION_GROUPS),
    "option": catalogue.record_of(OPTION_GROUPS),
}
INPUT_ROW = Record.of(np.dtype(list(_OF_INPUTS.items())))
"""All the inputs for one option."""


class _Narrow(Record):
    from_position: Array = array("f4", NARROW)
    first: Array = array("f4", NARROW)


class _Wide(Record):
    from_position: Array = array("f4", WIDE)
    first: Array = array("f4", WIDE)


class Activations(Record):
    """The working space of one decision."""

    narrow: _Narrow
    wide: _Wide
    second: Array = array("f4", SECOND)
    facts: Facts
    inputs: Any = array(INPUT_ROW)
    heads: Array = array("f4", 2)


ACTIVATIONS = Activations.dtype
_describe_position = catalogue.describer(POSITION_GROUPS, 0)
_describe_option = catalogue.describer(OPTION_GROUPS, len(POSITION_GROUPS))


@noinline
def take_in_position(view: ViewRecord, rules: RuleTables, me: Player, net: Activations) -> None:
    """Take in the position, once for all of its options."""
    clear(net.inputs.position)
    fill_from(net.facts.about_rules, me.about_rules)
    position_inputs.survey(view, rules, net.facts)
    _describe_position(me.input_groups[view.phase], view, rules, net.facts, net.inputs.position)
    if me.is_wide:
        clear(net.wide)
        add_product(net.wide.from_position, net.inputs.position, me.weights, me.position_inputs)
    else:
        clear(net.narrow)
        add_product(net.narrow.from_position, net.inputs.position, me.weights, me.position_inputs)


@noinline
def evaluate_option(
    view: ViewRecord, rules: RuleTables, me: Player, option: int, net: Activations
) -> None:
    """Leave an option's score and value in `net.heads`."""
    clear(net.inputs.option)
    option_inputs.survey(view, rules, option, net.facts)
    _describe_option(me.input_groups[view.phase], view, rules, net.facts, net.inputs.option)
    if me.is_wide:
        _run_layers(net.wide, net, me)
    else:
        _run_layers(net.narrow, net, me)


@inline
def _run_layers(layer: _Narrow | _Wide, net: Activations, me: Player) -> None:
    width, weights = len(layer.first), me.weights
    fill_from(layer.first, layer.from_position)
    add_product(layer.first, net.inputs.option, weights[_POSITION * width :], me.option_inputs)
    run_later_layers(layer.first, net.second, net.heads, weights[_INPUTS * width :])


@inline
def is_scored(view: ViewRecord, me: Player) -> bool:
    """Whether the network makes this decision."""
    return contains(me.scored_phases, view.phase)


@inline
def options_for(view: ViewRecord, me: Player) -> int:
    """The set that it chooses from. Once its patience is over, it lays a card if it can."""
    is_impatient = view.turns > me.patience and view.phase == PLAY
    return playable(view) if is_impatient and playable(view) else view.legal


@noinline
def favourite(view: ViewRecord, rules: RuleTables, me: Player) -> tuple[int, float]:
    """The option with the best score, and its value."""
    if not is_scored(view, me):
        return usual_option(view, rules, view.legal), 0.0
    net = scratch(ACTIVATIONS)
    take_in_position(view, rules, me, net)
    options, best, highest, value = options_for(view, me), -1, 0.0, 0.0
    while options:
        option, options = lowest(options), rest(options)
        evaluate_option(view, rules, me, option, net)
        if best < 0 or net.heads[SCORE] > highest:
            best, highest, value = option, net.heads[SCORE], net.heads[VALUE]
    return best, value


@kernel_of("the network of the learned agents")
def best_option(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return favourite(view, rules, me)[0]


@kernel
def read_heads(views: Array, tables: Array, players: Array, heads: Array) -> None:
    """For Python: a row of heads for each legal option of the first view, from the lowest up."""
    view, me, net = views[0], players[0], scratch(ACTIVATIONS)
    take_in_position(view, tables[0], me, net)
    options, allowed = view.legal, options_for(view, me)
    for row in heads:
        option, options = lowest(options), rest(options)
        evaluate_option(view, tables[0], me, option, net)
        row[SCORE] = net.heads[SCORE] if contains(allowed, option) else -np.inf
        row[VALUE] = net.heads[VALUE]
