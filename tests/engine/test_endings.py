"""Playing on for places, paying for one's own cards, and penalties that are handed on."""

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError, Game, load_rules

PLAY_ON = {"play_on": True}
PASSERS = {face: {"answers": ["+2"], "passes_on": True} for face in ("skip", "reverse")}


def played(hands, top, *moves, **options):
    game = Game.from_position(hands, top, seed=1, **options)
    for move in moves:
        game.step(move)
    return game


def test_seats_leave_in_their_order_and_the_one_left_is_last():
    game = played(["2H", "3H 4H", "6H", "KS QS"], "5H", "2H", "3H", "6H", rules=PLAY_ON, stock="7H")
    view = game.view(1)
    assert (view.places, view.hand_sizes, game.is_over) == ([1, 0, 2, 0], [0, 1, 0, 2], False)
    assert game.view().next_seat == 1
    for move in ("draw", "7H", "4H"):
        game.step(move)
    assert (game.places, game.winner, game.outcome) == ([1, 3, 2, 4], 0, "won")
    assert [(e.seat, e.amount) for e in game.history if e.kind == "out"] == [(0, 1), (2, 2), (1, 3)]
    assert game.scores == [3 + 4 + 6 + 20, 0, 0, 0]


def test_a_last_wild_names_a_suit_only_if_play_goes_on():
    rules = PLAY_ON | {"last_card_acts": False}
    assert played(["8H", "3H", "4C"], "5H", "8H", rules=rules).view().decision == "name_suit"
    assert played(["8H", "3H", ""], "5H", "8H", rules=rules).places == [2, 3, 1]


def test_a_capped_game_places_the_rest_by_their_cards():
    hands, rules = ["2H", "3C 4C", "6C 7C", "KS QS JS"], PLAY_ON | {"max_turns": 1}
    game = played(hands, "5H", "2H", rules=rules)
    assert (game.places, game.outcome) == ([1, 2, 2, 4], "won")
    assert "capped" in game.transcript()


@pytest.mark.parametrize("scoring", ["winner", "penalty"])
@pytest.mark.parametrize("game", ["crazy-eights", "uno-party"])
def test_an_agent_that_ignores_play_on_has_the_same_wins_and_points(game, scoring):
    def rows(play_on):
        rules, table = {"scoring": scoring, "play_on": play_on}, ["greedy", "random"] * 2
        result = cardsim.simulate(*table, game=game, rules=rules, games=500, seed=1, per_game=True)
        return result.per_game[["won", "points"]]

    assert rows(True).equals(rows(False))


def test_each_pays_for_their_own_cards():
    game = played(["2H", "3C 8C", "KS"], "5H", "2H", rules={"scoring": "penalty"})
    assert (game.scores, game.winner) == ([0, 53, 10], 0)
    assert [(e.seat, e.amount) for e in game.history if e.kind == "scored"] == [
        *enumerate([0, 53, 10])
    ]


def test_the_lowest_total_wins_a_match():
    rules = {"scoring": "penalty", "target": 100}
    result = cardsim.simulate(*["greedy"] * 3, rules=rules, games=300, seed=1, per_game=True)
    points, won = (result.per_game[name].to_numpy().reshape(-1, 3) for name in ("points", "won"))
    assert (points.max(axis=1) >= 100).all()
    assert np.array_equal(won, points == points.min(axis=1, keepdims=True))


@pytest.mark.parametrize(("answer", "victim"), [("red-skip", 2), ("red-reverse", 0)])
def test_a_skip_passes_a_penalty_along_and_a_reverse_sends_it_back(answer, victim):
    hands = ["blue+2 green+2 blue-1", "red-skip red-reverse", "yellow+2 green-1", "green-2"]
    rules = load_rules("uno", stacking=True, deck=PASSERS)
    view = played(hands, "blue-5", "blue+2", answer, game=rules).view()
    assert (view.seat, view.debt, [card.face for card in view.playable]) == (victim, 2, ["d2"])


@pytest.mark.parametrize(
    ("first_hand", "moves", "sizes"),
    [
        ("+4 red-1", ["challenge"], [5, 2, 1]),
        ("+4 blue-1", ["challenge"], [1, 8, 1]),
        ("+4 blue-1", ["accept", "draw"], [1, 6, 1]),
        ("+4 blue-1", ["accept", "+4", "red", "challenge"], [1, 9, 1]),
        ("+4 blue-1", ["accept", "+4", "red", "accept", "draw"], [1, 1, 9]),
    ],
)
def test_a_challenge_comes_before_an_answer(first_hand, moves, sizes):
    rules = load_rules("uno-official", stacking=True)
    game = played(
        [first_hand, "+4 green-1", "yellow-1"], "red-5", "+4", "green", *moves, game=rules
    )
    assert game.view().hand_sizes == sizes


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (PLAY_ON | {"target": 100}, "play_on=no or target=none"),
        (PLAY_ON | {"hands": 3}, "play_on=no or hands=none"),
        ({"deck": {"J": {"passes_on": True}}}, "no answers"),
        ({"deck": {"2": {"passes_on": True, "draw": 2, "answers": "2"}}}, "passes_on and draw"),
    ],
)
def test_contradictions_are_refused(rules, cause):
    with pytest.raises(CardsimError, match=cause):
        load_rules(**rules)
