from collections import Counter

import cardsim


@cardsim.agent(name="counter")
class CardCounter:
    """Counts the cards still out, and leads the suits that the next player is likely to lack."""

    def __init__(self, void_bonus=6.0):
        self.void_bonus = void_bonus
        self.events_read = 0
        self.last_drew_on = {}  # For each seat, the suit that it last could not follow.

    def play(self, view):
        plain = [card for card in view.playable if not card.is_wild]
        worth = self.worth_of_suits(view)
        return max(plain or view.playable, key=lambda card: worth[card.suit])

    def name_suit(self, view):
        return max(view.legal_moves, key=self.worth_of_suits(view).__getitem__)

    def worth_of_suits(self, view):
        """A suit is worth leaving in force if I hold many of it, and the others few."""
        for event in view.history[self.events_read :]:
            self.events_read += 1
            if event.kind == "draw":
                self.last_drew_on[event.seat] = event.suit
        worth = Counter(card.suit for card in view.hand if not card.is_wild)
        worth.subtract(card.suit for card in view.unseen if not card.is_wild)
        if view.next_seat in self.last_drew_on:
            worth[self.last_drew_on[view.next_seat]] += self.void_bonus
        return worth
