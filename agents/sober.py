import cardsim
from cardsim.compiled import contains, held, lowest, only, pick, playable, rest, unseen


@cardsim.compiled_agent
def sober(view, rules, caution=1.0):
    """Tries to stay sober in Last Card: lays cards that are hard to match, and keeps its wilds."""
    cards, best, highest = playable(view), 0, -1e9
    while cards:
        card, cards = lowest(cards), rest(cards)
        # Whoever matches this card's face makes me drink, and so does matching a card of my own.
        risk = unseen(view, rules, rules.face[card])
        if view.laid_by == view.seat and contains(rules.face[view.top], card):
            risk += 20
        # Having nothing to play costs a drink too, so keep the wilds and the long suits going.
        if contains(rules.wilds, card):
            score = -20 - caution * risk
        else:
            score = held(view, rules, rules.suits[rules.suit[card]]) - caution * risk
        if score > highest:
            best, highest = only(card), score
        elif score == highest:
            best |= only(card)
    return pick(view, best)
