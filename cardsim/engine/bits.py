"""Sets of small numbers (cards, suits, seats) as the bits of one int64."""

from cardsim.engine.native import primitives, vectors
from cardsim.engine.native.jit import ENABLED, compiled_as, inline
from cardsim.engine.native.records import Array


@inline
def only(member: int) -> int:
    """The set of one member."""
    return 1 << member


@inline
def contains(members: int, member: int) -> bool:
    """Whether a set has this member."""
    return members >> member & 1 != 0


@compiled_as(primitives.select)
def choose(members: int, if_any: int, if_none: int) -> int:
    """One number or the other, by whether a set has members, and without a branch."""
    return if_any if members else if_none


@compiled_as(primitives.assume)
def assume(fact: int) -> int:
    """Tell the compiler something that is sure to hold. With the JIT off, it is checked."""
    assert fact
    return fact


@compiled_as(primitives.population)
def count(members: int) -> int:
    """How many members a set has."""
    return int(members).bit_count()


@compiled_as(primitives.trailing_zeros)
def lowest(members: int) -> int:
    """The lowest member of a set that isn't empty."""
    return int(members & -members).bit_length() - 1


@compiled_as(vectors.sum_of_bytes)
def total(counts: Array, members: int) -> int:
    """The sum of a set's entries in an array of 64 bytes."""
    return sum(int(counts[n]) for n in range(64) if members >> n & 1)


@compiled_as(vectors.sum_of_rest)
def total_left(counts: Array, taken: Array, also_taken: Array, members: int) -> int:
    """The same for what two other arrays leave of it."""
    return total(counts - taken - also_taken, members)


@inline
def rest(members: int) -> int:
    """A set without its lowest member."""
    return members & (members - 1)


@inline
def nth_by_stepping(members: int, n: int) -> int:
    """The member with `n` lower ones."""
    for _ in range(n):
        members = rest(members)
    return lowest(members)


@inline
def nth_by_deposit(members: int, n: int) -> int:
    """The same, in two instructions where the processor has `pdep`."""
    return lowest(_deposit(only(n), members))


@compiled_as(primitives.deposit)
def _deposit(bits: int, mask: int) -> int:
    """Spread the low bits of `bits` over the members of `mask`."""
    return sum(only(nth_by_stepping(mask, n)) for n in range(count(mask)) if contains(bits, n))


nth = nth_by_deposit if ENABLED and primitives.has_fast_deposit() else nth_by_stepping
