"""The `heuristic` agent: each move gets a score from a few named weights, and the best is made."""

from cardsim.engine.bits import contains, lowest, only, rest
from cardsim.engine.choosing import held, known_outside, pick, playable, shortest_hands, unseen
from cardsim.engine.native.jit import inline, kernel_of, routine
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import PENALTY, RuleTables
from cardsim.engine.seats import neighbour, others_in, players_in, seat_after, skipping_cards
from cardsim.engine.state import PASS, SUIT, ViewRecord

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
ONE_DRAW = 0.1  # On cards_seen, where a rival who draws gets one card and may lay no other.
SET_KEPT = 2.0  # Against breaking into a set, which is best laid last, for each further card.
AGAIN = 3.0  # For another turn in which I can play, and against one in which I can't.
NO_FINISH = 30.0  # For a card that can't finish, when at most one other would be left.
EXCHANGE = 3.0  # For each card that I would be rid of by a change of hands.
DEAR = 1.0  # For each point that a card would cost me in a match, over the shortest rival hand.


@inline
def _position_score(view: ViewRecord, rules: RuleTables, me: Player, suit: int, face: int) -> float:
    """How good it is to leave this suit in force, and this set of cards as the face."""
    weights, cards = me.parameters, rules.suits[suit]
    rival = seat_after(view, rules, view.seat)
    all_unseen = rules.deck_size - view.pile_size - view.sizes[view.seat] - 1
    seen = weights[CARDS_SEEN] * (ONE_DRAW if rules.draw_locks_hand else 1)
    return float(
        weights[SUIT_LENGTH] * held(view, rules, cards & ~face)
        + weights[SAME_FACE] * max(held(view, rules, face) - 1, 0)
        - seen * 10 * unseen(view, rules, cards | face) / all_unseen
        + weights[VOIDS] * known_outside(view, rival, cards) / view.sizes[rival]
    )


@inline
def _attack_score(view: ViewRecord, rules: RuleTables, me: Player, card: int) -> float:
    weights, rival = me.parameters, seat_after(view, rules, view.seat)
    can_follow = held(view, rules, rules.follows[card] & ~rules.wilds) > 1
    again = players_in(view, rules) == 2 and can_follow
    return float(weights[ATTACK] + weights[THREAT] / view.sizes[rival] + weights[FOLLOW_UP] * again)


@routine
def _fewest_cards(view: ViewRecord, rules: RuleTables) -> int:
    """The size of the rivals' shortest hand."""
    return int(view.sizes[lowest(shortest_hands(view, others_in(view, rules, view.seat)))])


@routine
def _special_score(view: ViewRecord, rules: RuleTables, card: int) -> float:
    """For laying several cards, going again, a card that can't finish, and moving hands."""
    left, score = view.sizes[view.seat] - 1, 0.0
    alike = held(view, rules, rules.face[card]) - 1 if rules.lay_several else 0
    score -= SET_KEPT * alike
    if contains(rules.again, card):
        can_follow = held(view, rules, rules.follows[card] & ~rules.wilds) > 1 + alike
        score += AGAIN if can_follow else -AGAIN
    if left <= 1 and not contains(rules.finishers, card):
        score += NO_FINISH
    if left and contains(rules.swaps, card):
        score += EXCHANGE * (left - _fewest_cards(view, rules))
    if left and contains(rules.rotates, card):
        direction = -view.direction if contains(rules.reverses, card) else view.direction
        score += EXCHANGE * (left - view.sizes[neighbour(view, rules, view.seat, -direction)])
    return score


@inline
def _card_score(view: ViewRecord, rules: RuleTables, me: Player, card: int) -> float:
    is_attack = contains(skipping_cards(view, rules), card)
    score = _attack_score(view, rules, me, card) if is_attack else 0.0
    if rules.scoring == PENALTY and (rules.target or rules.hands):
        score += DEAR * rules.points[card] / _fewest_cards(view, rules)
    special = rules.again | rules.swaps | rules.rotates | ~rules.finishers
    if rules.lay_several or contains(special, card):
        score += _special_score(view, rules, card)
    if not contains(rules.wilds, card):
        return score + _position_score(view, rules, me, rules.suit[card], rules.face[card])
    best = _position_score(view, rules, me, 0, 0)
    for suit in range(1, 4):
        best = max(best, _position_score(view, rules, me, suit, 0))
    return float(score + best - me.parameters[HOLD_WILDS])


@kernel_of("the agent heuristic")
def best_score(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """The card or the suit with the best score. It never draws by choice, or wastes a wild."""
    options, best, highest = playable(view), 0, 0.0
    if view.going_on and not options & ~rules.wilds and view.hand & ~options:
        return PASS
    while options:
        option, options = lowest(options), rest(options)
        if view.phase == SUIT:
            score = _position_score(view, rules, me, option, 0)
        else:
            score = _card_score(view, rules, me, option)
        if not best or score > highest:
            best, highest = only(option), score
        elif score == highest:
            best |= only(option)
    return pick(view, best)
