"""What a move leads to, as its player can foresee it.

`heuristic`, the traits and so also tips and reviews read this, and not the cards' effects.
"""

from cardsim.engine.legal import sequels
from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import Record
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import neighbour, players_in, rivals_in, side_of, skipping_cards, victims
from cardsim.engine.sets import (
    cards_of_face,
    contains,
    count,
    faces_held_most,
    held,
    lowest,
    only,
    rest,
    shortest_hands,
)
from cardsim.engine.state import (
    CHOSEN,
    DEMAND,
    DRAW,
    EFFECT,
    NEXT,
    NO_CARD,
    NO_SUIT,
    PLAY,
    SUIT,
    SWAP,
    ViewRecord,
)


class Outcome(Record):
    option: int
    card: int
    """The card that is laid, or that is on top and being given its suit; else NO_CARD."""
    laid: int
    """The same as a set, which may be empty."""
    spent: int
    """The set of the card that has yet to leave the hand."""
    swept: int
    """The set of further cards that go with it, with all their copies."""
    hand: int
    """The set of cards that are left."""
    suit: int
    in_suit: int
    """The set of cards of that suit, wilds aside."""
    fits: int
    """The set of cards that could follow, wilds aside."""
    demand: int
    """The set of cards of the face that will be demanded. A card demands the one held most."""


OUTCOME = Outcome.dtype


@inline
def stand_still(view: ViewRecord, out: Outcome) -> None:
    """Fill in the cards of an outcome in which none has moved."""
    out.card, out.laid, out.spent, out.swept, out.hand = NO_CARD, 0, 0, 0, view.hand


@inline
def foresee(view: ViewRecord, rules: RuleTables, option: int, suit: int, out: Outcome) -> None:
    """Fill in the outcome of an option of this decision. `suit` is the one that a wild names."""
    stand_still(view, out)
    out.option = option
    out.suit, face = view.suit, view.face
    if view.phase == SUIT:
        out.card, out.laid, out.suit = view.top, only(view.top), option
    elif view.phase == PLAY and option < DRAW:
        out.card, out.laid, out.spent = option, only(option), only(option)
        out.hand &= ~only(option) if view.copies[option] == 1 else -1
        if contains(rules.discards_suit, option):
            out.swept = rules.suits[rules.suit[option]]
            out.hand &= ~out.swept
        if contains(rules.wilds, option):
            out.suit, face = suit, face if rules.wild_keeps_rank else 0
        else:
            out.suit, face = rules.suit[option], rules.face[option]
    out.in_suit = 0 if out.suit == NO_SUIT else rules.suits[out.suit]
    barred = rules.barred_on[view.top if out.card == NO_CARD else out.card]
    out.demand = _demand_after(view, rules, out) if rules.demands else 0
    fitting = out.demand | rules.demands if out.demand else out.in_suit | face
    out.fits = fitting & ~rules.wilds & ~barred


@noinline
def _demand_after(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    if view.phase == DEMAND:
        return cards_of_face(move.option)
    if move.spent & rules.demands:
        return cards_of_face(lowest(faces_held_most(view, rules, rules.ordinary_faces)))
    return 0 if view.demanded_by == view.seat else view.demand


@inline
def remaining(view: ViewRecord, rules: RuleTables, move: Outcome, cards: int) -> int:
    """How many cards of a set are left in the hand, copies counted."""
    cards &= ~move.swept
    return held(view, rules, cards) - (move.spent & cards != 0)


@inline
def cards_left(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    if move.swept:
        return remaining(view, rules, move, rules.deck)
    return int(view.sizes[view.seat] - (move.spent != 0))


@noinline
def cards_to_follow(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    """How many more cards the mover could lay in this turn: a run, and then others of a face."""
    if not move.spent or (view.drawn and rules.draw_locks_hand):
        return 0
    is_answer = view.answered if view.going_on else view.debt != 0 or view.skip_owed != 0
    first_steps = sequels(view, rules, move.card, is_answer) & rules.steps[move.card] & move.hand
    most = remaining(view, rules, move, sequels(view, rules, move.card, True))
    while first_steps:
        card, first_steps = lowest(first_steps), rest(first_steps)
        left, length = move.hand & ~move.laid & ~only(card), 1
        while rules.steps[card] & left:
            card, length = lowest(rules.steps[card] & left), length + 1
            left &= ~only(card)
        alike = remaining(view, rules, move, sequels(view, rules, card, True))
        most = max(most, length + max(alike - 1, 0))
    return most


@inline
def direction_after(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    return -view.direction if move.laid & rules.reverses else view.direction


@inline
def cards_drawn_by(view: ViewRecord, rules: RuleTables, move: Outcome, seats: int) -> int:
    """How many cards the move makes a set of seats draw, with the usual victim for a choice."""
    if view.phase == EFFECT:
        return int(view.falling[CHOSEN, 0]) if contains(seats, move.option) else 0
    if not move.laid or not rules.draws[move.card] + rules.falling[move.card, 0]:
        return 0
    usual = lowest(shortest_hands(view, rivals_in(view, rules, view.seat)))
    whom, direction = rules.falls_on[move.card], direction_after(view, rules, move)
    struck = victims(view, rules, whom, direction, usual) & seats
    return int(rules.draws[move.card] + rules.falling[move.card, 0]) * count(struck)


@inline
def cards_drawn(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    """How many cards the next player must draw."""
    if view.phase != EFFECT and (not move.laid or rules.falls_on[move.card] == NEXT):
        return int(rules.draws[move.card]) if move.laid else 0
    following = neighbour(view, rules, view.seat, direction_after(view, rules, move))
    return cards_drawn_by(view, rules, move, only(following))


@inline
def costs_a_turn(view: ViewRecord, rules: RuleTables, move: Outcome) -> bool:
    """Whether the next player misses a turn."""
    return move.laid & skipping_cards(view, rules) != 0


@inline
def gives_partner_the_turn(view: ViewRecord, rules: RuleTables, move: Outcome) -> bool:
    return rules.partners != 0 and rules.sides == 2 and costs_a_turn(view, rules, move)


@inline
def cards_to_go_again(view: ViewRecord, rules: RuleTables) -> int:
    """The set of cards after which the mover has the next turn too."""
    return int(rules.again | (rules.skips_of_two if players_in(view, rules) == 2 else 0))


@inline
def is_an_action(rules: RuleTables, card: int) -> bool:
    """Whether a card does more than name a suit."""
    return contains(rules.actions, card)


@inline
def cards_shed_by_exchange(view: ViewRecord, rules: RuleTables, move: Outcome) -> int:
    """How many fewer cards the mover holds once hands have changed seats. It may be negative."""
    left, other = cards_left(view, rules, move), view.seat
    if view.phase == SWAP:
        other = move.option
    elif move.laid & rules.swaps:
        other = lowest(shortest_hands(view, rivals_in(view, rules, view.seat)))
    elif move.laid & rules.rotates:
        other = neighbour(view, rules, view.seat, -direction_after(view, rules, move))
    return (
        0
        if contains(side_of(rules, view.seat), other) or not left
        else int(left - view.sizes[other])
    )
