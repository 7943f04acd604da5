"""What one seat knows is enough to go on from, and is all that it is shown."""

import random
import re
from collections import Counter

import pytest

import cardsim
from tests.random_rules import random_game

FACTS = (
    "seat", "decision", "legal_moves", "hand", "top", "suit", "hand_sizes", "stock_size",
    "direction", "debt", "scores", "drinks", "table_rules", "unseen",
)  # fmt: skip


@pytest.mark.parametrize("seed", range(60))
def test_a_game_from_a_view_shows_that_view_under_any_rules(seed):
    game, rng = random_game(seed), random.Random(seed)
    for step in range(50):
        if game.is_over:
            break
        view = game.view()
        world = cardsim.Game.from_view(view, seed=step)
        for fact in FACTS:
            assert getattr(world.view(), fact) == getattr(view, fact), fact
        others = [hand for seat, hand in enumerate(world.hands) if seat != view.seat]
        assert Counter(card for hand in others for card in hand) <= Counter(view.unseen)
        move = rng.choice(game.legal_moves)
        world.step(move)
        assert world.transcript()
        game.step(move)


def test_the_real_hidden_cards_play_no_part():
    games = [
        cardsim.Game.from_position(["KH 3S", hand], "5H", seed=n)
        for n, hand in enumerate(["2C 9H", "8D JS"])
    ]
    one, other = (cardsim.Game.from_view(game.view(), seed=4) for game in games)
    assert one.hands == other.hands != cardsim.Game.from_view(games[0].view(), seed=5).hands


def test_a_rival_who_drew_is_dealt_nothing_that_would_have_fitted():
    game = cardsim.Game.from_position(["2C 3D", "6S JH"], "5H", stock="4C 7S 9D KH")
    for move in ["draw"] * 4 + ["KH"]:
        game.step(move)
    for seed in range(30):
        hand = cardsim.Game.from_view(game.view(), seed=seed).hands[0]
        assert not [card for card in hand if card.suit == "hearts" or str(card)[0] in "58"]


def test_only_the_movers_view_will_do():
    with pytest.raises(cardsim.CardsimError, match="has a move to make"):
        cardsim.Game.from_view(cardsim.Game(seed=1).view(1))


def test_a_seats_transcript_names_only_cards_that_it_has_seen():
    game, rng = cardsim.Game(players=3, seed=2), random.Random(0)
    for _ in range(12):
        game.step(rng.choice(game.legal_moves))
    seen = {str(card) for card in game.rules.cards} - {str(card) for card in game.view(1).unseen}
    assert set(re.findall(r"\b(?:10|\w)[CDHS]\b", game.transcript(seat=1))) == seen
    assert set(re.findall(r"\b(?:10|\w)[CDHS]\b", game.transcript())) > seen
