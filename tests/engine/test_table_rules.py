"""Jumping in, runs, demands and partners, move by move."""

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError, Game
from tests.engine.test_invented_cards import after

JUMPS = {"game": "uno", "top": "red-1", "jump_in": True, "decks": 2}
HEURISTIC = cardsim.load_agent("heuristic")


def moves(game):
    return list(map(str, game.legal_moves))


def test_the_others_are_asked_in_order_but_not_the_seat_whose_turn_it_is():
    hands = ["red-5 red-5 blue-1", "red-5 blue-2", "blue-3 blue-4", "red-5 blue-6"]
    game = after(["red-5"], hands, **JUMPS)
    assert (game.seat, game.view().jumping, moves(game)) == (3, True, ["red-5", "pass"])
    game.step("pass")
    assert (game.seat, game.view().jumping) == (0, True)
    declined = game.copy()
    declined.step("pass")
    assert (declined.seat, declined.view().jumping, declined.turns) == (1, False, 1)
    assert declined.history == game.history
    game.step("red-5")
    assert "2. Seat 0 jumps in with red-5." in game.transcript()


def test_a_penalty_is_taken_before_anyone_jumps_and_a_jump_has_its_effect():
    hands = ["red+2 blue-1", "blue-2", "blue-3", "red+2 blue-6"]
    game = after(["red+2"], hands, stacking=True, stock="green-1 green-2 green-3 green-4", **JUMPS)
    assert (game.seat, moves(game)) == (1, ["draw"])
    for move in ("draw", "red+2", "draw"):
        game.step(move)
    assert (game.view().hand_sizes, game.seat) == ([3, 3, 1, 1], 1)


def test_being_asked_shows_in_no_other_view_or_replay():
    with_it = after(["red-5"], ["red-5 blue-1", "blue-2", "red-5 blue-3"], **JUMPS)
    without = after(["red-5"], ["red-5 blue-1", "blue-2", "red-6 blue-3"], **JUMPS)
    assert with_it.view(0)._records.tobytes() == without.view(0)._records.tobytes()
    assert with_it._frames({})[-1]["mover"] == 1
    with_it.step("pass")
    assert with_it.view(1)._records.tobytes() == without.view(1)._records.tobytes()


def test_a_run_is_one_turn_and_one_sentence():
    game = after(["4H", "5H", "6H"], ["4H 5H 6H 2S", "3C 9C"], "KH", runs=True)
    assert (game.turns, game.seat) == (1, 1)
    assert "Seat 0 lays the 4, 5 and 6 of hearts." in game.transcript()


def test_a_run_has_no_wilds_and_does_not_wrap_round():
    assert after(["7H"], ["7H 8H 9H", "3C"], runs="yes").seat == 1
    assert after(["KH"], ["KH AH", "3C"], runs="yes").seat == 1
    assert moves(after(["KH"], ["KH AH", "3C"], runs="queen, king, ace")) == ["AH", "pass"]


def test_a_step_cancels_the_earlier_effects_and_never_follows_an_answer():
    rules = {"runs": True, "stacking": True, "deck": {"2": {"draw": 2}}}
    assert after(["2H", "3H"], ["2H 3H 9S", "4C"], **rules).view().debt == 0
    answered = after(["2H", "2S"], ["2H 9D", "2S 3S 4C"], **rules)
    assert (answered.seat, answered.view().debt) == (0, 4)


def test_heuristic_starts_its_longest_run_at_an_end():
    game = after([], ["4H 5H 6H 10H JH 2S", "3C 9C"], "KH", runs=True)
    while game.seat == 0:
        game.step(HEURISTIC(game.view()))
    assert list(map(str, game.hands[0])) == ["2S", "10H", "JH"]


def test_a_demand_stands_until_its_players_next_turn_ends():
    hands = ["JH 7C 9H", "AS 9C 5H", "7D JS 6H"]
    game = after(["JH"], hands, "6H", "makao", stock="10D", decks=2)
    assert moves(game) == ["5", "6", "7", "8", "9", "10", "Q"]
    assert HEURISTIC(game.view()) in ("7", "9")
    game.step("7")
    assert (game.view().demand, moves(game)) == ("7", ["draw"])
    game.step("draw")
    game.step("pass")
    assert moves(game) == ["7D", "JS"]
    game.step("7D")
    assert (game.view().demand, moves(game)) == ("7", ["7C"])
    game.step("7C")
    assert (game.view().demand, moves(game)) == (None, ["AS", "9C"])
    assert "Seat 0 demands a 7." in game.transcript()


