"""What falls on the next player: cards to draw, drinks and skips, with answers and challenges."""

from cardsim.engine import clues, events
from cardsim.engine.bits import contains, only
from cardsim.engine.effects import draw_penalty, drink
from cardsim.engine.events import Log, note
from cardsim.engine.native.jit import cold, inline, routine
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import seat_after, skipping_cards
from cardsim.engine.state import (
    ACTION,
    CHALLENGES,
    DRAW_CARD,
    DRAW_WILD,
    NO_CARD,
    NOBODY,
    OVER_THE_NEXT,
    ROTATE,
    SWAP,
    TO_A_CHALLENGE,
    TO_THE_NEXT,
    TO_THE_SAME,
    State,
    ViewRecord,
)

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


@routine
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
    if view.debt:
        cause = DRAW_WILD if contains(rules.wilds, card_to_answer(view)) else DRAW_CARD
        drink(state, seat, view.debt_drinks, cause, log)
        draw_penalty(state, rules, seat, view.debt, log)
    else:
        drink(state, seat, view.debt_drinks, ACTION, log)
    cancel_debt(view)
    view.skip_owed = False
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
            clues.holds_none(view, view.laid_by, rules.suits[view.suit_before])
    elif rules.answers[view.top]:  # Having accepted, the victim may still answer.
        view.handover = TO_THE_SAME
        return
    submit(state, rules, log)
