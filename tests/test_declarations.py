"""What is declared once reaches every part that needs it."""

import ast
from collections import Counter
from dataclasses import fields

import pytest

from cardsim import Rules, load_rules
from cardsim.api import RunKeywords
from cardsim.engine import rule_tables
from cardsim.engine.state import ViewRecord
from cardsim.rules import words
from cardsim.rules.card_keys import KEYS
from cardsim.rules.declarations import Option
from cardsim.rules.measures import COUNTED, MEASURES
from cardsim.rules.options import OPTIONS
from cardsim.runs.planning.request import RunOptions
from cardsim.support.files import PACKAGE
from tests.random_rules import random_game
from tests.rules.test_words import CHANGES, NEEDS

ENGINE = "".join(path.read_text("utf-8") for path in (PACKAGE / "engine").glob("*.py"))
AS_SETS_OF_CARDS = ("decks", "deck", "stacking", "wild_starter")


@pytest.mark.parametrize("option", sorted(Rules.model_fields.keys() - {"name", "max_players"}))
def test_every_house_rule_reaches_the_engine(option):
    base = load_rules("last-card", **NEEDS.get(option, {}))
    changed = base.change(**{option: CHANGES[option][0]})
    before, after = (rule_tables.compile_rules(rules, 4) for rules in (base, changed))
    assert before != after or option == "suits"
    assert f"rules.{option}" in ENGINE or option in AS_SETS_OF_CARDS


def test_every_house_rule_is_tried_by_the_property_tests():
    tried = [random_game(seed).rules for seed in range(60)]
    fixed = {name for name in Rules.model_fields if len({getattr(r, name) for r in tried}) == 1}
    assert fixed == {"max_players"}


@pytest.mark.parametrize("name", KEYS)
def test_every_key_of_a_card_is_tried_by_the_property_tests_and_has_words(name):
    for rules in (random_game(seed).rules for seed in range(200)):
        for face in (face for face in rules.deck if face.copies and KEYS[name].acts(face, rules)):
            usual = face.model_copy(update={KEYS[name].name: KEYS[name].default})
            deck = tuple(usual if each is face else each for each in rules.deck)
            if words.as_text(rules.model_copy(update={"deck": deck})) != words.as_text(rules):
                return
    pytest.fail(f"{name} never shows in the words of a random game")


def test_a_rule_that_the_engine_was_not_told_of_takes_the_general_path(monkeypatch):
    rules, compile_rules = load_rules(hand_size=4), rule_tables._compile.__wrapped__
    assert compile_rules(rules, 2).plain
    monkeypatch.setitem(OPTIONS, "hand_size", Option())
    assert not compile_rules(rules, 2).plain


def test_the_measures_are_the_engines_and_the_command_lines(cli):
    assert {measure.field for measure in COUNTED} <= set(ViewRecord.dtype.names)
    ranked = "|".join(name for name, measure in MEASURES.items() if measure.sign)
    assert all(ranked in cli(command, "--help").out for command in ("compare", "train", "tune"))


def test_the_keywords_of_a_run_are_its_options():
    own_arguments = {"until_decided", "margin", "on_error"}
    assert {*RunKeywords.__annotations__, *own_arguments} == {f.name for f in fields(RunOptions)}


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1] == []
