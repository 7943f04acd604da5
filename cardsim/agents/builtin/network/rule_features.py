"""The features that weights of format 2 have beyond those of format 1.

They tell the network the rules in force, the state of a match, what rivals' choices suggest, and
what the rarer cards and decisions do. Like the others, they name no card.
"""

import math

import numpy as np

from cardsim.agents.builtin.network.features import (
    ANSWERED,
    DRAWABLE,
    DRAWN_ANSWERED,
    NEXT_STUCK,
    OPTION,
    OPTION_1,
    POSITION,
    POSITION_1,
    Features,
    inverse_count,
    lead_in_points,
    total_of,
    totals_of,
)
from cardsim.engine import knowledge
from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import Array, widen
from cardsim.engine.rule_tables import MAY, NEVER, NO_REFILL, PENALTY, RuleTables
from cardsim.engine.seats import neighbour, others_in, players_in, seat_after, skipping_cards
from cardsim.engine.sets import (
    contains,
    count,
    held,
    known_outside,
    lowest,
    only,
    playable,
    rest,
    shortest_hands,
)
from cardsim.engine.state import (
    CHALLENGE,
    CHALLENGES,
    DRAW,
    PLAY,
    RULE,
    SUIT,
    SWAP,
    ViewRecord,
)

ABOUT_RULES, A_SUIT = 16, 7
OTHER_SUITS = OPTION - 3 * A_SUIT
(
    DRAWN, GOING_ON, SKIP_OWED, EXCHANGING, IN_MATCH, MY_NEED, THEIR_NEED, I_WOULD_FINISH,
    THEY_WOULD_FINISH, MY_PENALTIES, PILE_WILDS, NO_STOCK, LATE, NEXT_KNOWN, NEXT_HAS_NAMED,
    I_HAVE_THREE,
) = range(POSITION_1 + ABOUT_RULES, POSITION)  # fmt: skip
"""The indexes of the position's numbers, after those from `about_rules`."""
OVER_THE_BEST, OVER_THE_FIELD, AT_RISK, NEAR_THE_END = range(MY_NEED, THEY_WOULD_FINISH + 1)
"""Where each pays for their own cards, IN_MATCH is -1 and these stand in for the next four."""
(
    MOVES_AGAIN, FOLLOWS_ITSELF, ALIKE, EMPTIES_HAND, CANNOT_FINISH, NO_FINISHER_LEFT, SURE_OUT,
    EXCHANGES, EXCHANGE_GAIN, VICTIM_FEW, VICTIM_ANSWERS, I_ANSWER_BACK, BLUFFS, IS_CHALLENGE,
    GUILT, DECLINES, DECLINES_PLAIN, DRAW_FITS, NEXT_NAMED, NEXT_NAMED_SPENT, NEXT_AVOIDED,
    NEXT_LEFT, NEXT_CHOSE, SECOND_NAMED, FORCED_DRAWS, STUCK_AFTER, STUCK_AFTER_DRAW, BEST_VOID,
    GROUPS, REACHABLE, UNSEEN_IN_SUIT, NEXT_OUT, ENTRIES_HERE, NEXT_ENTRIES_HERE, DEAD_ENDS,
) = range(OPTION_1, OTHER_SUITS)  # fmt: skip
LENGTH, NEXT_LENGTH, MY_TWIN, NEXT_TWIN, ENTRY_BY_NEXT, ENTRY_BY_DRAW, ENTRIES = range(A_SUIT)
"""From OTHER_SUITS on, these come for each suit that is not in force, my longest first."""


