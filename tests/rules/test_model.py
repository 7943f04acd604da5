"""The presets, changing options, and rules that are refused."""

import pickle

import pytest

from cardsim import CardsimError, Rules, load_rules
from cardsim.rules import parse_options
from cardsim.rules.loading import PRESETS
from cardsim.rules.model import check_table, copies_in_play


def differences(rules: Rules, base: Rules) -> dict:
    return {name: value for name, value in rules if value != getattr(base, name) and name != "name"}


@pytest.mark.parametrize(
    ("preset", "cards", "points", "wilds"),
    [("crazy-eights", 52, 508, 4), ("last-card", 108, 1240, 8)],
)
def test_the_decks(preset, cards, points, wilds):
    rules = load_rules(preset)
    deck = list(zip(rules.cards, copies_in_play(rules, 2), strict=True))
    assert sum(copies for _, copies in deck) == cards
    assert sum(card.points * copies for card, copies in deck) == points
    assert sum(card.is_wild * copies for card, copies in deck) == wilds


def test_uno_is_last_card_with_options():
    assert differences(load_rules("uno"), load_rules("last-card")) == {
        "drinks": False,
        "draw_limit": 1,
        "play_drawn": "may",
        "starter_acts": True,
        "reverse_skips": True,
        "wild_draw": "restricted",
    }


def test_action_eights_is_crazy_eights_with_options():
    deck = {"Q": {"skip": True}, "A": {"reverse": True}, "2": {"draw": 2}}
    assert not differences(load_rules("action-eights"), load_rules(stacking=True, deck=deck))


@pytest.mark.parametrize("name", ["drinky", "Last Card", "LAST_CARD", " last-card "])
def test_a_presets_other_spellings(name):
    assert load_rules(name) == load_rules("last-card")


@pytest.mark.parametrize("preset", PRESETS)
def test_rules_survive_a_round_trip(preset):
    rules = load_rules(preset)
    assert rules.change() == pickle.loads(pickle.dumps(rules)) == rules
    assert hash(rules.change()) == hash(rules)


def test_rules_are_frozen_and_change_makes_new_ones():
    rules = load_rules()
    assert differences(rules.change(hand_size=7), rules) == {"hand_size": 7}
    with pytest.raises(ValueError, match="frozen"):
        rules.hand_size = 7


def test_a_deck_table_changes_adds_and_removes_faces():
    joker = {"copies": 2, "suited": False, "wild": True}
    rules = load_rules(deck={"k": {"points": 25}, "Joker": joker, 2: {"copies": 0}})
    points = {str(card): card.points for card in rules.cards}
    assert (len(points), points["KH"], points["Joker"], "2H" in points) == (49, 25, 0, False)


@pytest.mark.parametrize(
    ("pair", "value"),
    [
        ("hand_size=6", 6),
        (" Hand-Size = 6 ", 6),
        ("draw_limit=None", None),
        ("stacking=YES", True),
        ("drinks=no", False),
        ("refill=When_Needed", "when-needed"),
        ("forget_call=0.25", 0.25),
        ("make_a_rule=7", ("7",)),
        ("make_a_rule=7, wild", ("7", "wild")),
        ('make_a_rule=["red", 0]', ("red", "0")),
    ],
)
def test_options_as_text(pair, value):
    base = load_rules("last-card")
    assert list(differences(base.change(**parse_options([pair])), base).values()) == [value]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["stacking"], "Write a rule as NAME=VALUE"),
        (["=3"], "Write a rule as NAME=VALUE"),
        (["decks="], "Write a rule as NAME=VALUE"),
        (["decks=1", "Decks=2"], "'Decks' is given twice"),
        (["deck={Q"], "not valid TOML"),
        (["deck=" + "[" * 5000], "not valid TOML"),
    ],
)
def test_bad_option_text(pairs, message):
    with pytest.raises(CardsimError, match=message):
        parse_options(pairs)


