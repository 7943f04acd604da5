import json

import pandas as pd
import pytest

import cardsim


def test_every_move_is_listed_and_a_wild_with_each_suit(cli):
    position = "--hand", "8S KH 3D", "--top", "5H", "--rivals", "4,2", "--seen", "2C 9d"
    ran = cli("advise", *position, "--simulations", 500, "--seed", 1, "--json")
    moves = json.loads(ran.out)["moves"]
    suits = cardsim.load_rules().suits
    assert {row["move"] for row in moves} == {"KH", *(f"8S, naming {suit}" for suit in suits)}
    assert all(row["low"] < row["win_rate"] < row["high"] for row in moves)
    assert moves[0]["move"] == "KH"
    assert "chance of winning" in cli("advise", *position, "--simulations", 10).out


def test_the_chances_are_right_where_they_can_be_worked_out():
    # The rival holds 2H or 2C, the stock the other. After 3H they go out with 2H, and otherwise
    # draw it and play it, whereupon my 8 ends the game. After the 8 they go out or I do, too.
    named = {"8S", "3H", "5H", "2H", "2C"}
    seen = [card for card in cardsim.load_rules().cards if str(card) not in named]
    table = cardsim.advise("8S 3H", "5H", rivals=1, seen=seen, simulations=2000, seed=1)
    chances = table.set_index("move")["win_rate"]
    assert chances["3H"] == pytest.approx(0.5, abs=4 * (0.25 / 2000) ** 0.5)
    assert chances["8S, naming hearts"] == chances["3H"]


def test_a_last_card_is_a_sure_win():
    table = cardsim.advise("wild", "red-5", rivals=[1, 1], game="last-card", simulations=100)
    assert table["move"].tolist() == ["wild"]
    assert table["low"][0] < table["win_rate"][0] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--top", "8H", "--rivals", 3], "Give the suit in force"),
        (["--top", "KH", "--rivals", 3], "KH 2 times"),
        (["--top", "5H", "--rivals", 60], "only 49 are unseen"),
        (["--top", "5H", "--rivals", "three"], "whole numbers"),
        (["--top", "5H", "--rivals", "1,1,1,1,1"], "2 to 5 players"),
        (["--top", "5X", "--rivals", 3], "Unknown card"),
    ],
)
def test_an_impossible_position_is_explained(cli, flags, message):
    ran = cli("advise", "--hand", "KH 3D", *flags)
    assert ran.status and message in ran.err and ran.err.count("\n") == 1


def test_being_told_of_a_draw_gives_the_advice_of_the_real_view():
    game = cardsim.Game.from_position(["2C 3D", "6S 9S JH KC"], "5H", stock="4C 7S 9D KH")
    for move in ["draw"] * 4 + ["KH"]:
        game.step(move)
    position = {"hand": "6S 9S JH KC", "top": "KH", "rivals": 5, "seen": "5H", "seed": 1}
    real = cardsim.advise(game.view(), seed=2).set_index("move")["win_rate"]
    told, untold = (
        cardsim.advise(**position, drew=drew).set_index("move")["win_rate"] for drew in ("5H:5", ())
    )
    error = (2 * 0.25 / 10_000) ** 0.5
    assert abs(told - real).max() < 4 * error < abs(untold - real).max()


def test_scores_make_the_chances_those_of_the_match(cli):
    position = "advise", "--hand", "9S JH", "--top", "KH", "--rivals", 2, "--rule", "target=100"

    def advice(*flags):
        summary = json.loads(cli(*position, "--simulations", 1000, "--json", *flags).out)
        return summary["chance_of"], summary["moves"][0]

    (alone, _), (_, ahead), (match, behind) = (
        advice("--seed", 1, *flags) for flags in ([], ["--scores", "95,0"], ["--scores", "0,95"])
    )
    assert (alone, match) == ("game", "match")
    assert behind["high"] < 0.5 < ahead["low"]
    assert "for the game" in cli(*position, "--simulations", 10).out


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"drew": "stars"}, "`drew` 'stars'"),
        ({"drew": "hearts:9"}, "CARDS"),
        ({"drew": "8S"}, "give the suit that was named"),
        ({"drew": "hearts", "rivals": [3, 3]}, "RIVAL:SUIT"),
        ({"drew": "hearts", "rules": {"voluntary_draw": True}}, "says nothing"),
        ({"scores": [1, 2]}, "is for a match"),
        ({"scores": [1], "rules": {"target": 50}}, "2 numbers"),
        ({"scores": [60, 2], "rules": {"target": 50}}, "is over"),
        ({"scores": [6, 2], "hands_played": 3, "rules": {"hands": 3}}, "is over"),
        ({"rules": {"max_turns": 3}}, "capped"),
        ({"hand": cardsim.Game(seed=1).view()}, "Give it alone"),
    ],
)
def test_what_a_player_cannot_know_is_refused(told, message):
    with pytest.raises(cardsim.CardsimError, match=message):
        cardsim.advise(**{"hand": "9S JH", "top": "KH", "rivals": 3} | told)


def test_moves_after_which_many_games_are_capped_are_named():
    rules = {"max_turns": 3, "voluntary_draw": True}
    table = cardsim.advise("KH", "5H", rivals=6, rules=rules, simulations=50, seed=1)
    (warning,) = table.attrs["warnings"]
    assert "% after draw" in warning and "KH" not in warning


def test_a_notebook_shows_the_position_above_the_table():
    table = cardsim.advise("8S KH 3H", "9H", rivals=2, simulations=50, seed=1)
    assert cardsim.load_rules().cards[31]._repr_html_() in table._repr_html_()
    assert "<table" in table._repr_html_() and type(table.head()) is pd.DataFrame
