import cardsim
from cardsim.compiled import pick, playable


@cardsim.compiled_agent
def only_names(view, rules):
    """Plays any playable card, and names its longest suit."""
    return pick(view, playable(view))
