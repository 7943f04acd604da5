"""Cards that fall on others, take a suit along, multiply or answer in suit; and `hand_limit`."""

import pytest

import cardsim
from cardsim import CardsimError, Game, load_rules


def after(moves, hands, top="5H", game="crazy-eights", **settings):
    """The game once these moves are made. Other settings are rules, apart from the stock."""
    stock = settings.pop("stock", "")
    played = Game.from_position(hands, top, game=game, stock=stock, seed=1, rules=settings)
    for move in moves:
        played.step(move)
    return played


FOUR = ["KH KS 2C", "3C 4C 5C", "6C 7C", "9C 10C"]


@pytest.mark.parametrize(
    ("whom", "sizes"),
    [("previous", [2, 3, 2, 4]), ("others", [2, 5, 4, 4]), ("fewest", [2, 3, 4, 4])],
)
def test_a_card_falls_at_once_and_costs_nobody_a_turn(whom, sizes):
    game = after(["KH"], FOUR, stacking=True, deck={"K": {"draw": 2, "falls_on": whom}})
    assert (game.view().hand_sizes, game.seat, game.view().debt) == (sizes, 1, 0)


def test_its_player_picks_a_victim_and_copies_add_up():
    deck = {"K": {"draw": 2, "falls_on": "chosen"}}
    game = after(["KH", "KS"], FOUR, lay_several=True, deck=deck)
    assert (game.view().decision, game.legal_moves) == ("pick_victim", [1, 2, 3])
    assert cardsim.load_agent("save-the-eight")(game.view()) in (2, 3)
    game.step(3)
    assert (game.view().hand_sizes, game.seat) == ([1, 3, 2, 6], 1)


def test_a_starter_falls_on_nobody():
    rules = load_rules(starter_acts=True, deck={"K": {"draw": 2, "falls_on": "others"}})
    games = [game for seed in range(60) if (game := Game(rules, 3, seed=seed)).view().top.draws]
    assert games and all(game.view().hand_sizes == [5, 5, 5] for game in games)


def test_a_suit_goes_under_its_card_but_for_the_wilds():
    deck = {"K": {"discards_suit": True}, "2": {"draw": 2}}
    game = after(["KH"], ["KH 2H 8H 9H 3S", "3C 4C"], deck=deck)
    assert [list(map(str, hand)) for hand in game.hands] == [["3S", "8H"], ["3C", "4C"]]
    assert str(game.view().top) == "KH"
    assert "Seat 0 plays KH. Seat 0 discards 2H 9H." in game.transcript(seat=1)
    assert after(["KH"], ["KH 2H 9H", "3C 4C"], deck=deck).winner == 0


@pytest.mark.parametrize(("scoring", "scores"), [("winner", [14, 0]), ("penalty", [0, 14])])
def test_going_out_on_a_card_multiplies_the_points(scoring, scores):
    game = after(["JH"], ["JH", "3C 4C"], scoring=scoring, deck={"J": {"multiplies": 2}})
    assert game.scores == scores


def test_a_card_answers_another_face_only_in_the_suit_in_force():
    deck = {"+2": {"answers": ["+2", "+4"], "answers_in_suit": True}}
    hands = ["+4 green+2 red-1", "red+2 blue+2 green-1"]
    on_a_wild = after(["+4", "blue"], hands, "yellow-5", "uno", deck=deck)
    assert list(map(str, on_a_wild.legal_moves)) == ["blue-d2", "draw"]
    on_its_face = after(["green+2"], hands, "green-5", "uno", deck=deck)
    assert list(map(str, on_its_face.legal_moves)) == ["red-d2", "blue-d2", "draw"]


def test_the_limit_ends_a_penalty_and_the_next_seat_loses_nothing():
    hands = ["2H 3H", "3C 4C 5C 6C 7C", "9C 10C"]
    game = after(["2H"], hands, hand_limit=6, deck={"2": {"draw": 4}})
    view = game.view()
    assert (view.hand_sizes, view.knocked_out, game.seat) == ([1, 0, 2], [1], 2)
    assert len(view.discards) == 1 + 6


@pytest.mark.parametrize(("scoring", "scores"), [("winner", [0, 0]), ("penalty", [34, 10])])
def test_the_last_seat_left_wins(scoring, scores):
    game = after(["draw"], ["3C 4C 6C 7C 10C", "KS"], stock="4D", hand_limit=6, scoring=scoring)
    assert (game.winner, game.scores) == (1, scores)


def test_with_play_on_the_limit_gives_the_worst_place_left():
    hands = ["3C 4C 6C 7C 10C", "KH", "9S 2S"]
    game = after(["draw", "KH"], hands, stock="4D", hand_limit=6, play_on=True)
    assert (game.places, game.winner) == ([3, 1, 2], 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"hand_limit": 5}, "above hand_size"),
        ({"deck": {"K": {"falls_on": "others", "answers": "2"}}}, "both falls_on and answers"),
        ({"deck": {"K": {"falls_on": "everyone"}}}, "'others'"),
        ({"deck": {"8": {"suited": False, "discards_suit": True}}}, "no suit"),
        ({"deck": {"K": {"multiplies": 0}}}, "greater than or equal to 1"),
        ({"deck": {"K": {"demands": True, "skip": True}}}, "both demands and skip"),
        ({"partners": True, "play_on": True}, "can't go with partners"),
        ({"runs": "4, 5, 4"}, "none twice"),
        ({"runs": "4, knave"}, "Unknown face 'knave'"),
    ],
)  # fmt: skip
def test_a_contradiction_is_refused_with_its_cause(settings, cause):
    with pytest.raises(CardsimError, match=cause):
        load_rules(**settings)
