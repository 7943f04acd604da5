"""What the network is told: numbers about the position, and numbers about each option in it.

They name no particular card, so one set serves every deck. Changing them changes the meaning of
stored weights, and so needs a new weights format.
"""

import numpy as np

from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import Array, Record, array, widen
from cardsim.engine.rule_tables import PENALTY, PLAYER, RuleTables
from cardsim.engine.seats import neighbour, others_in, players_in, seat_after, skipping_cards
from cardsim.engine.sets import contains, count, held, known_outside, lowest, only, rest, unseen
from cardsim.engine.state import (
    CHALLENGE,
    CLUES,
    DRAW,
    NEXT,
    PLAY,
    RULE,
    SUIT,
    SWAP,
    WIDTH,
    ViewRecord,
)

POSITION, OPTION = 56, 96
POSITION_1, OPTION_1 = 24, 40
"""How many numbers there are of each kind: in all, and in this file. `rule_features` has more."""

(
    BIAS, HEADS_UP, TABLE_SIZE, MY_SIZE, MY_FEW, I_HAVE_TWO, NEXT_SIZE, NEXT_FEW, NEXT_HAS_ONE,
    NEXT_HAS_TWO, SECOND_FEW, LAST_FEW, FEWEST, MEAN_FEW, STOCK, STOCK_FEW, PILE, NEXT_WILDS,
    OTHER_WILDS, NAMING, DEBT, MY_POINTS, LEAD, MY_SKIPS,
) = range(POSITION_1)  # fmt: skip
"""The indexes of the position's numbers. NEXT, SECOND and LAST are seats in the order of play."""
(
    I_DRINK, NEXT_DRINKS, OTHERS_DRINK, TRIGGERS_HELD, IS_DRAW, IS_PASS, IS_WILD, SKIPS, REVERSES,
    DRAWS, POINTS, MATCHES_MINE, IN_SUIT, NONE_IN_SUIT, ONE_IN_SUIT, LONGEST, SUITS_HELD,
    LONE_SUITS, WILDS, NO_WILDS, ONLY_WILDS, ISOLATED, PAIRED, SAME_FACE, COVERED, SKIPS_READY,
    NEXT_FITS, NEXT_FIT_SHARE, NEXT_NO_FIT, NEXT_STUCK, DRAWABLE, NEXT_DRAWS, ANSWERED,
    DRAWN_ANSWERED, NEXT_FACE, UNSEEN_FACE, NEXT_LACKS, SECOND_LACKS, LAST_LACKS, SAME_SUIT,
) = range(OPTION_1)  # fmt: skip
"""The indexes of an option's numbers: what it does, and the position that it leaves."""


class Features(Record):
    position: Array = array("f4", POSITION)
    option: Array = array("f4", OPTION)
    unseen: Array = array("f4", WIDTH)
    """The copies of each card in the stock and in other hands."""
    rival: Array = array("f4", WIDTH)
    """The copies that the next player can be expected to hold."""
    elsewhere: Array = array("f4", WIDTH)
    """The others, as shares of all the others."""
    lengths: Array = array("i8", 4)
    """My cards in each suit."""
    hidden: int
    """The set of unseen cards."""
    wilds: int
    rival_wilds: float
    wilds_elsewhere: float
    points: int
    rival_lengths: Array = array("f4", 4)
    faces: Array = array("i8", 4)
    """For each suit, the unseen cards of other suits that have the face of one of mine in it."""
    by_rank: Array = array("i8", 4)
    """The suits, my longest first."""
    of_suit: Array = array("f4", 4, 3)
    """Each suit's numbers that no option changes."""
    dead_ends: int
    """The set of my cards of whose face none is unseen."""
    entries_known: int
    """The set of suits in force for which the next two have been worked out."""
    rival_entries: Array = array("f4", 4, 4)
    entries_elsewhere: Array = array("f8", 4, 4)
    # What the latest option leaves: the suit in force, the cards that fit, and my own.
    suit: int
    fits: int
    plain: int
    wilds_left: int


@inline
def total_of(values: Array, cards: int) -> float:
    total = 0.0
    while cards:
        total, cards = total + values[lowest(cards)], rest(cards)
    return total


@inline
def totals_of(values: Array, others: Array, cards: int) -> tuple[float, float]:
    """Two totals for the price of one loop, whose end the processor can't foresee."""
    total = other_total = 0.0
    while cards:
        card, cards = lowest(cards), rest(cards)
        total, other_total = total + values[card], other_total + others[card]
    return total, other_total


@inline
def inverse_count(size: float) -> float:
    """A count on a scale that is finest near zero."""
    return 2 / (size + 1)


@inline
def lead_in_points(view: ViewRecord, rules: RuleTables) -> int:
    """How far I am ahead of my best rival. Points don't bear on places."""
    sign, lead = -1 if rules.scoring == PENALTY else 1, 1 << 62
    for seat in range(rules.players):
        if seat != view.seat:
            lead = min(lead, sign * (view.scores[view.seat] - view.scores[seat]))
    return 0 if rules.play_on else lead


