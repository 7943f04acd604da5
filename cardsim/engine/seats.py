"""Who is still in, and who comes next. Seats leave only with `play_on` or `hand_limit`."""

from cardsim.engine.native.jit import inline
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, count, only, shortest_hands
from cardsim.engine.state import CHOSEN, FEWEST, NEXT, OTHERS, ViewRecord


@inline
def seats_out(view: ViewRecord, rules: RuleTables) -> int:
    """Asking the rules first lets the compiler drop all of this where no seat leaves."""
    return view.out if rules.seats_leave else 0


@inline
def players_in(view: ViewRecord, rules: RuleTables) -> int:
    """How many seats are in. One that is going out counts until its last card has acted."""
    return rules.players - count(seats_out(view, rules))


@inline
def others_in(view: ViewRecord, rules: RuleTables, seat: int) -> int:
    """The set of seats that are in, apart from this one."""
    return (only(rules.players) - 1) & ~seats_out(view, rules) & ~only(seat)


@inline
def partner_of(rules: RuleTables, seat: int) -> int:
    """The seat opposite. Without `partners` it is the seat itself."""
    if not rules.partners:
        return seat
    return seat + rules.sides if seat < rules.sides else seat - rules.sides


@inline
def side_of(rules: RuleTables, seat: int) -> int:
    """The set of a seat and its partner."""
    return only(seat) | only(partner_of(rules, seat))


@inline
def rivals_in(view: ViewRecord, rules: RuleTables, seat: int) -> int:
    """The set of seats that are in, and that this one plays against."""
    return others_in(view, rules, seat) & ~side_of(rules, seat)


@inline
def neighbour(view: ViewRecord, rules: RuleTables, seat: int, direction: int) -> int:
    """The nearest seat in a direction that is still in."""
    while True:
        seat += direction
        seat = 0 if seat == rules.players else seat
        seat = rules.players - 1 if seat < 0 else seat
        if not contains(seats_out(view, rules), seat):
            return seat


@inline
def seat_after(view: ViewRecord, rules: RuleTables, seat: int) -> int:
    """The seat that follows `seat` in the direction of play, of those that are still in."""
    return neighbour(view, rules, seat, view.direction)


@inline
def skipping_cards(view: ViewRecord, rules: RuleTables) -> int:
    """The set of cards that cost the next player their turn, with so many seats in."""
    return rules.skips_of_two if players_in(view, rules) == 2 else rules.skips


@inline
def victims(view: ViewRecord, rules: RuleTables, whom: int, direction: int, chosen: int) -> int:
    """The set of seats that the mover's card falls on. `whom` is one of VICTIMS."""
    if whom == OTHERS:
        return others_in(view, rules, view.seat)
    if whom == FEWEST:
        return shortest_hands(view, rivals_in(view, rules, view.seat))
    if whom == CHOSEN:
        return only(chosen) & others_in(view, rules, view.seat)
    return only(neighbour(view, rules, view.seat, direction if whom == NEXT else -direction))
