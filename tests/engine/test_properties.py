"""What holds in every game, under any rules.

These also run with NUMBA_BOUNDSCHECK=1 and with NUMBA_DISABLE_JIT=1. CARDSIM_RANDOM_GAMES sets
the number of games for each property.
"""

import os
from collections.abc import Iterator

import pytest
from hypothesis import given, settings, strategies as st

from cardsim import Game
from cardsim.engine.native import jit
from cardsim.rules.cards import MAX_CARDS
from cardsim.rules.loading import PRESETS
from tests.random_rules import CHOICES, random_game
from tests.reference import at_random, lockstep, whole_deck

EXAMPLES = int(os.environ.get("CARDSIM_RANDOM_GAMES", 100))


def for_any_seed(test):
    repeatable = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)
    return repeatable(given(seed=st.integers(0, 2**32))(test))


def positions(seed: int) -> Iterator[Game]:
    """A random game at each of its positions, the last one too."""
    game, choose = random_game(seed), at_random(seed)
    yield game
    while not game.is_over:
        game.step(choose(game))
        yield game


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("preset", PRESETS)
def test_presets_follow_the_reference(preset, players):
    for seed in range(2):
        *_, reference = lockstep(Game(preset, players, seed=seed), at_random(seed))
        assert reference.outcome == "won"


@for_any_seed
def test_random_rules_follow_the_reference(seed):
    *_, reference = lockstep(random_game(seed), at_random(seed))
    assert reference.outcome is not None


@pytest.mark.skipif(not jit.ENABLED, reason="slow, and about the tests and not the engine")
@pytest.mark.parametrize("option", CHOICES)
def test_the_random_games_depend_on_every_option(option):
    """A reference that has this one option wrong must be caught out."""
    with pytest.raises(AssertionError):
        for seed in range(100):
            game = random_game(seed)
            wrong = next(value for value in CHOICES[option] if value != getattr(game.rules, option))
            list(lockstep(game, at_random(seed), game.rules.model_copy(update={option: wrong})))


@for_any_seed
def test_no_card_is_lost_and_a_live_position_has_a_move(seed):
    for game in positions(seed):
        state, view = game._state, game.view()
        stock = state.cards[: view.stock_size].tolist()
        pile = state.cards[MAX_CARDS - state.public.pile_size :].tolist()
        hands = game.hands
        shown = [card.id for hand in [*hands, [view.top]] for card in hand]
        deck = [card.id for card in whole_deck(game.rules, game.players)]
        assert sorted(stock + pile + shown) == deck
        assert sorted(pile) == [card.id for card in view.discards]
        assert view.hand_sizes == [len(hand) for hand in hands]
        assert bool(game.legal_moves) != game.is_over


@for_any_seed
def test_clues_never_contradict_the_hands(seed):
    for game in positions(seed):
        public = game._state.public
        for seat, hand in enumerate(game.hands):
            clues = public.clue_cards[seat].tolist(), public.clue_sizes[seat].tolist()
            for ruled_out, at_least in zip(*clues, strict=True):
                assert 0 <= at_least <= sum(not ruled_out >> card.id & 1 for card in hand)


def swap_with_stock(game: Game, seat: int) -> None:
    """Exchange one of a seat's cards with one in the stock, behind the engine's back."""
    state = game._state
    given_up, taken = game.hands[seat][0].id, int(state.cards[0])
    state.cards[0] = given_up
    state.copies[seat, given_up] -= 1
    state.copies[seat, taken] += 1
    state.hands[seat] = sum(1 << card for card in state.copies[seat].nonzero()[0].tolist())


def decline_jumps(game: Game, me: int) -> None:
    """Each rival who could jump in declines. I must see nothing of that until I am to move."""
    while game.view().jumping and game.seat != me:
        before = game.view(me)._records.tobytes()
        game.step("pass")
        assert game.seat == me or game.view(me)._records.tobytes() == before


@for_any_seed
def test_hidden_cards_leave_my_view_alone(seed):
    """After the swap, and for as long afterwards as I see the same events in both games."""
    game, choose = random_game(seed), at_random(seed)
    for _ in range(seed % 20):
        if not game.is_over:
            game.step(choose(game))
    if game.is_over or not game.view().stock_size:
        return
    me, twin, hand_number = game.seat, game.copy(), game._state.public.games
    rivals = [seat for seat, hand in enumerate(game.hands) if hand and seat != me]
    swap_with_stock(twin, rivals[seed % len(rivals)])
    for each in (game, twin):  # A history is replayed from its start, so it must begin again.
        each._start_here()
    assert game.view(me).history == twin.view(me).history

    while game.view(me).history == twin.view(me).history:
        decline_jumps(game, me)
        decline_jumps(twin, me)
        mine, other = game.view(me), twin.view(me)
        assert mine._records.tobytes() == other._records.tobytes()
        assert mine.observation.tolist() == other.observation.tolist()
        move = choose(game)
        if move not in twin.legal_moves:
            break
        game.step(move)
        twin.step(move)
        if game.view().going_on != twin.view().going_on:  # Then that rival stops, unseen.
            (game if game.view().going_on else twin).step("pass")
        if game._state.public.games != hand_number:
            break
