"""The loop that plays a game until it is over or waits for an answer, and how it reaches agents."""

from collections.abc import Callable
from typing import Any, TypeAlias

from cardsim.engine import rng
from cardsim.engine.events import Log, is_full, note_choice
from cardsim.engine.exchanges import show_known
from cardsim.engine.legal import legal
from cardsim.engine.moves import apply
from cardsim.engine.native import intrinsics, jit
from cardsim.engine.native.jit import inline, kernel_of, noinline, shared
from cardsim.engine.native.records import Array, Record, array, fill_from
from cardsim.engine.piles import begin
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import assume, choose, contains, count, lowest, nth, rest
from cardsim.engine.state import (
    CAPPED,
    CARDS,
    DRAW,
    EFFECT,
    OVER,
    PASS,
    PHASES,
    PLAY,
    SUIT,
    State,
    ViewRecord,
)
from cardsim.rules.measures import CAUSES, COUNTED

MAX_PARAMETERS = 32
MAX_WEIGHTS = 22528
MAX_HAND_MODEL = 16896
MAX_TIPS, TIP_FIELDS = 40, 21
OUTSIDE = 0
"""The address of a decision that is made outside the loop, which pauses for it."""


class Player(Record):
    """An agent as the loop sees it."""

    weights: Array = array("f4", MAX_WEIGHTS)
    """First, so that its rows start on lines of the cache."""
    code: Array = array("i8", PHASES)
    """An address for each phase."""
    preferred_cards: int
    """Set for an agent that plays a random card, from this set where it can; otherwise 0.

    The loop makes such a choice itself, which saves calling the agent.
    """
    parameters: Array = array("f8", MAX_PARAMETERS)
    patience: int
    scored_phases: int
    """The set of phases in which the network decides. See `Weights` for both."""
    is_wide: bool
    input_groups: Array = array("i8", PHASES)
    """For each phase, the set of groups of inputs that the network needs."""
    position_inputs: Array = array("i8", 2)
    option_inputs: Array = array("i8", 2)
    """The sets of the inputs that it uses, 64 to a set."""
    about_rules: Array = array("f4", 16)
    tip_count: int
    may_decline: bool
    """One of the tips may ask for a draw or a pass."""
    tips: Array = array("i8", MAX_TIPS, TIP_FIELDS)
    hand_model: Array = array("f4", MAX_HAND_MODEL)


Policy: TypeAlias = Callable[[ViewRecord, RuleTables, Player], int]
POLICY_DTYPES = ViewRecord.dtype, RuleTables.dtype, Player.dtype

_uncompiled: dict[int, Policy] = {}


def address_of(policy: Any) -> int:
    """Compile a policy, and return its address. It is valid for as long as the policy lives."""
    if jit.ENABLED:
        return jit.address_of(policy, POLICY_DTYPES)
    _uncompiled[id(policy)] = policy
    return id(policy)


@jit.compiled_as(intrinsics.call)
def call(address: int, view: ViewRecord, rules: RuleTables, player: Player) -> int:
    return _uncompiled[address](view, rules, player)


FINISHED, WAITING, LOG_FULL, ILLEGAL, RUNNING = range(5)
NO_MOVE = -1

OUTCOME, WINNER, TURNS, HANDS_PLAYED, DECLINED, BLOCKED_HANDS, CAPPED_HANDS, WINNERS = range(8)
GAME_COLUMNS = 8
POINTS, PLACE, DRINKS, SHOTS, FIRST_CAUSE = range(len(COUNTED) + 1)
SEAT_COLUMNS = FIRST_CAUSE + len(CAUSES)
"""The columns of a finished game's row, and of the row for each of its seats."""
WINS, IS_CAPPED, HANDS_CAPPED, HANDS_IN_ALL = range(-1, -5, -1)
"""What `result_of` can give beside a seat's columns."""


@inline
def show(state: State, seat: int, options: int) -> None:
    """Fill in the private part of the view for one seat."""
    view = state.public
    view.legal, view.hand, view.rng = options, state.hands[seat], state.streams[seat]
    fill_from(view.copies, state.copies[seat])
    if state.handed:
        show_known(state, seat, view)