DRAWN = {"when": "drawn"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stackng": True}, "Unknown option 'stackng'. Did you mean 'stacking'"),
        ({"self": 1}, "Unknown option 'self'"),
        ({"refill": "often"}, "refill should be 'at-once', 'when-needed' or 'never', not 'often'"),
        ({"stacking": "maybe"}, "stacking should be yes or no, not 'maybe'"),
        ({"hand_size": 2.5}, "hand_size should be a whole number"),
        ({"hand_size": True}, "hand_size should be a number"),
        ({"hand_size": 0}, "hand_size should be greater than or equal to 1"),
        ({"draw_limit": -1}, "draw_limit should be greater than or equal to 0"),
        ({"forget_call": 1.5}, "forget_call should be less than or equal to 1"),
        ({"catch_call": float("nan")}, "catch_call should be"),
        ({"suits": "a, b, c"}, "suits should have at least 4"),
        ({"suits": "a, b, c, C"}, "four different names"),
        # Limits
        ({"max_turns": 10**6}, "max_turns should be less than or equal to 100000"),
        ({"max_players": 21}, "max_players should be less than or equal to 20"),
        ({"decks": 10**100}, "decks should be less than or equal to 64, not a huge number"),
        ({"decks": 20}, "1,040 cards. The limit is 1,024"),
        ({"decks": 2, "deck": {"J": {"copies": 126, "suited": False, "wild": True}}}, "250 of a"),
        ({"deck": {face: {"copies": 1} for face in "XYZ"}}, "64 kinds of card .* 1 to 60"),
        ({"rule_menu": [DRAWN] * 9}, "rule_menu should have at most 8"),
        # Contradictions
        ({"hand_size": 26}, "need 53 cards, but there are 52. Lower hand_size or raise decks"),
        ({"target": 100, "hands": 3}, "target and hands both"),
        ({"hands": 5, "max_hands": 4}, "hands is over max_hands"),
        ({"target": 9, "deck": [{"face": "5", "copies": 5}]}, "need a deck with points"),
        ({"make_a_rule": "7"}, "make_a_rule .* drinks is no"),
        ({"make_a_rule": "7", "drinks": True, "rule_menu": []}, "needs a rule_menu"),
        ({"make_a_rule": "heats", "drinks": True}, "make_a_rule: .* Did you mean 'hearts'"),
        ({"make_a_rule": "8", "drinks": True, "deck": {"7": {"copies": 0}}}, "rule_menu: .* '7'"),
        ({"deck": [{"face": "8", "copies": 5, "wild": True}]}, "wild_starter must be named"),
        # The two tables
        ({"deck": {"Z": {"skip": True}}}, "Unknown face or card 'Z'.* To add a face, give it some"),
        ({"deck": {"Q": 2}}, "'Q' should be a table"),
        (
            {"deck": {"Q": {"skips": True}}},
            "deck.Q: Unknown key of a card 'skips'. Did you mean 'skip'",
        ),
        ({"deck": {"Q": {"draw": -1}}}, "deck.Q.draw should be greater"),
        ({"deck": {"Q": {"suited": False}}}, "deck.Q: .* must have wild = true"),
        ({"deck": {"Q": {}, "q": {}}}, "'q' is given twice"),
        ({"deck": [{"face": "5"}, {"face": 5}]}, "each face needs a name of its own"),
        ({"deck": [{"copies": 9}]}, "deck.entry 1.face is missing"),
        ({"deck": [{"face": "5", "copies": 0}]}, "0 kinds of card"),
        ({"deck": {"pass": {"copies": 1, "suited": False, "wild": True}}}, "or a move's"),
        ({"rule_menu": [{"when": "played"}]}, "rule_menu.entry 1: Give card"),
        ({"rule_menu": [DRAWN | {"who": "all"}]}, "who should be 'player', 'next' or 'others'"),
    ],
)
def test_bad_rules_get_one_line_that_names_the_fault(options, message):
    with pytest.raises(CardsimError, match=message) as caught:
        load_rules(**options)
    assert "\n" not in str(caught.value)


def test_an_unknown_game_suggests_the_nearest():
    with pytest.raises(CardsimError, match=r"game 'crazy8s'\. Did you mean 'crazy-eights'"):
        load_rules("crazy8s")


def test_a_table_must_leave_a_starter():
    rules = load_rules("last-card", decks=1)
    assert check_table(rules, 15) == 15
    with pytest.raises(CardsimError, match=r"16 players with hand_size 7 .* need 113 cards"):
        check_table(rules, 16)
