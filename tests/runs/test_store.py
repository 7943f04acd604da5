"""Stored folders: loading, resuming, extending and refusing."""

import errno
import itertools
import json
import os
import shlex
import shutil
import signal
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import cardsim
from cardsim import CardsimError
from cardsim.runs.storing import lifecycle
from cardsim.runs.storing.folder import RunFolder
from tests.running import AGENT_FILE, assert_same, contents, python, scratch  # noqa: F401

OUT = Path("out")
STUDY = {"agents": ["greedy", "random"], "sweep": {"players": [2, 3]}, "per_game": True}


def duel(agent="greedy", **options):
    return cardsim.compare(agent, "random", **{"games": 300, "seed": 1} | options)


@pytest.fixture
def every_piece(monkeypatch):
    monkeypatch.setattr(lifecycle, "CHECKPOINT_SECONDS", 0)


def fail_at(monkeypatch, number, error):
    """Make the writing of one file fail."""
    calls = itertools.count()

    def fsync(_):
        if next(calls) == number:
            raise error

    monkeypatch.setattr(os, "fsync", fsync)


def interrupted(monkeypatch, run, after=4):
    fail_at(monkeypatch, after, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        run()


def forbid_play(monkeypatch):
    """Stored games may be checked, but none may be added."""
    monkeypatch.setattr("cardsim.runs.run.play_cell", None)


@pytest.mark.parametrize(
    "run",
    [
        lambda **o: cardsim.simulate(["random"] * 3, rules={"hands": 2}, **o),
        lambda **o: cardsim.compare("greedy", "random", until_decided=True, **o),
        lambda **o: cardsim.tournament(game="last-card", players=3, rank_by="drinks", **o),
        lambda **o: cardsim.run(STUDY, **o),
    ],
)
def test_a_loaded_result_is_the_runs(run):
    options = {"games": 200, "seed": 1, "per_game": True}
    fresh = run(out=OUT, **options)
    shutil.move(OUT, "moved")
    loaded = cardsim.load("moved")
    assert_same(loaded, run(**options))
    assert (loaded.to_dict(), str(loaded)) == (fresh.to_dict(), str(fresh))
    assert loaded.replay(77).transcript() == fresh.replay(77).transcript()
    stored = pd.read_csv("moved/standings.csv")
    pd.testing.assert_frame_equal(stored, loaded.standings, check_dtype=False)
    assert len(pd.read_parquet("moved/games")) >= 2 * loaded.games


def test_loading_needs_no_numba_and_runs_no_agent():
    Path("mine.py").write_text(f"{AGENT_FILE}\nopen('ran', 'w').close()")
    expected = duel("mine.py", games=20, out=OUT, per_game=True).to_dict()
    Path("ran").unlink()
    code = """if True:
        import json, sys, cardsim
        result = cardsim.load("out")
        result.estimate("won"), cardsim.write_report(result, "page.html")
        print(json.dumps(result.to_dict()))
        assert "numba" not in sys.modules
    """
    ran = python("-c", code)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == expected
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), CardsimError),
        (KeyboardInterrupt, KeyboardInterrupt),
    ],
    ids=["full disk", "Ctrl-C"],
)
def test_a_study_resumes_after_a_break_at_any_write(monkeypatch, every_piece, error, raised):
    """Each attempt gets further than the last, up to the manifest that marks the end."""
    study = STUDY | {"games": 70, "seed": 1}
    cardsim.run(study, out="whole", workers=1)
    for number in itertools.count():
        fail_at(monkeypatch, number, error)
        try:
            resumed = cardsim.run(study, out=OUT, workers=1)
            break
        except raised as caught:
            assert raised is KeyboardInterrupt or "No space left" in str(caught)
    assert number > 10
    assert_same(resumed, cardsim.load("whole"))
    summaries = [
        {k: v for k, v in contents(f).items() if "/" not in k} for f in (OUT, Path("whole"))
    ]
    assert summaries[0] == summaries[1]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_a_killed_run_resumes_with_its_own_seed():
    code = """if True:
        import itertools, os, signal, cardsim
        from cardsim.runs.storing import lifecycle
        lifecycle.CHECKPOINT_SECONDS, calls = 0, itertools.count()
        os.fsync = lambda _: next(calls) == 12 and os.kill(os.getpid(), signal.SIGKILL)
        cardsim.compare("greedy", "random", games=3000, out="out", per_game=True)
    """
    assert python("-c", code).returncode == -signal.SIGKILL
    partial = cardsim.load(OUT)
    assert 0 < partial.games < 3000 and "not finished" in partial.conclusion
    assert len(partial.per_game) == 2 * partial.games
    resumed = duel(games=3000, seed=None, out=OUT, per_game=True)
    assert_same(resumed, duel(games=3000, seed=partial.seed, per_game=True))
    assert len(pd.read_parquet(OUT / "games")) == 6000
    assert not list(OUT.rglob("*.partial"))


