"""Changes to a deck, as people type them."""

import shlex

import pytest

import cardsim
from cardsim import CardsimError, Game, load_rules
from cardsim.rules.loading import PRESETS
from cardsim.rules.model import copies_in_play


def card(rules, name):
    return next(each for each in rules.cards if str(each) == name)


@pytest.mark.parametrize("game", ["uno", "uno-official"])
@pytest.mark.parametrize(
    ("name", "copies", "size"),
    [
        ("reverse", 0, 100),
        ("U Turn", 0, 100),
        ("+4", 8, 112),
        ("Draw Four", 8, 112),
        ("draw two", 1, 104),
    ],
)
def test_any_spelling_of_a_face(game, name, copies, size):
    assert sum(copies_in_play(load_rules(game, deck={name: {"copies": copies}}), 2)) == size


@pytest.mark.parametrize("name", ["QS", "queen of spades", "q♠"])
def test_one_card_keeps_its_face_and_follows_its_later_changes(name):
    rules = load_rules(deck={name: {"draw": 5, "copies": 1}}).change(deck={"queen": {"points": 3}})
    assert len(rules.cards) == 52
    assert [(c.draws, c.points) for c in rules.cards if c.face == "Q"] == [(0, 3)] * 3 + [(5, 3)]
    assert "Unlike the rest of its face, QS makes" in " ".join(str(rules).split())
    assert card(rules, "QS") in Game.from_position(["QS 2C", "3C"], "QH", game=rules).legal_moves


def test_a_card_of_a_face_that_the_same_table_adds():
    rules = load_rules(deck={"knight of hearts": {"skip": True}, "knight": {"copies": 1}})
    assert [str(each) for each in rules.cards if each.skips] == ["knightH"]


def test_a_list_is_read_as_it_stands_and_an_answered_face_may_be_taken_out():
    assert len(load_rules(deck=[{"face": "Q", "copies": 2}, {"face": "queen"}]).cards) == 8
    rules = load_rules("pesten", deck={"joker": {"copies": 0}})
    assert {each.face for each in card(rules, "2H").answers} == {"2"}


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("crazy-eights", {"deck": {"2-6": {"copies": 0}}}, "Unknown face or card '2-6'"),
        ("crazy-eights", {"deck": {"quen": {"skip": True}}}, "Did you mean 'queen'"),
        ("crazy-eights", {"deck": {"queens": {"skip": True}}}, "Write 'Q' for the whole face"),
        ("crazy-eights", {"deck": {"Q": {"answers": "sixes"}}}, "Write '6' for the whole face"),
        ("pesten", {"deck": {"jokers": {"copies": 4}}}, "Write 'joker' for the whole face"),
        ("mau-mau", {"deck": {"2": {"draw": 2}}}, "2 has no cards in this deck"),
        ("mau-mau", {"deck": {"2S": {"draw": 2}}}, "2 has no cards in this deck"),
        ("crazy-eights", {"deck": {"Q": {}, "queen": {}}}, "given twice"),
        ("crazy-eights", {"deck": {"QS": {"copies": 2}}}, "can't differ from its face in copies"),
        ("crazy-eights", {"deck": {"QS": {"drw": 2}}}, "Did you mean 'draw'"),
        ("crazy-eights", {"deck": {"Q": {"answers": ["kng"]}}}, "answers.*Did you mean 'king'"),
        ("crazy-eights", {"deck": {"Q": {"again": True, "skip": True}}}, "again and skip"),
        ("pesten", {"deck": {"7H": {"draw": 1}}}, "7H has both again and draw"),
        ("uno-party", {"deck": {"7": {"rotate": True}}}, "swap and rotate"),
        (
            "uno",
            {"deck": [{"face": "1", "copies": 9, "starts": False}]},
            "no card that may be the starter",
        ),
    ],
)
def test_refusals(game, options, message):
    with pytest.raises(CardsimError, match=message):
        load_rules(game, **options)


def test_skip_false_on_a_drawing_card_gets_one_notice(caplog):
    cardsim.tournament(["random"] * 2, games=2)  # A first run has notices of compiling.
    caplog.clear()
    deck = {"2": {"draw": 2, "skip": False}}
    load_rules(deck=deck, penalty_ends_turn=False), load_rules(deck={"2": {"draw": 2}})
    assert not caplog.records
    study = {"agents": ["random"] * 2, "rules": {"deck": deck}, "players": [2, 3], "games": 2}
    cardsim.run(study)
    assert ["penalty_ends_turn" in record.getMessage() for record in caplog.records] == [True]


def test_numbers_in_words_and_joined_emoji():
    game = Game.from_position(["wild draw 4, blue-1, wild draw four", "b1"], "red five", game="uno")
    assert len(game.hands[0]) == 3
    game.step("Drink Four Wild")
    name = "family \U0001f468\u200d\U0001f469\u200d\U0001f467"
    assert load_rules(name=name).name == cardsim.load_agent("random", name=name).name == name
    with pytest.raises(CardsimError, match="printable"):
        load_rules(name="\u200d")


@pytest.mark.parametrize("preset", PRESETS[4:])
def test_the_printed_command_gives_the_same_rules(cli, preset):
    rules = load_rules(preset, name="ours")
    rules = rules.change(
        deck={str(rules.cards[5]): {"answers": [rules.cards[0].face], "points": 0}}
    )
    words = shlex.split(cardsim.simulate("random", "random", game=rules, games=1).command)
    flags = words[4 : words.index("--games")]
    assert (
        cli("rules", *flags, "--json").out.replace(" ", "").replace("\n", "")
        == rules.model_dump_json()
    )


def test_a_new_face_that_does_nothing_gets_a_notice(caplog):
    load_rules(
        "mau-mau", deck={"2": {"copies": 0, "points": 2}, "3": {"copies": 1}, "4": {"points": 4}}
    )
    assert not caplog.records
    load_rules("uno", deck={"revrese": {"copies": 3}})
    assert "'revrese' is a new face" in caplog.text
