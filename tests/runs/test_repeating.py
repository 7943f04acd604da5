"""Users' agents get true figures with no option set, whatever they remember, draw or read."""

import gc
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
import psutil
import pytest

import cardsim
from cardsim import CardsimError
from cardsim.agents import lookout
from cardsim.compiled import lowest, pick, playable
from cardsim.runs.storing import copies, lifecycle
from tests.running import assert_same, contents, python, scratch  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_resamples")

OUT = Path("out")
DRAWS = {
    "python": "loose = cardsim.agent(lambda v: random.choice(v.playable), name='loose')",
    "numpy": "loose = cardsim.agent(lambda v: v.playable[np.random.randint(len(v.playable))])",
    "rarely": """
@cardsim.agent
def loose(view):
    return random.choice(view.playable) if view.turn == 61 else view.playable[0]
""",
    "batch": """
@cardsim.batch_agent
def loose(views):
    return (views.legal * (1 + np.random.rand(*views.legal.shape))).argmax(axis=1)
""",
    "compiled": """
from cardsim.compiled import lowest, pick, playable
@cardsim.compiled_agent
def loose(view, rules):
    is_first = np.random.rand() < 0.7 and random.random() < 0.7
    return lowest(playable(view)) if is_first else pick(view, playable(view))
""",
    "at loading": """
PICK = -(random.random() + np.random.rand() < 1)
loose = cardsim.agent(lambda v: v.playable[PICK])
""",
}
PEEKER = """
    HANDS = {}

    @cardsim.agent
    class Peeker:
        '''It knows a deal by its own first draw, which is the same whenever it has that seat.'''

        def __init__(self):
            self.has_seen_the_deal = None

        def play(self, view):
            if self.has_seen_the_deal is None:
                key = view.seat, view.rng.random()
                self.has_seen_the_deal, HANDS[key] = key in HANDS, view.hand
            return view.playable[-self.has_seen_the_deal]
"""
TIRES = """
    calls = 0

    @cardsim.agent
    def tires(view):
        global calls
        calls += 1
        return view.playable[-(calls > {after})]
"""
MOODY = """
    import os, random
    @cardsim.agent
    def moody(view):
        return random.choice(view.playable[: int(os.environ["STYLE"])])
"""
READER = """
    import json, pathlib
    PICK = json.loads(pathlib.Path(__file__).with_name("w.json").read_text())
    reader = cardsim.agent(lambda view: view.playable[PICK], name="reader")
"""


def duel(agent="a.py", rival="save-the-eight", **options):
    return cardsim.compare(agent, rival, **{"games": 200, "seed": 1, "workers": 1} | options)


def league(*agents, **options):
    return cardsim.league(OUT, *agents, **{"games": 60, "seed": 1, "workers": 1} | options)


def generators():
    return random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]


@pytest.mark.parametrize("kind", DRAWS)
def test_the_global_generators_repeat_and_stay_the_callers(kind, write):
    write("a.py", f"import random, numpy as np\n{DRAWS[kind]}")
    before, first = generators(), duel(out=OUT, games=100)
    assert generators() == before and first.warnings == []
    random.random(), np.random.rand()
    whole = duel(out=OUT)
    assert_same(whole, duel(workers=2, move_timeout=10))
    longest = cardsim.load(OUT).replay(whole.notable["longest"])
    assert longest.turns == whole.lengths["turns"].max()
    assert len(whole.counts()) == 400


def test_seeded_draws_are_fair_and_fresh_at_each_decision():
    def chancer(view):
        draws.append(random.random())
        return view.playable[int(draws[-1] * len(view.playable))]

    draws = []
    result = duel(chancer, "random", games=1000)
    draws.clear()
    decisions = result.decisions(range(1000)).query("agent == 'chancer' and decision == 'play'")
    assert len(set(draws)) >= len(decisions) > 3000
    distinct = np.array(list(set(draws)))
    assert abs(distinct.mean() - 0.5) < 4 / np.sqrt(12 * len(distinct))


def test_an_agent_that_draws_is_reviewed_alike_each_time(write):
    write("a.py", f"import random\n{DRAWS['python']}")
    options = {"against": "random", "reference": "heuristic", "games": 40, "seed": 1}
    first, again = (cardsim.review("a.py", out=OUT, **options) for _ in range(2))
    assert first.gap == again.gap == cardsim.review("a.py", **options).gap and not first.warnings


