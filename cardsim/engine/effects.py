"""What laying a card does to the players, and the answers and challenges that it allows."""

from cardsim.engine import events, knowledge, rng
from cardsim.engine.events import Log, note
from cardsim.engine.native.jit import cold, inline, noinline
from cardsim.engine.native.records import widen
from cardsim.engine.piles import (
    cards_remain,
    discard_all,
    draw_card,
    forget_falls,
    heed_demand,
    points_held,
)
from cardsim.engine.rule_tables import A_DRAW, A_REVERSAL, PLAYER, RuleTables
from cardsim.engine.seats import (
    others_in,
    players_in,
    seat_after,
    seats_out,
    skipping_cards,
    victims,
)
from cardsim.engine.sets import cards_of_face, contains, count, lowest, only, rest
from cardsim.engine.state import (
    ACTION,
    CALLED,
    CARDS,
    CAUGHT,
    CHALLENGES,
    DRAW_CARD,
    DRAW_WILD,
    EFFECT,
    MATCHED,
    NEXT,
    NO_CARD,
    NOBODY,
    OVER_THE_NEXT,
    ROTATE,
    SWAP,
    TABLE_RULE,
    TO_A_CHALLENGE,
    TO_THE_NEXT,
    TO_THE_SAME,
    State,
    ViewRecord,
)


@inline
def drink(state: State, seat: int, amount: int, cause: int, log: Log | None) -> None:
    state.public.drinks[seat] += amount
    state.causes[seat, cause] += amount
    if amount:
        note(log, events.DRANK, seat, cause, amount)


@inline
def others_drink(
    state: State, rules: RuleTables, seat: int, amount: int, cause: int, log: Log | None
) -> None:
    others = others_in(state.public, rules, seat)
    for other in range(rules.players):
        drink(state, other, amount if contains(others, other) else 0, cause, log)


@cold
def enforce_table_rules(
    state: State, rules: RuleTables, seat: int, trigger: int, times: int, log: Log | None
) -> None:
    """Deal out the drinks for something that `seat` did, by the rules made in this game."""
    in_force = state.public.table_rules
    while in_force:
        rule, in_force = lowest(in_force), rest(in_force)
        if contains(rules.rule_triggers[rule], trigger):
            amount, who = times * rules.rule_drinks[rule], rules.rule_drinkers[rule]
            if who == PLAYER or who == NEXT:  # noqa: SIM109
                drinker = seat if who == PLAYER else seat_after(state.public, rules, seat)
                drink(state, drinker, amount, TABLE_RULE, log)
            else:
                others_drink(state, rules, seat, amount, TABLE_RULE, log)


@inline
def punish_match(state: State, rules: RuleTables, card: int, log: Log | None) -> None:
    """Whoever laid the top card drinks if `card` has its face, or takes a shot if it is a copy."""
    view = state.public
    if view.laid_by == NOBODY or contains(seats_out(view, rules), view.laid_by):
        return
    copy = card == view.top
    view.shots[view.laid_by] += copy
    if copy:
        note(log, events.SHOT, view.laid_by, 0, 1)
    same_face = contains(rules.face[card], view.top) & (not copy)
    drink(state, view.laid_by, 1 if same_face else 0, MATCHED, log)


@noinline
def draw_penalty(state: State, rules: RuleTables, seat: int, cards: int, log: Log | None) -> None:
    """Draw so many cards, or as many as there are."""
    taken = 0
    if rules.hand_limit:
        cards = min(cards, rules.hand_limit - state.public.sizes[seat])
    while taken < cards and cards_remain(state.public, rules):
        draw_card(state, rules, seat, events.PENALTY, log)
        taken += 1
    if state.public.table_rules:
        enforce_table_rules(state, rules, seat, A_DRAW, taken, log)
    if is_full(state.public, rules, seat):
        knock_out(state, rules, seat, log)


@inline
def is_full(view: ViewRecord, rules: RuleTables, seat: int) -> bool:
    return bool(rules.hand_limit != 0 and view.sizes[seat] >= rules.hand_limit)