@shared
def play_to_a_stop(
    state: State, rules: RuleTables, option: int, is_stepwise: bool, log: Log | None
) -> None:
    """Make a move or NO_MOVE, and the forced ones after it, and show the next mover its view.

    Stepwise, a forced play, draw or pass is a stop too. A full log is one with no legal options.
    """
    while not is_full(log):
        if option != NO_MOVE:
            apply(state, rules, option, log)
        options = legal(state, rules)
        if not options or rest(options) or (is_stepwise and state.public.phase == PLAY):
            show(state, state.public.seat, options)
            return
        option = lowest(options)
    state.public.legal = 0


@inline
def play_to_a_choice(state: State, rules: RuleTables, option: int) -> None:
    play_to_a_stop(state, rules, option, False, None)


@inline
def show_to(state: State, rules: RuleTables, seat: int, view: ViewRecord) -> None:
    """Turn a copy of the mover's view into any seat's, with nothing of what the mover holds."""
    if seat != view.seat or view.phase == OVER:
        view.legal = 0
    if seat != view.seat:
        view.going_on = view.jumping = False
        view.due = 0
    view.seat, view.hand, view.rng = seat, state.hands[seat], state.streams[seat]
    fill_from(view.copies, state.copies[seat])
    if rules.swaps | rules.rotates:
        show_known(state, seat, view)


@inline
def _random_card(state: State, options: int) -> int:
    """A random card, of those that the seat prefers if it can.

    Whether a play is forced is a coin flip to the processor, so this doesn't branch on it. Only a
    real choice uses up the stream, just as if the agent had been asked.
    """
    seat, cards = state.public.seat, options & CARDS
    preferred, stream = cards & state.preferred_cards[seat], rng.step(state.streams[seat])
    cards = choose(preferred, preferred, cards)
    state.streams[seat] = choose(rest(options), stream, state.streams[seat])
    return nth(cards, rng.below(stream, count(cards)))


@inline
def _random_option(state: State, options: int) -> int:
    """Any of several, just as if the agent had been asked."""
    stream = state.streams[state.public.seat] = rng.step(state.streams[state.public.seat])
    return nth(options, rng.below(stream, count(options)))


@inline
def _is_plain(state: State, rules: RuleTables) -> bool:
    """Whether `_play_plainly` applies. Under such rules nothing is ever owed when a turn begins."""
    return rules.plain != 0 and not rules.menu | state.scripted | rules.seats_leave


@inline
def _finish_plainly(state: State, rules: RuleTables, calls: bool, log: Log | None) -> None:
    """After a card, the commonest steps for which no agent is called. `random` names any suit."""
    view = state.public
    if view.phase == SUIT and state.preferred_cards[view.seat] == rules.deck:
        assume(rules.plain)
        apply(state, rules, _random_option(state, legal(state, rules)), log)
    if calls and view.phase == EFFECT:
        assume(rules.plain)
        assume(rules.seats_leave == 0)
        apply(state, rules, 0, log)


@inline
def _play_plainly(
    state: State, rules: RuleTables, clues: int, calls: bool, log: Log | None
) -> None:
    """Make the plays and draws for which no agent is called, for as long as they go on.

    These are the steps of `advance`, with what it would test told to the compiler beforehand:
    among that, whether `clues` are kept, and whether the rules may have `calls` and drinks.
    """
    view = state.public
    while view.phase == PLAY:
        assume(rules.plain)
        assume(state.keeps_clues == clues)
        assume(clues != 0 or state.keeps_choices == 0)
        assume(calls or rules.calls == 0)
        assume(calls or rules.drinks == 0)
        assume(rules.lay_several == 0)
        assume(rules.runs == 0)
        assume(rules.seats_leave == 0)
        assume(rules.hand_limit == 0)
        assume(state.scripted == 0)
        assume(view.table_rules == 0)
        assume(view.debt == 0)
        assume(view.skip_owed == 0)
        assume(view.going_on == 0)
        options = legal(state, rules)
        if not options & CARDS:
            assume(lowest(options) >= DRAW)
            apply(state, rules, lowest(options), log)
        elif choose(state.preferred_cards[view.seat], 0, rest(options)):
            return
        else:
            card = _random_card(state, options)
            assume(card < DRAW)
            apply(state, rules, card, log)
            if not clues:
                _finish_plainly(state, rules, calls, log)


