"""What laying a card does to the players: drinks, the call, the direction and table rules."""

from cardsim.engine import events, rng
from cardsim.engine.bits import contains, lowest, rest
from cardsim.engine.events import Log, note
from cardsim.engine.native.jit import cold, inline, routine
from cardsim.engine.piles import cards_remain, draw_card
from cardsim.engine.rule_tables import A_DRAW, A_REVERSAL, NEXT, PLAYER, RuleTables
from cardsim.engine.seats import others_in, seat_after, seats_out
from cardsim.engine.state import (
    CALLED,
    CAUGHT,
    MATCHED,
    NOBODY,
    TABLE_RULE,
    State,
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


@routine
def draw_penalty(state: State, rules: RuleTables, seat: int, cards: int, log: Log | None) -> None:
    """Draw so many cards, or as many as there are."""
    taken = 0
    while taken < cards and cards_remain(state.public, rules):
        draw_card(state, rules, seat, events.PENALTY, log)
        taken += 1
    if state.public.table_rules:
        enforce_table_rules(state, rules, seat, A_DRAW, taken, log)


@inline
def _happens(state: State, probability: float) -> bool:
    state.chance_rng = rng.step(state.chance_rng)
    return rng.uniform(state.chance_rng) < probability


@routine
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
