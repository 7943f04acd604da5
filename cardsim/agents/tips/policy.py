"""Playing by a list of tips. The tips are data in the agent's record, so no list compiles."""

from cardsim.agents.tips.tip import EQUAL, LESS, MORE, OPERATORS, Tip
from cardsim.engine.bits import contains, lowest, only, rest
from cardsim.engine.choosing import longest_suits, pick, playable, shortest_hands
from cardsim.engine.moves import suits_for
from cardsim.engine.native.jit import inline, kernel, kernel_of, routine
from cardsim.engine.native.records import Array, Record, array, scratch
from cardsim.engine.outcome import OUTCOME, Outcome, foresee
from cardsim.engine.players import TIP_FIELDS, Player
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.state import CARDS, CHALLENGE, NO_SUIT, PLAY, SUIT, SWAP, WIDTH, ViewRecord
from cardsim.games.traits.catalogue import TRAITS, value_of
from cardsim.games.traits.declaring import CARD, DECLINING, TURN
from cardsim.games.traits.quantities import QUANTITIES, quantity_of

TRAIT, SIGN, ABOUT, COMPARISONS, FIRST_COMPARISON = range(5)
_LEFT, _WAYS, _RIGHT, _NUMBER, _A_COMPARISON = range(5)
"""The fields of a tip's row, and of each comparison in it. A number's _RIGHT is -1."""


class _Values(Record):
    by_option: Array = array("i8", WIDTH)


_VALUES = _Values.dtype


def as_row(tip: Tip) -> list[int]:
    names = list(QUANTITIES)
    row = [list(TRAITS).index(tip.name), tip.sign, tip.trait.about, len(tip.when)]
    for left, operator, right in tip.when:
        other = (names.index(right), 0) if isinstance(right, str) else (-1, right)
        row += [names.index(left), OPERATORS[operator], *other]
    return row + [0] * (TIP_FIELDS - len(row))


@inline
def holds(tip: Array, view: ViewRecord, rules: RuleTables, move: Outcome) -> bool:
    for n in range(tip[COMPARISONS]):
        at = FIRST_COMPARISON + n * _A_COMPARISON
        left, right = quantity_of(tip[at + _LEFT], view, rules, move), tip[at + _NUMBER]
        if tip[at + _RIGHT] >= 0:
            right = quantity_of(tip[at + _RIGHT], view, rules, move)
        if not tip[at + _WAYS] & (LESS if left < right else MORE if left > right else EQUAL):
            return False
    return True


@inline
def keep_best(options: int, values: Array, tip: Array) -> int:
    """Those of a set of options that do best by a tip, given its trait for each.

    A draw or a pass is chosen only by a tip about declining. Until then it stays in the set,
    unless a tip about the kind of card has found something better.
    """
    cards, declining, best, highest = options & CARDS, options & ~CARDS, 0, 0
    while cards:
        option, cards = lowest(cards), rest(cards)
        value = tip[SIGN] * values[option]
        if not best or value > highest:
            best, highest = only(option), value
        elif value == highest:
            best |= only(option)
    if not declining or TURN < tip[ABOUT] < DECLINING:
        return best | declining
    value = tip[SIGN] * values[lowest(declining)]
    if tip[ABOUT] == DECLINING and value > highest:
        return declining
    return best | declining if value >= highest else best


@inline
def finalists(view: ViewRecord, rules: RuleTables, options: int) -> int:
    """Of what the tips leave open, the set that `save-the-eight` would choose from at random."""
    if view.phase == SUIT:
        return longest_suits(view, rules, options)
    if view.phase == SWAP:
        return shortest_hands(view, options)
    if view.phase == CHALLENGE:
        return only(lowest(options))
    return options & CARDS if options & CARDS else options


@routine
def suit_to_name(view: ViewRecord, rules: RuleTables, me: Player, wild: int) -> int:
    """The suit that the tips would name, once this wild had been laid."""
    suits, move, values = suits_for(view, rules, wild), scratch(OUTCOME), scratch(_VALUES)
    for n in range(me.tip_count):
        tip, left = me.tips[n], suits
        foresee(view, rules, wild, 0, move)
        if rest(suits) and CARD < tip[ABOUT] < DECLINING and holds(tip, view, rules, move):
            while left:
                suit, left = lowest(left), rest(left)
                foresee(view, rules, wild, suit, move)
                values.by_option[suit] = value_of(tip[TRAIT], view, rules, move)
            suits = keep_best(suits, values.by_option, tip)
    return lowest(longest_suits(view, rules, suits))


@inline
def left_open(view: ViewRecord, rules: RuleTables, me: Player, tips: int) -> int:
    """The set of options that so many of the first tips leave."""
    options = view.legal if me.may_decline else playable(view)
    move, values, wild, suit = scratch(OUTCOME), scratch(_VALUES), -1, NO_SUIT
    for n in range(tips):
        tip, left, move.spent = me.tips[n], options, 0
        if not rest(options):
            break
        if not holds(tip, view, rules, move):
            continue
        needs_suit = view.phase == PLAY and CARD < tip[ABOUT] < DECLINING
        while left:
            option, left = lowest(left), rest(left)
            if needs_suit and option != wild and contains(rules.wilds, option):
                wild, suit = option, suit_to_name(view, rules, me, option)
            foresee(view, rules, option, suit, move)
            values.by_option[option] = value_of(tip[TRAIT], view, rules, move)
        options = keep_best(options, values.by_option, tip)
    return options


@kernel_of("strategy files")
def follow_tips(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    options = finalists(view, rules, left_open(view, rules, me, me.tip_count))
    return lowest(options) if view.phase == CHALLENGE else pick(view, options)


@kernel
def trace_tips(views: Array, rules: RuleTables, me: Player, traces: Array, moves: Array) -> None:
    """For each view, the set that it would choose from after so many tips, and then a move."""
    for n in range(len(views)):
        view = views[n]
        for tips in range(me.tip_count + 1):
            traces[n, tips] = finalists(view, rules, left_open(view, rules, me, tips))
        moves[n] = lowest(traces[n, me.tip_count])
