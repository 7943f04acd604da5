import json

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
