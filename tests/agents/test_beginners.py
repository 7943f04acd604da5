"""Beginners' mistakes don't pass in silence, and a class hands in its work as it likes."""

import json
import warnings
from pathlib import Path

import pandas as pd
import pytest

import cardsim
from cardsim.agents.likely_mistakes import impossible_comparisons
from cardsim.support import notices
from tests.running import scratch  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_resamples")

LEAGUE_PAGE = cardsim.League._page  # `scratch` puts a blank one in its place.

SOUND = "bot = cardsim.agent(lambda view: view.playable[0])"
HAND = cardsim.Game.from_position(["8H QS 10D", "2C"], "5H").view().hand


@pytest.fixture(autouse=True)
def unwarned(monkeypatch):
    monkeypatch.setattr(notices, "_warned_about", set())


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("8H", 'str(card) == "8H"'),
        ("queen of spades", 'str(card) == "QS"'),
        ("td", '"10D" in map(str, view.hand)'),
        ("8", 'card.face == "8"'),
    ],
)
def test_comparing_a_card_with_text_warns_once_with_the_right_spelling(text, advice):
    with pytest.warns(UserWarning) as caught:
        assert text not in HAND
        assert not any(card == text for card in HAND)
    (warning,) = caught
    assert advice in str(warning.message) and warning.filename == __file__


@pytest.mark.parametrize("text", ["draw", "pass", "hearts", ""])
def test_comparing_a_move_with_another_stays_quiet(text):
    with warnings.catch_warnings(action="error"):
        assert text not in HAND


def test_workers_give_the_warning_once_between_them(write):
    write("a.py", "bot = cardsim.agent(lambda v: '8H' if '8H' in v.playable else v.playable[0])")
    with pytest.warns(UserWarning, match="never equals text") as caught:
        cardsim.compare("a.py", "random", games=400, seed=1, workers=2, move_timeout=10)
    assert [(Path(each.filename).name, each.lineno) for each in caught] == [("a.py", 2)]


def test_a_cards_hash_is_its_number():
    assert [hash(card) for card in HAND] == [card.id for card in HAND]
    assert HAND[0] != cardsim.load_rules("uno").cards[HAND[0].id]


def test_check_says_which_decisions_are_made_and_points_out_near_misses(write, cli):
    write(
        "class/ann.py",
        """
        @cardsim.agent
        class Ann:
            def play(self, view):
                return "8H" if "8H" in view.playable else self.by_suit(view)

            def by_suit(self, view):
                return view.playable[0]

            def choose_suit(self, view): ...
            def name_suits(self, view): ...
            def give_drink(self, view):
                return view.legal_moves[0]
        """,
    )
    write("class/bob.py", f"{SOUND}\ndef name_suit(view): ...\ndef main(): ...")
    write(
        "class/cy.py",
        f"""
        {SOUND}
        @bot.name_suit
        def bot(view):
            suits = [card.suit for card in view.hand]
            return max(set(suits), key=suits.count)
        """,
    )
    ran = cli("check", "class", "--game", "crazy-eights", "--games", 20, "--json")
    ann, bob, cy = json.loads(ran.out)["agents"]
    assert (ann["passed"], ann["decisions"]) == (True, ["play", "give_drink"])
    assert ann["warnings"][:2] == [
        f"The method {name} is never called. Did you mean name_suit?"
        for name in ("choose_suit", "name_suits")
    ]
    assert ann["warnings"][2].startswith("ann.py, line 6: A card never equals text")
    assert bob["warnings"] == [
        "The function name_suit is never called. Did you mean to put @bot.name_suit above it?"
    ]
    assert "different games in another process" in cy["problems"][0]
    said = str(cardsim.Check("ann", [], 1, 1, 1, ann["decisions"]))
    assert "Its own decisions: play, give_drink. By default: name_suit, pick_rule, swap" in said


def entrants(**options):
    result = cardsim.tournament("class", games=2, seed=1, **options)
    return sorted(result.standings["agent"]), result.not_entered


def test_a_subfolder_for_each_student(write):
    write("class/ann/bot.py", f"import tools, base\n{SOUND}")
    write("class/ann/tools.py", "")
    write("class/ann/base.py", SOUND)
    write("class/ann/test_bot.py", "import bot\ncardsim.load_agent('bot.py')")
    write("class/bob/one.py", SOUND)
    write("class/bob/two.py", SOUND)
    write("class/cy/bot.py.txt", SOUND)
    write("class/dee/work.ipynb", "")
    write("class/marking.py", "print(cardsim.load_agent('class/ann/bot.py'))")
    write("class/.git/hook.py", SOUND)
    Path("class/eve").mkdir()
    write("class/fay.py", SOUND)
    write("class/gus.py", "calm = cardsim.load_agent('heuristic', voids=0)")
    names, left_out = entrants()
    assert names == ["ann", "fay", "gus"]
    assert {path: reason.split(".")[0] for path, reason in left_out.items()} == {
        "class/ann/test_bot.py": "It has no agent",
        "class/bob": "It has several agents: one",
        "class/cy/bot.py.txt": "Rename it, so that it ends in ",
        "class/dee/work.ipynb": "It is a notebook",
        "class/eve": "It is empty",
        "class/marking.py": "It has no agent",
    }


