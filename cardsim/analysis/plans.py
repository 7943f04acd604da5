"""Moves as a player thinks of them: a wild comes with the suit that it names."""

from typing import NamedTuple

from cardsim.engine.state import NO_SUIT
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.rules.cards import Card


class MovePlan(NamedTuple):
    option: int
    suit: int = NO_SUIT
    """The suit to name next, or NO_SUIT if that is not part of the plan."""

    def name(self, view: View) -> str:
        name = view._context.name_of(view._get("phase"), self.option)
        return name if self.suit == NO_SUIT else f"{name}, naming {view.rules.suits[self.suit]}"


def plans_of(view: View) -> list[MovePlan]:
    context, plans = view._context, []
    for move in view.legal_moves:
        option, suits = view._option(move), [NO_SUIT]
        if isinstance(move, Card) and move.is_wild and (len(view.hand) > 1 or view.rules.play_on):
            after = Game.from_view(view, seed=0)
            after.step(move)
            if after.view().decision == "name_suit":
                suits = [context.pack.suit_number(str(suit)) for suit in after.legal_moves]
        plans += [MovePlan(option, suit) for suit in suits]
    return plans