@pytest.mark.parametrize("options", [{}, {"players": 3}, {"workers": 2, "move_timeout": 10}])
def test_an_agent_with_a_memory_never_meets_a_deal_twice(options, write):
    write("a.py", PEEKER)
    result = cardsim.tournament(
        "a.py",
        "greedy",
        "random",
        "heuristic",
        games=120,
        seed=1,
        per_game=True,
        out=OUT,
        **options,
    )
    (warning,) = result.warnings
    assert "Peeker doesn't repeat its games" in warning and warning in result.conclusion
    rows = result.per_game
    its_own = rows["game"].isin(rows.query("agent == 'Peeker'")["game"])
    assert (rows[its_own].groupby("deal")["game"].nunique() == 1).all()
    assert set(rows[its_own]["deal"]).isdisjoint(rows[~its_own]["deal"])
    assert rows[~its_own]["deal"].max() < 120
    assert cardsim.load(OUT).warnings == [warning]
    assert result.replay(rows[~its_own]["game"].iloc[-1]).is_over
    with pytest.raises(CardsimError, match="can't be replayed: Peeker doesn't repeat"):
        result.replay(rows[its_own]["game"].iloc[0])


def test_its_intervals_are_those_of_independent_games():
    own = random.Random(1)
    result = duel(lambda view: own.choice(view.playable), games=4000)
    binomial = 1.96 * np.sqrt(result.win_rate * (1 - result.win_rate) / 4000)
    # A standard deviation from 2,000 pairs has a relative error of about 1 / sqrt(4,000).
    assert result.warnings and abs((result.high - result.low) / 2 / binomial - 1) < 4 / 63


def test_a_cache_is_no_memory():
    cache = {}
    result = duel(lambda view: cache.setdefault(tuple(view.playable), view.playable[-1]))
    assert cache and result.warnings == []


@pytest.mark.parametrize("options", [{}, {"workers": 2, "move_timeout": 10}, {"precision": 0.015}])
def test_a_late_change_is_found(options, write):
    write("a.py", TIRES.format(after=8000))
    assert "tires doesn't repeat" in duel(games=6000, **options).warnings[0]


def test_a_stored_run_of_such_an_agent_is_not_continued(write):
    first = duel(write("a.py", PEEKER), out=OUT)
    before = contents(OUT)
    for games in (200, 400):
        with pytest.raises(CardsimError, match=r"Peeker doesn't repeat.*`cardsim report out`"):
            duel(out=OUT, games=games)
    assert contents(OUT) == before
    assert_same(cardsim.load(OUT), first)


def test_games_that_are_added_before_it_is_found_out_are_taken_back(write, monkeypatch):
    monkeypatch.setattr(lifecycle, "CHECKPOINT_SECONDS", 0)
    first = duel(write("a.py", TIRES.format(after=20_000)), out=OUT, per_game=True)
    with pytest.raises(CardsimError, match="can't be continued: tires doesn't repeat"):
        duel(out=OUT, games=6000, per_game=True)
    assert_same(cardsim.load(OUT), first)
    assert_same(duel(out=OUT, per_game=True), first)


def test_another_setting_is_another_agent(write, monkeypatch, caplog):
    write("a.py", MOODY)
    monkeypatch.setenv("STYLE", "1")
    duel(out="run")
    league("a.py", "greedy", "random")
    monkeypatch.setenv("STYLE", "9")
    with pytest.raises(CardsimError, match=r"moody now plays.*`cardsim report run`"):
        duel(out="run")
    again = league("greedy")
    assert (again.pairings_played, again.pairings_kept) == (2, 1)
    assert "Its pairings are played again" in caplog.text
    assert_same(again, cardsim.league("new", "a.py", "greedy", "random", games=60, seed=1))


def test_a_league_plays_a_member_that_does_not_repeat_again_each_time(write):
    first = league(write("a.py", PEEKER), "greedy", "random")
    again = league("greedy")
    assert first.warnings == again.warnings != []
    assert (again.pairings_played, again.pairings_kept) == (2, 1)
    assert len(list(OUT.glob("pairings/*"))) == 3
    write("a.py", "Peeker = cardsim.agent(lambda view: view.playable[0], name='Peeker')")
    assert league().warnings == [] and league().pairings_played == 0


IS_ORDERLY = HELPER_IS_ORDERLY = True


