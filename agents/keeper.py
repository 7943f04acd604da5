import cardsim
from cardsim.compiled import DRAW, PASS, contains, pick, playable, seat_after


@cardsim.compiled_agent
def keeper(view, rules, own_cards=5, rival_cards=3):
    """Plays as save-the-eight does, but draws or passes to keep a wild where the rules allow it.

    It does so only while it holds at least `own_cards` and the next player `rival_cards`.
    """
    plain = playable(view) & ~rules.wilds
    if plain:
        return pick(view, plain)
    rival = seat_after(view, rules, view.seat)
    early = view.sizes[view.seat] >= own_cards and view.sizes[rival] >= rival_cards
    if early and not view.debt:
        for move in (DRAW, PASS):
            if contains(view.legal, move):
                return move
    return pick(view, playable(view))
