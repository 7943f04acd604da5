import cardsim


@cardsim.agent
def bot(view):
    return view.playable[99]
