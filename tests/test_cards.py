"""Numbering, reading and printing cards."""

import pytest

from cardsim import CardsimError, load_rules
from cardsim.rules.cards import spell
from cardsim.rules.loading import PRESETS
from cardsim.rules.options import pack_of

FRENCH, COLOURS = pack_of(load_rules("crazy-eights")), pack_of(load_rules("last-card"))


def test_cards_are_numbered_by_face_and_then_suit():
    assert spell(FRENCH.cards[:5]) == "AC AD AH AS 2C"
    assert spell(COLOURS.cards[50:]) == "blue-d2 yellow-d2 wild drink-4-wild"
    assert [card.id for card in COLOURS.cards] == list(range(54))


@pytest.mark.parametrize("preset", PRESETS)
def test_what_is_printed_can_be_read(preset):
    pack = pack_of(load_rules(preset))
    assert tuple(pack.parse(spell(pack.cards))) == pack.cards
    assert tuple(pack.parse(pack.cards)) == pack.cards


@pytest.mark.parametrize(
    ("pack", "text", "cards"),
    [
        (FRENCH, "8s kh 3D", "8S KH 3D"),
        (FRENCH, "TS, 10h;  AC\n", "10S 10H AC"),
        (FRENCH, "8♠ K♥\ufe0f ♦3", "8S KH 3D"),
        (FRENCH, "queen of spades, Ace of Hearts", "QS AH"),
        (FRENCH, "", ""),
        (COLOURS, "red-5 R5 5r Red 5", "red-5 red-5 red-5 red-5"),
        (COLOURS, "blue skip, green U-Turn, g-reverse", "blue-skip green-u-turn green-u-turn"),
        (COLOURS, "red-D² red+2 yellow draw 2", "red-d2 red-d2 yellow-d2"),
        (COLOURS, "Wild, Drink 4 Wild, +4", "wild drink-4-wild drink-4-wild"),
        (COLOURS, "wild draw 4, wild 4, wild wild", "drink-4-wild drink-4-wild wild wild"),
        (COLOURS, "wild 4 red", "wild red-4"),
    ],
)
def test_cards_as_people_write_them(pack, text, cards):
    assert spell(pack.parse(text)) == cards


@pytest.mark.parametrize(
    ("pack", "text", "message"),
    [
        (FRENCH, "8S 11H", "Unknown card '11H'"),
        (FRENCH, "K", "Unknown card 'K'"),
        (COLOURS, "red-skp", "Did you mean 'red-skip'"),
        (FRENCH, 8, "Write cards as text"),
        (FRENCH, "8S " * 10_000, "limited to 20,000 characters"),
    ],
    ids=["face", "no-suit", "typo", "number", "long"],
)
def test_text_that_is_not_cards(pack, text, message):
    with pytest.raises(CardsimError, match=message):
        pack.parse(text)


def test_suits_by_name_initial_or_symbol():
    assert [FRENCH.suit_number(name) for name in ("Clubs", "diamond", "H", "♠")] == [0, 1, 2, 3]


def test_an_initial_that_two_suits_share_means_neither():
    pack = pack_of(load_rules("last-card", suits="red, green, blue, black"))
    assert (str(pack.find("r5")), pack.find("b5")) == ("red-5", None)
    with pytest.raises(CardsimError, match="Unknown suit 'b'"):
        pack.suit_number("b")


def test_a_cards_html_escapes_its_face():
    card = load_rules(deck={"<b>": {"copies": 1}}).cards[-1]
    assert ">&lt;b&gt;<" in card._repr_html_() and "<b>" not in card._repr_html_()
