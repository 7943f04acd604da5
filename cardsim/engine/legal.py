"""Which options are legal at each step of a game."""

from cardsim.engine import knowledge
from cardsim.engine.effects import card_to_answer
from cardsim.engine.native.jit import cold, inline
from cardsim.engine.piles import cards_remain
from cardsim.engine.rule_tables import MAY, MUST, NEVER, RuleTables
from cardsim.engine.seats import others_in, rivals_in
from cardsim.engine.sets import contains, lowest, only, rest
from cardsim.engine.state import (
    ACCEPTS,
    CHALLENGE,
    CHALLENGES,
    CHOSEN,
    DEMAND,
    DRAW,
    EFFECT,
    GIVE,
    NO_SUIT,
    OVER,
    PASS,
    PLAY,
    RULE,
    SUIT,
    SWAP,
    State,
    ViewRecord,
)

ALL_SUITS = 0b1111


@inline
def legal(state: State, rules: RuleTables) -> int:
    """The set of options at this step. It is empty only when play is over."""
    view = state.public
    if view.phase != PLAY:
        return _other_options(view, rules)
    if not rules.plain:
        return plays_by_house_rules(state, rules)
    playable = state.hands[view.seat] & view.fits
    return playable if playable else _draw_or_pass(view, rules)


@inline
def playable_cards(view: ViewRecord, rules: RuleTables, hand: int) -> int:
    """The cards of the mover's hand that may go on the top card."""
    if rules.restricted and hand & rules.suits[view.suit]:
        hand &= ~rules.restricted
    if view.sizes[view.seat] == 1:
        hand &= rules.finishers
    if view.jumping:
        return int(hand & only(view.top) & ~rules.barred_on[view.top])
    if view.going_on:
        return hand & sequels(view, rules, view.top, view.answered)
    if view.debt or view.skip_owed:
        return int(_answers(view, rules, hand) & ~rules.barred_on[view.top])
    return hand & view.fits


@inline
def sequels(view: ViewRecord, rules: RuleTables, card: int, is_answer: bool) -> int:
    """The set of cards that may be laid after this one in its turn."""
    alike = rules.face[card] & ~rules.barred_on[card] if rules.lay_several else 0
    if view.demand:
        return int(alike & (view.demand | rules.demands))
    return int(alike if is_answer else alike | rules.steps[card])


@inline
def _answers(view: ViewRecord, rules: RuleTables, hand: int) -> int:
    """The cards of a hand that answer what is owed."""
    attack = card_to_answer(view)
    answers = hand & rules.answers[attack]
    bound = answers & rules.answers_in_suit & ~rules.face[attack]
    while bound:
        card, bound = lowest(bound), rest(bound)
        answers &= ~only(card) if rules.suit[card] != view.suit else -1
    return int(answers)


@inline
def not_barred(state: State, rules: RuleTables) -> int:
    """The same, less a lone card that couldn't finish and has since been joined by drawn ones."""
    view = state.public
    playable = playable_cards(view, rules, state.hands[view.seat])
    if view.drawn and knowledge.began_with_one_card(view) and not rules.voluntary_draw:
        playable &= rules.finishers | only(state.just_drawn)
    return playable


@inline
def _draw_or_pass(view: ViewRecord, rules: RuleTables) -> int:
    stopped = view.stock_ran_out and rules.pass_on_empty_stock
    may_draw = view.drawn < rules.draw_limit and cards_remain(view, rules) and not stopped
    return only(DRAW) if may_draw else only(PASS)


@cold
def plays_by_house_rules(state: State, rules: RuleTables) -> int:
    view = state.public
    if view.going_on or view.jumping or view.skip_owed or view.debt:
        instead = DRAW if view.debt and not view.going_on else PASS
        return playable_cards(view, rules, state.hands[view.seat]) | only(instead)
    playable = not_barred(state, rules)
    if view.drawn and rules.draw_locks_hand:
        playable &= only(state.just_drawn)
    if view.drawn and contains(playable, state.just_drawn):
        keeping = _draw_or_pass(view, rules) if _may_keep_wilds(rules, playable) else 0
        if rules.play_drawn == MUST:
            return only(state.just_drawn) | keeping
        if not rules.voluntary_draw:
            return only(PASS) | (only(state.just_drawn) | keeping if rules.play_drawn == MAY else 0)
    if view.drawn and rules.play_drawn == NEVER:
        playable &= 0 if rules.draw_locks_hand else state.held_before
    may_decline = rules.voluntary_draw or _may_keep_wilds(rules, playable)
    return playable | _draw_or_pass(view, rules) if may_decline or not playable else playable


@inline
def _may_keep_wilds(rules: RuleTables, playable: int) -> bool:
    return rules.wild_optional != 0 and not playable & ~rules.wilds


@inline
def suits_for(view: ViewRecord, rules: RuleTables, wild: int) -> int:
    """The set of suits that may be named for a wild that goes on the suit now in force."""
    must_change = contains(rules.must_change, wild) and view.suit != NO_SUIT
    return ALL_SUITS & ~only(view.suit) if must_change else ALL_SUITS


@inline
def _other_options(view: ViewRecord, rules: RuleTables) -> int:
    if view.phase == SUIT:
        return suits_for(view, rules, view.top)
    if view.phase == GIVE or view.phase == SWAP:
        return others_in(view, rules, view.seat)
    if view.phase == EFFECT and contains(view.falls_on, CHOSEN):
        return rivals_in(view, rules, view.seat)
    if view.phase == DEMAND:
        return rules.ordinary_faces
    if view.phase == RULE:
        return rules.menu & ~view.table_rules
    if view.phase == CHALLENGE:
        return only(ACCEPTS) | only(CHALLENGES)
    return 0 if view.phase == OVER else 1
