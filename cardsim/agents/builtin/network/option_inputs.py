"""What a network is told about each option: what it does, and the position that it leaves."""

import functools
from typing import Any

from cardsim.agents.builtin.network.catalogue import (
    OPTION_GROUPS,
    Facts,
    inputs,
    inverse_count,
    total_of,
    totals_of,
)
from cardsim.agents.builtin.network.position_inputs import suits, twins_of
from cardsim.engine import knowledge
from cardsim.engine.native.jit import inline
from cardsim.engine.native.records import widen
from cardsim.engine.outcome import (
    cards_drawn,
    cards_drawn_by,
    cards_left,
    cards_to_follow,
    cards_to_go_again,
    foresee,
    remaining,
)
from cardsim.engine.rule_tables import PLAYER, RuleTables
from cardsim.engine.seats import (
    neighbour,
    partner_of,
    players_in,
    rivals_in,
    seat_after,
    side_of,
    skipping_cards,
)
from cardsim.engine.sets import (
    choose,
    contains,
    count,
    held,
    known_outside,
    lowest,
    only,
    playable,
    rest,
    shortest_hands,
    total,
    unseen,
)
from cardsim.engine.state import (
    CHALLENGE,
    CHALLENGES,
    DEMAND,
    DRAW,
    EFFECT,
    NEXT,
    NO_CARD,
    PLAY,
    RULE,
    SUIT,
    SWAP,
    ViewRecord,
)

option = functools.partial(inputs, OPTION_GROUPS)
ON_THE_PILE = (PLAY, SUIT, DEMAND)
"""The phases whose options leave a card to follow."""


@inline
def survey(view: ViewRecord, rules: RuleTables, chosen: int, facts: Facts) -> None:
    """The facts that every network needs. A wild is taken to name my longest suit."""
    move, longest = facts.move, 0
    for suit in range(1, 4):
        longest = suit if facts.lengths[suit] > facts.lengths[longest] else longest
    foresee(view, rules, chosen, longest, move)
    facts.acting = view.top if view.going_on and not move.spent else move.card
    facts.face = view.face
    if move.spent:
        facts.face = 0 if move.spent & rules.wilds else rules.face[chosen]
    facts.fits = move.fits if move.demand else (move.in_suit | facts.face) & ~rules.wilds
    facts.plain = move.hand & ~rules.wilds
    facts.wilds_left = facts.wilds - (move.spent & rules.wilds != 0)