@cold
def knock_out(state: State, rules: RuleTables, seat: int, log: Log | None) -> None:
    """A seat has reached `hand_limit`. If that decides the game, nothing more happens."""
    view = state.public
    view.places[seat] = rules.players - count(view.knocked_out) if rules.play_on else 0
    view.out, view.knocked_out = view.out | only(seat), view.knocked_out | only(seat)
    view.forfeits[seat] = points_held(state, rules, seat)
    note(log, events.KNOCKED_OUT, seat, 0, view.places[seat])
    discard_all(state, seat, CARDS, log)
    if players_in(view, rules) == 1:
        view.pending = 0


@inline
def _happens(state: State, probability: float) -> bool:
    state.chance_rng = rng.step(state.chance_rng)
    return rng.uniform(state.chance_rng) < probability


@noinline
def make_call(state: State, rules: RuleTables, log: Log | None) -> None:
    """The mover is down to one card, and calls or forgets to."""
    seat = state.public.seat
    if not _happens(state, rules.forget_call):
        note(log, events.CALL, seat, 0, 0)
        others_drink(state, rules, seat, rules.drinks, CALLED, log)
        return
    note(log, events.FORGOT, seat, 0, 0)
    if _happens(state, rules.catch_call):
        note(log, events.WAS_CAUGHT, seat, 0, 0)
        drink(state, seat, rules.drinks, CAUGHT, log)
        draw_penalty(state, rules, seat, rules.call_penalty, log)


@inline
def reverse(state: State, rules: RuleTables, log: Log | None) -> None:
    view = state.public
    view.direction = -view.direction
    note(log, events.REVERSED, view.seat, 0, 0)
    if view.table_rules:
        enforce_table_rules(state, rules, view.seat, A_REVERSAL, 1, log)


@cold
def discard_suit(state: State, rules: RuleTables, card: int, log: Log | None) -> None:
    """The mover's other cards of this card's suit go under it."""
    view, cards = state.public, rules.suits[rules.suit[card]]
    discard_all(state, view.seat, cards, log)
    if state.keeps_clues:
        knowledge.holds_none(view, view.seat, cards)


@cold
def make_demand(view: ViewRecord, rules: RuleTables, face: int, log: Log | None) -> None:
    view.demand, view.demanded_by, view.demanded_in = cards_of_face(face), view.seat, view.turns
    note(log, events.DEMANDED, view.seat, face, 0)
    heed_demand(view, rules)


@cold
def end_demand_if_due(view: ViewRecord, rules: RuleTables, log: Log | None) -> None:
    """At the end of a turn. Since other cards fit again, passes under a demand block nothing."""
    has_come_round = view.seat == view.demanded_by and view.turns > view.demanded_in
    if has_come_round or contains(seats_out(view, rules), view.demanded_by):
        view.demand = view.demanded_by = view.demanded_in = view.idle = 0
        note(log, events.LAPSED, NOBODY, 0, 0)
        heed_demand(view, rules)


FOR_A_FAILED_CHALLENGE = 2


@inline
def owe(view: ViewRecord, rules: RuleTables, card: int) -> None:
    """Add a card's penalty to what the next player will owe."""
    view.debt += rules.draws[card]
    view.debt_drinks += rules.next_drinks[card]


@inline
def card_to_answer(view: ViewRecord) -> int:
    """The card that what is owed comes from: the top card, unless that only passed it on."""
    return view.top if view.passed_on == NO_CARD else view.passed_on


@inline
def cancel_debt(view: ViewRecord) -> None:
    view.debt, view.debt_drinks, view.passed_on = 0, 0, NO_CARD


@cold
def cancel_effects(state: State) -> None:
    """Drop all that the cards of this turn have yet to bring."""
    cancel_debt(state.public)
    forget_falls(state)
    state.public.gifts = 0


@cold
def let_fall(view: ViewRecord, rules: RuleTables, card: int) -> None:
    """Add a card that falls on others than the next player to those of this turn."""
    whom = rules.falls_on[card]
    view.falls_on |= only(whom)
    view.falling[whom, 0] += rules.falling[card, 0]
    view.falling[whom, 1] += rules.falling[card, 1]


