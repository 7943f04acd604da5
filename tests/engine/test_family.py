"""Answers, challenges, moving hands, several cards a turn, and the presets that use them."""

import numpy as np
import pytest

import cardsim
from cardsim import Batch, Game
from cardsim.compiled import CHALLENGE, lowest, playable
from cardsim.envs import GymEnv, PettingZooEnv
from cardsim.rules.loading import PRESETS
from tests.random_rules import random_game
from tests.reference import at_random

FAMILY = PRESETS[4:]


def after(game, hands, top, *moves, **more):
    position = Game.from_position(hands.split("|"), top, game=game, seed=0, **more)
    for move in moves:
        position.step(move)
    return position


def moves(game):
    return [str(move) for move in game.legal_moves]


def sizes(game):
    return game.view().hand_sizes


@pytest.mark.parametrize(("drawn", "offered"), [("g9", ["pass"]), ("r9", ["red-9", "pass"])])
def test_after_drawing_by_choice_only_that_card_may_be_laid(drawn, offered):
    assert moves(after("uno-official", "r1 b2|y1", "r5", "draw", stock=drawn)) == offered


def test_after_a_reversing_starter_the_dealer_opens():
    games = (Game("uno-official", 4, seed=seed) for seed in range(200))
    game = next(game for game in games if game.view().top.reverses)
    assert game.seat == 3
    game.step("draw"), game.step("pass")
    assert game.seat == 2


@pytest.mark.parametrize(
    ("kept", "response", "held", "mover"),
    [
        ("r1", "challenge", [5, 2, 2], 1),
        ("b5", "challenge", [1, 8, 2], 2),
        ("r1", "accept", [1, 6, 2], 2),
    ],
)
def test_a_challenge(kept, response, held, mover):
    game = after("uno-official", f"+4, {kept}|y1 y2|g1 g2", "r5", "+4", "green")
    view = game.view()
    assert (view.seat, view.decision, view.debt, view.suit_before) == (1, "challenge", 4, "red")
    game.step(response)
    assert (sizes(game), game.seat, game.view().debt, game.turns) == (held, mover, 0, 1)


def test_a_winning_card_cannot_be_challenged():
    game = after("uno-official", "+4|y1", "r5", "+4")
    assert game.winner == 0 and sizes(game) == [0, 5]


def test_a_draw_4_answers_a_draw_2():
    game = after("uno-party", "r+2 r1|+4, y1|g+2 g1", "r5", "r+2", "+4", "green")
    assert (game.seat, game.view().debt, moves(game)) == (2, 6, ["draw"])


def test_a_victim_may_keep_the_turn():
    rules = {"deck": {"7H": {"draw": 2}}, "penalty_ends_turn": False}
    game = after("crazy-eights", "7H 2C|3C|4C", "5H", "7H", rules=rules)
    assert (sizes(game), game.seat) == ([1, 3, 1], 1)


def test_a_lone_card_that_cannot_finish_stays_barred_and_gives_no_false_clue():
    game = after("pesten", "JH|3C 4C", "5H", stock="9S")
    assert moves(game) == ["draw"]
    game.step("draw")
    assert moves(game) == ["pass"]
    game.step("pass")
    assert not game._state.public.clue_cards[0, 0] >> game.hands[0][1].id & 1
    stuck = after("pesten", "JH|3C", "5H", rest="discards", rules={"refill": "never"})
    assert moves(stuck) == ["pass"]


def test_several_cards_are_one_turn_and_their_draws_add_up():
    game = after("nz-last-card", "2H 2S 2D 9C|3C 4C", "5H", "2H")
    assert (moves(game), game.view().going_on, game.view().turn) == (["2D", "2S", "pass"], True, 1)
    assert not game.view(1).going_on
    game.step("2S"), game.step("pass")
    view = game.view()
    assert (view.seat, view.debt, view.suit, view.turn) == (1, 4, "spades", 2)
    assert [(e.kind, e.turn) for e in game.history[-2:]] == [("play", 1)] * 2


def test_an_answered_skip_falls_on_the_next_and_submitting_is_no_turn():
    game = after("prsi", "AH 9C|AS 9D|9H 9S", "10H", "AH", "AS")
    assert (game.seat, moves(game), game.view().skip_owed) == (2, ["pass"], True)
    game.step("pass")
    assert (game.seat, game.turns) == (0, 2)


def test_a_swap_is_seen_only_by_the_two():
    game = after("uno-party", "r7 b1 b2|g1|y1 y2 y3 y4 y5", "r5", "r7", 2)
    assert sizes(game) == game._whole_history().sizes_by_turn(3)[-1] == [5, 1, 2]
    for seat, hand in enumerate(game.hands):
        shown = [e.card for e in game.view(seat).history if e.kind == "received" and e.card]
        assert shown == ([] if seat == 1 else hand)
    assert "Seat 0 swaps hands with Seat 2. Seat 0 now holds 5 cards." in game.transcript(1)


def test_hands_move_in_the_direction_of_play_with_their_clues():
    rules = {"voluntary_draw": False}
    game = after(
        "uno-party",
        "g1|r0 b1 b2 b3|y1",
        "r5",
        "draw",
        "pass",
        rules=rules,
        stock="g2",
        direction=-1,
        seat=2,
    )
    game.step("red-0")
    assert sizes(game) == game._whole_history().sizes_by_turn(3)[-1] == [3, 2, 1]
    assert game._state.public.clue_sizes[:3, 0].tolist() == [0, 1, 0]