def test_a_strategy_is_never_lost_or_doubled_in_silence(write):
    tips = '# Caf\xe9\ntips = [{ least = "wild" }]'
    for name in ("ann/strategy", "ann/strategy - Copy", "bob/strategy", "cy/mine", "dee/Strategy"):
        Path(write(f"class/{name}.toml", "")).write_text(tips, "utf-8")
    cardsim.league("club", "class", games=2, seed=1)
    for name in ("bob/strategy", "cy/mine"):
        Path(f"class/{name}.toml").write_text(tips, "cp1252")
    result = cardsim.league("club", "class", on_error="disqualify")
    assert sorted(result.standings["agent"]) == ["ann", "bob", "cy", "dee"]
    assert all("Save it as UTF-8" in result.disqualified[name] for name in ("bob", "cy"))
    (spare,) = result.to_dict()["not_entered"]
    assert spare["path"] == "class/ann/strategy - Copy.toml" and spare["reason"] in str(result)
    assert spare["path"] in LEAGUE_PAGE(result)


def test_an_agent_is_found_however_deep_it_lies_and_an_archive_is_listed(write):
    write("class/ann/project/src/bot.py", f"import tools\n{SOUND}")
    write("class/ann/project/src/tools.py", "")
    write("class/ann/project/src/old/bot.py", SOUND)
    write("class/ann/setup.py", "")
    write("class/ann/venv/lib/thing.py", SOUND)
    write("class/ann/venv/pyvenv.cfg", "")
    write("class/ann/__MACOSX/project/bot.py", SOUND)
    write("class/bob/a/bot.py", SOUND)
    write("class/bob/b/c/bot.py", SOUND)
    write("class/cy/Homework.ZIP", "")
    names, left_out = entrants()
    assert names == ["ann", "bob"] and "Unpack it" in left_out["class/cy/Homework.ZIP"]
    assert "which is project/src/bot.py" in left_out["class/ann/project/src/old/bot.py"]


@pytest.mark.parametrize(
    ("test", "advice"),
    [
        ('card.suit == "Hearts"', "card.suit never equals 'Hearts'. Write \"hearts\"."),
        ('view.suit in ("spades", "H")', "view.suit never equals 'H'. Write \"hearts\"."),
        ('"RED" != view.top.suit', 'Write "red".'),
        ("card.suit == 2", "A suit is a name"),
        ("card.face == 8", 'card.face never equals 8. A face is text: write "8".'),
        ('card.face == "queen"', 'Write "Q".'),
        ('card.points == "50"', "write 50, without quotes"),
        ('view.decision == "name suit"', 'Write "name_suit".'),
        ('card.suit == "hearts" or card.face in ["8", "Q", "skip", "joker"]', None),
        ("card.suit is None or card.points == 50", None),
    ],
)
def test_comparisons_that_can_never_hold_are_pointed_out(test, advice, write):
    write("a.py", f"{SOUND}\ndef likes(view, card):\n    return {test}")
    games = [cardsim.load_rules(name) for name in ("crazy-eights", "uno")]
    found = list(impossible_comparisons(cardsim.load_agent("a.py"), games))
    assert len(found) == bool(advice)
    assert all(each.startswith("a.py, line 4: ") and advice in each for each in found)


def test_check_warns_of_them_but_not_of_a_compiled_agents_numbers(write):
    write("a.py", "bot = cardsim.agent(lambda v: v.playable[-(v.top.face == 8)])")
    (found,) = cardsim.check("a.py", game="crazy-eights", games=2)
    assert found.passed and "v.top.face never equals 8" in found.warnings[0]
    write("b.py", "bot = cardsim.compiled_agent(lambda view, rules: view.suit == 2)")
    assert not list(impossible_comparisons(cardsim.load_agent("b.py"), [cardsim.load_rules()]))


def test_files_and_subfolders_are_entered_side_by_side_and_helpers_are_not(write):
    write("class/ann.py", f"import tools\nfrom lib import more\n{SOUND}")
    write("class/bob.py", f"import ann\n{SOUND}")
    write("class/tools.py", "agent = 1")
    write("class/lib/more.py", "")
    write("class/old/cy.py", SOUND)
    write("class/dee.py.txt", SOUND)
    names, left_out = entrants()
    assert (names, list(left_out)) == (["ann", "bob", "old"], ["class/dee.py.txt"])


def test_a_folder_with_nothing_to_enter_says_what_it_holds(write):
    write("class/ann.py.txt", SOUND)
    with pytest.raises(cardsim.CardsimError, match=r"no .py files.*\n  class/ann.py.txt"):
        cardsim.tournament("class")


def test_broken_work_is_stopped_at_with_a_hint_or_listed_in_a_csv(write, cli):
    write("class/ann/bot.py", SOUND)
    write("class/=bob/bot.py", "def bot(view) return view.playable[0]")
    command = ["tournament", "class", "random", "--games", 2, "--seed", 1]
    assert "add --on-error disqualify" in cli(*command).err
    assert "--on-error" not in cli("compare", "class/=bob/bot.py", "random").err
    assert cli(*command, "--on-error", "disqualify", "--out", "out").status == 0
    ((name, reason),) = pd.read_csv("out/disqualified.csv")[["agent", "reason"]].to_numpy()
    assert name == "'=bob" and "SyntaxError" in reason
    Path("class/=bob/bot.py").unlink()
    assert cli(*command, "--out", "out").status == 0
    assert not Path("out/disqualified.csv").exists()