def about_rules(rules: RuleTables) -> Array:
    """The position's numbers that follow from the rules alone."""
    copies, cards = rules.copies.astype(float), np.arange(len(rules.copies))

    def share(members: int) -> float:
        return float(copies @ (members >> cards & 1) / rules.deck_size)

    answered = copies @ (
        (rules.answers != 0) & ((rules.draws > 0) | (rules.skips >> cards & 1 > 0))
    )
    faces = copies @ [share(face) for face in rules.face] / rules.deck_size
    return np.array(
        [
            rules.voluntary_draw, rules.draw_locks_hand, rules.wild_optional,
            rules.play_drawn == MAY, rules.play_drawn == NEVER,
            min(inverse_count(rules.draw_limit), 1.5),
            rules.refill == NO_REFILL, rules.lay_several, rules.wild_keeps_rank,
            not rules.penalty_ends_turn, answered > 0, min(share(rules.wilds) * 10, 3),
            min(copies @ rules.draws / rules.deck_size * 3, 3),
            min(share(rules.swaps | rules.rotates) * 8, 2), min(share(~rules.finishers) * 3, 2),
            min(faces * 8, 3),
        ]
    )  # fmt: skip


@noinline
def describe_position(view: ViewRecord, rules: RuleTables, about: Array, out: Features) -> None:
    """Call after `features.describe_position`."""
    x, me, following = out.position, view.seat, seat_after(view, rules, view.seat)
    for n in range(ABOUT_RULES):
        x[POSITION_1 + n] = about[n]
    _survey_suits(view, rules, out)
    penalties = pile_wilds = out.dead_ends = 0
    cards = view.hand
    while cards:
        card, cards = lowest(cards), rest(cards)
        penalties += rules.draws[card] * widen(view.copies[card])
        out.dead_ends |= 0 if rules.face[card] & out.hidden else only(card)
    cards = rules.wilds
    while cards:
        pile_wilds, cards = pile_wilds + widen(view.discards[lowest(cards)]), rest(cards)
    x[DRAWN], x[GOING_ON], x[SKIP_OWED] = min(view.drawn, 6) / 2, view.going_on, view.skip_owed
    x[EXCHANGING], x[MY_PENALTIES] = view.phase == SWAP, min(penalties, 12) / 4
    x[PILE_WILDS] = min(pile_wilds, 4) * inverse_count(view.stock_size / 3)
    x[NO_STOCK], x[LATE] = view.stock_size <= 1, min(view.turns, 200) / 100
    x[NEXT_KNOWN] = widen(view.clue_sizes[following, 0]) / view.sizes[following]
    x[NEXT_HAS_NAMED] = view.tells[following, knowledge.NAMED] >= 0
    x[I_HAVE_THREE] = view.sizes[me] == 3
    x[IN_MATCH] = x[MY_NEED] = x[THEIR_NEED] = x[I_WOULD_FINISH] = x[THEY_WOULD_FINISH] = 0
    if rules.target or rules.hands:
        if rules.scoring == PENALTY:
            _describe_penalty_match(view, rules, out)
        else:
            _describe_match(view, rules, out)


@inline
def _survey_suits(view: ViewRecord, rules: RuleTables, out: Features) -> None:
    """What `_describe_suits` would otherwise work out again for each option."""
    for suit in range(4):
        out.rival_lengths[suit] = total_of(out.rival, rules.suits[suit] & out.hidden)
        out.faces[suit] = _twins(rules, view.hand, suit) & out.hidden
        out.of_suit[suit, 0] = min(out.lengths[suit], 6) / 2
        out.of_suit[suit, 1] = min(out.rival_lengths[suit], 6) / 2
        out.of_suit[suit, 2] = min(total_of(out.unseen, out.faces[suit]), 16) / 4
    for suit in range(4):
        rank = 0
        for other in range(4):
            rank += _comes_first(out, other, suit)
        out.by_rank[rank] = suit
    out.entries_known = 0


