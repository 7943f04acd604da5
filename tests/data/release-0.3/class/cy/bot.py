import random

import cardsim


@cardsim.agent
def bot(view):
    return random.choice(view.playable)
