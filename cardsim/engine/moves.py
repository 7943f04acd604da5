"""What happens when a legal option is applied: a step of the game, and the end of a turn."""

from cardsim.engine import events, exchanges, knowledge
from cardsim.engine.effects import (
    cancel_debt,
    cancel_effects,
    card_to_answer,
    discard_suit,
    drink,
    end_demand_if_due,
    enforce_table_rules,
    fall_on_a_victim,
    find_victims,
    is_full,
    knock_out,
    let_fall,
    make_call,
    make_demand,
    owe,
    punish_match,
    reverse,
    settle_challenge,
    submit,
    take_effect,
)
from cardsim.engine.endings import end_game, is_decided
from cardsim.engine.events import Log, note
from cardsim.engine.legal import not_barred, playable_cards, plays_by_house_rules
from cardsim.engine.native.jit import cold, inline, noinline
from cardsim.engine.piles import (
    deal,
    dealer,
    discard,
    draw_card,
    heed_demand,
    name_suit,
    put_on_top,
    take_from_hand,
)
from cardsim.engine.rule_tables import A_DRAW, MUST, RuleTables
from cardsim.engine.seats import others_in, players_in, seat_after, seats_out
from cardsim.engine.sets import contains, count, lowest, only, rest
from cardsim.engine.state import (
    ACTS,
    BLOCKED,
    CAPPED,
    CARDS,
    CHALLENGE,
    DEAL,
    DEMAND,
    DRAW,
    EFFECT,
    GIFT,
    GIVE,
    NEXT,
    NO_CARD,
    NO_PLAY,
    NOBODY,
    OVER_THE_NEXT,
    PLAY,
    REVERSE,
    ROTATE,
    RULE,
    SUIT,
    SWAP,
    TO_A_CHALLENGE,
    TO_THE_NEXT,
    WON,
    State,
)


@inline
def apply(state: State, rules: RuleTables, move: int, log: Log | None) -> None:
    """Take one step with a legal move."""
    view = state.public
    if view.phase != PLAY:
        _resolve(state, rules, move, log)
    elif move < DRAW:
        is_answer = view.debt != 0 or view.skip_owed != 0
        if not rules.plain:
            _before_laying(state, rules, move, log)
        _lay(state, rules, move, is_answer, log)
        if (rules.lay_several or rules.runs) and _may_go_on(state, rules):
            return
    elif move == DRAW and not view.debt:
        _draw(state, rules, log)
        if not is_full(view, rules, view.seat):
            return
        knock_out(state, rules, view.seat, log)
        view.turns, view.idle = view.turns + 1, 0
    elif not rules.plain and view.jumping:
        _find_a_jumper(state, rules)
        return
    else:
        _give_up_turn(state, rules, log)

    if view.pending:
        view.phase, view.pending = lowest(view.pending), rest(view.pending)
    else:
        _end_turn(state, rules, log)


@cold
def _before_laying(state: State, rules: RuleTables, card: int, log: Log | None) -> None:
    """Keep the effects of a card that this one follows, or settle a penalty that it answers."""
    view = state.public
    view.may_be_jumped = rules.jump_in != 0 and not contains(rules.wilds, card)
    if view.jumping:
        note(log, events.JUMPED, view.seat, 0, 0)
        view.jumping, view.due = False, 0
    if rules.runs and not view.going_on:
        view.answered = view.debt != 0 or view.skip_owed != 0
    if view.going_on and contains(rules.steps[view.top], card):
        cancel_effects(state)
    elif view.going_on:
        owe(view, rules, view.top)
        view.gifts += rules.gives[view.top]
    elif view.debt and contains(rules.passers, card):
        view.passed_on = card_to_answer(view)
    elif not rules.draws[card]:
        cancel_debt(view)
    if rules.draws[card]:
        view.passed_on = NO_CARD
    if rules.falls_on[card] != NEXT:
        let_fall(view, rules, card)
    view.skip_owed = False
    if contains(rules.challenged, card):
        view.suit_before = view.suit
        state.had_the_suit = state.hands[view.seat] & rules.suits[view.suit] != 0