@pytest.mark.parametrize("rule", [{"until_decided": True}, {"precision": 0.02}])
def test_a_resumed_run_stops_where_an_unbroken_one_does(monkeypatch, every_piece, rule):
    interrupted(monkeypatch, lambda: duel(games=None, out=OUT, **rule))
    assert_same(duel(games=None, out=OUT, **rule), duel(games=None, **rule))


def test_a_finished_run_is_shown_and_left_as_it_is(monkeypatch):
    first, before = duel(seed=None, out=OUT), contents(OUT)
    forbid_play(monkeypatch)
    assert_same(duel(seed=None, out=OUT), first)
    assert contents(OUT) == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"games": 301}, {"games": 1000}),
        ({"games": 301}, {"precision": 0.02}),
        ({"precision": 0.05}, {"precision": 0.02}),
        ({"games": 100, "until_decided": True}, {"until_decided": True}),
    ],
)
def test_a_run_is_extended(first, second):
    duel(**{"games": None} | first, out=OUT, per_game=True)
    options = {"games": None, "per_game": True} | second
    assert duel(out=OUT, **options).command == duel(**options).command
    assert_same(cardsim.load(OUT), duel(**options))


@pytest.mark.parametrize("less", [{"games": 100}, {"games": 10**6, "precision": 0.05}])
def test_asking_for_less_shows_all(less, caplog):
    first, before = duel(games=3000, out=OUT), contents(OUT)
    shown = duel(out=OUT, **less)
    assert (shown.games, shown.command) == (3000, first.command)
    assert "holds more games" in caplog.text
    assert contents(OUT) == before


def test_an_unfinished_run_is_not_passed_off_as_a_shorter_one(monkeypatch, every_piece):
    interrupted(monkeypatch, lambda: duel(games=10**6, out=OUT))
    with pytest.raises(CardsimError, match="already holds more games"):
        duel(games=2, out=OUT)


@pytest.mark.parametrize("games", [300, 100])
def test_another_measure_needs_no_new_games(monkeypatch, games):
    duel(out=OUT)
    forbid_play(monkeypatch)
    assert "points a game" in duel(out=OUT, rank_by="points", games=games).conclusion


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seed": 2}, "seed was 1 and is now 2"),
        ({"players": 3}, "players was 2 and is now 3"),
        ({"rules": {"hand_size": 6}}, "hand_size was 5 and is now 6"),
        ({"rules": {"deck": {"K": {"points": 11}}}}, "deck has changed"),
        ({"game": "uno"}, "the game was 'crazy-eights'"),
        ({"agent": "heuristic"}, "heuristic was added, and greedy was removed"),
        ({"agent": "heuristic(name='greedy')"}, "greedy was 'greedy' and is now 'heuristic'"),
        ({"per_game": True}, "per_game"),
        ({"until_decided": True}, "until_decided"),
    ],
)
def test_another_run_is_refused(change, words):
    duel(out=OUT)
    before = contents(OUT)
    with pytest.raises(CardsimError, match=f"holds another run: .*{words}"):
        duel(out=OUT, **change)
    assert contents(OUT) == before


def test_a_changed_agent_is_refused_and_without_a_copy_not_replayed():
    Path("mine.py").write_text(AGENT_FILE)
    duel("mine.py(name='me')", games=10, out=OUT)
    with pytest.raises(CardsimError, match="pick of me was 0 and is now -1"):
        duel("mine.py(name='me', pick=-1)", out=OUT)
    Path("mine.py").write_text(AGENT_FILE.replace("[pick]", "[-1]"))
    with pytest.raises(CardsimError, match="source of me has changed"):
        duel("mine.py(name='me')", out=OUT)
    shutil.rmtree(OUT / "sources")
    with pytest.raises(CardsimError, match="can't be replayed"):
        cardsim.load(OUT).replay(0)


def test_replay_finds_agents_from_elsewhere_or_is_given_them(monkeypatch):
    Path("mine.py").write_text(AGENT_FILE)
    last = cardsim.agent(lambda view: view.legal_moves[-1], name="last")
    expected = cardsim.compare("mine.py", last, games=4, out=OUT).replay(3).transcript()
    monkeypatch.chdir(OUT)
    with pytest.raises(CardsimError, match="agents="):
        cardsim.load(".").replay(3)
    assert cardsim.load(".").replay(3, agents=[last]).transcript() == expected


def edit_manifest(change):
    manifest = json.loads((OUT / "manifest.json").read_text())
    change(manifest)
    (OUT / "manifest.json").write_text(json.dumps(manifest))


def test_a_changed_engine_reads_but_does_not_go_on():
    first = duel(out=OUT)
    edit_manifest(lambda manifest: manifest.update(engine="0" * 16))
    assert_same(duel(out=OUT, rank_by="wins"), first)
    with pytest.raises(CardsimError, match="engine has changed"):
        duel(out=OUT, games=400)
    with pytest.raises(CardsimError, match="plays other games"):
        cardsim.load(OUT).replay(0)


def test_a_run_that_stored_nothing_gives_way(monkeypatch):
    interrupted(monkeypatch, lambda: duel(out=OUT), after=1)
    with pytest.raises(CardsimError, match="not finished"):
        cardsim.load(OUT)
    edit_manifest(lambda manifest: manifest.update(engine="0" * 16))
    assert_same(duel("heuristic", out=OUT), duel("heuristic"))


