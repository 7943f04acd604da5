"""The `heuristic` agent: each move gets a score from a few named weights, and the best is made."""

from cardsim.engine.loop import Player
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import scratch
from cardsim.engine.outcome import (
    OUTCOME,
    Outcome,
    cards_drawn_by,
    cards_left,
    cards_shed_by_exchange,
    cards_to_follow,
    cards_to_go_again,
    costs_a_turn,
    foresee,
    gives_partner_the_turn,
    remaining,
)
from cardsim.engine.rule_tables import PENALTY, RuleTables
from cardsim.engine.seats import partner_of, players_in, rivals_in, seat_after
from cardsim.engine.sets import (
    assume,
    contains,
    held,
    known_outside,
    lowest,
    only,
    pick,
    playable,
    rest,
    shortest_hands,
    unseen,
)
from cardsim.engine.state import DEMAND, DRAW, PASS, PLAY, SUIT, ViewRecord

WEIGHTS = {
    "suit_length": 1.0,  # For each card that I keep in the suit that I leave in force.
    "same_face": -0.5,  # For each card of the face that I leave playable.
    "cards_seen": 3.0,  # For each tenth of the unseen cards that can't follow.
    "voids": 6.0,  # For a suit on which the next player had to draw.
    "hold_wilds": 20.0,  # Against spending a wild.
    "attack": -1.0,  # For a card that costs the next player their turn: one to keep, unless
    "threat": 4.0,  # they are close to going out (this, over the size of their hand),
    "follow_up": 4.0,  # or the turn comes straight back and I can play again.
}
SUIT_LENGTH, SAME_FACE, CARDS_SEEN, VOIDS, HOLD_WILDS, ATTACK, THREAT, FOLLOW_UP = range(8)

# These weigh rules that the parameters above were not tuned for. Without those rules they are idle.
ONE_DRAW = 0.1  # On the weights for blocking, where it costs a rival little not to follow.
SET_KEPT = 2.0  # Against breaking into a set, which is best laid last, for each further card.
AGAIN = 3.0  # For another turn in which I can play, and against one in which I can't.
NO_FINISH = 30.0  # For a card that can't finish, when at most one other would be left.
EXCHANGE = 3.0  # For each card that I would be rid of by a change of hands.
STRIKE = 6.0  # For each rival who must draw at once, over the size of their hand.
SHED = 5.0  # For each further card that leaves my hand with this one.
MULTIPLIER = 3.0  # In a match, against spending a card that would multiply the points.
RUN = 6.0  # For each further card that I could lay in a run.
FACE_HELD = 4.0  # For each card that I hold of the face that I demand.
DEMAND_KEPT = 14.0  # Against spending a card that demands.
SPARE = 20.0  # Against each card that my partner must draw, over the size of their hand.
TO_PARTNER = 4.0  # For handing my partner the turn, over the same.
ANSWER_KEPT = 8.0  # Against spending an answer, where over a third of the deck attacks.
FACE_KEPT = 3.5  # There too, for each further card of this face, with which I can go on or answer.
WILD_SPENT = 50.0  # And for spending a wild, which is then worth less than the attacks that I keep.
DEAR = 1.0  # For each point that a card would cost me in a match, over the shortest rival hand.


@inline
def _position_score(
    view: ViewRecord, rules: RuleTables, me: Player, move: Outcome, face: int
) -> float:
    """How good a move's suit is to leave in force, with this set of cards as the face."""
    weights, rival = me.parameters, seat_after(view, rules, view.seat)
    all_unseen = rules.deck_size - view.pile_size - view.sizes[view.seat] - 1
    catches_up = (rules.runs or rules.jump_in) and rules.draw_limit <= 2
    seen = weights[CARDS_SEEN] * (ONE_DRAW if rules.draw_locks_hand or catches_up else 1)
    return float(
        weights[SUIT_LENGTH] * remaining(view, rules, move, move.in_suit & ~face)
        + weights[SAME_FACE] * remaining(view, rules, move, face)
        - seen * 10 * unseen(view, rules, move.in_suit | face) / all_unseen
        + weights[VOIDS]
        * (ONE_DRAW if catches_up else 1)
        * known_outside(view, rival, move.in_suit)
        / view.sizes[rival]
    )


@inline
def _attack_score(view: ViewRecord, rules: RuleTables, me: Player, move: Outcome) -> float:
    weights, rival = me.parameters, seat_after(view, rules, view.seat)
    can_follow = held(view, rules, rules.follows[move.card] & ~rules.wilds) > 1
    again = players_in(view, rules) == 2 and can_follow
    score = weights[ATTACK] + weights[THREAT] / view.sizes[rival] + weights[FOLLOW_UP] * again
    is_needed = rules.answers[move.card] != 0 and rules.is_rich_in_attacks
    return float(score - ANSWER_KEPT * is_needed)


@noinline
def _fewest_cards(view: ViewRecord, rules: RuleTables) -> int:
    """The size of the rivals' shortest hand."""
    return int(view.sizes[lowest(shortest_hands(view, rivals_in(view, rules, view.seat)))])


