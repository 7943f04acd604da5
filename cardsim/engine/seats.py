"""Who is still in, and who comes next. Only with `play_on` does a seat ever leave."""

from cardsim.engine.native.jit import inline
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, count, only
from cardsim.engine.state import ViewRecord


@inline
def seats_out(view: ViewRecord, rules: RuleTables) -> int:
    """Asking the rules first lets the compiler drop all of this where nobody plays on."""
    return view.out if rules.play_on else 0


@inline
def players_in(view: ViewRecord, rules: RuleTables) -> int:
    """How many seats are in. One that is going out counts until its last card has acted."""
    return rules.players - count(seats_out(view, rules))


@inline
def others_in(view: ViewRecord, rules: RuleTables, seat: int) -> int:
    """The set of seats that are in, apart from this one."""
    return (only(rules.players) - 1) & ~seats_out(view, rules) & ~only(seat)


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
