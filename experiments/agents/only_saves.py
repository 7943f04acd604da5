import cardsim
from cardsim.compiled import pick, playable


@cardsim.compiled_agent
def only_saves(view, rules):
    """Plays a wild only when it has nothing else, and names any suit."""
    plain = playable(view) & ~rules.wilds
    return pick(view, plain if plain else playable(view))


@only_saves.name_suit
def any_suit(view, rules):
    return pick(view, view.legal)
