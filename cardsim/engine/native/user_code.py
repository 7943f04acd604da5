"""Compiling a function that a user wrote into one that the loop can call."""

import random
import re
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import types

from cardsim.engine.native.jit import ENABLED
from cardsim.engine.native.records import assign, scratch
from cardsim.engine.native.survey import Survey

_DIRECT = """
def policy(view, rules, me):
    {seeding}
    return np.int64(decide(view, rules{arguments}))
"""
_ON_COPIES = """
def policy(view, rules, me):
    {seeding}
    own_view, own_rules = scratch(VIEW), scratch(TABLES)
    assign(own_view, view)
    assign(own_rules, rules)
    move = np.int64(decide(own_view, own_rules{arguments}))
    view.rng = own_view.rng
    return move
"""
_SEEDING = {
    "numba_get_py_random_state": "random.seed(seed_of(view))",
    "numba_get_np_random_state": "np.random.seed(seed_of(view))",
}
"""How Numba's own global generators show in machine code, and what seeds each."""


def compile_policy(
    function: Callable[..., Any],
    arguments: str,
    dtypes: tuple[Any, ...],
    seed_of: Callable[[Any], int],
) -> tuple[Any, Survey]:
    """Wrap a user's function in one that takes the `dtypes` of a view, the rules and a player.

    The view is the live game's own, so a function that might change it is given copies. One that
    draws from a global generator has that seeded from the view.
    """
    function = getattr(function, "py_func", function)
    decide = numba.njit(boundscheck=True, forceinline=True, no_cfunc_wrapper=True)(function)

    def wrap(source: str, seeding: str = "") -> Any:
        names: dict[str, Any] = {"decide": decide, "np": np, "assign": assign, "scratch": scratch}
        names |= {"VIEW": dtypes[0], "TABLES": dtypes[1], "random": random, "seed_of": seed_of}
        exec(source.format(arguments=arguments, seeding=seeding), names)
        return numba.njit(no_cfunc_wrapper=True)(names["policy"])

    if not ENABLED:
        return wrap(_ON_COPIES), Survey((), only_reads=False)
    policy, survey = wrap(_DIRECT), Survey(tuple(map(numba.from_dtype, dtypes)))
    try:
        policy.compile(survey.records)
    finally:  # A wrong kind of result fails in the wrapper, with a message about the wrapper.
        for compiled in decide.overloads.values():
            if not isinstance(result := compiled.signature.return_type, types.Integer):
                raise TypeError(
                    f"{function.__name__} must always return a whole number, not {result}."
                )
    survey.read(decide)
    code = policy.inspect_llvm(survey.records)
    seeding = "; ".join(line for mark, line in _SEEDING.items() if mark in code)
    if seeding or not survey.only_reads:
        policy = wrap(_DIRECT if survey.only_reads else _ON_COPIES, seeding)
        policy.compile(survey.records)
    return policy, survey


def reason_for(error: Exception) -> str:
    """The part of Numba's message that is about the user's code."""
    if isinstance(error, KeyError):
        return f"the compiled view and rules have no field {error}. See the manual's list."
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(r"Record\(\w+\[type=.*;\s*(True|False)\)", "a record", text)
    text = re.sub(r"Failed in nopython mode pipeline.*\n", "", text)
    where = re.search(r'^File ".*\n(.+\n)*', text, re.MULTILINE)
    cause = " ".join(re.split(r"\n\n|There are \d+ cand", text.strip())[0].split())[:500]
    return f"{cause}\n{where[0].rstrip()}" if where else cause
