"""The baseline policies. Their definitions are fixed, so that studies can be compared."""

from cardsim.engine.bits import choose, lowest, only, rest
from cardsim.engine.choosing import longest_suits, pick, playable
from cardsim.engine.jit import kernel
from cardsim.engine.players import Player
from cardsim.engine.state import View
from cardsim.engine.tables import Tables


@kernel
def any_option(view: View, rules: Tables, me: Player) -> int:
    """Any playable card; or any suit, seat or rule."""
    return pick(view, playable(view))


@kernel
def longest_suit(view: View, rules: Tables, me: Player) -> int:
    return pick(view, longest_suits(view, rules))


@kernel
def dearest_card(view: View, rules: Tables, me: Player) -> int:
    cards, dearest, most = playable(view), 0, -1
    while cards:
        card, cards = lowest(cards), rest(cards)
        points = rules.points[card]
        dearest = (0 if points > most else dearest) | (only(card) if points >= most else 0)
        most = max(most, points)
    return pick(view, dearest)


@kernel
def plain_card_first(view: View, rules: Tables, me: Player) -> int:
    plain = playable(view) & ~rules.wilds
    return pick(view, choose(plain, plain, playable(view)))