@inline
def _special_score(view: ViewRecord, rules: RuleTables, move: Outcome) -> float:
    """For laying several cards, going again, a card that can't finish, and moving hands."""
    alike = remaining(view, rules, move, rules.face[move.card]) if rules.lay_several else 0
    score = -SET_KEPT * alike
    if move.laid & rules.again:
        can_follow = held(view, rules, rules.follows[move.card] & ~rules.wilds) > 1 + alike
        score += AGAIN if can_follow else -AGAIN
    if cards_left(view, rules, move) <= 1 and not move.laid & rules.finishers:
        score += NO_FINISH
    return score + EXCHANGE * cards_shed_by_exchange(view, rules, move)


@noinline
def _strike_score(view: ViewRecord, rules: RuleTables, move: Outcome) -> float:
    """For a card that falls on others than the next player. It is kept while nobody is close."""
    score, rivals = -1.0, rivals_in(view, rules, view.seat)
    while rivals:
        seat, rivals = lowest(rivals), rest(rivals)
        score += STRIKE * min(cards_drawn_by(view, rules, move, only(seat)), 1) / view.sizes[seat]
    partner = partner_of(rules, view.seat)
    if rules.partners:
        score -= SPARE * cards_drawn_by(view, rules, move, only(partner)) / view.sizes[partner]
    return score


@noinline
def _demand_score(view: ViewRecord, rules: RuleTables, move: Outcome) -> float:
    """Of faces that I hold equally, the better is that of which fewer are unseen."""
    followers = unseen(view, rules, move.demand)
    return FACE_HELD * remaining(view, rules, move, move.demand) - followers / (followers + 4)


@inline
def _card_score(view: ViewRecord, rules: RuleTables, me: Player, card: int) -> float:
    move = scratch(OUTCOME)
    foresee(view, rules, card, 0, move)
    score = _attack_score(view, rules, me, move) if costs_a_turn(view, rules, move) else 0.0
    if rules.scoring == PENALTY and (rules.target or rules.hands):
        score += DEAR * rules.points[card] / _fewest_cards(view, rules)
    if not rules.plain and rules.falls_on[card]:
        score += _strike_score(view, rules, move)
    if rules.multiplies[card] > 1 and (rules.target or rules.hands):
        score -= MULTIPLIER
    if rules.runs:
        alike = remaining(view, rules, move, rules.face[card]) if rules.lay_several else 0
        score += RUN * max(cards_to_follow(view, rules, move) - alike, 0)
    if gives_partner_the_turn(view, rules, move):
        score += TO_PARTNER / view.sizes[partner_of(rules, view.seat)]
    if move.swept:
        score += SHED * (view.sizes[view.seat] - 1 - cards_left(view, rules, move))
    special = rules.again | rules.swaps | rules.rotates | ~rules.finishers
    if rules.lay_several or move.laid & special:
        score += _special_score(view, rules, move)
    if move.spent & rules.demands:
        return score + _demand_score(view, rules, move) - DEMAND_KEPT
    if not move.laid & rules.wilds:
        if rules.is_rich_in_attacks:
            score += FACE_KEPT * remaining(view, rules, move, rules.face[card])
        return score + _position_score(view, rules, me, move, rules.face[card])
    best = _position_score(view, rules, me, move, 0)
    for suit in range(1, 4):
        move.in_suit = rules.suits[suit]
        best = max(best, _position_score(view, rules, me, move, 0))
    prefers_attacks = rules.is_rich_in_attacks or rules.is_mostly_attacks
    return float(score + best - me.parameters[HOLD_WILDS] + WILD_SPENT * prefers_attacks)


@inline
def _suit_score(view: ViewRecord, rules: RuleTables, me: Player, suit: int) -> float:
    move = scratch(OUTCOME)
    foresee(view, rules, suit, suit, move)
    return _position_score(view, rules, me, move, 0)


@inline
def _is_worth_keeping(view: ViewRecord, rules: RuleTables) -> bool:
    """Whether to end a run here, since a further step would cancel the top card's effect."""
    if view.sizes[view.seat] == 1:
        return False
    return bool(rules.draws[view.top]) or contains(cards_to_go_again(view, rules), view.top)


@inline
def _best(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    options, best, highest = playable(view), 0, 0.0
    if view.going_on and _is_worth_keeping(view, rules):
        options &= ~rules.steps[view.top]
    if view.going_on and not options & ~rules.wilds and (view.hand & ~options or not options):
        return PASS
    while options:
        option, options = lowest(options), rest(options)
        if view.phase == SUIT:
            score = _suit_score(view, rules, me, option)
        elif rules.demands and view.phase == DEMAND:
            move = scratch(OUTCOME)
            foresee(view, rules, option, 0, move)
            score = _demand_score(view, rules, move)
        else:
            assume(view.phase == PLAY)
            assume(option < DRAW)
            score = _card_score(view, rules, me, option)
        if not best or score > highest:
            best, highest = only(option), score
        elif score == highest:
            best |= only(option)
    return pick(view, best)


@noinline
def _best_under_house_rules(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    return _best(view, rules, me)


@kernel_of("the agent heuristic")
def best_score(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """The card, suit or face with the best score. It never draws by choice, or wastes a wild."""
    if rules.plain:  # Telling the compiler what that rules out lets it drop most of the tests.
        assume(rules.runs == 0)
        assume(rules.jump_in == 0)
        assume(rules.demands == 0)
        assume(rules.discards_suit == 0)
        return _best(view, rules, me)
    return _best_under_house_rules(view, rules, me)
