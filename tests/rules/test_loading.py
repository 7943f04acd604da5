"""Game files, as people really save them."""

import codecs

import pytest

from cardsim import CardsimError, load_rules
from cardsim.support.files import parse_toml

TEXT = """\
# Our Friday game ♠, no frills
preset = "last-card"
hand_size = 5
stacking = true
draw_limit = "none"
refill = "when-needed"

[deck]
skip = { copies = 3, reverse = true }
"""
EXPECTED = load_rules(
    "last-card",
    name="friday",
    hand_size=5,
    stacking=True,
    draw_limit=None,
    refill="when-needed",
    deck={"skip": {"copies": 3, "reverse": True}},
)
CRLF = TEXT.replace("\n", "\r\n")
SAVED = {
    "clean": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": CRLF.encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "notepad-unicode": codecs.BOM_UTF16_LE + CRLF.encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "utf-16-without-bom": TEXT.encode("utf-16-le"),
    "utf-32": TEXT.encode("utf-32"),
    "upper-case": TEXT.upper().encode(),
    "title-case": TEXT.title().encode(),
    "bare-words": TEXT.replace("true", "Yes").replace('"none"', "None").encode(),
    "no-break-spaces": TEXT.replace(" = ", "\xa0=\xa0").encode(),
    "no-last-newline": TEXT.strip().encode(),
    "rules-section": TEXT.replace("hand_size", "[rules]\nhand-size").encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "friday.toml"


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_like_a_clean_one(path, way):
    path.write_bytes(SAVED[way])
    assert load_rules(path) == load_rules(str(path)) == EXPECTED


def test_options_go_on_top_of_the_file(path):
    path.write_bytes(SAVED["clean"])
    assert load_rules(path, hand_size=9) == EXPECTED.change(hand_size=9)


def test_words_inside_text_are_left_alone(path):
    path.write_text('preset = "uno"\nname = "Yes, No, True" # or None')
    assert load_rules(path).name == "Yes, No, True"


def test_a_whole_deck_needs_no_preset(path):
    path.write_text('[[deck]]\nface = 1\ncopies = 2\n[[deck]]\nface = "two"\nwild = yes\n')
    rules = load_rules(path)
    assert [(str(card), card.is_wild) for card in rules.cards[3:5]] == [
        ("1S", False),
        ("twoC", True),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "Start with preset"),
        (b"hand_size = 5", "Start with preset"),
        (b'preset = "unoo"', "Did you mean 'uno'"),
        (b'preset = "uno"\nhandsize = 5', "Did you mean 'hand_size'"),
        (b'preset = "uno"\ndecks = 1\nDecks = 2', "'decks' is given twice"),
        (b'preset = "uno"\ndecks = 1\n[rules]\ndecks = 2', "'decks' is given twice"),
        (b'preset = "uno"\nrules = 3', "rules should be a table"),
        (b'preset = "uno"\nrefill = never', "not valid TOML.*line 2"),
        ("preset = “uno”".encode(), "straight quotes"),
        (b'preset = "uno"\n# caf\xe9', "line 2 is not UTF-8"),
        (b"a = " + b"[" * 3000 + b"]" * 3000, "nests over 16 levels"),
        (b"a." * 9000 + b"a = 1", "line 1 is over 10,000 characters"),
        (b"#\n" * 600_000, "over the limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(path, data, message):
    path.write_bytes(data)
    with pytest.raises(CardsimError, match=message) as caught:
        load_rules(path)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


def test_a_path_that_is_no_file(path):
    with pytest.raises(CardsimError, match=r"Can't read .*friday.toml.*Check the path"):
        load_rules(path)
    with pytest.raises(CardsimError, match="is not a file"):
        load_rules(path.parent)


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("[no]\nyes = NO\n[[None]]", {"no": {"yes": False}, "None": [{}]}),
        ("a = [\n  [no],\n  [Yes]\n]\n[ yes ] # no", {"a": [[False], [True]], "yes": {}}),
        ('a = "]=" # [\n[none]\nb = {no = none}', {"a": "]=", "none": {"b": {"no": "none"}}}),
        ('a = """\n[no]\n"""', {"a": "[no]\n"}),
    ],
)
def test_only_values_are_read_as_yes_or_no(text, table):
    assert parse_toml(text) == table
