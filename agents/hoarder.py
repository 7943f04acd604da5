import cardsim


@cardsim.agent
def hoarder(view):
    """Plays a wild only when it has nothing else."""
    plain = [card for card in view.playable if not card.is_wild]
    return view.rng.choice(plain or view.playable)
