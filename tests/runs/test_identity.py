"""An agent is the same while its code, parameters, data and weights are."""

import shutil
from pathlib import Path

import pytest

import cardsim
from cardsim import CardsimError
from cardsim.agents.identity import Identity
from tests.running import assert_same, scratch  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_resamples")

PLAYS = "bot = cardsim.agent(lambda view: view.playable[0 * len(read())], name='bot')"
READERS = {
    "at loading": "TEXT = open('bots/t.txt').read()\nread = lambda: TEXT",
    "in play": "read = lambda: open('bots/t.txt').read()",
    "beside its file": "TEXT = open(__file__[:-4] + 't.txt').read()\nread = lambda: TEXT",
    "through another agent": "cardsim.load_agent('bots/inner.py')\nread = str",
}
"""None of these plays differently for what it reads."""


def duel(**options):
    return cardsim.compare("bots/a.py", "random", **{"games": 100, "seed": 1} | options)


@pytest.fixture(params=READERS.values(), ids=READERS)
def data(request, write):
    write("bots/a.py", f"{request.param}\n{PLAYS}")
    write("bots/inner.py", f"{READERS['at loading']}\n{PLAYS}")
    Path("bots/t.txt").write_text("one")
    return Path("bots/t.txt")


def test_data_that_play_does_not_show_ends_a_run_and_its_replays(data):
    duel(out="out")
    data.write_text("two")
    for call in (lambda: duel(out="out"), lambda: cardsim.load("out").replay(0)):
        with pytest.raises(CardsimError, match=r"t.txt, which bot reads, has changed"):
            call()
    data.write_text("one")
    assert_same(duel(out="out", games=200), duel(games=200))


def test_in_a_league_it_is_a_new_version(data):
    cardsim.league("club", "bots/a.py", "random", "greedy", games=20, seed=1)
    assert cardsim.league("club").pairings_played == 0
    data.write_text("two")
    assert cardsim.league("club", "greedy").pairings_played == 0
    shutil.rmtree("club/data")
    with pytest.raises(CardsimError, match=r"t.txt, which bot reads.*name bot too"):
        cardsim.league("club", "heuristic")
    updated = cardsim.league("club")
    assert (updated.pairings_played, list(updated.history["agent"])) == (2, ["bot"])
    assert cardsim.league("club").pairings_played == 0


def test_a_file_that_only_workers_read_counts_too(write):
    write("bots/a.py", f"{READERS['in play']}\n{PLAYS}")
    Path("bots/t.txt").write_text("one")
    duel(out="out", move_timeout=10, workers=1)
    Path("bots/t.txt").write_text("two")
    with pytest.raises(CardsimError, match="which bot reads"):
        duel(out="out")


def test_so_does_one_that_lies_elsewhere_or_that_has_appeared(write, tmp_path_factory):
    far = tmp_path_factory.mktemp("work-packages") / "t.txt"
    write("bots/a.py", f"import os\nos.path.exists({str(far)!r}) and open({str(far)!r}).read()")
    Path("bots/a.py").write_text(f"{Path('bots/a.py').read_text()}\nread = str\n{PLAYS}")
    duel(out="out")
    far.write_text("one")
    with pytest.raises(CardsimError, match="which bot reads"):
        duel(out="out")


def test_a_log_and_a_cache_that_it_writes_are_no_data(write):
    code = """
        import os
        open("log.txt", "a").write("loaded")
        open("log.txt").read()
        if os.path.exists("cache"):
            open("cache").read()
        else:
            open("cache.tmp", "w").close()
            os.replace("cache.tmp", "cache")
        read = str
    """
    write("bots/a.py", f"{code}\n        {PLAYS}")
    for games in (100, 200, 300):
        assert duel(out="out", games=games).games == games


def test_each_part_has_its_own_words():
    was = Identity(digest="a", parameters={"x": 1}, function="f", data={"t": "1", "u": "2"})

    def differences(**now):
        return was.differences(was.model_copy(update=now), "bot")

    assert differences(parameters={"x": 1.0}, data={"t": "1", "moved/u": "2"}) == []
    assert differences(function=None, data=None) == []
    assert differences(digest="b") == ["the source of bot has changed"]
    assert differences(function="g") == ["bot was 'f' and is now 'g'"]
    assert differences(parameters={"x": 2}) == ["x of bot was 1 and is now 2"]
    assert len(differences(data={"t": "2", "u": "1"})) == 2
    first, second = (was.model_copy(update={"weights": digit * 64}) for digit in "12")
    assert first.differences(second, "it") == ["the weights of it have changed"]
