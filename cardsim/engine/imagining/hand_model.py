"""A small network that says how much more likely a rival's choices make each of its hands.

Most of it is how the subject stands to that rival's latest choices. Nothing names a card, so one
model serves every deck. Changing any of this changes the meaning of its weights.

It has learned from the games of `learned`; see `training.hand_model`. Its odds are bounded, so a
rival who plays otherwise never has its true hand ruled out.
"""

import functools
from pathlib import Path

import numpy as np

from cardsim.engine import knowledge
from cardsim.engine.dense import ALL_ROWS, Shape, add_product, run_later_layers
from cardsim.engine.imagining.hidden_hands import COUNTS, GROUPS, GUESS, Guess, gather_facts
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, scratch, widen
from cardsim.engine.rule_tables import PENALTY, RuleTables
from cardsim.engine.seats import players_in, seat_after
from cardsim.engine.sets import contains, known_outside, lowest, only, rest, unseen
from cardsim.engine.state import CHOICES, NO_CARD, NO_SUIT, WIDTH, ViewRecord
from cardsim.support.files import read_json

SUBJECTS = WIDTH + GROUPS
"""Each card, and then the groups: the suits, the wilds, and what fitted at the latest choices."""
_WILDS, _FITTED = WIDTH + 4, WIDTH + 5

(
    BIAS, HAS_ONE, HAS_TWO, HAS_THREE, FEW, SIZE, MY_FEW, IS_NEXT, IS_BEFORE, HEADS_UP, STOCK_FEW,
    HAS_CHOSEN, VOLUNTARY, LOCKED, OPTIONAL, CHALLENGED, RESTRICTED, SEVERAL, DRAWS_ON, IN_MATCH,
    PAYS_OWN, IS_CARD, IS_SUIT, IS_WILDS, FITTED_0, FITTED_1, FITTED_2, WILD, DRAWS, SKIPS,
    REVERSES, AGAIN, EXCHANGES, NO_FINISH, POINTS, RARE, EXPECTED, IN_FORCE, RULED_OUT, OF_ITS_SUIT,
    OF_ITS_FACE, LAID_DRAWS, LAID_SKIP, LAID_POINTS, FIRST_RELATION,
) = range(45)  # fmt: skip
_AGES, _ACTS, _RELATIONS = 4, 9, 7
"""The newest three choices each have inputs of their own, and the older ones share theirs."""
INPUTS = 304
assert FIRST_RELATION + _AGES * _ACTS * _RELATIONS <= INPUTS


@inline
def has_chosen(view: ViewRecord, seat: int) -> bool:
    return bool(view.choices[seat, 0, knowledge.ACT] != knowledge.NOTHING)


@inline
def has_evidence(view: ViewRecord, rules: RuleTables, seat: int) -> bool:
    """A short hand says something even where its choices aren't known: wilds are kept."""
    return view.sizes[seat] > 0 and (has_chosen(view, seat) or view.sizes[seat] < rules.hand_size)


@noinline
def cards_of(view: ViewRecord, rules: RuleTables, seat: int, subject: int) -> int:
    """A subject's set of cards. It is empty if there is nothing to say of them."""
    if subject < WIDTH:
        cards = only(subject % (WIDTH - 1)) if rules.copies[subject] else 0
    elif subject == _WILDS:
        cards = rules.wilds
    elif subject < _WILDS:
        cards = rules.suits[subject - WIDTH] if has_chosen(view, seat) else 0
    else:
        cards = _fitted(rules, view.choices[seat, subject - _FITTED])
    return cards if unseen(view, rules, cards) else 0


@inline
def _fitted(rules: RuleTables, choice: Array) -> int:
    """The cards, wilds aside, that could have been laid at a choice."""
    act, top, suit = choice[knowledge.ACT], choice[knowledge.TOP], choice[knowledge.SUIT]
    if act == knowledge.NOTHING or top == NO_CARD:
        return 0
    if act == knowledge.ANSWERED or act == knowledge.SUBMITTED:
        return int(rules.answers[top])
    return int((_suit(rules, widen(suit)) | rules.face[top]) & ~rules.wilds)


@inline
def _suit(rules: RuleTables, suit: int) -> int:
    return 0 if suit == NO_SUIT else int(rules.suits[suit])