@inline
def _describe_match(view: ViewRecord, rules: RuleTables, out: Features) -> None:
    """How far I and my best rival are from winning it, and how much this game would give."""
    x, me, best, others = out.position, view.seat, 0, 0
    for seat in range(rules.players):
        if seat != me:
            best, others = max(best, view.scores[seat]), others + view.sizes[seat]
    points, cards = 0.0, out.hidden
    while cards:
        card, cards = lowest(cards), rest(cards)
        points += out.rival[card] * rules.points[card]
    at_stake = points * others / view.sizes[seat_after(view, rules, me)]
    goal = rules.target or max(best, view.scores[me]) + 30 * max(rules.hands - view.games - 1, 0)
    mine, theirs = max(goal - view.scores[me], 1), max(goal - best, 1)
    x[IN_MATCH], x[MY_NEED], x[THEIR_NEED] = 1, 80 / (mine + 40), 80 / (theirs + 40)
    x[I_WOULD_FINISH], x[THEY_WOULD_FINISH] = (
        min(at_stake / mine, 1.5),
        min(out.points / theirs, 1.5),
    )


@inline
def _describe_penalty_match(view: ViewRecord, rules: RuleTables, out: Features) -> None:
    """My leads, and what my hand would cost, each over the luck that is still to come."""
    points, cards = 0.0, rules.deck
    while cards:
        card, cards = lowest(cards), rest(cards)
        points += rules.points[card] * widen(rules.copies[card])
    a_lost_game = 3 * points / rules.deck_size
    total = highest = 0
    for seat in range(rules.players):
        total, highest = total + view.scores[seat], max(highest, view.scores[seat])
    to_come = max(rules.hands - view.games - 1, (rules.target - highest) / a_lost_game, 0)
    x, luck = out.position, a_lost_game * math.sqrt(1 + to_come)
    over_the_field = (total - rules.players * view.scores[view.seat]) / (rules.players - 1)
    x[IN_MATCH], x[AT_RISK], x[NEAR_THE_END] = (
        -1,
        min(out.points / luck, 3),
        inverse_count(to_come) / 2,
    )
    x[OVER_THE_BEST] = min(max(lead_in_points(view, rules) / luck, -4), 4) / 2
    x[OVER_THE_FIELD] = min(max(over_the_field / luck, -4), 4) / 2


@noinline
def describe_option(view: ViewRecord, rules: RuleTables, option: int, out: Features) -> None:
    """Call after `features.describe_option`."""
    x = out.option
    for n in range(OPTION_1, OPTION):
        x[n] = 0
    if view.phase == SWAP:
        _describe_exchange(view, view.sizes[view.seat], option, out)
        x[VICTIM_FEW] = option == seat_after(view, rules, view.seat)
    elif view.phase == CHALLENGE:
        if option == CHALLENGES:
            x[IS_CHALLENGE], x[GUILT] = 1, 2 * _chance_of_a_bluff(view, rules, out)
    elif view.phase != RULE:
        is_laid = view.phase == PLAY and option < DRAW
        if is_laid or view.phase == SUIT or view.going_on:
            _describe_card(view, rules, option if is_laid else view.top, is_laid, out)
        elif playable(view):
            x[DECLINES], x[DECLINES_PLAIN] = 1, playable(view) & ~rules.wilds != 0
            x[DRAW_FITS] = 2 * total_of(out.elsewhere, view.fits & out.hidden) * (option == DRAW)
        _describe_tells(view, rules, out)
        _describe_prospects(view, rules, out)
        _describe_suits(rules, out)


@inline
def _chance_of_a_bluff(view: ViewRecord, rules: RuleTables, out: Features) -> float:
    suit = rules.suits[view.suit_before]
    unknown = view.sizes[view.laid_by] - known_outside(view, view.laid_by, suit)
    share = total_of(out.unseen, suit) / total_of(out.unseen, out.hidden)
    return float(1 - (1 - min(share, 1.0)) ** float(unknown))


@inline
def _describe_exchange(view: ViewRecord, left: int, other: int, out: Features) -> None:
    out.option[EXCHANGES] = 1
    out.option[EXCHANGE_GAIN] = 3 * (inverse_count(view.sizes[other]) - inverse_count(left))