def test_a_compiled_agent_sees_a_changed_global(monkeypatch):
    helper = numba.njit(lambda: HELPER_IS_ORDERLY)

    @cardsim.compiled_agent
    def mine(view, rules):
        return lowest(playable(view)) if IS_ORDERLY and helper() else pick(view, playable(view))

    orderly, others = duel(mine).standings, []
    for name in ("IS_ORDERLY", "HELPER_IS_ORDERLY"):
        with monkeypatch.context() as patch:
            patch.setitem(globals(), name, False)
            others.append(duel(mine).standings)
    assert others[0].equals(others[1]) and not others[0].equals(orderly)
    assert duel(mine).standings.equals(orderly)


@pytest.mark.parametrize("options", [{}, {"workers": 2, "move_timeout": 10}])
def test_data_that_changes_during_a_run_stops_it(options, write, monkeypatch):
    def save_anew(run, record):
        if record.games > 100:
            Path("new.json").write_text("-1")
            Path("new.json").replace("w.json")

    write("a.py", READER.replace("[PICK]", "[json.load(open('w.json'))]"))
    Path("w.json").write_text("0")
    with monkeypatch.context() as patch, pytest.raises(CardsimError, match=r"w.json has changed"):
        patch.setattr(lifecycle, "CHECKPOINT_SECONDS", 0)
        patch.setattr("cardsim.runs.run.Run.after_a_piece", save_anew)
        duel(out=OUT, games=4000, **options)
    Path("w.json").write_text("0")
    assert_same(duel(out=OUT, games=4000), duel(games=4000))


def test_two_versions_that_were_loaded_from_one_data_file_can_be_compared(write):
    write("a.py", READER)
    versions = []
    for choice in (0, -1):
        Path("w.json").write_text(json.dumps(choice))
        versions.append(cardsim.load_agent("a.py"))
    assert (
        duel(*versions).win_rate == duel(*(lambda v, n=n: v.playable[n] for n in (0, -1))).win_rate
    )
    with pytest.raises(CardsimError, match=r"w.json has changed since a.py read it"):
        duel(*versions, move_timeout=10)


@pytest.mark.parametrize("path", ["pathlib.Path(__file__).with_name('w.json')", "'day1/w.json'"])
@pytest.mark.parametrize("fate", ["renamed", "edited"])
def test_a_league_owns_its_members_data(path, fate, write):
    code = f"cardsim.agent(lambda view: view.playable[int(open({path}).read())])"
    write("day1/ann.py", f"import pathlib\nann = {code}")
    Path("day1/w.json").write_text("-1")
    league("day1", "greedy", on_error="disqualify")
    expected = cardsim.league("new", "day1", "greedy", "random", games=60, seed=1)
    Path("day1").rename("old") if fate == "renamed" else Path("day1/w.json").write_text("0")
    grown = league("random")
    assert not grown.disqualified and grown.pairings_kept == 1
    assert_same(grown, expected)
    assert cardsim.load(OUT).replay(0).transcript() == grown.replay(0).transcript()


def test_a_member_that_cannot_play_keeps_its_games_until_it_can(write, monkeypatch, caplog):
    monkeypatch.setattr(copies, "MAX_DATA_BYTES", 0)
    write("day1/ann.py", READER)
    Path("day1/w.json").write_text("-1")
    first = league("day1", "greedy", "heuristic", on_error="disqualify")
    assert "is not copied" in caplog.text
    shutil.move("day1", "old")
    assert_same(league(), first)
    without = league("random")
    assert "ann" not in set(without.standings["agent"])
    assert "ann (its games are kept until it can play again)" in str(without)
    shutil.move("old", "day1")
    back = league()
    assert (back.pairings_played, back.pairings_kept, back.disqualified) == (1, 5, {})