@inline
def _face(rules: RuleTables, card: int) -> int:
    return 0 if card == NO_CARD else int(rules.face[card])


@noinline
def _share(view: ViewRecord, rules: RuleTables, cards: int, part: int) -> float:
    """How many of a set's unseen cards are in another set, as a share."""
    return unseen(view, rules, cards & part) / unseen(view, rules, cards)


@noinline
def describe(view: ViewRecord, rules: RuleTables, seat: int, subject: int, x: Array) -> None:
    """Fill in the inputs for a subject that has cards."""
    for n in range(INPUTS):
        x[n] = 0
    cards = cards_of(view, rules, seat, subject)
    _describe_seat(view, rules, seat, x)
    _describe_kind(view, rules, subject, cards, x)
    if has_chosen(view, seat):  # Until then, cards that act alike must be equally likely.
        _describe_standing(view, rules, seat, cards, x)
        _describe_choices(view, rules, seat, cards, x)


@inline
def _describe_seat(view: ViewRecord, rules: RuleTables, seat: int, x: Array) -> None:
    size = view.sizes[seat]
    x[BIAS], x[HAS_ONE], x[HAS_TWO], x[HAS_THREE] = 1, size == 1, size == 2, size == 3
    x[FEW], x[SIZE] = 2 / (size + 1), min(size / rules.hand_size, 3)
    x[MY_FEW], x[STOCK_FEW] = 2 / (view.sizes[view.seat] + 1), 4 / (view.stock_size + 4)
    x[IS_NEXT] = seat_after(view, rules, view.seat) == seat
    x[IS_BEFORE] = seat_after(view, rules, seat) == view.seat
    x[HEADS_UP], x[HAS_CHOSEN] = players_in(view, rules) == 2, has_chosen(view, seat)
    x[VOLUNTARY], x[LOCKED] = rules.voluntary_draw, rules.draw_locks_hand
    x[OPTIONAL], x[SEVERAL] = rules.wild_optional, rules.lay_several
    x[CHALLENGED], x[RESTRICTED] = rules.challenged != 0, rules.restricted != 0
    x[DRAWS_ON], x[IN_MATCH] = rules.draw_limit > 3, rules.target != 0 or rules.hands != 0
    x[PAYS_OWN] = x[IN_MATCH] * (rules.scoring == PENALTY)


@inline
def _describe_kind(view: ViewRecord, rules: RuleTables, subject: int, cards: int, x: Array) -> None:
    if subject >= _FITTED:
        x[FITTED_0 + subject - _FITTED] = 1
    elif subject >= WIDTH:
        x[IS_WILDS if subject == _WILDS else IS_SUIT] = 1
    else:
        x[IS_CARD], x[DRAWS] = 1, min(rules.draws[subject], 8) / 3
        x[SKIPS], x[REVERSES] = cards & rules.skips != 0, cards & rules.reverses != 0
        x[AGAIN], x[NO_FINISH] = cards & rules.again != 0, cards & rules.finishers == 0
        x[EXCHANGES] = cards & (rules.swaps | rules.rotates) != 0
    x[WILD] = _share(view, rules, cards, rules.wilds)


@inline
def _describe_standing(
    view: ViewRecord, rules: RuleTables, seat: int, cards: int, x: Array
) -> None:
    """How common the subject is among the unseen cards, and what the clues say of it."""
    size, copies = view.sizes[seat], unseen(view, rules, cards)
    x[RARE] = 2 / (copies + 1)
    x[EXPECTED] = min(size * _share(view, rules, rules.deck, cards), 6) / 2
    x[IN_FORCE] = _share(view, rules, cards, _suit(rules, view.suit))
    x[RULED_OUT] = known_outside(view, seat, cards) / size
    if not rest(cards):
        card = lowest(cards)
        x[POINTS] = min(rules.points[card], 100) / 30
        x[OF_ITS_SUIT] = 3 * _share(view, rules, rules.deck, _suit(rules, rules.suit[card]))
        x[OF_ITS_FACE] = min(8 * _share(view, rules, rules.deck, rules.face[card]), 3)
    laid = widen(view.choices[seat, 0, knowledge.CARD])
    if laid != NO_CARD:
        x[LAID_DRAWS], x[LAID_SKIP] = min(rules.draws[laid], 8) / 3, contains(rules.skips, laid)
        x[LAID_POINTS] = min(rules.points[laid], 100) / 30