def test_a_draw_under_a_demand_rules_out_that_face_and_not_the_suit():
    hands = ["JH 7C 9H", "9C 5H"]
    game = after(["JH", 7, "draw", "pass"], hands, "6H", "makao", stock="10D", play_drawn="must")
    imagined = [Game.from_view(game.view(), seed=seed).hands[1] for seed in range(200)]
    cards = {card for hand in imagined for card in hand}
    assert not {card.face for card in cards} & {"7", "J"}
    assert any(card.suit == "hearts" for card in cards) and any(card.is_wild for card in cards)


@pytest.mark.parametrize(
    ("scoring", "scores"), [("winner", [7, 0, 7, 0]), ("penalty", [10, 7, 10, 7])]
)
def test_partners_win_and_score_together(scoring, scores):
    game = after(["KH"], ["KH", "3C", "QS", "4C"], partners=True, scoring=scoring)
    assert (game.winner, game.winners, game.scores) == (0, [0, 2], scores)
    assert [game.view(seat).partner for seat in range(4)] == [2, 3, 0, 1]
    assert "Seat 0 wins the game with Seat 2" in game.transcript()


def test_a_partner_is_no_rival():
    hands = ["KH 2C", "3C 4C", "6C", "9C 10C JC"]
    fewest = after(["KH"], hands, partners=True, deck={"K": {"draw": 1, "falls_on": "fewest"}})
    assert fewest.view().hand_sizes == [1, 3, 1, 3]
    swap = after(["KH"], hands, partners=True, deck={"K": {"swap": True}})
    assert swap.legal_moves == [1, 2, 3] and HEURISTIC(swap.view()) == 1


def test_heuristic_spares_a_partner_who_is_about_to_go_out():
    hands, deck = (
        ["KH 2H 3S", "3C 4C 5C", "6C", "9C 10C JC"],
        {"K": {"draw": 2, "falls_on": "others"}},
    )
    assert str(HEURISTIC(after([], hands, deck=deck).view())) == "KH"
    assert str(HEURISTIC(after([], hands, deck=deck, partners=True).view())) == "2H"


@pytest.mark.parametrize("players", [2, 3, 5])
def test_partners_need_an_even_table_of_four_or_more(players):
    with pytest.raises(CardsimError, match="even number of players"):
        Game(players=players, rules={"partners": True})


PAIRS = {"game": "uno", "rules": {"partners": True}, "seed": 1, "per_game": True}


@pytest.mark.parametrize("players", [4, 6])
def test_an_agent_plays_both_seats_of_its_pair(players):
    names = ["heuristic", "greedy", "random", "save-the-eight"]
    result = cardsim.tournament(names, players=players, games=600, **PAIRS)
    rows = result.per_game
    sides = rows.groupby(["game", rows["seat"] % (players // 2)])
    assert (sides[["agent", "won", "points"]].nunique() == 1).all(axis=None)
    standings = result.standings.set_index("agent")
    assert np.allclose(standings["fair_share"], 2 / players)
    assert np.allclose(
        rows.groupby("agent", observed=True)["won"].mean()[standings.index], standings["win_rate"]
    )
    assert (result.pairs["wins"] + result.pairs["losses"]).sum() == result.games * (
        players // 2 - 1
    )


def test_fixed_seats_are_told_as_pairs():
    result = cardsim.simulate("learned", "random", "heuristic", "random", games=3000, **PAIRS)
    assert "the pair of learned (seat 0) and heuristic (seat 2) leads" in result.conclusion


def test_the_interval_of_a_pair_covers_its_true_rate():
    """The truth is from a million games. The tolerance is three standard errors."""
    agent, runs = cardsim.load_agent("save-the-eight"), 300
    options = {"players": 4, "rules": {"partners": True}, "workers": 1}
    truth = cardsim.compare(agent, "random", games=1_000_000, seed=0, **options).win_rate
    results = (
        cardsim.compare(agent, "random", games=400, seed=1 + n, **options) for n in range(runs)
    )
    covered = np.mean([each.low <= truth <= each.high for each in results])
    assert abs(covered - 0.95) < 3 * (0.95 * 0.05 / runs) ** 0.5
