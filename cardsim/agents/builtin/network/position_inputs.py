"""What a network is told about a position. "Next", "second" and "last" go by the order of play."""

import functools
import math
from typing import Any

import numpy as np

from cardsim.agents.builtin.network.catalogue import (
    POSITION_GROUPS,
    Facts,
    inputs,
    inverse_count,
    total_of,
    totals_of,
)
from cardsim.engine import knowledge
from cardsim.engine.native.jit import inline, noinline
from cardsim.engine.native.records import Array, widen
from cardsim.engine.rule_tables import MAY, NEVER, NO_REFILL, PENALTY, RuleTables
from cardsim.engine.seats import (
    neighbour,
    partner_of,
    players_in,
    rivals_in,
    seat_after,
    skipping_cards,
)
from cardsim.engine.sets import contains, count, held, lowest, only, rest, total, unseen
from cardsim.engine.state import CLUES, DEMAND, EFFECT, SUIT, SWAP, WIDTH, ViewRecord

position = functools.partial(inputs, POSITION_GROUPS)


@inline
def survey(view: ViewRecord, rules: RuleTables, facts: Facts) -> None:
    """The facts that every network needs."""
    facts.following = seat_after(view, rules, view.seat)
    _guess_hand(view, rules, facts.following, facts)
    for suit in range(4):
        facts.lengths[suit] = held(view, rules, rules.suits[suit])
    facts.wilds = held(view, rules, rules.wilds)
    facts.rival_wilds, facts.wilds_elsewhere = totals_of(facts.rival, facts.elsewhere, rules.wilds)


@noinline
def _guess_hand(view: ViewRecord, rules: RuleTables, seat: int, facts: Facts) -> None:
    """Share the unseen cards out between one hand and the rest, tightest clue first."""
    hidden = 0
    for card in range(WIDTH):
        copies = widen(rules.copies[card]) - widen(view.copies[card]) - widen(view.discards[card])
        copies -= card == view.top
        facts.unseen[card] = facts.elsewhere[card] = copies
        facts.rival[card] = 0
        hidden |= only(card % 63) if copies else 0
    facts.hidden, placed = hidden, 0
    for clue in range(CLUES - 1, -2, -1):
        size = widen(view.clue_sizes[seat, clue]) if clue >= 0 else view.sizes[seat]
        if size > placed:
            allowed = hidden & ~view.clue_cards[seat, clue] if clue >= 0 else hidden
            room = total_of(facts.elsewhere, allowed) if placed else unseen(view, rules, allowed)
            share = np.float32(min(1.0, (size - placed) / (room + 1e-6)))
            for card in range(WIDTH):
                taken = facts.elsewhere[card] * (
                    share if contains(allowed, card) else np.float32(0)
                )
                facts.rival[card] += taken
                facts.elsewhere[card] -= taken
            placed = size
    scale = np.float32(1 / (total_of(facts.elsewhere, hidden) + 1e-3))
    for card in range(WIDTH):
        facts.elsewhere[card] *= scale


