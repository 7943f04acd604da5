from picky_tastes import FAVOURITE_SUIT

import cardsim


@cardsim.agent
def picky(view, patience=2):
    """Stays in its favourite suit while it holds more cards than its patience."""
    liked = [card for card in view.playable if card.suit == FAVOURITE_SUIT]
    return view.rng.choice(liked if liked and len(view.hand) > patience else view.playable)
