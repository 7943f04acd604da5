import cardsim


@cardsim.agent
def mine(view):
    return view.playable[-1]