@noinline
def _describe_card(
    view: ViewRecord, rules: RuleTables, card: int, is_in_hand: bool, out: Features
) -> None:
    """What a card does that is about to be laid, or that has been and has yet to act."""
    x, me, gone = out.option, view.seat, 1 if is_in_hand else 0
    left = view.sizes[me] - gone
    hand = view.hand & ~only(card) if is_in_hand and view.copies[card] == 1 else view.hand
    direction = -view.direction if contains(rules.reverses, card) else view.direction
    skips = skipping_cards(view, rules)
    if contains(rules.again, card) or (players_in(view, rules) == 2 and contains(skips, card)):
        x[MOVES_AGAIN], x[FOLLOWS_ITSELF] = 1, hand & out.fits != 0
        x[SURE_OUT] = left == 1 and hand & (out.fits | rules.wilds) & rules.finishers != 0
    if left == 1 and hand & rules.wilds & rules.finishers:
        x[SURE_OUT] = 1
    if rules.lay_several and is_in_hand:
        alike = held(view, rules, rules.face[card]) - 1
        x[ALIKE], x[EMPTIES_HAND] = min(alike, 4) / 2, alike == left
    elif rules.lay_several:
        x[ALIKE] = -min(held(view, rules, rules.face[card]), 4) / 2
    x[CANNOT_FINISH] = not contains(rules.finishers, card)
    x[NO_FINISHER_LEFT] = not hand & rules.finishers
    if contains(rules.swaps, card):
        others = others_in(view, rules, me)
        _describe_exchange(view, left, lowest(shortest_hands(view, others)), out)
    elif contains(rules.rotates, card):
        _describe_exchange(view, left, neighbour(view, rules, me, -direction), out)
    if rules.draws[card] or contains(skips | rules.reverses, card):
        x[VICTIM_FEW] = inverse_count(view.sizes[neighbour(view, rules, me, direction)])
        x[VICTIM_ANSWERS] = min(total_of(out.rival, rules.answers[card] & out.hidden), 2)
        x[I_ANSWER_BACK] = hand & rules.answers[card] != 0
    if is_in_hand and contains(rules.challenged, card):
        x[BLUFFS] = view.hand & rules.suits[view.suit] != 0
    if is_in_hand and contains(rules.wilds, card):
        fewest = 4.0
        for suit in range(4):
            fewest = min(fewest, out.rival_lengths[suit]) if out.lengths[suit] else fewest
        x[BEST_VOID] = inverse_count(2 * fewest)


@inline
def _describe_tells(view: ViewRecord, rules: RuleTables, out: Features) -> None:
    """What rivals' choices suggest about the suit that the option leaves in force."""
    x, following = out.option, seat_after(view, rules, view.seat)
    told, size = view.tells[following], view.sizes[following]
    if told[knowledge.NAMED] == out.suit:
        x[NEXT_NAMED if told[knowledge.SPENT] == 0 else NEXT_NAMED_SPENT] = 1
    if told[knowledge.AVOIDED] == out.suit:
        x[NEXT_AVOIDED] = min(widen(told[knowledge.STILL_HELD]), size) / size
    x[NEXT_LEFT], x[NEXT_CHOSE] = (
        told[knowledge.LEFT] == out.suit,
        told[knowledge.CHOSE] == out.suit,
    )
    if players_in(view, rules) > 2:
        x[SECOND_NAMED] = (
            view.tells[seat_after(view, rules, following), knowledge.NAMED] == out.suit
        )


