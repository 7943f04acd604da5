import io
import re

import pytest

import cardsim

CARD = re.compile(r"\b(?:10|\w)[CDHS]\b")


@pytest.fixture
def play(cli, monkeypatch):
    def play(typed, *words):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        ran = cli("play", *words)
        assert ran.status == 0, ran.err
        return ran.out

    return play


@pytest.mark.parametrize("typed", ["", "quit\n1\n", "nonsense\n0\n99\n\n", "QUIT\r\n"])
def test_a_slip_asks_again_and_leaving_shows_no_hidden_card(play, typed):
    game, out = cardsim.Game(seed=3), play(typed, "--seed", 3)
    assert out.endswith("You left the table.\n") and "You play" not in out
    assert out.count("is not one of your moves") == (3 if "nonsense" in typed else 0)
    assert set(CARD.findall(out)) == {str(card) for card in [*game.hands[0], game.view().top]}


def test_a_move_is_typed_by_name_or_number_and_a_hint_changes_nothing(play):
    second = cardsim.Game(seed=3).legal_moves[1]
    named = play(f"{str(second).lower()}\n", "--seed", 3)
    assert f"You play {second}." in named and named == play("2\n", "--seed", 3)
    hinted = play("hint\n2\n", "--seed", 3)
    assert "chance of winning" in hinted and hinted.endswith(named.split("You play")[1])


def test_afterwards_the_costliest_moves_are_named(play):
    out = play("2\n" * 200, "random", "--seed", 1)
    assert re.search(r"Turn \d+: .* cost .* Better: ", out)


@pytest.mark.parametrize(
    "words",
    [
        ["greedy", "random", "--game", "last-card", "--seat", 2],
        ["--players", 3, "--rule", "hands=2", "--rule", "voluntary_draw=yes"],
        ["--rule", "deck={K={copies=0}}"],
    ],
)
def test_a_game_is_played_to_its_end_under_other_rules(play, words):
    out = play("hint\n" + "1\n" * 900, *words, "--seed", 1)
    assert re.search(r"\bwins?\b", out) and "You left" not in out
    assert not re.search(r"\bYou (is|[a-z]+[^s]s)\b", out)


def test_where_no_game_can_be_played_out_there_are_no_hints(play):
    out = play("hint\n1\n1\n", "--rule", "max_turns=3", "--seed", 3)
    assert out.count("There are no hints") == 2


def test_rivals_are_told_apart_and_all_hands_are_shown_at_the_end(play):
    out = play("1\n" * 900, "random", "--players", 4, "--game", "uno-party", "--seed", 1)
    assert re.search(r"hands at the end:\n  You: .*\n  random A \(seat 1\): .*\n  random B ", out)


def test_a_person_is_spoken_to():
    game = cardsim.Game.from_position(["red-7 red-1 red-2", "blue-1"], "red-5", game="uno-party")
    game.names = ["greedy", "You"]
    game.step("red-7")
    assert "greedy swaps hands with you." in game.transcript()
    assert "You now hold red-1 red-2." in game.transcript()


def test_another_game_is_offered_and_each_gets_its_replay(play, tmp_path):
    moves = play("1\n" * 200, "random", "--seed", 1).count("? ") - 1
    out = play(
        "1\n" * moves + "yes\n" + "1\n" * 200, "random", "--seed", 1, "--out", tmp_path / "g.html"
    )
    assert out.count("Another game") == 2
    assert (tmp_path / "g.html").read_bytes() != (tmp_path / "g-2.html").read_bytes()
