import cardsim
from cardsim.compiled import DRAW, PASS, contains, pick, playable


@cardsim.compiled_agent
def keeper(view, rules):
    """Plays as save-the-eight does, but draws or passes to keep a wild where the rules allow it."""
    plain = playable(view) & ~rules.wilds
    if plain:
        return pick(view, plain)
    if view.hand & ~rules.wilds and not view.debt:  # A hand of wilds alone is ready to go out.
        for move in (DRAW, PASS):
            if contains(view.legal, move):
                return move
    return pick(view, playable(view))
