def of(card):
    return -card.points
