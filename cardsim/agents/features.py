"""What the network is told: numbers about the position, and numbers about each option in it.

They name no particular card, so one set serves every deck. Changing them changes the meaning of
stored weights, and so needs a new weights format.
"""

import numpy as np

from cardsim.engine.bits import contains, count, lowest, only, rest
from cardsim.engine.choosing import held, known_outside
from cardsim.engine.effects import seat_after
from cardsim.engine.jit import inline, routine
from cardsim.engine.records import Array, Record, array, widen
from cardsim.engine.state import CLUES, DRAW, PLAY, RULE, SUIT, WIDTH, View
from cardsim.engine.tables import NEXT, PLAYER, Tables

POSITION, OPTION = 24, 40
"""How many numbers there are of each kind."""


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


@inline
def _sum(values: Array, cards: int) -> float:
    total = 0.0
    while cards:
        total, cards = total + values[lowest(cards)], rest(cards)
    return total


@inline
def _few(size: float) -> float:
    """A count on a scale that is finest near zero."""
    return 2 / (size + 1)


@routine
def _guess_hand(view: View, rules: Tables, seat: int, out: Features) -> None:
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
            share = np.float32(min(1.0, (size - placed) / (_sum(out.elsewhere, allowed) + 1e-6)))
            for card in range(WIDTH):
                taken = out.elsewhere[card] * (share if contains(allowed, card) else np.float32(0))
                out.rival[card] += taken
                out.elsewhere[card] -= taken
            placed = size
    scale = np.float32(1 / (_sum(out.elsewhere, hidden) + 1e-3))
    for card in range(WIDTH):
        out.elsewhere[card] *= scale


@routine
def describe_position(view: View, rules: Tables, out: Features) -> None:
    me = view.seat
    following = seat_after(view, rules, me)
    _guess_hand(view, rules, following, out)
    for suit in range(4):
        out.lengths[suit] = held(view, rules, rules.suits[suit])
    out.wilds = held(view, rules, rules.wilds)
    out.rival_wilds = _sum(out.rival, rules.wilds)
    out.wilds_elsewhere = _sum(out.elsewhere, rules.wilds)
    fewest, best_score, nearness, points = 1000, 0, 0.0, 0
    for seat in range(rules.players):
        if seat != me:
            fewest, best_score = min(fewest, view.sizes[seat]), max(best_score, view.scores[seat])
            nearness += _few(view.sizes[seat]) / (rules.players - 1)
    cards = view.hand
    while cards:
        card, cards = lowest(cards), rest(cards)
        points += rules.points[card] * widen(view.copies[card])
    mine, theirs = view.sizes[me], view.sizes[following]
    lead = view.scores[me] - best_score

    x = out.position
    x[0], x[1], x[2] = 1, rules.players == 2, 2 / rules.players
    x[3], x[4], x[5] = min(mine, 30) / 8, _few(mine), mine == 2
    x[6], x[7], x[8], x[9] = min(theirs, 30) / 8, _few(theirs), theirs == 1, theirs == 2
    x[10] = _few(view.sizes[seat_after(view, rules, following)])
    x[11] = _few(view.sizes[(me - view.direction) % rules.players])
    x[12], x[13] = _few(fewest), nearness
    x[14], x[15] = view.stock_size / rules.deck_size * 2, _few(view.stock_size / 2)
    x[16] = view.pile_size / rules.deck_size * 2
    x[17], x[18] = min(out.rival_wilds, 4), out.wilds_elsewhere * 5
    x[19], x[20] = view.phase == SUIT, min(view.debt, 16) / 4
    x[21], x[22] = min(points, 400) / 100, lead / (abs(lead) + 50)
    x[23] = min(held(view, rules, rules.skips), 8) / 2


@routine
def describe_option(view: View, rules: Tables, option: int, out: Features) -> None:
    """Describe what an option does, and the position that it leaves. Call after the position's."""
    x = out.option
    for n in range(OPTION):
        x[n] = 0
    if view.phase == RULE:
        who, triggers = rules.rule_drinkers[option], rules.rule_triggers[option]
        x[0 if who == PLAYER else 1 if who == NEXT else 2] = min(rules.rule_drinks[option], 4)
        x[3] = held(view, rules, triggers) / view.sizes[view.seat]
        return
    if view.phase == SUIT:
        _describe_effect(view, rules, view.top, out)
        _describe_outcome(view, rules, -1, option, view.face, out)
    elif view.phase == PLAY and option >= DRAW:
        x[4], x[5] = option == DRAW, option != DRAW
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
def _describe_effect(view: View, rules: Tables, card: int, out: Features) -> None:
    x = out.option
    x[6], x[7] = contains(rules.wilds, card), contains(rules.skips, card)
    x[8], x[9] = contains(rules.reverses, card), min(rules.draws[card], 8) / 4
    x[10] = min(rules.points[card], 100) / 50
    x[11] = rules.drinks and view.laid_by == view.seat and contains(rules.face[card], view.top)


@routine
def _describe_outcome(
    view: View, rules: Tables, played: int, suit: int, face: int, out: Features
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
    covered = isolated = paired = 0
    cards = plain
    while cards:
        card, cards = lowest(cards), rest(cards)
        covered |= rules.follows[card]
        isolated += rules.follows[card] & plain == only(card)
        paired += rules.face[card] & plain != only(card)
    covered &= ~rules.wilds
    x[12], x[13], x[14] = min(in_suit, 9) / 3, in_suit == 0, in_suit == 1
    x[15], x[16], x[17] = min(longest, 9) / 3, suits_held / 2, lone_suits / 2
    x[18], x[19], x[20] = min(wilds, 4), wilds == 0, plain == 0
    x[21], x[22], x[23] = isolated / 2, min(paired, 12) / 4, count(plain & face) / 2
    x[24], x[25] = _sum(out.elsewhere, covered & out.hidden), count(plain & fits & rules.skips) / 2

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
    x[26], x[27], x[28] = min(expected, 8) / 2, expected / size * 2, stuck
    x[29] = stuck * max(0.0, 1 - out.rival_wilds)
    x[30], x[31] = drawable * 3, x[29] * min(draws, 20) / 4
    x[32], x[33] = answered / (expected + 1e-3), drawn_answered / (drawable + 1e-3)
    x[34] = min(_sum(out.rival, face & ~rules.wilds), 3)
    x[35] = min(_sum(out.unseen, face), 8) / 3

    # The others: what they are known to lack.
    cards = rules.suits[suit]
    second, last = seat_after(view, rules, following), (view.seat - view.direction) % rules.players
    x[36] = known_outside(view, following, cards) / size
    if rules.players > 2:
        x[37] = known_outside(view, second, cards) / view.sizes[second]
        x[38] = known_outside(view, last, cards) / view.sizes[last]
    x[39] = suit == view.suit
