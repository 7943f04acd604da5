"""The policies for the decisions that an agent doesn't make itself."""

from cardsim.engine.choosing import longest_suits, pick, playable
from cardsim.engine.native.jit import kernel
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import ViewRecord


@kernel
def any_option(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """Any playable card; or any suit, seat or rule."""
    return pick(view, playable(view))


@kernel
def longest_suit(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return pick(view, longest_suits(view, rules))
