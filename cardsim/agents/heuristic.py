"""The `heuristic` agent: each move gets a score from a few named weights, and the best is made."""

from cardsim.engine.bits import contains, lowest, only, rest
from cardsim.engine.choosing import held, known_outside, pick, playable, unseen
from cardsim.engine.effects import seat_after
from cardsim.engine.jit import inline, kernel, routine
from cardsim.engine.players import Player
from cardsim.engine.state import SUIT, View
from cardsim.engine.tables import Tables

WEIGHTS = {
    "suit_length": 0.9,  # For each card that I keep in the suit that I leave in force.
    "same_face": -0.7,  # For each card of this face that I keep: what the card leaves playable.
    "cards_seen": 1.5,  # For each card fewer, among those unseen, that could follow.
    "voids": 10.0,  # For a suit on which the next player had to draw.
    "hold_wilds": 26.0,  # Against spending a wild.
    "attack": 0.5,  # For a card that costs the next player their turn.
    "threat": 4.0,  # Added to voids and attack when the next player is close to going out.
}
SUIT_LENGTH, SAME_FACE, CARDS_SEEN, VOIDS, HOLD_WILDS, ATTACK, THREAT = range(len(WEIGHTS))


@routine
def _suit_score(view: View, rules: Tables, me: Player, suit: int, urgency: float) -> float:
    """How good it is to leave this suit in force."""
    weights, cards = me.parameters, rules.suits[suit]
    rival = seat_after(view, rules, view.seat)
    return float(
        weights[SUIT_LENGTH] * held(view, rules, cards)
        - weights[CARDS_SEEN] * unseen(view, rules, cards)
        + (weights[VOIDS] + urgency) * known_outside(view, rival, cards) / view.sizes[rival]
    )


@inline
def _card_score(view: View, rules: Tables, me: Player, card: int, urgency: float) -> float:
    weights = me.parameters
    score = weights[ATTACK] + urgency if contains(rules.skips, card) else 0.0
    if contains(rules.wilds, card):
        best = _suit_score(view, rules, me, 0, urgency)
        for suit in range(1, 4):
            best = max(best, _suit_score(view, rules, me, suit, urgency))
        return float(score + best - weights[HOLD_WILDS])
    score += _suit_score(view, rules, me, rules.suit[card], urgency) - weights[SUIT_LENGTH]
    score += weights[SAME_FACE] * (held(view, rules, rules.face[card]) - 1)
    return float(score - weights[CARDS_SEEN] * unseen(view, rules, rules.face[card]))


@kernel
def best_score(view: View, rules: Tables, me: Player) -> int:
    """The card or the suit with the best score. It never draws by choice."""
    urgency = me.parameters[THREAT] / view.sizes[seat_after(view, rules, view.seat)]
    options, best, highest = playable(view), 0, 0.0
    while options:
        option, options = lowest(options), rest(options)
        if view.phase == SUIT:
            score = _suit_score(view, rules, me, option, urgency)
        else:
            score = _card_score(view, rules, me, option, urgency)
        if not best or score > highest:
            best, highest = only(option), score
        elif score == highest:
            best |= only(option)
    return pick(view, best)
