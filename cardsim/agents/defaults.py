"""The policies for the decisions that an agent doesn't make itself."""

from cardsim.engine.bits import lowest, only
from cardsim.engine.choosing import longest_suits, pick, playable, shortest_hands
from cardsim.engine.native.jit import kernel
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import ACCEPTS, CHALLENGE, GIVE, RULE, SUIT, SWAP, ViewRecord


@kernel
def any_option(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """Any playable card; or any option of another decision."""
    return pick(view, playable(view))


@kernel
def longest_suit(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return pick(view, longest_suits(view, rules, view.legal))


@kernel
def shortest_hand(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return pick(view, shortest_hands(view, view.legal))


@kernel
def accept(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return lowest(view.legal & only(ACCEPTS))  # Numba would give a constant a type of its own.


DEFAULTS = {
    SUIT: longest_suit,
    GIVE: any_option,
    RULE: any_option,
    SWAP: shortest_hand,
    CHALLENGE: accept,
}
