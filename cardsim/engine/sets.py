"""Sets of small numbers (cards, suits, seats) as the bits of one int64, and choices among them."""

from cardsim.engine import rng
from cardsim.engine.native import intrinsics
from cardsim.engine.native.jit import ENABLED, compiled_as, inline
from cardsim.engine.native.records import Array, widen
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CARDS, CLUES, ViewRecord
from cardsim.rules.cards import MAX_CARDS, MAX_SEATS


@inline
def only(member: int) -> int:
    """The set of one member."""
    return 1 << member


@inline
def contains(members: int, member: int) -> bool:
    """Whether a set has this member."""
    return members >> member & 1 != 0


@compiled_as(intrinsics.select)
def choose(members: int, if_any: int, if_none: int) -> int:
    """One number or the other, by whether a set has members, and without a branch."""
    return if_any if members else if_none


@compiled_as(intrinsics.assume)
def assume(fact: int) -> int:
    """Tell the compiler something that is sure to hold. With the JIT off, it is checked."""
    assert fact
    return fact


@compiled_as(intrinsics.population)
def count(members: int) -> int:
    """How many members a set has."""
    return int(members).bit_count()


@compiled_as(intrinsics.trailing_zeros)
def lowest(members: int) -> int:
    """The lowest member of a set that isn't empty."""
    return int(members & -members).bit_length() - 1


@compiled_as(intrinsics.sum_of_bytes)
def total(counts: Array, members: int) -> int:
    """The sum of a set's entries in an array of 64 bytes."""
    return sum(int(counts[n]) for n in range(64) if members >> n & 1)


@compiled_as(intrinsics.sum_of_rest)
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


@compiled_as(intrinsics.deposit)
def _deposit(bits: int, mask: int) -> int:
    """Spread the low bits of `bits` over the members of `mask`."""
    return sum(only(nth_by_stepping(mask, n)) for n in range(count(mask)) if contains(bits, n))


nth = nth_by_deposit if ENABLED and intrinsics.has_fast_deposit() else nth_by_stepping


@inline
def below(view: ViewRecord, n: int) -> int:
    """A random whole number from 0 to n - 1, from the seat's own stream."""
    view.rng = rng.step(view.rng)
    return rng.below(view.rng, n)


@inline
def uniform(view: ViewRecord) -> float:
    """A random number from 0 up to 1, from the seat's own stream."""
    view.rng = rng.step(view.rng)
    return rng.uniform(view.rng)


@inline
def pick(view: ViewRecord, members: int) -> int:
    """A random member of a set that isn't empty."""
    return nth(members, below(view, count(members)))


@inline
def playable(view: ViewRecord) -> int:
    """The set of cards that may be played now."""
    return view.legal & CARDS


@inline
def held(view: ViewRecord, rules: RuleTables, cards: int) -> int:
    """How many cards of a set the hand holds, copies counted."""
    return count(cards & view.hand) if rules.unique else total(view.copies, cards)


@inline
def longest_suits(view: ViewRecord, rules: RuleTables, suits: int) -> int:
    """Those of a set of suits of which the hand holds most cards that aren't wild."""
    best, most = 0, -1
    for suit in range(4):
        length = held(view, rules, rules.suits[suit]) if suits & only(suit) else -1
        best = (0 if length > most else best) | (only(suit) if length >= most else 0)
        most = max(most, length)
    return best


@inline
def shortest_hands(view: ViewRecord, seats: int) -> int:
    """Those of a set of seats that hold fewest cards."""
    best, fewest = 0, MAX_CARDS
    while seats:
        seat, seats = lowest(seats), rest(seats)
        best = (0 if view.sizes[seat] < fewest else best) | (
            only(seat) if view.sizes[seat] <= fewest else 0
        )
        fewest = min(fewest, view.sizes[seat])
    return best


@inline
def unseen(view: ViewRecord, rules: RuleTables, cards: int) -> int:
    """How many cards of a set are in the stock or in other hands, copies counted."""
    return total_left(rules.copies, view.copies, view.discards, cards) - contains(cards, view.top)


@inline
def known_outside(view: ViewRecord, seat: int, cards: int) -> int:
    """How many of a seat's cards are sure to lie outside a set, by the play so far."""
    if not 0 <= seat < MAX_SEATS:
        raise IndexError("known_outside: there is no such seat")
    known = 0
    for i in range(CLUES):
        if view.clue_cards[seat, i] & cards == cards:
            known = max(known, widen(view.clue_sizes[seat, i]))
    return known


@inline
def decision_seed(view: ViewRecord) -> int:
    """A 32-bit seed that is this decision's own. The seat's stream doesn't move."""
    key = rng.derive(rng.derive(view.rng, view.turns), view.phase)
    key = rng.derive(rng.derive(key, view.legal), view.sizes[view.seat])
    return rng.derive(key, view.gifts) & 0xFFFFFFFF


@inline
def cards_of_face(face: int) -> int:
    """The set of the four cards of a face that comes in suits."""
    return 0b1111 << 4 * face


@inline
def faces_held_most(view: ViewRecord, rules: RuleTables, faces: int) -> int:
    """Those of a set of faces of which the hand holds most cards."""
    best, most = 0, -1
    while faces:
        face, faces = lowest(faces), rest(faces)
        cards = held(view, rules, cards_of_face(face))
        best = (0 if cards > most else best) | (only(face) if cards >= most else 0)
        most = max(most, cards)
    return best
