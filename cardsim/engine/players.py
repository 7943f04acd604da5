"""How the loop reaches an agent: by the address of a compiled function for each decision."""

from collections.abc import Callable
from typing import Any, TypeAlias

from cardsim.engine.native import jit, primitives
from cardsim.engine.native.records import Array, Record, array
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import OVER, ViewRecord

MAX_PARAMETERS = 32
MAX_WEIGHTS = 18432
MAX_HAND_MODEL = 16896
MAX_TIPS, TIP_FIELDS = 40, 20
OUTSIDE = 0
"""The address of a decision that is made outside the loop, which pauses for it."""


class Player(Record):
    """An agent as the loop sees it."""

    weights: Array = array("f4", MAX_WEIGHTS)
    """First, so that its rows start on lines of the cache."""
    code: Array = array("i8", OVER + 1)
    """An address for each phase."""
    preferred_cards: int
    """Set for an agent that plays a random card, from this set where it can; otherwise 0.

    The loop makes such a choice itself, which saves calling the agent.
    """
    parameters: Array = array("f8", MAX_PARAMETERS)
    patience: int
    scored_phases: int
    """The set of phases in which the network decides. See `Weights` for both."""
    about_rules: Array = array("f4", 16)
    tip_count: int
    may_decline: bool
    """One of the tips may ask for a draw or a pass."""
    tips: Array = array("i8", MAX_TIPS, TIP_FIELDS)
    hand_model: Array = array("f4", MAX_HAND_MODEL)


Policy: TypeAlias = Callable[[ViewRecord, RuleTables, Player], int]
POLICY_DTYPES = ViewRecord.dtype, RuleTables.dtype, Player.dtype

_uncompiled: dict[int, Policy] = {}


def address_of(policy: Any) -> int:
    """Compile a policy, and return its address. It is valid for as long as the policy lives."""
    if jit.ENABLED:
        return jit.address_of(policy, POLICY_DTYPES)
    _uncompiled[id(policy)] = policy
    return id(policy)


@jit.compiled_as(primitives.call)
def call(address: int, view: ViewRecord, rules: RuleTables, player: Player) -> int:
    return _uncompiled[address](view, rules, player)
