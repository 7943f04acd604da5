"""Stored games are never passed off as those of an agent that has since changed."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError
from cardsim.agents.isolation.data_files import DataFiles
from cardsim.runs.playing import job
from tests.running import assert_same, contents, python, scratch  # noqa: F401

OUT = Path("out")
AT_LOADING = """
    import json, pathlib
    PICK = json.loads(pathlib.Path(__file__).with_name("w.json").read_text())
    reader = cardsim.agent(lambda view: view.playable[PICK], name="reader")
"""
AT_ITS_FIRST_MOVE = """
    import functools, json
    pick = functools.cache(lambda: json.load(open("w.json")))
    reader = cardsim.agent(lambda view: view.playable[pick()], name="reader")
"""
COMPILED = """
    import json
    from cardsim.compiled import lowest, pick, playable
    PICK = json.load(open("w.json"))

    @cardsim.compiled_agent
    def reader(view, rules):
        return pick(view, playable(view)) if PICK else lowest(playable(view))
"""
STEADY = "steady = cardsim.agent(lambda view: view.rng.choice(view.playable))"
UNSEEDED = "import random\nloose = cardsim.agent(lambda v: random.choice(v.playable), name='loose')"
BY_SET_ORDER = """
    @cardsim.agent
    def fickle(view):
        return view.playable[0]

    @fickle.name_suit
    def fickle(view):
        suits = [card.suit for card in view.hand]
        return max(set(suits), key=suits.count)
