"""Imagined deals keep the facts exactly, and weigh what rivals chose to do."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

import cardsim
from cardsim.coaching import advice
from cardsim.coaching.mistakes import Coach
from cardsim.engine.imagining import hand_model
from cardsim.training import hand_model as training

LEARNED = cardsim.load_agent("learned")


def all_but(cards):
    return [card for card in cardsim.load_rules().cards if str(card) not in cards.split()]


def within_errors(times, trials, chance):
    return abs(times - trials * chance) <= 4.5 * (trials * chance * (1 - chance)) ** 0.5


@pytest.mark.parametrize("drew", [["1:clubs", "2:hearts"], ["2:hearts", "1:clubs"]])
def test_the_chance_with_two_rivals_clues_is_that_of_the_shuffle(drew):
    table = cardsim.advise(
        "3H 4H", "5H", rivals=[1, 1], seen=all_but("3H 4H 5H KH KS QC"), drew=drew,
        rules={"draw_limit": 0}, simulations=20_000, seed=1,
    )  # fmt: skip
    assert within_errors(table["win_rate"][0] * 20_000, 20_000, 1 / 3)
    assert list(table["rank"]) == [1, 1]


@pytest.mark.parametrize(
    ("unseen", "sizes", "lacking"),
    [
        ("KH KS QC", [1, 1, 1], ["hearts", "spades", "clubs"]),  # Only a ring of three can change.
        ("KH QH KS QC JC 2D", [2, 1, 2], ["clubs", "hearts", "spades"]),
    ],
)
def test_every_deal_that_fits_the_clues_is_as_likely(unseen, sizes, lacking):
    rules, seen = cardsim.load_rules(draw_limit=0), all_but(f"3H 5H {unseen}")
    view = advice.view_of_position(rules, "3H", "5H", sizes, None, seen, 0, None, False, None)
    advice.tell_draws(view, [f"{n}:{suit}" for n, suit in enumerate(lacking, 1)])
    possible = set()
    for order in map(iter, itertools.permutations(view.unseen)):
        hands = tuple(frozenset(itertools.islice(order, size)) for size in sizes)
        if all(c.suit != suit for hand, suit in zip(hands, lacking, strict=True) for c in hand):
            possible.add(hands)
    games = (cardsim.Game.from_view(view, seed=seed) for seed in range(2000))
    found = Counter(tuple(map(frozenset, game.hands[1:])) for game in games)
    assert found.keys() == possible
    assert all(within_errors(times, 2000, 1 / len(possible)) for times in found.values())


def test_draws_that_cannot_all_be_true_are_refused():
    position = {"rivals": [1, 1], "seen": all_but("3H 5H KH QH 2C"), "rules": {"draw_limit": 0}}
    with pytest.raises(cardsim.CardsimError, match="can't all be true"):
        cardsim.advise("3H", "5H", drew=["1:hearts", "2:hearts"], **position)


def test_cards_that_were_handed_over_stay_known_until_they_are_laid():
    hands = ["red-7 blue-3 green-4", "yellow-1 yellow-4 red-4", "red-2 green-9"]
    game = cardsim.Game.from_position(hands, "red-5", game="uno-party", seed=1)
    for move in ["red-7", 1]:
        game.step(move)

    def imagined(seat):
        worlds = (cardsim.Game.from_view(game.view(), seed=n, rival="learned") for n in range(30))
        return set.intersection(*(set(map(str, world.hands[seat])) for world in worlds))

    assert imagined(0) == {"yellow-1", "yellow-4", "red-4"}  # As seat 1 sees it.
    while game.seat != 2:
        game.step(game.legal_moves[-1])
    assert imagined(0) == imagined(1) == set()  # Seat 2 saw nothing.
    assert not game.view(2)._records["known"].any()
    assert game.view(0)._records["known"][0, 1].sum() == 2


@pytest.mark.parametrize("seed", range(8))
def test_what_a_seat_knows_is_what_its_history_says(seed):
    game, rng = cardsim.Game("uno-party", 3, seed=seed), random.Random(seed)
    known, read = [[Counter() for _ in range(3)] for _ in range(3)], len(game.history)
    while not game.is_over:
        for viewer in range(3):
            shown = game.view(viewer)._records["known"][0]
            for seat in set(range(3)) - {viewer}:
                assert Counter(dict(enumerate(shown[seat].tolist()))) == known[viewer][seat]
        for viewer, hand in enumerate(game.hands):
            known[viewer][viewer] = Counter(card.id for card in hand)
        game.step(rng.choice(game.legal_moves))
        for event, hands in itertools.product(game.history[read:], known):
            if event.kind == "play":
                hands[event.seat] -= Counter([event.card.id])
            elif event.kind == "swap":
                hands[event.seat], hands[event.amount] = hands[event.amount], hands[event.seat]
            elif event.kind == "rotate":
                hands[:] = [hands[(seat - event.amount) % 3] for seat in range(3)]
        read = len(game.history)


def after_naming_spades():
    game = cardsim.Game.from_position(["8C 2S", "KS 3D 8D"], "5H", seed=1)
    for move in ["8C", "spades"]:
        game.step(move)
    return game


def test_a_named_suit_is_imagined_only_for_a_rival_like_learned_and_nothing_is_ruled_out():
    view = after_naming_spades().view()

    def spades(rival):
        worlds = (cardsim.Game.from_view(view, seed=n, rival=rival) for n in range(2000))
        return sum(world.hands[0][0].suit == "spades" for world in worlds)

    assert within_errors(spades(None), 2000, 12 / 47)
    assert 1600 < spades("learned") < 2000


def test_nothing_that_came_after_a_view_is_used():
    game = after_naming_spades()
    view = game.view()
    before = [cardsim.Game.from_view(view, seed=n, rival="learned").hands for n in range(20)]
    for move in ["KS", "2S"]:
        game.step(move)
    assert [
        cardsim.Game.from_view(view, seed=n, rival="learned").hands for n in range(20)
    ] == before


def test_advice_takes_it_that_the_player_before_named_the_suit(cli):
    position = "advise", "--hand", "KS 3D 8D", "--top", "8C", "--suit", "spades", "--rivals", 1
    out = cli(*position, "--seed", 1).out
    assert out.splitlines()[-1] and "rivals like `learned`, and guesses their hands" in out
    asked = {"rivals": 1, "suit": "spades", "seed": 1}
    read, unread = (
        cardsim.advise("KS 3D 8D", "8C", **asked, against=rival).set_index("move")["win_rate"]
        for rival in ("learned", "heuristic")
    )
    assert read["KS"] < 0.1 < 0.3 < unread["KS"]


def test_a_penalty_can_be_answered_taken_or_challenged():
    def moves(top, **told):
        table = cardsim.advise("red-draw-2 blue-3", top, rivals=2, simulations=50, seed=1, **told)
        return set(table["move"])

    stacking = {"game": "uno", "rules": {"stacking": True}}
    assert moves("blue-draw-2", owed=4, **stacking) == {"red-d2", "draw"}
    wild = {"game": "uno-official", "suit": "red", "owed": 4}
    assert moves("wild-draw-4", suit_before="blue", **wild) == {"accept", "challenge"}
    for top, told, message in [
        ("blue-5", stacking | {"owed": 2}, "makes nobody draw"),
        ("blue-draw-2", stacking | {"owed": 1}, "can be 2, 4, 6"),
        ("blue-draw-2", {"game": "uno-official", "owed": 2}, "can't be answered"),
        ("wild-draw-4", wild, "Add suit_before"),
    ]:
        with pytest.raises(cardsim.CardsimError, match=message):
            moves(top, **told)


@pytest.mark.parametrize("suit", ["clubs", "spades"])
def test_after_play_a_wild_is_charged_for_the_suit_that_was_named(suit):
    """The rival holds a spade, and is out if that suit is named."""
    rules, discards = {"draw_limit": 0}, all_but("8C 4C 2S 5S")
    game = cardsim.Game.from_position(["8C 4C", "2S"], "5S", discards=discards, rules=rules)
    coach = Coach(game._context, {1: LEARNED}, 1)
    best = set(coach.hint(game.view()).query("rank == 1")["move"])
    assert (f"8C, naming {suit}" in best) == (suit == "clubs")
    for move in ["8C", suit]:
        coach.note(game.view(), move)
        game.step(move)
    assert list(coach.mistakes()["move"]) == (["8C, naming spades"] if suit == "spades" else [])


def test_the_gradient_of_the_model_of_hands_is_right():
    random = np.random.default_rng(1)
    weights = random.normal(0, 0.1, hand_model.SHAPE.size)
    inputs = random.normal(0, 0.3, (3, training.SUBJECTS, training.INPUTS))
    counts = random.integers(0, 2, (3, 5, training.SUBJECTS))
    direction, step = random.normal(0, 1, weights.shape), 1e-7
    (up, _), (down, _), (_, gradient) = (
        training.loss_and_gradient(weights + sign * step * direction, inputs, counts)
        for sign in (1, -1, 0)
    )
    assert (up - down) / (2 * step) == pytest.approx(gradient @ direction, rel=1e-4)