@pytest.mark.parametrize("preset", FAMILY)
def test_heuristic_stays_above_its_share(preset):
    for players in (2, 4):
        options = {"game": preset, "players": players, "games": 40_000, "seed": 9004}
        assert cardsim.compare("heuristic", "save-the-eight", **options).verdict == "better"


def decisions_of(agent, game):
    result = cardsim.compare(agent, "random", game=game, players=3, games=60, seed=1)
    table = result.decisions(range(60))
    return table[table.agent == table.agent[table.agent != "random"].iloc[0]], table[
        table.agent == "random"
    ]


def test_the_defaults_accept_and_take_the_shortest_hand_and_random_does_anything():
    own, others = decisions_of("greedy", "uno-official")
    assert set(own.query("decision == 'challenge'").choice) == {"accept"}
    assert set(others.query("decision == 'challenge'").choice) == {"accept", "challenge"}

    def takes_the_shortest(rows):
        rows = rows.query("decision == 'swap_with'").itertuples()
        return {r.hand_sizes[r.choice] == min(r.hand_sizes[s] for s in r.legal_moves) for r in rows}

    assert list(map(takes_the_shortest, decisions_of("greedy", "uno-party"))) == [
        {True},
        {True, False},
    ]


BOTH = cardsim.load_rules("uno-official", deck={"7": {"swap": True}})


def test_every_way_of_writing_an_agent_can_make_the_added_decisions():
    function = cardsim.agent(lambda view: view.legal_moves[0], name="it")
    function.name_suit(lambda view: view.legal_moves[0]).challenge(lambda view: "Challenge")
    function.swap_with(lambda view: (view.seat + 1) % view.players)

    class Class:
        def play(self, view):
            return function(view)

        name_suit = swap_with = challenge = play

    def policy(observations, masks):
        assert masks.shape[1] == 114
        return np.where(masks[:, 94], 94, masks.argmax(axis=1))

    def first(view, rules):
        return CHALLENGE if view.debt else lowest(playable(view))

    compiled = cardsim.compiled_agent(first).name_suit(first).challenge(first)
    compiled.swap_with(lambda view, rules: (view.seat + 1) % rules.players)
    ways = function, Class, cardsim.policy_agent(policy, all_decisions=True), compiled
    options = {"game": BOTH, "players": 3, "games": 90, "seed": 1, "per_game": True}
    points = [cardsim.compare(way, "random", **options).per_game.points.tolist() for way in ways]
    assert all(each == points[0] for each in points)


def test_a_policy_that_leaves_them_to_the_defaults_gets_the_usual_widths():
    usual, seen = Batch(1, "uno", 3).observation.shape[1], set()

    def policy(observations, masks):
        seen.add((observations.shape[1], masks.shape[1]))
        return masks.argmax(axis=1)

    cardsim.simulate(cardsim.policy_agent(policy), "random", "random", game=BOTH, games=5)
    assert seen == {(usual, 93)}
    assert Batch(1, "pesten").legal.shape[1] == Batch.MOVES == 93


def test_batches_and_environments_append_them():
    batch, asked = Batch(200, BOTH, 3, seed=1, auto_reset=True), set()
    usual = Batch(1, "uno", 3).views.fields
    assert usual.items() < batch.views.fields.items()
    for _ in range(30):
        views = batch.views
        asked |= set(views.decision.tolist())
        assert (views.legal[:, 93:95].all(axis=1) == (views.decision == 5)).all()
        assert (views.legal[:, 95:].sum(axis=1) == 2 * (views.decision == 4)).all()
        assert (
            views.observation[:, views.fields["suit_before"]].sum(axis=1) == (views.decision == 5)
        ).all()
        batch.step(views.sample(views.legal))
    assert asked == {0, 1, 4, 5}
    one, table = GymEnv(game=BOTH), PettingZooEnv(BOTH)
    table.reset(seed=1)
    assert one.action_space.n == len(one.reset(seed=1)[1]["action_mask"]) == 114
    assert table.observation_space("player_1").contains(table.observe("player_1"))


@pytest.mark.parametrize("agent", ["heuristic", "search(simulations=20)"])
def test_other_hidden_cards_change_no_decision(agent):
    agent, asked = cardsim.load_agent(agent), set()
    rules = {"wild_draw": "challenge", "lay_several": True, "deck": {"7": {"swap": True}}}
    for seed in range(6):
        game, choose = Game("uno", 3, seed=seed, rules=rules | {"max_turns": 40}), at_random(seed)
        while not game.is_over:
            twin = Game.from_view(game.view(), seed=seed)
            twin._state.streams[:] = game._state.streams
            assert twin.legal_moves == game.legal_moves
            assert agent(twin.copy().view()) == agent(game.copy().view())
            asked.add(game.view().decision)
            game.step(choose(game))
    assert asked == {"play", "name_suit", "swap_with", "challenge"}


def test_whether_a_draw_4_was_a_bluff_shows_in_no_view_and_in_no_imagined_game():
    games = [
        after("uno-official", f"+4, {kept}|y1 y2", "r5", "+4", "green") for kept in ("r1", "b1")
    ]
    assert games[0].view()._records.tobytes() == games[1].view()._records.tobytes()
    for seed in range(12):
        imagined = Game.from_view(games[0].view(), seed=seed)
        has_red = imagined.hands[0][0].suit == "red"
        imagined.step("challenge")
        assert sizes(imagined) == ([5, 2] if has_red else [1, 8])


def test_the_random_rules_use_every_key_of_a_face():
    cards = [card for seed in range(40) for card in random_game(seed).rules.cards]
    for key in ("again", "answers", "finishes", "starts", "on_own_face", "swaps", "rotates"):
        assert {bool(getattr(card, key)) for card in cards} == {True, False}
