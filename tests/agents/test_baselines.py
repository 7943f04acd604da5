"""The baselines, and the defaults of users' agents, follow their definitions exactly."""

from collections import Counter

import pytest
from scipy.stats import chisquare

import cardsim
from cardsim import Game
from cardsim.engine.decisions import DECISIONS
from tests.random_rules import random_game

BASELINES = ["random", "greedy", "save-the-eight"]


def allowed(name, view):
    """The moves among which a baseline picks."""
    moves = view.legal_moves
    if view.decision == "play" and view.playable:
        worth = {
            "random": lambda card: 0,
            "greedy": lambda card: card.points,
            "save-the-eight": lambda card: not card.is_wild,
        }[name]
        return best(view.playable, worth)
    if view.decision == "name_suit" and name != "random":
        return best(moves, Counter(c.suit for c in view.hand if not c.is_wild).__getitem__)
    if view.decision == "name_face" and name != "random":
        return best(moves, Counter(card.face for card in view.hand).__getitem__)
    if view.decision in ("swap_with", "pick_victim") and name != "random":
        return best(moves, lambda seat: -view.hand_sizes[seat])
    return ["accept"] if view.decision == "challenge" and name != "random" else moves


def best(moves, worth):
    return [move for move in moves if worth(move) == max(map(worth, moves))]


@pytest.mark.parametrize("name", BASELINES)
def test_every_move_is_one_that_the_definition_allows(name):
    agent, decisions = cardsim.load_agent(name), set()
    for seed in range(60):
        game = random_game(seed)
        for _ in range(60):
            if not game.is_over:
                view = game.view()
                move = agent(view)
                assert move in allowed(name, view)
                decisions.add(view.decision)
                game.step(move)
    assert decisions == set(DECISIONS)


HAND = "red-3 red-3 red-3 red-skip red-d2 blue-5 blue-5 blue-6 blue-7 blue-7 red-uturn"
TIES = {
    "cards": (HAND, []),
    "cards and wilds": (f"{HAND} wild wild, drink-4-wild", []),
    "suits": ("wild wild red-1 red-1 blue-2 blue-3 green-4", ["wild"]),
    "seats": (HAND, ["red-uturn"]),
    "rules": (HAND, ["red-3"]),
}


def picks(agent, case):
    hand, moves = TIES[case]
    hands = [hand, "green-1", "green-2", "green-3"]
    rules = {"decks": 2, "make_a_rule": "3"}
    game = Game.from_position(hands, "red-5", game="last-card", rules=rules, seed=1)
    for move in moves:
        game.step(move)
    return game.view(), Counter(agent(game.view()) for _ in range(500))


@pytest.mark.parametrize("case", TIES)
@pytest.mark.parametrize("name", BASELINES)
def test_ties_are_broken_uniformly_with_copies_as_one_choice(name, case):
    view, counts = picks(cardsim.load_agent(name), case)
    assert set(counts) == set(allowed(name, view))
    assert len(counts) > 1
    assert chisquare(list(counts.values())).pvalue > 1e-5


@pytest.mark.parametrize("case", ["suits", "seats", "rules"])
def test_decisions_that_an_agent_leaves_out_are_made_as_a_baseline_would(case):
    view, counts = picks(cardsim.agent(lambda view: view.playable[0]), case)
    assert set(counts) == set(allowed("greedy", view))