@noinline
def _guess_hand(view: ViewRecord, rules: RuleTables, seat: int, out: Features) -> None:
    """Share the unseen cards out between one hand and the rest, tightest clue first."""
    hidden = 0
    for card in range(WIDTH):
        copies = widen(rules.copies[card]) - widen(view.copies[card]) - widen(view.discards[card])
        copies -= card == view.top
        out.unseen[card] = out.elsewhere[card] = copies
        out.rival[card] = 0
        hidden |= only(card % 63) if copies else 0
    out.hidden, placed = hidden, 0
    for clue in range(CLUES - 1, -2, -1):
        size = widen(view.clue_sizes[seat, clue]) if clue >= 0 else view.sizes[seat]
        if size > placed:
            allowed = hidden & ~view.clue_cards[seat, clue] if clue >= 0 else hidden
            room = total_of(out.elsewhere, allowed) if placed else unseen(view, rules, allowed)
            share = np.float32(min(1.0, (size - placed) / (room + 1e-6)))
            for card in range(WIDTH):
                taken = out.elsewhere[card] * (share if contains(allowed, card) else np.float32(0))
                out.rival[card] += taken
                out.elsewhere[card] -= taken
            placed = size
    scale = np.float32(1 / (total_of(out.elsewhere, hidden) + 1e-3))
    for card in range(WIDTH):
        out.elsewhere[card] *= scale


@noinline
def describe_position(view: ViewRecord, rules: RuleTables, out: Features) -> None:
    me = view.seat
    following = seat_after(view, rules, me)
    _guess_hand(view, rules, following, out)
    for suit in range(4):
        out.lengths[suit] = held(view, rules, rules.suits[suit])
    out.wilds = held(view, rules, rules.wilds)
    out.rival_wilds, out.wilds_elsewhere = totals_of(out.rival, out.elsewhere, rules.wilds)
    players, rivals = players_in(view, rules), others_in(view, rules, me)
    fewest, nearness, points = 1000, 0.0, 0
    while rivals:
        seat, rivals = lowest(rivals), rest(rivals)
        fewest = min(fewest, view.sizes[seat])
        nearness += inverse_count(view.sizes[seat]) / (players - 1)
    cards = view.hand
    while cards:
        card, cards = lowest(cards), rest(cards)
        points += rules.points[card] * widen(view.copies[card])
    out.points = points
    mine, theirs = view.sizes[me], view.sizes[following]
    lead = lead_in_points(view, rules)

    x = out.position
    x[BIAS], x[HEADS_UP], x[TABLE_SIZE] = 1, players == 2, 2 / players
    x[MY_SIZE], x[MY_FEW], x[I_HAVE_TWO] = min(mine, 30) / 8, inverse_count(mine), mine == 2
    x[NEXT_SIZE] = min(theirs, 30) / 8
    x[NEXT_FEW] = inverse_count(theirs)
    x[NEXT_HAS_ONE] = theirs == 1
    x[NEXT_HAS_TWO] = theirs == 2
    x[SECOND_FEW] = inverse_count(view.sizes[seat_after(view, rules, following)])
    x[LAST_FEW] = inverse_count(view.sizes[neighbour(view, rules, me, -view.direction)])
    x[FEWEST], x[MEAN_FEW] = inverse_count(fewest), nearness
    x[STOCK], x[STOCK_FEW] = (
        view.stock_size / rules.deck_size * 2,
        inverse_count(view.stock_size / 2),
    )
    x[PILE] = view.pile_size / rules.deck_size * 2
    x[NEXT_WILDS], x[OTHER_WILDS] = min(out.rival_wilds, 4), out.wilds_elsewhere * 5
    x[NAMING], x[DEBT] = view.phase == SUIT, min(view.debt, 16) / 4
    x[MY_POINTS], x[LEAD] = min(points, 400) / 100, lead / (abs(lead) + 50)
    x[MY_SKIPS] = min(held(view, rules, skipping_cards(view, rules)), 8) / 2


@noinline
def describe_option(view: ViewRecord, rules: RuleTables, option: int, out: Features) -> None:
    """Describe what an option does, and the position that it leaves. Call after the position's."""
    x = out.option
    for n in range(OPTION_1):
        x[n] = 0
    if view.phase == SWAP or view.phase == CHALLENGE:
        return
    if view.phase == RULE:
        who, triggers = rules.rule_drinkers[option], rules.rule_triggers[option]
        drinker = I_DRINK if who == PLAYER else NEXT_DRINKS if who == NEXT else OTHERS_DRINK
        x[drinker] = min(rules.rule_drinks[option], 4)
        x[TRIGGERS_HELD] = held(view, rules, triggers) / view.sizes[view.seat]
        return
    if view.phase == SUIT:
        _describe_effect(view, rules, view.top, out)
        _describe_outcome(view, rules, -1, option, view.face, out)
    elif view.phase == PLAY and option >= DRAW:
        x[IS_DRAW], x[IS_PASS] = option == DRAW, option != DRAW
        _describe_outcome(view, rules, -1, view.suit, view.face, out)
    elif contains(rules.wilds, option):
        longest = 0
        for suit in range(1, 4):
            longest = suit if out.lengths[suit] > out.lengths[longest] else longest
        _describe_effect(view, rules, option, out)
        _describe_outcome(view, rules, option, longest, 0, out)
    else:
        _describe_effect(view, rules, option, out)
        _describe_outcome(view, rules, option, rules.suit[option], rules.face[option], out)


