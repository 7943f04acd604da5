"""The `heuristic` agent: each move gets a score from a few named weights, and the best is made."""

from cardsim.engine.bits import contains, lowest, only, rest
from cardsim.engine.choosing import held, known_outside, pick, playable, unseen
from cardsim.engine.effects import seat_after
from cardsim.engine.native.jit import inline, kernel, routine
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import SUIT, ViewRecord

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


@routine
def _position_score(view: ViewRecord, rules: RuleTables, me: Player, suit: int, face: int) -> float:
    """How good it is to leave this suit in force, and this set of cards as the face."""
    weights, cards = me.parameters, rules.suits[suit]
    rival = seat_after(view, rules, view.seat)
    all_unseen = rules.deck_size - view.pile_size - view.sizes[view.seat] - 1
    return float(
        weights[SUIT_LENGTH] * held(view, rules, cards & ~face)
        + weights[SAME_FACE] * max(held(view, rules, face) - 1, 0)
        - weights[CARDS_SEEN] * 10 * unseen(view, rules, cards | face) / all_unseen
        + weights[VOIDS] * known_outside(view, rival, cards) / view.sizes[rival]
    )


@inline
def _attack_score(view: ViewRecord, rules: RuleTables, me: Player, card: int) -> float:
    weights, rival = me.parameters, seat_after(view, rules, view.seat)
    again = rules.players == 2 and held(view, rules, rules.follows[card] & ~rules.wilds) > 1
    return float(weights[ATTACK] + weights[THREAT] / view.sizes[rival] + weights[FOLLOW_UP] * again)


@inline
def _card_score(view: ViewRecord, rules: RuleTables, me: Player, card: int) -> float:
    score = _attack_score(view, rules, me, card) if contains(rules.skips, card) else 0.0
    if not contains(rules.wilds, card):
        return score + _position_score(view, rules, me, rules.suit[card], rules.face[card])
    best = _position_score(view, rules, me, 0, 0)
    for suit in range(1, 4):
        best = max(best, _position_score(view, rules, me, suit, 0))
    return float(score + best - me.parameters[HOLD_WILDS])


@kernel
def best_score(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    """The card or the suit with the best score. It never draws by choice."""
    options, best, highest = playable(view), 0, 0.0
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