@inline
def _describe_choices(view: ViewRecord, rules: RuleTables, seat: int, cards: int, x: Array) -> None:
    """Each choice counts for the share of the present hand that was already held at it."""
    still_held, size_since = 1.0, view.sizes[seat]
    for age in range(CHOICES):
        choice = view.choices[seat, age]
        act, size = widen(choice[knowledge.ACT]), widen(choice[knowledge.SIZE])
        if act == knowledge.NOTHING:
            return
        still_held *= min(1.0, size / max(size_since, 1))
        came_from_hand = act <= knowledge.WILD or act == knowledge.ANSWERED
        size_since = size + came_from_hand
        related = (
            rules.deck,
            rules.wilds,
            _fitted(rules, choice),
            _suit(rules, widen(choice[knowledge.SUIT])),
            _suit(rules, widen(choice[knowledge.SUIT_LEFT])),
            _face(rules, widen(choice[knowledge.TOP])),
            _face(rules, widen(choice[knowledge.CARD])),
        )
        first = FIRST_RELATION + (min(age, _AGES - 1) * _ACTS + act - 1) * _RELATIONS
        for n in range(_RELATIONS):
            x[first + n] += still_held * _share(view, rules, cards, related[n])


FORMAT = 1
PATH = Path(__file__).with_name("hand_model.json")
FIRST, SECOND, HEADS = 48, 32, 1 + COUNTS
"""The heads are log-odds: for each copy of a card, and then for each count of a group."""
SHAPE = Shape(INPUTS, FIRST, SECOND, HEADS)
LIMIT = 5.0
"""No head goes further from zero."""
EVERYONE = -1
"""The set of all seats."""


class _Activations(Record):
    inputs: Array = array("f4", INPUTS)
    first: Array = array("f4", FIRST)
    second: Array = array("f4", SECOND)
    heads: Array = array("f4", HEADS)


_ACTIVATIONS = _Activations.dtype


@functools.cache
def shipped(path: Path | None = None) -> Array:
    return np.array(read_json(path or PATH, "a model of hands", FORMAT, 1 << 20)["weights"], "f4")


def guess_from(views: Array, tables: Array, weighed: int) -> Array:
    """The facts of a view, with odds for this set of seats. Each array has one record."""
    guesses = np.empty(1, GUESS)
    _gather_facts(views, tables, guesses)
    if weighed:
        _weigh_choices(views, tables, shipped(), weighed, guesses)
    return guesses


@kernel_of("the imagining of hands")
def _gather_facts(views: Array, tables: Array, guesses: Array) -> None:
    gather_facts(views[0], tables[0], guesses[0])


@kernel_of("the model of hands")
def _weigh_choices(views: Array, tables: Array, weights: Array, seats: int, guesses: Array) -> None:
    weigh_choices(views[0], tables[0], weights, seats, guesses[0])


@noinline
def weigh_choices(
    view: ViewRecord, rules: RuleTables, weights: Array, seats: int, guess: Guess
) -> None:
    """Add odds for these seats to the facts."""
    net = scratch(_ACTIVATIONS)
    for seat in range(rules.players):
        if seat == view.seat or not contains(seats, seat) or not has_evidence(view, rules, seat):
            continue
        guess.weighed |= only(seat)
        for subject in range(SUBJECTS):
            cards = cards_of(view, rules, seat, subject)
            for n in range(HEADS):
                net.heads[n] = 0
            if cards:
                describe(view, rules, seat, subject, net.inputs)
                for n in range(FIRST):
                    net.first[n] = 0
                add_product(net.first, net.inputs, weights, ALL_ROWS)
                run_later_layers(net.first, net.second, net.heads, weights[INPUTS * FIRST :])
            if subject < WIDTH:
                guess.card_odds[seat, subject] = _odds(net.heads[0])
            else:
                guess.groups[seat, subject - WIDTH] = cards
                for n in range(COUNTS):
                    guess.count_odds[seat, subject - WIDTH, n] = _odds(net.heads[1 + n])


@inline
def _odds(log_odds: float) -> float:
    """The exponential, by squaring: libraries of mathematics differ in their last digit."""
    odds = 1 + min(max(np.float64(log_odds), -LIMIT), LIMIT) / 4096
    for _ in range(12):
        odds *= odds
    return float(odds)