"""


@pytest.fixture
def unseen_data(monkeypatch):
    """Data files go unnoticed, as they do when C code opens them. Only play can then tell."""
    monkeypatch.setattr(DataFiles, "note", lambda *_: None)


def duel(agent="a.py", rival="random", **options):
    return cardsim.compare(agent, rival, **{"games": 200, "seed": 1, "workers": 1} | options)


def set_pick(pick, path="w.json"):
    Path(path).write_text(json.dumps(pick))


def as_the_first_release_stored_it():
    shutil.rmtree(OUT / "sources", ignore_errors=True)
    for path in OUT.glob("sums/*.npz"):
        later = ("fingerprints", "unrepeatable", "stamp")
        np.savez(path, **{k: v for k, v in np.load(path).items() if k not in later})


@pytest.mark.parametrize("code", [AT_LOADING, AT_ITS_FIRST_MOVE, COMPILED], ids=range(3))
def test_an_edited_data_file_is_refused_and_a_fresh_run_reads_it(code, write, unseen_data):
    write("a.py", code)
    set_pick(0)
    first, before = duel(out=OUT), contents(OUT)
    set_pick(-1)
    with pytest.raises(CardsimError, match=r"reader now plays differently.*another --out"):
        duel(out=OUT, games=400)
    assert contents(OUT) == before
    assert not duel().standings.equals(first.standings)
    set_pick(0)
    assert_same(duel(out=OUT, games=400), duel(games=400))


@pytest.mark.parametrize(("games", "older"), [(20, False), (70, True), (500_000, True)])
def test_it_is_not_shown_or_replayed_either(games, older, write, unseen_data):
    write("a.py", COMPILED)
    set_pick(0)
    duel(out=OUT, games=games)
    if older:
        as_the_first_release_stored_it()
    set_pick(-1)
    with pytest.raises(CardsimError, match="reader now plays differently"):
        duel(out=OUT, games=games)
    with pytest.raises(CardsimError, match="can't be replayed: reader now plays differently"):
        cardsim.load(OUT).replay(0)


@pytest.mark.parametrize("players", [2, 3])
def test_the_one_that_changed_is_picked_out_of_a_class(players, write, unseen_data):
    for name in "abde":
        write(f"class/{name}.py", STEADY)
    write("class/c.py", AT_LOADING)
    write("class/loose.py", UNSEEDED)
    set_pick(0, "class/w.json")
    options = {"players": players, "games": 60 * players, "seed": 1, "out": OUT, "workers": 1}
    cardsim.tournament("class", **options)
    assert cardsim.tournament("class", **options).warnings == []
    set_pick(-1, "class/w.json")
    with pytest.raises(CardsimError, match="run: c now plays differently"):
        cardsim.tournament("class", **options)


def test_a_model_that_trains_on_is_refused():
    model = {"weights": np.ones(cardsim.Batch.MOVES)}
    agent = cardsim.policy_agent(lambda _, masks: (masks * model["weights"]).argmax(1), name="net")
    result = duel(agent, out=OUT)
    result.replay(0)
    model["weights"] = np.arange(1.0, 1 + cardsim.Batch.MOVES)
    for call in (lambda: duel(agent, out=OUT), lambda: result.replay(0)):
        with pytest.raises(CardsimError, match="net now plays differently"):
            call()


def test_a_model_in_the_users_own_module_reaches_workers_as_it_is_now(write, monkeypatch):
    write("my_values.py", "import threading\nLOCK, PICK = threading.Lock(), [0]")
    write("my_model.py", "import my_values\ndef pick(): return my_values.PICK[0]")
    monkeypatch.syspath_prepend(".")
    model = __import__("my_model")
    agent = cardsim.agent(lambda view: view.playable[model.pick()], name="net")
    duel(agent, out=OUT)
    model.my_values.PICK[0] = -1
    assert_same(duel(agent, move_timeout=10), duel(agent))
    with pytest.raises(CardsimError, match="net now plays differently"):
        duel(agent, out=OUT)


def test_a_worker_with_another_cardsim_is_an_error(monkeypatch):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *task):
            monkeypatch.setattr(job, "__version__", "0.0.1")
            return super().submit(*task)

    monkeypatch.setattr(job, "_unpacked", {})
    with Elsewhere(1) as pool, pytest.raises(CardsimError, match="has another cardsim"):
        duel("learned", executor=pool)


def test_an_agent_that_loads_another_for_each_move_runs_its_file_once(write, capsys):
    write("b.py", f"print('loading')\n{STEADY}")
    duel(lambda view: cardsim.load_agent("b.py")(view), games=10)
    assert capsys.readouterr().out == "loading\n"


@pytest.mark.parametrize("change", ["parameters", "data"])
def test_training_refuses_a_rival_that_has_changed(change, write):
    write("a.py", AT_LOADING)
    set_pick(0)
    rival = "a.py" if change == "data" else "heuristic(name='boss')"
    cardsim.train(rivals=["random", rival], games=1, seed=1, out=OUT)
    assert cardsim.train(rivals=["random", rival], games=1, out=OUT).games == 4096
    set_pick(-1)
    rival = rival.replace("(", "(voids=1, ")
    with pytest.raises(CardsimError, match=r"voids of boss was 6|w.json, which reader reads"):
        cardsim.train(rivals=["random", rival], games=1, out=OUT)


@pytest.mark.parametrize("other", [{"seed": 2}, {"agent": "save-the-eight"}])
def test_sums_from_another_run_are_refused(other):
    duel("greedy", out=OUT)
    duel(**{"agent": "greedy"} | other, out="other")
    shutil.copy("other/sums/cell-0000.npz", OUT / "sums")
    for call in (lambda: cardsim.load(OUT), lambda: duel("greedy", out=OUT)):
        with pytest.raises(CardsimError, match="belongs to another run"):
            call()
    as_the_first_release_stored_it()
    with pytest.raises(CardsimError, match="sums are not those of the games"):
        duel("greedy", out=OUT)


def test_another_spelling_of_a_number_is_the_same_run():
    first = duel("heuristic(name='h', voids=2)", out=OUT)
    duel("heuristic(name='h', voids=2.0)", out=OUT)
    assert_same(cardsim.load(OUT), first)


def test_an_agent_that_only_glances_at_the_global_generator_is_still_refused(write, unseen_data):
    write("a.py", AT_LOADING.replace("[PICK]", "[PICK + (__import__('random').random() > 1)]"))
    set_pick(0)
    duel(out=OUT)
    set_pick(-1)
    with pytest.raises(CardsimError, match="reader now plays differently"):
        duel(out=OUT)


def test_a_set_of_suits_plays_differently_in_another_process_and_a_set_of_cards_repeats(write):
    write("a.py", BY_SET_ORDER)
    write("b.py", "first = cardsim.agent(lambda view: next(iter(set(view.playable))))")
    code = """if True:
        import json, cardsim
        cardsim.Result._page = lambda result: ""
        run = lambda name: cardsim.compare(f"{name}.py", "random", games=400, seed=1, out=name)
        print(run("b").warnings)
        print(run("a").warnings)
    """
    runs = [python("-c", code, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"]
    assert [each.stdout for each in runs] == ["[]\n[]\n", "[]\n"], runs[0].stderr
    assert "fickle now plays differently" in runs[1].stderr


def test_old_games_replay_from_the_copy_as_if_at_its_first_path(write, monkeypatch):
    write(
        "bots/a.py",
        f"    from lib.shift import SHIFT\n{AT_LOADING}".replace("[PICK]", "[PICK + SHIFT]"),
    )
    write("bots/lib/shift.py", "SHIFT = -1")
    set_pick(0, "bots/w.json")
    expected = duel("bots/a.py", out=OUT).replay(5).transcript()
    write("bots/a.py", "def broken(")
    shutil.rmtree("bots/lib")
    assert cardsim.load(OUT).replay(5).transcript() == expected
    Path("far/away").mkdir(parents=True)
    shutil.move(OUT, "far/away")
    monkeypatch.chdir("far")
    assert cardsim.load("away/out").replay(5).transcript() == expected
    set_pick(1, "../bots/w.json")
    with pytest.raises(CardsimError, match="can't be replayed"):
        cardsim.load("away/out").replay(5)


def test_a_data_file_is_found_from_where_the_run_was_started(write, monkeypatch):
    write("a.py", AT_ITS_FIRST_MOVE)
    set_pick(-1)
    expected = duel(out=OUT).replay(5).transcript()
    monkeypatch.chdir(OUT)
    assert cardsim.load(".").replay(5).transcript() == expected
    assert Path.cwd().name == "out"


def test_a_damaged_copy_is_named(write):
    duel(write("a.py", STEADY), out=OUT)
    (copy,) = OUT.glob("sources/*")
    copy.write_text(copy.read_text().replace('"text"', '"test"'))
    with pytest.raises(CardsimError, match=r"damaged: sources/"):
        cardsim.load(OUT).replay(0)
