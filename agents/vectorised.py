import numpy as np

import cardsim


@cardsim.batch_agent
def vectorised(views):
    """Plays from its longest suit and keeps its wilds, in thousands of games at a time."""
    cards, suits = views.rules.cards, views.rules.suits
    in_suit = np.array([[c.suit == suit and not c.is_wild for c in cards] for suit in suits], "f4")
    suit_length = views.hand @ in_suit.T @ in_suit  # For each game and card; 0 for a wild.
    score = np.where(views.playable, suit_length, -1)
    return views.sample(score == score.max(axis=1, keepdims=True))
