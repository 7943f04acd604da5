import worth

import cardsim


@cardsim.agent
def bot(view):
    return max(view.playable, key=worth.of)