@inline
def _describe_prospects(view: ViewRecord, rules: RuleTables, out: Features) -> None:
    """How the next turns may go, and how well the rest of my hand hangs together."""
    x, stock = out.option, view.stock_size
    in_stock = (x[DRAWABLE] / 3 + out.wilds_elsewhere) * stock
    draws = min((stock + 1) / (in_stock + 1), stock)
    if in_stock < 1:
        in_pile, cards = 0, out.fits | rules.wilds
        while cards:
            in_pile, cards = in_pile + widen(view.discards[lowest(cards)]), rest(cards)
        draws += (1 - in_stock) * view.pile_size / (in_pile + 1)
    x[FORCED_DRAWS] = x[NEXT_STUCK] * min(draws, rules.draw_limit, 24) / 4
    if not out.wilds_left:
        x[STUCK_AFTER] = 2 * (1 - x[NEXT_STUCK]) * (1 - x[ANSWERED])
        x[STUCK_AFTER_DRAW] = 2 * x[NEXT_STUCK] * (1 - x[DRAWN_ANSWERED])
    x[UNSEEN_IN_SUIT] = min(out.rival_lengths[out.suit], 6) / 2
    x[NEXT_OUT] = 2 * (1 - x[NEXT_STUCK]) * (view.sizes[seat_after(view, rules, view.seat)] == 1)

    # Groups of cards that lead to one another by suit or by face.
    unplaced, groups = out.plain, 0
    while unplaced:
        group = fresh = only(lowest(unplaced))
        while fresh:
            found = rules.follows[lowest(fresh)] & unplaced & ~group
            group, fresh = group | found, rest(fresh) | found
        unplaced, groups = unplaced & ~group, groups + 1
        if group & rules.suits[out.suit]:
            x[REACHABLE] = count(group) / count(out.plain)
    x[GROUPS] = min(groups, 4) / 2


@inline
def _twins(rules: RuleTables, hand: int, suit: int) -> int:
    """The cards of other suits on which a hand could change to this one."""
    twins, cards = 0, hand & rules.suits[suit]
    while cards:
        twins, cards = twins | rules.face[lowest(cards)], rest(cards)
    return int(twins & ~rules.suits[suit] & ~rules.wilds)


@inline
def _describe_suits(rules: RuleTables, out: Features) -> None:
    """The ways between the suits: which of them the rival could change to, and which I could."""
    x, here = out.option, out.suit
    unseen, rivals = totals_of(out.unseen, out.rival, _twins(rules, out.plain, here) & out.hidden)
    x[ENTRIES_HERE], x[NEXT_ENTRIES_HERE] = min(unseen, 16) / 4, min(rivals, 4)
    x[DEAD_ENDS] = min(count(out.plain & out.dead_ends), 4) / 2
    if not contains(out.entries_known, here):
        _survey_entries(rules, here, out)
    suit_rank = 0
    for at in range(OTHER_SUITS, OPTION, A_SUIT):
        suit_rank += out.by_rank[suit_rank] == here
        suit, suit_rank = out.by_rank[suit_rank], suit_rank + 1
        twins = out.fits & rules.suits[suit]
        x[at + LENGTH], x[at + NEXT_LENGTH] = out.of_suit[suit, 0], out.of_suit[suit, 1]
        x[at + MY_TWIN] = twins & out.plain != 0
        x[at + NEXT_TWIN] = 3 * min(total_of(out.rival, twins), 1)
        x[at + ENTRY_BY_NEXT] = out.rival_entries[here, suit]
        x[at + ENTRY_BY_DRAW] = out.entries_elsewhere[here, suit] / (x[DRAWABLE] + 0.1) * 6
        x[at + ENTRIES] = out.of_suit[suit, 2]


@inline
def _survey_entries(rules: RuleTables, here: int, out: Features) -> None:
    """The unseen cards of the suit in force on which I could change to each other suit."""
    for suit in range(4):
        rivals, elsewhere = totals_of(out.rival, out.elsewhere, out.faces[suit] & rules.suits[here])
        out.rival_entries[here, suit] = rivals / (out.rival_lengths[here] + 0.3) * 2
        out.entries_elsewhere[here, suit] = elsewhere
    out.entries_known |= only(here)


@inline
def _comes_first(out: Features, one: int, other: int) -> bool:
    """By my length, then by the rival's shortness. It has no branch, as each would be a guess."""
    mine, theirs = out.lengths, out.rival_lengths
    by_theirs = (theirs[one] < theirs[other]) | ((theirs[one] == theirs[other]) & (one < other))
    return bool((mine[one] > mine[other]) | ((mine[one] == mine[other]) & by_theirs))