def test_a_second_writer_is_refused():
    with RunFolder(OUT).claim(), pytest.raises(CardsimError, match="Another run is writing"):
        duel(out=OUT)
    duel(out=OUT)


def spoil(pattern, change):
    path = min(OUT.glob(pattern))
    path.write_bytes(change(path.read_bytes()))


def flip(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "cut manifest": lambda: spoil("manifest.json", lambda data: data[:200]),
    "no plan": lambda: edit_manifest(lambda manifest: manifest.pop("plan")),
    "bad rule": lambda: edit_manifest(lambda m: m["plan"]["cells"][0]["rules"].update(decks=0)),
    "newer": lambda: edit_manifest(lambda manifest: manifest.update(format=99)),
    "cut sums": lambda: spoil("sums/*", lambda data: data[:-30]),
    "flipped sums": lambda: spoil("sums/*", lambda data: flip(data, data.index(b"folds") + 99)),
    "no sums": lambda: shutil.rmtree(OUT / "sums"),
    "cut rows": lambda: spoil("games/*/*", lambda data: data[:-30]),
    "no rows": lambda: shutil.rmtree(OUT / "games"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_folder_is_named_and_left_as_it_is(damage):
    duel(out=OUT, per_game=True)
    DAMAGE[damage]()
    before, words = contents(OUT), "Upgrade cardsim" if damage == "newer" else "damaged"
    with pytest.raises(CardsimError, match=words):
        duel(out=OUT, per_game=True, games=400)
    with pytest.raises(CardsimError, match=words):
        cardsim.load(OUT).estimate("won")
    assert contents(OUT) == before


def test_a_flipped_bit_in_the_rows_is_noticed():
    duel(out=OUT, per_game=True)
    column = pq.read_metadata(min(OUT.glob("games/*/*"))).row_group(0).column(0)
    end = column.data_page_offset + column.total_compressed_size
    spoil("games/*/*", lambda data: flip(data, end - 1))
    with pytest.raises(CardsimError, match="damaged"):
        cardsim.load(OUT).estimate("won")


def test_names_stay_text_in_csv_and_out_of_file_names():
    names = ["=1+1", "<script>", '@a,"b"', "../up", "-x", "Zoë"]
    agents = [cardsim.load_agent("random", name=name) for name in names]
    study = {"agents": agents, "sweep": {"name": ["+a", "b"]}, "per_game": True}
    cardsim.run(study, games=4, out=OUT)
    table = pd.read_csv(OUT / "standings.csv")
    assert set(table["agent"]) == {"'=1+1", "<script>", '\'@a,"b"', "../up", "'-x", "Zoë"}
    for path in OUT.glob("*.csv"):
        text = pd.read_csv(path).select_dtypes(exclude="number").astype(str)
        assert not text.stack().str.match("[=+@-]").any()
    assert set(cardsim.load(OUT).standings["agent"]) == set(names)
    assert all(set(name) <= {*"abcdefghijklmnopqrstuvwxyz0123456789/_-."} for name in contents(OUT))


MY_GAME = """
hand_size = 3
suits = ["sun", "moon", "it's", "étoile"]
drinks = true
make_a_rule = ["big one"]
rule_menu = [{ when = "drawn", drinks = 2 }, { when = "played", card = "sun", who = "next" }]
deck = [
    { face = "1", copies = 3, points = 1 },
    { face = "big one", copies = 2, points = 9, draw = 1 },
    { face = "joker", copies = 2, suited = false, wild = true },
]
"""


@pytest.mark.parametrize(
    "line",
    [
        "simulate random 'heuristic(hold_wilds=2.5)' random --rule target=50 --games 50",
        "compare greedy random --until-decided --margin 0.3 --rank-by points --players 3",
        "tournament --game drinky --rule decks=2 --rule draw_limit=none --precision 0.05",
        "tournament 'my agents' random --games 20 --per-game",
        "compare greedy random --game 'my game.toml' --games 50",
        "compare greedy random --game uno --rule 'deck={7={skip=true}}' --rule name=x --games 50",
        "run study.toml --games 50 --rank-by points",
        "run seeds.toml",
    ],
)
def test_the_command_reproduces_the_run(cli, line):
    Path("my agents").mkdir()
    Path("my agents/one.py").write_text(AGENT_FILE)
    Path("my game.toml").write_text(MY_GAME, "utf-8")
    Path("study.toml").write_text("agents = ['greedy', 'random']\nplayers = [2, 3]")
    Path("seeds.toml").write_text("agents = ['greedy', 'random']\ngames = 9\nsweep.seed = [4, 5]")
    first = cli(*shlex.split(line), "--json", "--out", OUT)
    assert first.status == 0, first.err
    Path("my game.toml").unlink()
    again = shlex.split(json.loads(first.out)["command"])[1:]
    assert cli(*again, "--json", "--out", "other").out == first.out
    assert cli(*again, "--json", "--out", OUT).out == first.out
