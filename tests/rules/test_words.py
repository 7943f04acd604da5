"""The rules in plain words."""

import re

import pytest

from cardsim import CardsimError, Rules, load_rules
from cardsim.rules import parse_options
from cardsim.rules.loading import PRESETS
from cardsim.rules.settings import _SETTING_FOR

CHANGES = {
    "name": ("friday", "friday"),
    "max_players": (9, "2 to 9 players"),
    "hand_size": (4, "get 4 cards each"),
    "decks": (2, "from 2 decks"),
    "max_turns": (50, "capped after 50 turns"),
    "draw_limit": (None, "with no limit"),
    "play_drawn": ("never", "must wait for a later turn"),
    "voluntary_draw": (True, "may draw instead"),
    "draw_locks_hand": (True, "no other card may be laid"),
    "lay_several": (True, "may go on with others of its face"),
    "dealer_opens_on_reverse": (True, "the dealer moves first"),
    "penalty_ends_turn": (False, "then has an ordinary turn"),
    "call_penalty": (5, "costs 5 cards"),
    "wild_optional": (True, "unless only wilds are playable"),
    "wild_keeps_rank": (True, "The face beneath a wild"),
    "wild_starter": ("named", "A wild starter stays"),
    "starter_acts": (True, "as if the dealer had played it"),
    "last_card_acts": (False, "ends the game has no effect"),
    "drinks": (False, "skip card makes the next player lose the turn"),
    "refill": ("never", "never refilled"),
    "pass_on_empty_stock": (True, "Taking the stock's last card"),
    "stacking": (True, "may be passed on"),
    "reverse_skips": (True, "also skips the opponent"),
    "wild_draw": ("must-change", "must name another colour"),
    "forget_call": (0.25, "forgotten with probability 0.25"),
    "catch_call": (0.75, "caught with probability 0.75"),
    "make_a_rule": ("0, wild", "Whoever plays 0 or wild picks a rule"),
    "rule_menu": ([{"when": "drawn", "drinks": 3}], "is drawn, that player drinks 3"),
    "target": (500, "to 500 points"),
    "hands": (3, "for 3 hands"),
    "max_hands": (7, "capped after 7 hands"),
    "scoring": ("penalty", "each player is charged for the cards that they still hold"),
    "hand_limit": (20, "Whoever comes to hold 20 cards is out"),
    "jump_in": (True, "may jump in with it out of turn"),
    "runs": ("1, 2, 3", "a run in its colour, a step up or down at a time within 1-2-3."),
    "partners": (True, "Players sit in pairs"),
    "play_on": (True, "The others play on for the places"),
    "suits": ("a, b, c, e", "in a, b, c, e"),
    "deck": ({"7": {"draw": 1}}, "7 card makes the next player draw 1 card and lose the turn"),
}
NEEDS = {
    "call_penalty": {"forget_call": 0.5},
    "dealer_opens_on_reverse": {"starter_acts": True},
    "catch_call": {"forget_call": 0.5},
    "rule_menu": {"make_a_rule": "0"},
    "max_hands": {"target": 500},
}


def words(rules: Rules) -> str:
    return " ".join(rules.describe().split())


@pytest.mark.parametrize("option", Rules.model_fields)
def test_every_option_shows_in_the_words(option):
    value, phrase = CHANGES[option]
    base = load_rules("last-card", **NEEDS.get(option, {}))
    assert phrase not in words(base)
    assert phrase in words(base.change(**{option: value}))


def test_a_plain_game_mentions_no_drinks_or_penalties():
    text = words(load_rules("crazy-eights"))
    assert "A deck has 52 cards" in text
    assert not any(word in text for word in ("drink", "enalt", "match runs"))


def test_html_escapes_names():
    html = load_rules(name="<i>", deck={"<b>": {"copies": 1}})._repr_html_()
    assert "&lt;i&gt;" in html
    assert "<i>" not in html
    assert "<b>" not in html


def test_a_table_that_gets_a_second_deck_is_told_so():
    words = " ".join(load_rules("uno-official").describe().split())
    assert "7 players use 216 cards" in words and "set decks=1" in words
    assert "216" not in load_rules("uno-official", decks=1).describe()


def test_cards_that_behave_alike_share_a_sentence():
    deck = {"J": {"skip": True}, "Q": {"skip": True}, "2H": {"draw": 2}, "3S": {"draw": 2}}
    text = words(load_rules(deck=deck))
    assert "Each J and Q card makes the next player lose the turn." in text
    assert "each of 2H and 3S makes the next player draw 2 cards" in text


@pytest.mark.parametrize("preset", PRESETS)
def test_drinks_are_spoken_of_only_where_there_are_any(preset):
    text = words(load_rules(preset, drinks=False, lay_several=True, forget_call=0.5))
    assert "drink" not in text


def test_passing_on_and_challenging_a_stack_are_explained():
    skip = {"answers": ["+2"], "passes_on": True}
    text = words(load_rules("uno-official", stacking=True, deck={"skip": skip}))
    assert "to hand a draw penalty on" in text and "skips nobody" in text
    assert "Only a victim who accepts may then answer." in text


@pytest.mark.parametrize("name", ["countdown", "flip", "five_suits"])
def test_a_rule_that_we_lack_is_not_taken_for_another(name):
    with pytest.raises(CardsimError, match="can't be played") as refusal:
        load_rules(**{name: True})
    assert "Did you mean" not in str(refusal.value) and "stacking" not in str(refusal.value)


@pytest.mark.parametrize("name", _SETTING_FOR)
def test_the_usual_name_of_a_rule_leads_to_settings_that_work(name):
    with pytest.raises(CardsimError) as refusal:
        load_rules("uno", **{name: True})
    settings = re.findall(r"\w+=\S*[^\s,.]", str(refusal.value))
    game = "crazy-eights" if "J=" in settings[0] else "uno"
    assert load_rules(game, **parse_options(settings)).describe()


def test_a_game_is_described_in_its_own_words():
    text = words(load_rules("uno"))
    assert 'calls "UNO"' in text and "colour" in text
    assert not any(word in text for word in ("suit", "drink", "last card"))
    assert "wild" not in words(load_rules(deck={"8": {"wild": False}}))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("stackng", "stacking"), ("playon", "play_on"), ("hand_sise", "hand_size"),
     ("stack", "stacking"), ("voluntary", "voluntary_draw"), ("score", "scoring")],
)  # fmt: skip
def test_a_misspelt_rule_gets_its_name(typed, meant):
    with pytest.raises(CardsimError, match=f"Did you mean '{meant}'"):
        load_rules(**{typed: True})


@pytest.mark.parametrize(
    ("deck", "words"),
    [
        ({"2": {"skip": True, "falls_on": "previous"}}, "falls_on on 2 can never act"),
        ({"3": {"draw": 2, "falls_on": "others"}, "4": {"answers": "3"}}, "answers on 4 can never"),
    ],
)
def test_a_key_that_its_own_card_gives_nothing_to_do_is_told_of(deck, words, caplog):
    load_rules(deck=deck)
    assert words in caplog.text


def test_an_option_below_the_deck_is_sent_above_it():
    with pytest.raises(ValueError, match=r"Move it above \[deck\]"):
        load_rules(deck={"jump_in": True})
