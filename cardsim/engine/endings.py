"""The end of a game: going out, the places, the points, and the match that it is part of."""

from cardsim.engine import events
from cardsim.engine.effects import cancel_effects
from cardsim.engine.events import Log, note
from cardsim.engine.native.jit import cold, inline, noinline
from cardsim.engine.piles import points_held
from cardsim.engine.rule_tables import PENALTY, RuleTables
from cardsim.engine.seats import partner_of, players_in, seat_after, seats_out, side_of
from cardsim.engine.sets import contains, count, only
from cardsim.engine.state import BLOCKED, CAPPED, DEAL, NOBODY, OVER, WON, State, ViewRecord


@inline
def _count_points(state: State, rules: RuleTables, winner: int) -> None:
    """Count the cards that are still held, for their holders or for the winner."""
    for seat in range(rules.players):
        state.counted[seat] = 0
    for seat in range(rules.players):
        if rules.scoring == PENALTY:
            state.counted[seat] = points_held(state, rules, seat) + state.public.forfeits[seat]
        elif winner != NOBODY and not contains(side_of(rules, winner), seat):
            state.counted[winner] += points_held(state, rules, seat)
    for seat in range(rules.sides if rules.partners else 0):
        partner = partner_of(rules, seat)
        state.counted[seat] = state.counted[partner] = state.counted[seat] + state.counted[partner]
    view = state.public
    if rules.multiplies[view.top] > 1 and winner != NOBODY and not view.sizes[winner]:
        for seat in range(rules.players):
            state.counted[seat] *= rules.multiplies[view.top]


@inline
def _gone_out(view: ViewRecord, rules: RuleTables) -> int:
    """The set of seats that have laid their last card, while the others play on."""
    return seats_out(view, rules) & ~view.knocked_out


@cold
def is_decided(state: State, rules: RuleTables, log: Log | None) -> bool:
    """Where seats can leave: let a mover without cards go, and say whether the game is over."""
    view = state.public
    if not view.sizes[view.seat]:
        cancel_effects(state)  # Where a last card doesn't act, whatever was owed is still there.
        if not contains(view.knocked_out, view.seat):
            if not rules.play_on:
                return True
            _go_out(state, rules, log)
    return players_in(view, rules) <= 1


@inline
def _go_out(state: State, rules: RuleTables, log: Log | None) -> None:
    """With `play_on`: the mover's last card has acted, and it takes the best place left."""
    view = state.public
    view.out |= only(view.seat)
    view.places[view.seat] = count(_gone_out(view, rules))
    note(log, events.WENT_OUT, view.seat, 0, view.places[view.seat])
    if view.places[view.seat] == 1:
        _count_points(state, rules, view.seat)


@cold
def _place_the_rest(view: ViewRecord, rules: RuleTables) -> None:
    """Rank those still in by their numbers of cards."""
    for seat in range(rules.players):
        if not contains(view.out, seat):
            view.places[seat] = 1
            for other in range(rules.players):
                is_ahead = view.sizes[other] < view.sizes[seat]
                view.places[seat] += is_ahead and not contains(view.knocked_out, other)


@cold
def _winner_where_seats_leave(view: ViewRecord, rules: RuleTables, ending: int) -> int:
    """The first to go out; or else the last seat left."""
    for seat in range(rules.players):
        if contains(_gone_out(view, rules), seat) and view.places[seat] == 1:
            return seat
    if ending != WON:
        return NOBODY
    return seat_after(view, rules, view.seat) if contains(view.out, view.seat) else view.seat


@inline
def _match_winner(view: ViewRecord, rules: RuleTables) -> int:
    """The seat with the best total. It is NOBODY in a tie, or if the match has further to go."""
    sign = -1 if rules.scoring == PENALTY else 1
    leader, best, highest = 0, sign * view.scores[0], view.scores[0]
    for seat in range(1, rules.sides):
        total, highest = sign * view.scores[seat], max(highest, view.scores[seat])
        if total >= best:
            leader, best = (seat if total > best else NOBODY), total
    return leader if highest >= rules.target and view.games >= rules.hands else NOBODY


@noinline
def end_game(state: State, rules: RuleTables, ending: int, log: Log | None) -> None:
    """Score a game. Then the match, if there is one, is over or goes on to its next deal.

    Once somebody is out the game is won, even if its `ending` is BLOCKED or CAPPED.
    """
    view = state.public
    winner = view.seat if ending == WON else NOBODY
    if rules.seats_leave:
        winner = _winner_where_seats_leave(view, rules, ending)
    if rules.play_on:
        _place_the_rest(view, rules)
    if not _gone_out(view, rules):
        _count_points(state, rules, winner)
    for seat in range(rules.players):
        view.scores[seat] += state.counted[seat]
        if rules.scoring == PENALTY or (seat != winner and state.counted[seat]):
            note(log, events.SCORED, seat, 0, state.counted[seat])
    outcome = ending if winner == NOBODY else WON
    note(log, events.ENDED, winner, outcome, 0 if winner == NOBODY else state.counted[winner])
    state.total_turns += view.turns
    state.blocked_hands += ending == BLOCKED
    state.capped_hands += ending == CAPPED
    view.games += 1
    view.phase, state.outcome, state.winner = OVER, outcome, winner
    if rules.target or rules.hands:
        state.winner = _match_winner(view, rules)
        state.outcome = CAPPED if state.winner == NOBODY else WON
        if state.winner == NOBODY and view.games < rules.max_hands:
            view.phase = DEAL
    state.winners = 0 if state.winner == NOBODY else side_of(rules, state.winner)