@option("i_drink next_drinks others_drink triggers_held", [RULE])
def _table_rule(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    rule = facts.move.option
    who, drinks = rules.rule_drinkers[rule], min(rules.rule_drinks[rule], 4)
    if who == PLAYER:
        x.i_drink = drinks
    elif who == NEXT:
        x.next_drinks = drinks
    else:
        x.others_drink = drinks
    x.triggers_held = held(view, rules, rules.rule_triggers[rule]) / view.sizes[view.seat]


@option("is_draw is_pass is_wild", [PLAY, SUIT])
def _kind(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    if view.phase == PLAY:
        x.is_draw, x.is_pass = facts.move.option == DRAW, facts.move.option > DRAW
    x.is_wild = facts.move.laid & rules.wilds != 0


@option("skips reverses draws points matches_mine", [PLAY, SUIT])
def _effects(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    card = facts.move.card
    if card != NO_CARD:
        x.skips = contains(skipping_cards(view, rules), card)
        x.reverses, x.draws = contains(rules.reverses, card), min(rules.draws[card], 8) / 4
        x.points = min(rules.points[card], 100) / 50
        is_on_mine = rules.drinks != 0 and view.laid_by == view.seat
        x.matches_mine = is_on_mine and contains(rules.face[card], view.top)


@option(
    "in_suit none_in_suit one_in_suit longest suits_held lone_suits wilds no_wilds only_wilds",
    ON_THE_PILE,
)
def _lengths(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    move = facts.move
    in_suit = longest = suits_held = lone_suits = 0
    for suit in range(4):
        cards = rules.suits[suit]
        length = 0 if move.swept & cards else facts.lengths[suit] - (move.spent & cards != 0)
        in_suit = length if suit == move.suit else in_suit
        longest = max(longest, length)
        suits_held += length > 0
        lone_suits += length == 1
    x.in_suit, x.none_in_suit, x.one_in_suit = min(in_suit, 9) / 3, in_suit == 0, in_suit == 1
    x.longest, x.suits_held, x.lone_suits = min(longest, 9) / 3, suits_held / 2, lone_suits / 2
    x.wilds, x.no_wilds = min(facts.wilds_left, 4), facts.wilds_left == 0
    x.only_wilds = facts.plain == 0


@option("isolated paired same_face", ON_THE_PILE)
def _links(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """How well my cards lead to one another."""
    covered = isolated = paired = 0
    cards = plain = facts.plain
    while cards:
        card, cards = lowest(cards), rest(cards)
        covered |= rules.follows[card]
        isolated += rules.follows[card] & plain == only(card)
        paired += rules.face[card] & plain != only(card)
    facts.covered = covered & ~rules.wilds
    x.isolated, x.paired = isolated / 2, min(paired, 12) / 4
    x.same_face = count(plain & facts.face) / 2


@option("covered skips_ready", ON_THE_PILE, needs=[_links])
def _cover(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.covered = total_of(facts.elsewhere, facts.covered & facts.hidden)
    x.skips_ready = count(facts.plain & facts.fits & skipping_cards(view, rules)) / 2


@option(
    "next_fits next_fit_share next_no_fit next_stuck drawable next_draws answered drawn_answered",
    ON_THE_PILE,
    needs=[_links],
)
def _next_turn(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """Can the next player follow, how long would they draw, and could I follow them?"""
    expected = answered = drawable = drawn_answered = 0.0
    stuck, cards, size = 1.0, facts.fits & facts.hidden, view.sizes[facts.following]
    while cards:
        card, cards = lowest(cards), rest(cards)
        chance, answer = facts.rival[card], 1.0 if contains(facts.covered, card) else 0.0
        expected, answered = expected + chance, answered + chance * answer
        drawable += facts.elsewhere[card]
        drawn_answered += facts.elsewhere[card] * answer
        stuck *= max(0.0, 1.0 - chance)
    stuck = min(stuck, max(0.0, 1 - expected / size))
    draws = min(1 / (drawable + facts.wilds_elsewhere + 1e-3), view.stock_size + 4)
    x.next_fits, x.next_fit_share = min(expected, 8) / 2, expected / size * 2
    x.next_no_fit = stuck
    x.next_stuck = stuck if facts.move.demand else stuck * max(0.0, 1 - facts.rival_wilds)
    x.drawable, x.next_draws = drawable * 3, x.next_stuck * min(draws, 20) / 4
    x.answered, x.drawn_answered = answered / (expected + 1e-3), drawn_answered / (drawable + 1e-3)


@option("next_face", ON_THE_PILE)
def _next_face(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.next_face = min(total_of(facts.rival, facts.face & ~rules.wilds), 3)


@option("unseen_face", ON_THE_PILE)
def _unseen_face(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.unseen_face = min(unseen(view, rules, facts.face), 8) / 3


@option("next_lacks second_lacks last_lacks same_suit", ON_THE_PILE)
def _lacks(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """What the others are known not to hold."""
    cards, following = facts.move.in_suit, facts.following
    x.next_lacks = known_outside(view, following, cards) / view.sizes[following]
    if players_in(view, rules) > 2:
        second = seat_after(view, rules, following)
        last = neighbour(view, rules, view.seat, -view.direction)
        x.second_lacks = known_outside(view, second, cards) / max(view.sizes[second], 1)
        x.last_lacks = known_outside(view, last, cards) / view.sizes[last]
    x.same_suit = facts.move.suit == view.suit


@option(
    "moves_again follows_itself alike empties_hand cannot_finish no_finisher_left sure_out",
    [PLAY, SUIT],
)
def _going_out(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    card, hand = facts.acting, facts.move.hand
    if card == NO_CARD:
        return
    left = cards_left(view, rules, facts.move)
    if contains(cards_to_go_again(view, rules), card):
        x.moves_again, x.follows_itself = 1, hand & facts.fits != 0
        x.sure_out = left == 1 and hand & (facts.fits | rules.wilds) & rules.finishers != 0
    if left == 1 and hand & rules.wilds & rules.finishers:
        x.sure_out = 1
    if rules.lay_several:
        alike = remaining(view, rules, facts.move, rules.face[card])
        x.alike = min(alike, 4) / (2 if facts.move.spent else -2)
        x.empties_hand = facts.move.spent != 0 and alike == left
    x.cannot_finish = not contains(rules.finishers, card)
    x.no_finisher_left = not hand & rules.finishers


@inline
def _direction(view: ViewRecord, rules: RuleTables, card: int) -> int:
    return -view.direction if contains(rules.reverses, card) else view.direction


@option(
    "exchanges exchange_gain",
    [PLAY, SUIT, SWAP],
    applies=lambda rules: rules.swaps | rules.rotates,
)
def _exchange(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    card, other = facts.acting, facts.move.option
    if view.phase != SWAP:
        if card == NO_CARD or not contains(rules.swaps | rules.rotates, card):
            return
        other = lowest(shortest_hands(view, rivals_in(view, rules, view.seat)))
        if contains(rules.rotates, card):
            other = neighbour(view, rules, view.seat, -_direction(view, rules, card))
    left = cards_left(view, rules, facts.move)
    x.exchanges = 1
    x.exchange_gain = 3 * (inverse_count(view.sizes[other]) - inverse_count(left))


@option(
    "victim_few victim_answers i_answer_back bluffs",
    [PLAY, SUIT, SWAP],
    applies=lambda rules: rules.actions,
)
def _attack(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    card = facts.acting
    if view.phase == SWAP:
        x.victim_few = facts.move.option == facts.following
    if card == NO_CARD:
        return
    if rules.draws[card] or contains(skipping_cards(view, rules) | rules.reverses, card):
        victim = neighbour(view, rules, view.seat, _direction(view, rules, card))
        x.victim_few = inverse_count(view.sizes[victim])
        x.victim_answers = min(total_of(facts.rival, rules.answers[card] & facts.hidden), 2)
        x.i_answer_back = facts.move.hand & rules.answers[card] != 0
    if facts.move.spent & rules.challenged:
        x.bluffs = view.hand & rules.suits[view.suit] != 0


@option("is_challenge guilt", [CHALLENGE])
def _challenge(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    if facts.move.option == CHALLENGES:
        suit = rules.suits[view.suit_before]
        unknown = view.sizes[view.laid_by] - known_outside(view, view.laid_by, suit)
        share = unseen(view, rules, suit) / unseen(view, rules, rules.deck)
        x.is_challenge, x.guilt = 1, 2 * (1 - (1 - min(share, 1.0)) ** float(unknown))


@option("declines declines_plain draw_fits", [PLAY], applies=lambda rules: not rules.plain)
def _declining(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    if facts.acting == NO_CARD and playable(view):
        x.declines, x.declines_plain = 1, playable(view) & ~rules.wilds != 0
        if facts.move.option == DRAW:
            x.draw_fits = 2 * total_of(facts.elsewhere, view.fits & facts.hidden)


@option("next_named next_named_spent next_avoided next_left next_chose second_named", ON_THE_PILE)
def _tells(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """What rivals' choices suggest about the suit that is left in force."""
    suit, told, size = facts.move.suit, view.tells[facts.following], view.sizes[facts.following]
    is_named = told[knowledge.NAMED] == suit
    x.next_named = is_named & (told[knowledge.SPENT] == 0)
    x.next_named_spent = is_named & (told[knowledge.SPENT] != 0)
    still_held = min(widen(told[knowledge.STILL_HELD]), size) / size
    x.next_avoided = still_held * (told[knowledge.AVOIDED] == suit)
    x.next_left, x.next_chose = told[knowledge.LEFT] == suit, told[knowledge.CHOSE] == suit
    if players_in(view, rules) > 2:
        x.second_named = (
            view.tells[seat_after(view, rules, facts.following), knowledge.NAMED] == suit
        )


@option("forced_draws stuck_after stuck_after_draw", ON_THE_PILE, needs=[_next_turn])
def _prospects(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    stock = view.stock_size
    in_stock = (x.drawable / 3 + facts.wilds_elsewhere) * stock
    draws = min((stock + 1) / (in_stock + 1), stock)
    if in_stock < 1:
        in_pile = total(view.discards, facts.fits | rules.wilds)
        draws += (1 - in_stock) * view.pile_size / (in_pile + 1)
    x.forced_draws = x.next_stuck * min(draws, rules.draw_limit, 24) / 4
    if not facts.wilds_left:
        x.stuck_after = 2 * (1 - x.next_stuck) * (1 - x.answered)
        x.stuck_after_draw = 2 * x.next_stuck * (1 - x.drawn_answered)


@option("best_void", [PLAY], needs=[suits])
def _void(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """For a wild: how short the next player is in the best of my suits."""
    if facts.move.spent & rules.wilds:
        fewest = 4.0
        for suit in range(4):
            fewest = min(fewest, facts.rival_lengths[suit]) if facts.lengths[suit] else fewest
        x.best_void = inverse_count(2 * fewest)


@option("groups reachable", ON_THE_PILE)
def _groups(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """The groups of my cards that lead to one another, by suit or by face."""
    unplaced, groups = facts.plain, 0
    while unplaced:
        group = fresh = only(lowest(unplaced))
        while fresh:
            found = rules.follows[lowest(fresh)] & unplaced & ~group
            group, fresh = group | found, rest(fresh) | found
        unplaced, groups = unplaced & ~group, groups + 1
        if group & facts.move.in_suit:
            x.reachable = count(group) / count(facts.plain)
    x.groups = min(groups, 4) / 2


@option("unseen_in_suit next_out", ON_THE_PILE, needs=[suits, _next_turn])
def _threat(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    x.unseen_in_suit = min(facts.rival_lengths[facts.move.suit], 6) / 2
    x.next_out = 2 * (1 - x.next_stuck) * (view.sizes[facts.following] == 1)


@option("entries_here next_entries_here dead_ends", ON_THE_PILE)
def _entries(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """The cards on which I could come back to this suit, and mine whose faces are all gone."""
    twins = twins_of(rules, facts.plain, facts.move.suit) & facts.hidden
    hidden, rivals = totals_of(facts.unseen, facts.rival, twins)
    dead_ends, cards = 0, facts.plain
    while cards:
        dead_ends, cards = dead_ends + (rules.face[lowest(cards)] & facts.hidden == 0), rest(cards)
    x.entries_here, x.next_entries_here = min(hidden, 16) / 4, min(rivals, 4)
    x.dead_ends = min(dead_ends, 4) / 2


@option(
    "length next_length my_twin next_twin entry_by_next entry_by_draw entries",
    ON_THE_PILE,
    needs=[suits, _next_turn],
    repeated=3,
)
def other_suits(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """For each suit that is not in force, my longest first: who could change to it, and how."""
    here, rank = facts.move.suit, 0
    if not contains(facts.entries_known, here):
        _survey_entries(rules, here, facts)
    for n in range(3):
        rank += facts.by_rank[rank] == here
        suit, rank, own = facts.by_rank[rank], rank + 1, x.other_suits[n]
        twins = facts.fits & rules.suits[suit]
        own.length, own.next_length = facts.of_suit[suit, 0], facts.of_suit[suit, 1]
        own.my_twin, own.next_twin = (
            twins & facts.plain != 0,
            3 * min(total_of(facts.rival, twins), 1),
        )
        own.entry_by_next = facts.rival_entries[here, suit]
        own.entry_by_draw = facts.entries_elsewhere[here, suit] / (x.drawable + 0.1) * 6
        own.entries = facts.of_suit[suit, 2]


@inline
def _survey_entries(rules: RuleTables, here: int, facts: Facts) -> None:
    """The unseen cards of the suit in force on which I could change to each other suit."""
    for suit in range(4):
        cards = facts.faces[suit] & rules.suits[here]
        rivals, elsewhere = totals_of(facts.rival, facts.elsewhere, cards)
        facts.rival_entries[here, suit] = rivals / (facts.rival_lengths[here] + 0.3) * 2
        facts.entries_elsewhere[here, suit] = elsewhere
    facts.entries_known |= only(here)


@option(
    "sheds leaves_few goes_out copies_kept cancels actions_kept multiplies",
    [PLAY],
    applies=lambda rules: not rules.plain or rules.actions or rules.multiplies.max() > 1,
)
def _my_cards(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """What the whole turn can do for my hand. These and the rest read the `Outcome` alone."""
    move = facts.move
    x.actions_kept = min(remaining(view, rules, move, rules.actions), 12) / 4
    if not move.spent:
        return
    left = cards_left(view, rules, move)
    left -= cards_to_follow(view, rules, move) if rules.runs or rules.lay_several else 0
    further = view.sizes[view.seat] - 1 - left
    if further:
        x.sheds, x.leaves_few, x.goes_out = min(further, 6) / 2, inverse_count(left), left == 0
    x.copies_kept = rules.jump_in != 0 and move.hand & move.laid & ~rules.wilds != 0
    x.cancels = view.going_on and move.laid & rules.steps[view.top] != 0
    x.multiplies = rules.multiplies[move.card] > 1


@option(
    "rivals_draw leader_draws partner_draws knocks_out",
    [PLAY, EFFECT],
    applies=lambda rules: rules.falls_on.any() or rules.hand_limit,
)
def _their_cards(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    move, rivals = facts.move, rivals_in(view, rules, view.seat)
    x.rivals_draw = min(cards_drawn_by(view, rules, move, rivals), 12) / 4
    x.leader_draws = min(cards_drawn_by(view, rules, move, shortest_hands(view, rivals)), 6) / 2
    partner = side_of(rules, view.seat) & ~only(view.seat)
    x.partner_draws = min(cards_drawn_by(view, rules, move, partner), 6) / 2
    size_after = view.sizes[facts.following] + view.debt + cards_drawn(view, rules, move)
    x.knocks_out = rules.hand_limit != 0 and move.spent != 0 and size_after >= rules.hand_limit


@option(
    "demands demand_held demand_unseen demanders_kept",
    ON_THE_PILE,
    applies=lambda rules: rules.demands,
)
def _demand(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    move = facts.move
    x.demands = move.spent & rules.demands != 0
    x.demand_held = min(remaining(view, rules, move, move.demand), 4)
    x.demand_unseen = min(unseen(view, rules, move.demand), 8) / 4
    x.demanders_kept = min(remaining(view, rules, move, rules.demands), 3)


@option("picked_few picked_is_next picked_is_partner", [SWAP, EFFECT])
def _picked(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    seat = facts.move.option
    x.picked_few, x.picked_is_next = 2 * inverse_count(view.sizes[seat]), seat == facts.following
    x.picked_is_partner = seat == partner_of(rules, view.seat)


@option("longest_other entry_to_longest", ON_THE_PILE)
def _best_other_suit(view: ViewRecord, rules: RuleTables, facts: Facts, x: Any) -> None:
    """The part of `other_suits` that matters most, at a fraction of its cost."""
    longest, most = 0, -1
    for suit in range(4):
        length = -1 if suit == facts.move.suit else facts.lengths[suit]
        longest, most = choose(length > most, suit, longest), max(length, most)
    entries = twins_of(rules, facts.plain, longest) & facts.move.in_suit & facts.hidden
    x.longest_other = min(most, 6) / 2
    x.entry_to_longest = 3 * min(total_of(facts.rival, entries), 2)