@position("")
def suits(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """What the options' inputs about suits would otherwise work out again and again."""
    for suit in range(4):
        facts.rival_lengths[suit] = total_of(facts.rival, rules.suits[suit] & facts.hidden)
        facts.faces[suit] = twins_of(rules, view.hand, suit) & facts.hidden
        facts.of_suit[suit, 0] = min(facts.lengths[suit], 6) / 2
        facts.of_suit[suit, 1] = min(facts.rival_lengths[suit], 6) / 2
        facts.of_suit[suit, 2] = min(total_of(facts.unseen, facts.faces[suit]), 16) / 4
    for suit in range(4):
        rank = 0
        for other in range(4):
            rank += _comes_first(facts, other, suit)
        facts.by_rank[rank] = suit
    facts.entries_known = 0


@inline
def twins_of(rules: RuleTables, hand: int, suit: int) -> int:
    """The cards of other suits on which a hand could change to this one."""
    twins, cards = 0, hand & rules.suits[suit]
    while cards:
        twins, cards = twins | rules.face[lowest(cards)], rest(cards)
    return int(twins & ~rules.suits[suit] & ~rules.wilds)


@inline
def _comes_first(facts: Facts, one: int, other: int) -> bool:
    """By my length, then by the rival's shortness. It has no branch, as each would be a guess."""
    mine, theirs = facts.lengths, facts.rival_lengths
    by_theirs = (theirs[one] < theirs[other]) | ((theirs[one] == theirs[other]) & (one < other))
    return bool((mine[one] > mine[other]) | ((mine[one] == mine[other]) & by_theirs))


@position(
    "bias heads_up table_size my_size my_few i_have_two next_size next_few next_has_one "
    "next_has_two"
)
def _sizes(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    players, mine, theirs = (
        players_in(view, rules),
        view.sizes[view.seat],
        view.sizes[facts.following],
    )
    x.bias, x.heads_up, x.table_size = 1, players == 2, 2 / players
    x.my_size, x.my_few, x.i_have_two = min(mine, 30) / 8, inverse_count(mine), mine == 2
    x.next_size, x.next_few = min(theirs, 30) / 8, inverse_count(theirs)
    x.next_has_one, x.next_has_two = theirs == 1, theirs == 2


@position("second_few last_few fewest mean_few")
def _other_sizes(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    rivals = rivals_in(view, rules, view.seat)
    fewest, nearness, number = 1000, 0.0, count(rivals)
    while rivals:
        seat, rivals = lowest(rivals), rest(rivals)
        fewest = min(fewest, view.sizes[seat])
        nearness += inverse_count(view.sizes[seat]) / number
    x.second_few = inverse_count(view.sizes[seat_after(view, rules, facts.following)])
    x.last_few = inverse_count(view.sizes[neighbour(view, rules, view.seat, -view.direction)])
    x.fewest, x.mean_few = inverse_count(fewest), nearness


@position("stock stock_few pile next_wilds other_wilds naming debt")
def _piles(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.stock, x.stock_few = view.stock_size / rules.deck_size * 2, inverse_count(view.stock_size / 2)
    x.pile = view.pile_size / rules.deck_size * 2
    x.next_wilds, x.other_wilds = min(facts.rival_wilds, 4), facts.wilds_elsewhere * 5
    x.naming, x.debt = view.phase == SUIT, min(view.debt, 16) / 4


@position("my_points lead my_skips")
def _worth(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    facts.points, cards, lead = 0, view.hand, _lead_in_points(view, rules)
    while cards:
        card, cards = lowest(cards), rest(cards)
        facts.points += rules.points[card] * widen(view.copies[card])
    x.my_points, x.lead = min(facts.points, 400) / 100, lead / (abs(lead) + 50)
    x.my_skips = min(held(view, rules, skipping_cards(view, rules)), 8) / 2


@inline
def _lead_in_points(view: ViewRecord, rules: RuleTables) -> int:
    """How far I am ahead of my best rival. Points don't bear on places."""
    sign, lead = -1 if rules.scoring == PENALTY else 1, 1 << 62
    for seat in range(rules.players):
        if seat != view.seat and seat != partner_of(rules, view.seat):
            lead = min(lead, sign * (view.scores[view.seat] - view.scores[seat]))
    return 0 if rules.play_on else lead


@position(
    "voluntary_draw draw_locks_hand wild_optional may_play_drawn never_play_drawn few_draws "
    "no_refill lay_several wild_keeps_rank penalty_keeps_turn has_answers wild_share "
    "penalty_share exchange_share barred_share face_share"
)
def _rules(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    about = facts.about_rules
    x.voluntary_draw, x.draw_locks_hand, x.wild_optional = about[0], about[1], about[2]
    x.may_play_drawn, x.never_play_drawn, x.few_draws = about[3], about[4], about[5]
    x.no_refill, x.lay_several, x.wild_keeps_rank = about[6], about[7], about[8]
    x.penalty_keeps_turn, x.has_answers, x.wild_share = about[9], about[10], about[11]
    x.penalty_share, x.exchange_share = about[12], about[13]
    x.barred_share, x.face_share = about[14], about[15]


def about_rules(rules: RuleTables) -> Array:
    """The inputs of `_rules`, which are worked out once for a table."""
    copies, cards = rules.copies.astype(float), np.arange(len(rules.copies))

    def share(members: int) -> float:
        return float(copies @ (members >> cards & 1) / rules.deck_size)

    answered = copies @ (
        (rules.answers != 0) & ((rules.draws > 0) | (rules.skips >> cards & 1 > 0))
    )
    faces = (
        copies @ ((rules.face[:, None] >> cards & 1) @ copies / rules.deck_size) / rules.deck_size
    )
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


@position("drawn going_on skip_owed exchanging")
def _turn(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.drawn, x.going_on, x.skip_owed = min(view.drawn, 6) / 2, view.going_on, view.skip_owed
    x.exchanging = view.phase == SWAP


@position(
    "in_match my_need their_need i_would_finish they_would_finish",
    needs=[_worth],
    applies=lambda rules: rules.target or rules.hands,
)
def _match(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """How far I and my best rival are from winning it, and how much this game would give."""
    if rules.scoring == PENALTY:
        _penalty_match(view, rules, facts, x)
        return
    best = others = 0
    for seat in range(rules.players):
        if seat != view.seat and seat != partner_of(rules, view.seat):
            best, others = max(best, view.scores[seat]), others + view.sizes[seat]
    points, cards, own = 0.0, facts.hidden, view.scores[view.seat]
    while cards:
        card, cards = lowest(cards), rest(cards)
        points += facts.rival[card] * rules.points[card]
    at_stake = points * others / view.sizes[facts.following]
    goal = rules.target or max(best, own) + 30 * max(rules.hands - view.games - 1, 0)
    mine, theirs = max(goal - own, 1), max(goal - best, 1)
    x.in_match, x.my_need, x.their_need = 1, 80 / (mine + 40), 80 / (theirs + 40)
    x.i_would_finish = min(at_stake / mine, 1.5)
    x.they_would_finish = min(facts.points / theirs, 1.5)


@inline
def _penalty_match(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """Where each pays for their own cards, the same inputs hold other things.

    They are my leads over the best and over the field, what my hand would cost, and the nearness
    of the end. The first three are measured against the luck that is still to come.
    """
    points, cards = 0.0, rules.deck
    while cards:
        card, cards = lowest(cards), rest(cards)
        points += rules.points[card] * widen(rules.copies[card])
    a_lost_game = 3 * points / rules.deck_size
    in_all = highest = 0
    for seat in range(rules.players):
        in_all, highest = in_all + view.scores[seat], max(highest, view.scores[seat])
    to_come = max(rules.hands - view.games - 1, (rules.target - highest) / a_lost_game, 0)
    luck = a_lost_game * math.sqrt(1 + to_come)
    over_the_field = (in_all - rules.players * view.scores[view.seat]) / (rules.players - 1)
    x.in_match = -1
    x.my_need = min(max(_lead_in_points(view, rules) / luck, -4), 4) / 2
    x.their_need = min(max(over_the_field / luck, -4), 4) / 2
    x.i_would_finish, x.they_would_finish = min(facts.points / luck, 3), inverse_count(to_come) / 2


@position("my_penalties", applies=lambda rules: rules.draws.any())
def _penalties(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    penalties, cards = 0, view.hand & rules.actions
    while cards:
        card, cards = lowest(cards), rest(cards)
        penalties += rules.draws[card] * widen(view.copies[card])
    x.my_penalties = min(penalties, 12) / 4


@position("pile_wilds no_stock late next_known next_has_named i_have_three")
def _stage(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    following, pile_wilds = facts.following, total(view.discards, rules.wilds)
    x.pile_wilds = min(pile_wilds, 4) * inverse_count(view.stock_size / 3)
    x.no_stock, x.late = view.stock_size <= 1, min(view.turns, 200) / 100
    x.next_known = widen(view.clue_sizes[following, 0]) / view.sizes[following]
    x.next_has_named = view.tells[following, knowledge.NAMED] >= 0
    x.i_have_three = view.sizes[view.seat] == 3


@position(
    "runs jump_in jumping partners partner_few my_room next_room demand_stands demand_is_mine "
    "choosing",
    applies=lambda rules: not rules.plain or rules.partners,
)
def _table_rules(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.runs, x.jump_in, x.jumping = rules.runs, rules.jump_in, view.jumping
    if rules.partners:
        x.partners, x.partner_few = 1, inverse_count(view.sizes[partner_of(rules, view.seat)])
    if rules.hand_limit:
        x.my_room = 3 * inverse_count(max(rules.hand_limit - view.sizes[view.seat] - view.debt, 1))
        x.next_room = 3 * inverse_count(rules.hand_limit - view.sizes[facts.following])
    if view.demand:
        x.demand_stands, x.demand_is_mine = 1, view.demanded_by == view.seat
    x.choosing = view.phase == EFFECT or view.phase == DEMAND


@position("attack_share my_attack_share debt_is_high", applies=lambda rules: rules.actions)
def _attacks(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """On scales that don't run out in decks that are mostly action cards."""
    x.attack_share = 2 * total(rules.copies, rules.actions) / rules.deck_size
    x.my_attack_share = 2 * held(view, rules, rules.actions) / max(view.sizes[view.seat], 1)
    x.debt_is_high = 3 * view.debt / (view.debt + 16)