@inline
def _lay(state: State, rules: RuleTables, card: int, is_answer: bool, log: Log | None) -> None:
    view = state.public
    seat = view.seat
    take_from_hand(state, seat, card)
    note(log, events.PLAYED_ON if view.going_on else events.PLAYED, seat, card, 1)
    if state.keeps_clues:
        knowledge.played(view, seat, card)
        if state.keeps_choices:
            knowledge.laid(view, rules, card, is_answer)
            if state.handed:
                exchanges.laid(state, seat, card)
    view.pending = rules.phases[card]
    if rules.drinks:
        punish_match(state, rules, card, log)
        if view.table_rules:
            enforce_table_rules(state, rules, seat, card, 1, log)
            if view.table_rules == rules.menu:
                view.pending &= ~only(RULE)
    discard(state, view.top)
    put_on_top(view, rules, card)
    view.laid_by, view.idle = seat, 0
    view.turns += 1 - view.going_on
    if not rules.plain and view.demand:
        heed_demand(view, rules)
    if not rules.plain and contains(rules.discards_suit, card):
        discard_suit(state, rules, card, log)
    if rules.calls and view.sizes[seat] == 1:
        make_call(state, rules, log)
    if view.sizes[seat] == 0:  # It was the last card, or a forgotten call has knocked the seat out.
        may_go_on = rules.play_on or contains(seats_out(view, rules), seat)
        play_goes_on = may_go_on and count(others_in(view, rules, seat)) > 1
        view.pending &= (ACTS if rules.last_card_acts else 0) | (only(SUIT) if play_goes_on else 0)


@cold
def _may_go_on(state: State, rules: RuleTables) -> bool:
    """After a card, whether the mover has another to lay. Until then, effects wait."""
    view = state.public
    if (view.sizes[view.seat] or rules.last_card_acts) and players_in(view, rules) > 1:
        view.pending |= only(EFFECT) if view.debt or view.debt_drinks or view.falls_on else 0
        view.pending |= only(GIVE) if view.gifts else 0
    view.going_on = not (view.drawn and rules.draw_locks_hand)
    view.going_on = view.going_on != 0 and playable_cards(view, rules, state.hands[view.seat]) != 0
    return view.going_on != 0


@inline
def _draw(state: State, rules: RuleTables, log: Log | None) -> None:
    view = state.public
    if not rules.plain:
        _count_if_declined(state, rules)
        if not view.drawn:
            state.held_before = state.hands[view.seat]
    if state.keeps_clues:
        knowledge.had_no_play(view, rules)
        if state.keeps_choices:
            knowledge.drew(view)
    state.just_drawn = draw_card(state, rules, view.seat, events.DREW, log)
    view.drawn += 1
    if view.table_rules:
        enforce_table_rules(state, rules, view.seat, A_DRAW, 1, log)


@cold
def _count_if_declined(state: State, rules: RuleTables) -> None:
    state.declined += plays_by_house_rules(state, rules) & CARDS != 0


@noinline
def _give_up_turn(state: State, rules: RuleTables, log: Log | None) -> None:
    """Pass; or stop laying cards, or submit to a penalty or a skip, neither of which is a turn."""
    view = state.public
    if view.going_on:
        view.going_on = False
        return
    if view.debt or view.skip_owed:
        if state.keeps_choices:
            knowledge.laid_nothing(view, knowledge.SUBMITTED)
        submit(state, rules, log)
        return
    if state.keeps_choices:
        knowledge.laid_nothing(view, knowledge.KEPT if view.drawn else knowledge.DREW)
    if not rules.plain:
        _count_if_declined(state, rules)
    if state.keeps_clues and (rules.play_drawn == MUST or not view.drawn):
        knowledge.had_no_play(view, rules)
    note(log, events.PASSED, view.seat, 0, 0)
    stuck = not not_barred(state, rules)
    if rules.drinks and stuck and view.drawn and view.drawn == rules.draw_limit:
        drink(state, view.seat, 1, NO_PLAY, log)
    view.idle = 0 if view.drawn else view.idle + 1
    view.turns += 1


