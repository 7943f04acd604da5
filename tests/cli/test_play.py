import io
import re
from pathlib import Path

import pytest

import cardsim

GUIDES = Path(__file__).parents[2] / "agents" / "guides"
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
    assert "chance of winning" in hinted and hinted.endswith(named.split("You play", 1)[1])


def test_afterwards_the_costliest_moves_are_named(play):
    out = play("2\n" * 200, "random", "--seed", 1)
    assert re.search(r"Turn \d+: .* cost .* was better", out)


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


def test_the_cards_seen_and_unseen_are_listed(play):
    view, out = cardsim.Game(seed=3).view(), play("discards\nunseen\n", "--seed", 3)
    assert "There are none." in out and set(map(str, view.unseen)) < set(CARD.findall(out))


def test_a_guide_says_which_tip_decides_and_speaks_up_after_a_departure(play, tmp_path):
    (file := tmp_path / "tips.toml").write_text('tips = [{ least = "unseen_in_suit" }]')
    guide = cardsim.load_agent(file)
    seed, view = next(
        (seed, view)
        for seed in range(99)
        for view in [cardsim.Game(seed=seed).view()]
        if len({view.traits(card)["unseen_in_suit"] for card in view.playable}) == 2
        and len(view.playable) == 2
        and not any(card.is_wild for card in view.playable)
    )
    good, (bad,) = guide(view), set(view.playable) - {guide(view)}
    asked = play(f"guide\n{good}\n", "--guide", file, "--seed", seed)
    assert f"The guide says {good}. Tip 1 decides: Lay or name the suit with the" in asked
    assert f" with {good}, and " in asked and "would have" not in asked
    assert f"would have chosen {good}. Tip 1" in play(f"{bad}\n", "--guide", file, "--seed", seed)


@pytest.mark.parametrize("game", ["uno-party", "makao", "last-card"])
def test_a_guide_has_an_answer_at_every_decision(play, game):
    table = "--game", game, "--players", 3, "--guide", GUIDES / "uno-official-2.toml"
    out = play("guide\n2\n1\n" * 400, "random", *table, "--seed", 1)
    assert "hands at the end" in out and "decides" in out


def test_a_hint_has_no_decimals(play):
    assert re.search(r" \d\d%", out := play("hint\n", "--seed", 3)) and not re.search(
        r"\d\.\d", out
    )