@pytest.mark.parametrize("kind", ["agent", "compiled_agent"])
def test_ctrl_c_names_the_agent_that_loops(kind, write):
    write(
        "a.py",
        f"""
        @cardsim.{kind}
        def spinner(view, rules=0):
            while view.seat >= 0: pass
            return 0
        """,
    )
    code = (
        "import signal, cardsim.agents.lookout as lookout, cardsim.cli as cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "lookout.SECONDS_UNTIL_A_NOTICE = 0.5; cli.main()"
    )
    command = [sys.executable, "-c", code, "compare", "a.py", "random"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            notice = next(line for line in process.stderr if "endless loop" in line)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    line = "line 5 of a.py (`while" if kind == "agent" else "a line after line 3 of a.py"
    assert notice.startswith("spinner has been busy") and line in notice
    assert f"Stopped. spinner was at {line}" in said


def test_a_time_limit_names_the_line_and_a_slow_agent_gets_no_notice(write, monkeypatch, caplog):
    write("a.py", "@cardsim.agent\ndef spinner(view):\n    while True: pass")
    with pytest.raises(cardsim.AgentError, match=r"It was at line 4 of a.py \(`while True: pass`"):
        duel(move_timeout=1.5)
    monkeypatch.setattr(lookout, "SECONDS_UNTIL_A_NOTICE", 0.5)
    duel(lambda view: time.sleep(0.005) or view.playable[0], games=30)
    assert "endless" not in caplog.text and not lookout.whereabouts()


def test_looking_at_an_agent_keeps_none_of_its_files_open(write):
    write(
        "a.py",
        """
        import time

        @cardsim.agent
        def slow(view):
            if view.turn <= 2:
                log = open("log.txt", "a")
                log.write("x")
                time.sleep(0.6)
            return view.playable[0]
        """,
    )
    gc.disable()
    try:
        duel(games=2)
        still_open = [Path(file.path).name for file in psutil.Process().open_files()]
    finally:
        gc.enable()
    assert Path("log.txt").exists() and "log.txt" not in still_open


def test_a_memory_in_a_file_is_found_in_the_first_run_that_reads_it(write):
    write(
        "a.py",
        """
        import pathlib
        FILE = pathlib.Path("seen.txt")
        SEEN = set(FILE.read_text().splitlines()) if FILE.exists() else set()

        @cardsim.agent
        def hoarder(view):
            with FILE.open("a") as file:
                print(view.key.hex(), file=file)
            return view.playable[-1 if view.key.hex() in SEEN else 0]
        """,
    )
    assert not duel(games=40).warnings
    assert "hoarder doesn't repeat" in duel(games=40).warnings[0]


def test_the_command_gives_one_figure_for_an_agent_that_goes_by_the_order_of_a_set(write):
    write("a.py", "bot = cardsim.agent(lambda v: next(iter({str(c) for c in v.playable})))")
    env = {name: value for name, value in os.environ.items() if name != "PYTHONHASHSEED"}
    command = "-m", "cardsim", "compare", "a.py", "random", "--games", 300, "--seed", 1
    first, second = (python(*command, env=env) for _ in range(2))
    assert first.stdout == second.stdout and "bot wins" in first.stdout.replace("<lambda>", "bot")


@pytest.mark.parametrize("on_error", ["stop", "disqualify"])
def test_a_member_whose_copy_lacks_its_data_keeps_its_games_and_its_version(on_error, write):
    write(
        "day1/ann.py",
        """
        import os
        PICK = -1 if os.path.exists(os.path.dirname(__file__) + "/w.parquet") else 0
        ann = cardsim.agent(lambda view: view.playable[PICK])
        """,
    )
    Path("day1/w.parquet").touch()
    league("day1", "greedy", "heuristic", on_error=on_error)
    Path("day1").rename("old")
    try:
        said = str(league("random"))
    except CardsimError as error:
        said = str(error)
    assert "day1/ann.py is gone" in said and ("is as it was" in said) == (on_error == "stop")
    back = league("old", "random")
    assert back.history.empty and not back.disqualified and back.pairings_kept >= 3


def test_a_member_that_keeps_a_log_beside_its_file_outlives_that_folder(write):
    code = "cardsim.agent(lambda view: view.playable[0])"
    write("day1/ann.py", f"open(__file__[:-6] + 'log.txt', 'a').close()\nann = {code}")
    league("day1", "greedy")
    Path("day1").rename("old")
    assert "ann" in set(league("random").standings["agent"]) and not Path("day1").exists()


def test_a_strategy_without_a_name_is_pointed_out_and_two_get_the_right_advice(caplog):
    for path in ("day1/strategy.toml", "day1/lee/v1.toml", "day1/lee/v2.toml", "day1/kim.toml"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text('tips = [{ least = "wild" }]')
    result = league("day1", "random")
    assert set(result.standings["agent"]) == {"day1", "kim", "random"}
    assert "has no name of its own, so it is entered as day1" in caplog.text
    assert "call it strategy.toml" in result.not_entered["day1/lee"]