@inline
def _describe_effect(view: ViewRecord, rules: RuleTables, card: int, out: Features) -> None:
    x = out.option
    x[IS_WILD], x[SKIPS] = contains(rules.wilds, card), contains(skipping_cards(view, rules), card)
    x[REVERSES], x[DRAWS] = contains(rules.reverses, card), min(rules.draws[card], 8) / 4
    x[POINTS] = min(rules.points[card], 100) / 50
    x[MATCHES_MINE] = (
        rules.drinks and view.laid_by == view.seat and contains(rules.face[card], view.top)
    )


@noinline
def _describe_outcome(
    view: ViewRecord, rules: RuleTables, played: int, suit: int, face: int, out: Features
) -> None:
    """The position once `played` (-1 for none) has left my hand, with this suit and face up."""
    x, gone = out.option, only(played) if played >= 0 else 0
    hand = view.hand & ~gone if played >= 0 and view.copies[played] == 1 else view.hand
    plain, fits = hand & ~rules.wilds, (rules.suits[suit] | face) & ~rules.wilds

    # My own hand: its suits, and how well its cards lead to one another.
    in_suit = longest = suits_held = lone_suits = 0
    for other in range(4):
        length = out.lengths[other] - (1 if gone & rules.suits[other] else 0)
        in_suit = length if other == suit else in_suit
        longest = max(longest, length)
        suits_held += length > 0
        lone_suits += length == 1
    wilds = out.wilds - (1 if gone & rules.wilds else 0)
    out.suit, out.fits, out.plain, out.wilds_left = suit, fits, plain, wilds
    covered = isolated = paired = 0
    cards = plain
    while cards:
        card, cards = lowest(cards), rest(cards)
        covered |= rules.follows[card]
        isolated += rules.follows[card] & plain == only(card)
        paired += rules.face[card] & plain != only(card)
    covered &= ~rules.wilds
    x[IN_SUIT], x[NONE_IN_SUIT], x[ONE_IN_SUIT] = min(in_suit, 9) / 3, in_suit == 0, in_suit == 1
    x[LONGEST], x[SUITS_HELD], x[LONE_SUITS] = min(longest, 9) / 3, suits_held / 2, lone_suits / 2
    x[WILDS], x[NO_WILDS], x[ONLY_WILDS] = min(wilds, 4), wilds == 0, plain == 0
    x[ISOLATED] = isolated / 2
    x[PAIRED] = min(paired, 12) / 4
    x[SAME_FACE] = count(plain & face) / 2
    x[COVERED] = total_of(out.elsewhere, covered & out.hidden)
    x[SKIPS_READY] = count(plain & fits & skipping_cards(view, rules)) / 2

    # The next player: can they follow, how long would they draw, and could I answer?
    expected = answered = drawable = drawn_answered = 0.0
    stuck = 1.0
    cards = fits & out.hidden
    while cards:
        card, cards = lowest(cards), rest(cards)
        chance, answer = out.rival[card], 1.0 if contains(covered, card) else 0.0
        expected, answered = expected + chance, answered + chance * answer
        drawable += out.elsewhere[card]
        drawn_answered += out.elsewhere[card] * answer
        stuck *= max(0.0, 1.0 - chance)
    following = seat_after(view, rules, view.seat)
    size = view.sizes[following]
    stuck = min(stuck, max(0.0, 1 - expected / size))
    draws = min(1 / (drawable + out.wilds_elsewhere + 1e-3), view.stock_size + 4)
    x[NEXT_FITS] = min(expected, 8) / 2
    x[NEXT_FIT_SHARE] = expected / size * 2
    x[NEXT_NO_FIT] = stuck
    x[NEXT_STUCK] = stuck * max(0.0, 1 - out.rival_wilds)
    x[DRAWABLE], x[NEXT_DRAWS] = drawable * 3, x[NEXT_STUCK] * min(draws, 20) / 4
    x[ANSWERED] = answered / (expected + 1e-3)
    x[DRAWN_ANSWERED] = drawn_answered / (drawable + 1e-3)
    x[NEXT_FACE] = min(total_of(out.rival, face & ~rules.wilds), 3)
    x[UNSEEN_FACE] = min(total_of(out.unseen, face), 8) / 3

    # The others: what they are known to lack.
    cards = rules.suits[suit]
    second = seat_after(view, rules, following)
    last = neighbour(view, rules, view.seat, -view.direction)
    x[NEXT_LACKS] = known_outside(view, following, cards) / size
    if players_in(view, rules) > 2:
        x[SECOND_LACKS] = known_outside(view, second, cards) / view.sizes[second]
        x[LAST_LACKS] = known_outside(view, last, cards) / view.sizes[last]
    x[SAME_SUIT] = suit == view.suit
