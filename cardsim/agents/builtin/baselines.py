"""The baseline policies. Their definitions are fixed, so that studies can be compared."""

from cardsim.engine.bits import choose, lowest, only, rest
from cardsim.engine.choosing import pick, playable
from cardsim.engine.native.jit import kernel
from cardsim.engine.players import Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import ViewRecord


@kernel
def dearest_card(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    cards, dearest, most = playable(view), 0, -1
    while cards:
        card, cards = lowest(cards), rest(cards)
        points = rules.points[card]
        dearest = (0 if points > most else dearest) | (only(card) if points >= most else 0)
        most = max(most, points)
    return pick(view, dearest)


@kernel
def plain_card_first(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    plain = playable(view) & ~rules.wilds
    return pick(view, choose(plain, plain, playable(view)))