@cold
def find_victims(state: State, rules: RuleTables, chosen: int) -> None:
    """Share out what is falling, before anyone has drawn."""
    view, struck = state.public, 0
    for seat in range(rules.players):
        state.victims_owe[seat, 0] = state.victims_owe[seat, 1] = 0
    while view.falls_on:
        whom, view.falls_on = lowest(view.falls_on), rest(view.falls_on)
        seats = victims(view, rules, whom, view.direction, chosen)
        struck |= seats
        while seats:
            seat, seats = lowest(seats), rest(seats)
            state.victims_owe[seat, 0] += view.falling[whom, 0]
            state.victims_owe[seat, 1] += view.falling[whom, 1]
    forget_falls(state)
    state.victims = struck


@cold
def fall_on_a_victim(state: State, rules: RuleTables, log: Log | None) -> None:
    """The first of them in the direction of play takes their share. The phase then comes again."""
    view = state.public
    seat = seat_after(view, rules, view.seat)
    while not contains(state.victims, seat):
        seat = seat_after(view, rules, seat)
    state.victims &= ~only(seat)
    view.pending |= only(EFFECT)
    cards = widen(state.victims_owe[seat, 0])
    cause = _cause_of_drinks(rules, view.top, cards)
    drink(state, seat, widen(state.victims_owe[seat, 1]), cause, log)
    draw_penalty(state, rules, seat, cards, log)


@inline
def _cause_of_drinks(rules: RuleTables, card: int, cards_owed: int) -> int:
    return ACTION if not cards_owed else DRAW_WILD if contains(rules.wilds, card) else DRAW_CARD


@noinline
def take_effect(state: State, rules: RuleTables, log: Log | None) -> None:
    """The top card falls on the next player: at once, unless they may answer or challenge it."""
    view = state.public
    card, was_laid, has_cards = view.top, view.laid_by != NOBODY, view.sizes[view.seat] > 0
    owe(view, rules, card)
    stays = has_cards and contains(rules.again if was_laid else rules.dealer_opens, card)
    view.skip_owed = not view.debt and not stays and contains(skipping_cards(view, rules), card)
    is_open = has_cards and not stays
    if is_open and was_laid and contains(rules.challenged, card):
        view.handover = TO_A_CHALLENGE
    elif not (is_open and rules.answers[card_to_answer(view)] and (view.debt or view.skip_owed)):
        loses_turn = _pay(state, rules, seat_after(view, rules, view.seat), not stays, log)
        view.handover = TO_THE_SAME if stays else OVER_THE_NEXT if loses_turn else TO_THE_NEXT


@inline
def _pay(state: State, rules: RuleTables, seat: int, is_next: bool, log: Log | None) -> bool:
    """A seat takes what is owed. Says whether that costs it the turn, if the turn is its next."""
    view = state.public
    loses_turn = is_next and (rules.penalty_ends_turn if view.debt else view.skip_owed) != 0
    cause = _cause_of_drinks(rules, card_to_answer(view), view.debt)
    drink(state, seat, view.debt_drinks, cause, log)
    if view.debt:
        draw_penalty(state, rules, seat, view.debt, log)
    cancel_debt(view)
    view.skip_owed = False
    loses_turn = loses_turn and not contains(seats_out(view, rules), seat)
    if loses_turn:
        note(log, events.SKIPPED, seat, 0, 0)
    return loses_turn


@cold
def submit(state: State, rules: RuleTables, log: Log | None) -> None:
    """The mover takes what is owed, which is not a turn."""
    loses_turn = _pay(state, rules, state.public.seat, True, log)
    state.public.handover = TO_THE_NEXT if loses_turn else TO_THE_SAME


@cold
def settle_challenge(state: State, rules: RuleTables, move: int, log: Log | None) -> None:
    view = state.public
    if move == CHALLENGES:
        note(log, events.CHALLENGED, view.seat, 1 if state.had_the_suit else 0, 0)
        if state.had_the_suit:
            _pay(state, rules, view.laid_by, False, log)
            view.handover = TO_THE_SAME
            return
        view.debt += FOR_A_FAILED_CHALLENGE
        may_have_changed = (
            rules.forget_call > 0 or rules.phases[view.top] & (only(SWAP) | only(ROTATE)) != 0
        )
        if state.keeps_clues and not may_have_changed:
            knowledge.holds_none(view, view.laid_by, rules.suits[view.suit_before])
    elif rules.answers[view.top]:  # Having accepted, the victim may still answer.
        view.handover = TO_THE_SAME
        return
    submit(state, rules, log)
