"""Finding a game, writing its replay, and feedback for a class."""

import json
import re
from pathlib import Path

import pytest

import cardsim

pytestmark = pytest.mark.usefixtures("few_resamples")

GOOD = "@cardsim.agent\ndef bot(view):\n    return view.playable[0]\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbers_in(ran):
    assert ran.status == 0, ran.err
    return [int(number) for number in re.findall(r"\d+", ran.out.splitlines()[0])]


@pytest.mark.parametrize("kind", ["tournament", "mixed tables", "league", "study"])
@pytest.mark.parametrize("ending", ["--won", "--lost"])
def test_the_first_such_games_are_found(cli, kind, ending):
    field, options = ["random", "greedy", "heuristic", "save-the-eight"], {"games": 120, "seed": 1}
    result = {
        "tournament": lambda: cardsim.tournament(field, out="run", **options),
        "mixed tables": lambda: cardsim.tournament(field, players=3, out="run", **options),
        "league": lambda: cardsim.league("run", field, **options),
        "study": lambda: cardsim.run({"agents": field, "players": [2, 3]}, out="run", **options),
    }[kind]()
    rows = result.counts().query("cell == 0") if kind == "study" else result.counts()
    own = rows[(rows["agent"] == "greedy") & (rows["won"] == (ending == "--won"))]
    wanted = sorted(set(own["game"]) & set(rows["game"][rows["agent"] == "heuristic"]))
    ran = cli("replay", "run", "--agent", "Greedy", "--against", "heuristic", ending)
    assert numbers_in(ran) == wanted[:6]
    assert result.replay(wanted[0]).transcript() in ran.out


def test_a_reviews_lost_game_is_found(cli):
    review = cardsim.review("random", rules={"hands": 2}, games=300, seed=1, out="review")
    lost = review.replay(numbers_in(cli("replay", "review", "--lost"))[0])
    assert lost.names[lost.winner].startswith("learned")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--won"], "Add --agent"),
        (["--agent", "gredy"], "Did you mean 'greedy'"),
        (["--agent", "greedy", "--against", "greedy"], "There is no game of greedy against greedy"),
        (["--agent", "greedy", "--won", "--lost"], "not both"),
        ([3, "--agent", "greedy"], "Leave out its number"),
        ([3, "--turn", 2], "Add --out"),
        ([3, "--turn", 9999, "--out", "game.html"], "turn must be a whole number from 0 to"),
        ([3, "--out", "run"], "is a folder"),
        ([3, "--out", "run/report.html"], "is no replay"),
    ],
)
def test_a_request_that_cannot_be_met(cli, words, message):
    cardsim.tournament(games=4, seed=1, out="run")
    ran = cli("replay", "run", *words)
    assert ran.status == 2 and message in ran.err and not Path("game.html").exists()


def test_each_of_a_class_gets_a_page_and_a_broken_one_stops_nobody(cli, write, monkeypatch):
    monkeypatch.setattr("cardsim.coaching.review.worst_mistakes._LEAST_ROLLOUTS", 1000)
    write("class/ann/bot.py", GOOD)
    write("class/bob/bot.py", "@cardsim.agent\ndef bot(view):\n    return 1 / 0\n")
    write("class/cyd/deep/bot.py", "def broken(:")
    Path("class/dee").mkdir()
    Path("class/dee/strategy.toml").write_text('tips = [{ least = "wild" }]')

    def faults(status=0):
        ran = cli("review", "class", "--out", "pages", "--games", 60, "--json", "--workers", 1)
        assert ran.status == status, ran.err
        reviews = json.loads(ran.out)["reviews"]
        assert len({each["seed"] for each in reviews if not each["fault"]}) == 1
        return {each["agent"]: bool(each["fault"]) for each in reviews}

    def page(name):
        return Path("pages", name, "report.html").read_text("utf-8")

    assert faults() == {"ann": False, "bob": True, "cyd": True, "dee": False}
    assert "Review of ann" in page("ann") and "ZeroDivisionError" in page("bob")
    before = page("ann")
    write("class/bob/bot.py", GOOD)
    write("class/ann/bot.py", GOOD.replace("[0]", "[-1]"))
    assert faults(2) == {"ann": True, "bob": False, "cyd": True, "dee": False}
    assert page("ann") == before and "ZeroDivisionError" not in page("bob")
    assert "such as pages/ann" in cli("replay", "pages", "--lost").err
    assert "another folder" in cli("review", "class/ann", "--out", "pages").err
    ran = cli("review", "class", "--out", "other", "--against", "nobody")
    assert ran.status == 2 and not Path("other").exists()
