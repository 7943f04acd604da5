"""Imagined games keep all that a seat knows, and take nothing from what it doesn't."""

from collections import Counter

import numpy as np
import pytest

import cardsim
from cardsim.engine.imagining.hand_model import EVERYONE, guess_from
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.state import State
from tests.random_rules import random_game


def imagined(game, key, weighed=0):
    state, view, tables = State.one(), game.view()._records[0], game._context.tables
    assert imagine(
        state, view, tables, guess_from(np.array([view]), np.array([tables]), weighed)[0], key
    )
    return state


def in_mid_game(seed):
    game = random_game(seed)
    for _ in range(40):
        before, view = game.copy(), game.view()
        if not game.is_over:
            game.step(view.rng.choice(game.legal_moves))
        if game.is_over:
            return before
    return game


@pytest.mark.parametrize("seed", range(30))
def test_a_sample_keeps_my_hand_the_discards_the_counts_and_the_clues(seed):
    game = in_mid_game(seed)
    true, players = game._state, game.players
    for key in range(4):
        state = imagined(game, key, EVERYONE * (key % 2))
        view = state.public
        assert view.tobytes() == game.view()._records[0].tobytes()
        assert np.array_equal(state.copies[game.seat], true.copies[game.seat])
        assert np.array_equal(state.copies[:players].sum(axis=1), view.sizes[:players])
        loose = [
            *state.cards[: view.stock_size],
            *state.cards[len(state.cards) - view.pile_size :],
            view.top,
        ]
        everything = state.copies[:players].sum(axis=0) + np.bincount(loose, minlength=64)
        assert np.array_equal(everything, game._context.tables.copies)
        assert (view.known <= true.copies).all() and (view.known <= state.copies).all()
        for seat in range(players):
            for cards, size in zip(view.clue_cards[seat], view.clue_sizes[seat], strict=True):
                assert state.copies[seat][cards >> np.arange(64) & 1 == 0].sum() >= size


def after_a_forced_draw(rival):
    game = cardsim.Game.from_position([rival, "2H 3H 4S"], "5H", stock="9H", discards="KD", seed=1)
    game.step("draw")
    game.step("9H")
    return game


def test_samples_do_not_depend_on_the_true_hands():
    one, other = after_a_forced_draw("2C 3C"), after_a_forced_draw("JS QD")
    assert all(imagined(one, key).tobytes() == imagined(other, key).tobytes() for key in range(100))


def test_a_player_who_had_to_draw_holds_any_card_that_was_not_playable_alike():
    game, samples = after_a_forced_draw("2C 3C"), 1500
    cards = game.rules.cards
    held = Counter(
        cards[n] for k in range(samples) for n in np.flatnonzero(imagined(game, k).copies[0])
    )
    possible = {c for c in game.view().unseen if c.suit != "hearts" and c.face not in ("5", "8")}
    assert held.keys() == possible
    share = 2 / len(possible)
    error = (samples * share * (1 - share)) ** 0.5
    assert all(abs(times - samples * share) < 4.5 * error for times in held.values())