@inline
def _resolve(state: State, rules: RuleTables, move: int, log: Log | None) -> None:
    """Take a step of any phase but PLAY."""
    view = state.public
    if view.phase == SUIT:
        name_suit(view, rules, move)
        if view.demand:
            heed_demand(view, rules)
        if state.keeps_choices:
            knowledge.named(view, move)
        note(log, events.NAMED, view.seat, move, 0)
        if view.laid_by == NOBODY:  # The first player named it for the dealer's starter.
            view.seat = dealer(view, rules)
    elif view.phase == EFFECT:
        if not rules.plain and view.falls_on:
            find_victims(state, rules, move)
        if not rules.plain and state.victims:
            fall_on_a_victim(state, rules, log)
        else:
            take_effect(state, rules, log)
    elif view.phase == GIVE:
        drink(state, move, rules.gives[view.top] + view.gifts, GIFT, log)
        view.gifts = 0
    elif view.phase == RULE:
        view.table_rules |= only(move)
        note(log, events.MADE_RULE, view.seat, move, 0)
    elif view.phase == DEAL:
        deal(state, rules, log)
    elif view.phase == REVERSE:
        reverse(state, rules, log)
    elif view.phase == ROTATE:
        exchanges.rotate_hands(state, rules, log)
    elif view.phase == SWAP:
        exchanges.swap_hands(state, move, log)
    elif view.phase == DEMAND:
        make_demand(view, rules, move, log)
    elif view.phase == CHALLENGE:
        settle_challenge(state, rules, move, log)


@inline
def _end_turn(state: State, rules: RuleTables, log: Log | None) -> None:
    view = state.public
    if not rules.plain and view.demand:
        end_demand_if_due(view, rules, log)
    is_won, is_blocked = view.sizes[view.seat] == 0, view.idle == players_in(view, rules)
    if rules.seats_leave:
        is_won = is_decided(state, rules, log)
    if is_won or is_blocked or view.turns >= rules.max_turns:
        end_game(state, rules, WON if is_won else BLOCKED if is_blocked else CAPPED, log)
    else:
        seat = seat_after(view, rules, view.seat)
        view.phase, view.drawn, view.stock_ran_out = PLAY, 0, False
        if view.handover != TO_THE_NEXT:
            if view.handover == TO_A_CHALLENGE:
                view.phase = CHALLENGE
            elif view.handover == OVER_THE_NEXT:
                seat = seat_after(view, rules, seat)
            elif not contains(seats_out(view, rules), view.seat):
                seat = view.seat
            view.handover = TO_THE_NEXT
        view.seat = seat
        if not rules.plain and view.may_be_jumped:
            _offer_jumps(state, rules)


@cold
def _offer_jumps(state: State, rules: RuleTables) -> None:
    """Before a turn begins, unless a penalty or a skip has yet to be taken."""
    view = state.public
    if view.phase == PLAY and not (view.debt or view.skip_owed):
        view.may_be_jumped = False
        if not view.demand:
            view.jumping, view.due = True, view.seat
            _find_a_jumper(state, rules)


@cold
def _find_a_jumper(state: State, rules: RuleTables) -> None:
    """Go on round the table to a seat that can jump in, or back to the one whose turn it is.

    Nothing is logged or remembered of a seat that declines, as that would show its card.
    """
    view = state.public
    view.seat = seat_after(view, rules, view.seat)
    while view.seat != view.due and not playable_cards(view, rules, state.hands[view.seat]):
        view.seat = seat_after(view, rules, view.seat)
    if view.seat == view.due:
        view.jumping, view.due = False, 0
