"""How the loop reaches an agent: by the address of a compiled function for each decision."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba

from cardsim.engine import primitives
from cardsim.engine.jit import ENABLED, compiled_as
from cardsim.engine.records import Array, Record, array
from cardsim.engine.state import OVER, View
from cardsim.engine.tables import Tables

MAX_PARAMETERS = 32
MAX_WEIGHTS = 8192
OUTSIDE = 0
"""The address of a decision that is made outside the loop, which pauses for it."""


class Player(Record):
    """An agent as the loop sees it."""

    code: Array = array("i8", OVER + 1)
    """An address for each phase."""
    habit: int
    """If not 0, its code for PLAY comes down to a random card, from this set where it can.

    The loop then does that in place, and saves the call.
    """
    parameters: Array = array("f8", MAX_PARAMETERS)
    weights: Array = array("f4", MAX_WEIGHTS)


Policy: TypeAlias = Callable[[View, Tables, Player], int]
POLICY_TYPES = tuple(numba.from_dtype(kind.dtype) for kind in (View, Tables, Player))

_uncompiled: dict[int, Policy] = {}


def address_of(policy: Any) -> int:
    """Compile a policy, and return its address. It is valid for as long as the policy lives."""
    if not ENABLED:
        _uncompiled[id(policy)] = policy
        return id(policy)
    if POLICY_TYPES not in policy.overloads:
        policy.compile(POLICY_TYPES)
    compiled = policy.overloads[POLICY_TYPES]
    if compiled.signature.return_type != numba.int64:
        raise TypeError(f"a policy returns an int64, not {compiled.signature.return_type}")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@compiled_as(primitives.call)
def call(address: int, view: View, rules: Tables, player: Player) -> int:
    return _uncompiled[address](view, rules, player)