@noinline
def advance(state: State, rules: RuleTables, players: Array, answer: int, log: Log | None) -> int:
    """Play on from `answer`, the move that the game waited for, or NO_MOVE. Say why it stopped."""
    view = state.public
    if answer != NO_MOVE:
        state.answer, state.streams[view.seat] = answer, view.rng
    while view.phase != OVER:
        if is_full(log):
            return LOG_FULL
        if log is None and view.phase == PLAY and _is_plain(state, rules):
            if state.keeps_clues:
                _play_plainly(state, rules, 1, True, log)
            elif rules.calls:
                _play_plainly(state, rules, 0, True, log)
            else:
                _play_plainly(state, rules, 0, False, log)
            if view.phase == OVER:
                break
        options = legal(state, rules)
        if view.phase == PLAY and options & CARDS and state.preferred_cards[view.seat]:
            move = _random_card(state, options)
        elif not rest(options):
            move = lowest(options)
        else:
            seat = view.seat
            show(state, seat, options)
            player = players[state.lineup[seat]]
            if player.code[view.phase] != OUTSIDE:
                move = call(player.code[view.phase], view, rules, player)
                state.streams[seat] = view.rng
            elif state.answer == NO_MOVE:
                return WAITING
            else:
                move, state.answer = state.answer, NO_MOVE
            if not (0 <= move <= PASS and contains(options, move)):
                state.refused = move
                return ILLEGAL
        if rest(options):
            note_choice(log, view, move)
        apply(state, rules, move, log)
    return FINISHED


@shared
def advance_unlogged(state: State, rules: RuleTables, players: Array, answer: int) -> int:
    return advance(state, rules, players, answer, None)


@inline
def take_seats(
    state: State, rules: RuleTables, players: Array, seed: int, deal: int, lineup: Array
) -> None:
    begin(state, rules, seed, deal)
    state.answer = NO_MOVE
    for seat in range(rules.players):
        state.lineup[seat] = lineup[seat]
        state.preferred_cards[seat] = players[lineup[seat]].preferred_cards


def seat_columns(rules: RuleTables) -> int:
    """How many of a seat's columns these rules fill."""
    return SEAT_COLUMNS if rules.drinks else PLACE + 1 if rules.play_on else POINTS + 1


@inline
def write_row(state: State, rules: RuleTables, game: Array, seats: Array) -> None:
    view = state.public
    game[OUTCOME], game[WINNER], game[TURNS] = state.outcome, state.winner, state.total_turns
    game[HANDS_PLAYED], game[DECLINED], game[WINNERS] = view.games, state.declined, state.winners
    game[BLOCKED_HANDS], game[CAPPED_HANDS] = state.blocked_hands, state.capped_hands
    for seat in range(rules.players):
        seats[seat, POINTS] = view.scores[seat]
        if seats.shape[1] > PLACE:
            seats[seat, PLACE] = view.places[seat]
        if rules.drinks:
            seats[seat, DRINKS], seats[seat, SHOTS] = view.drinks[seat], view.shots[seat]
            for column in range(FIRST_CAUSE, SEAT_COLUMNS):
                seats[seat, column] = state.causes[seat, column - FIRST_CAUSE]


@inline
def result_of(state: State, seat: int, column: int) -> int:
    """One entry of a seat's row in a finished game, or one of the results from WINS down."""
    view = state.public
    if column == WINS:
        return state.winners >> seat & 1
    if column == IS_CAPPED:
        return 1 if state.outcome == CAPPED else 0
    if column == HANDS_CAPPED:
        return state.capped_hands
    if column == HANDS_IN_ALL:
        return view.games
    return int((view.scores[seat], view.places[seat], view.drinks[seat], view.shots[seat])[column])


@kernel_of("the engine for built-in and compiled agents")
def play_through(
    state: State,
    rules: RuleTables,
    players: Array,
    seed: int,
    deals: Array,
    lineups: Array,
    games: Array,
    seats: Array,
    played: Array,
) -> int:
    """Play games one after another in one state, where no decision is made outside.

    If an agent raises or moves illegally, `played[0]` is its game and `state` its position.
    """
    for n in range(len(deals)):
        played[0] = n
        take_seats(state, rules, players, seed, deals[n], lineups[n])
        stop = advance_unlogged(state, rules, players, NO_MOVE)
        if stop != FINISHED:
            return stop
        write_row(state, rules, games[n], seats[n])
    return FINISHED
