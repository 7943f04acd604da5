"""The commands that play runs, as a user meets them."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cardsim
from tests.running import AGENT_FILE, python, scratch  # noqa: F401


def as_json(cli, line):
    ran = cli(*shlex.split(line), "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out, parse_constant=pytest.fail)


def test_simulates_keys(cli):
    found = as_json(cli, "simulate random greedy random --games 100")
    assert found["games"] == sum(found["outcomes"].values()) == 100 and found["mean_turns"] > 5
    assert list(found["outcomes"]) == ["won", "blocked", "capped"]
    assert [seat["agent"] for seat in found["seats"]] == ["random", "greedy", "random"]
    assert {"win_rate", "mean_points", "mean_drinks", "mean_shots"} <= found["seats"][0].keys()


@pytest.mark.parametrize(
    ("agents", "verdict"),
    [("heuristic random", "better"), ("random heuristic", "worse"), ("random random", "undecided")],
)
def test_compares_keys(cli, agents, verdict):
    found = as_json(cli, f"compare {agents} --games 2000 --seed 1")
    assert (found["games"], found["verdict"]) == (2000, verdict)
    assert found["low"] < found["win_rate"] < found["high"]
    assert found == cardsim.compare(*agents.split(), games=2000, seed=1).to_dict()


def test_tournaments_keys(cli):
    standings = as_json(cli, "tournament --games 4000 --seed 1")["standings"]
    assert [row["agent"] for row in standings] == [
        "heuristic",
        "save-the-eight",
        "greedy",
        "random",
    ]
    assert all(row["low"] < row["win_rate"] < row["high"] for row in standings)


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize(
    "line", ["simulate random random", "compare greedy random", "tournament", "run s.toml"]
)
@pytest.mark.parametrize("rules", ["", "--rule max_turns=1"])
def test_one_game_gives_valid_json_and_text(cli, line, rules):
    Path("s.toml").write_text("agents = ['greedy', 'random']\nsweep.max_turns = [1, 99]")
    line = f"{line} --games 1 {rules * ('run' not in line)}"
    assert as_json(cli, line)["games"] >= 1
    assert not {"nan", "inf"} & set(cli(*line.split()).out.split())


def test_a_drawn_seed_is_shown(cli):
    first = cli("compare", "greedy", "random", "--games", 100)
    seed = first.out.splitlines()[0].split("seed ")[1]
    assert cli("compare", "greedy", "random", "--games", 100, "--seed", seed).out == first.out


@pytest.mark.parametrize("games", ["1000", "1,000", "1_000", "1e3"])
def test_numbers_of_games_as_people_type_them(cli, games):
    assert as_json(cli, f"simulate random random --games {games}")["games"] == 1000


def test_what_agents_print_stays_out_of_the_results(cli):
    Path("mine.py").write_text(AGENT_FILE.replace("    return", "    print('hello')\n    return"))
    assert as_json(cli, "compare mine.py random --games 2")["games"] == 2


def test_a_folder_does_not_hide_a_built_in_agent(cli):
    Path("learned").mkdir()
    assert as_json(cli, "compare learned random --games 2")["agent"] == "learned"


def test_report_and_replay_in_a_path_with_spaces(cli, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(Path.cwd()))
    folder, page = "~/my runs/é 1", Path("my runs/é 1/report.html")
    first = cli("compare", "greedy", "random", "--games", 10, "--out", folder)
    page.unlink()
    assert cli("report", folder).out == first.out and page.exists()
    assert cli("replay", folder, 9).out == f"{cardsim.load(folder).replay(9).transcript()}\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("simulate randm random", "Did you mean 'random'?"),
        ("simulate random", "2 to 5 players, not 1"),
        ("simulate full random", "is a folder"),
        ("compare random", "Missing argument"),
        ("tournment", "Did you mean 'tournament'"),
        ("tournament random", "2 to 200 agents"),
        ("tournament --game lastcard", "Did you mean 'last-card'?"),
        ("tournament --game 'two\nlines.toml'", "Can't read"),
        ("tournament --players 6", "2 to 5 players"),
        ("tournament --games 0", "games must be"),
        ("tournament --games 1.000", "whole number"),
        ("tournament --games 1,5", "whole number"),
        ("tournament --games 1e999", "whole number"),
        ("tournament --workers -1", "workers must be"),
        ("tournament --seed -1", "seed must be"),
        ("tournament --precision 2", "write 0.002"),
        ("tournament --precision nan", "precision must be"),
        ("tournament --rank-by drinks", "counts no drinks"),
        ("tournament --rank-by score", "wins, points, place, drinks"),
        ("tournament --rule hand_size", "NAME=VALUE"),
        ("tournament --rule handsize=3", "Did you mean 'hand_size'?"),
        ("tournament --rule hand_size=11 --players 5", "Lower hand_size"),
        ("tournament --per-game", "Add --out"),
        ("tournament --on-error go", "stop, disqualify"),
        ("tournament --move-timeout 0", "timeout"),
        ("tournament --out full", "holds something else"),
        ("tournament --out full/notes.txt", "is a file"),
        ("tournament --out full/notes.txt/out", "Can't write"),
        ("tournament --out " + "x" * 300, "Can't write"),
        ("compare greedy random --margin 0.1", "--until-decided"),
        ("run none.toml", "Can't read"),
        ("run full/notes.txt", "not valid TOML"),
        ("report full", "has no manifest.json"),
        ("replay none 1", "has no manifest.json"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_gets_one_line_before_any_play(cli, monkeypatch, line, words):
    monkeypatch.setattr("cardsim.runs.playing.job.play", None)
    Path("full").mkdir()
    Path("full/notes.txt").write_text("my notes")
    ran = cli(*shlex.split(line))
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert ran.err.startswith("cardsim: ") and words in ran.err
    assert sorted(map(str, Path().rglob("*"))) == ["full", str(Path("full/notes.txt"))]


def test_an_agents_failure_has_a_status_of_its_own(cli):
    Path("mine.py").write_text(AGENT_FILE)
    ran = cli("compare", "mine.py(pick=99)", "random")
    assert ran.status == 1 and "IndexError" in ran.err


def test_the_version():
    assert python("-m", "cardsim", "--version").stdout == f"cardsim {cardsim.__version__}\n"


@pytest.mark.parametrize("words", [["--help"], ["tournament", "--help"]])
def test_help_imports_nothing_heavy(words):
    ran = python("-X", "importtime", "-m", "cardsim", *words)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == 0 and "tournament" in ran.stdout and "typer" in imported
    assert not imported & {"numba", "pandas", "numpy", "matplotlib"}


def complaints(ran):
    return [line for line in ran.stderr.splitlines() if not line.startswith("Compiling ")]


def test_a_console_without_unicode():
    words = ["compare", "random(name='Zoë ♠')", "greedy", "--games", 10]
    ran = python("-m", "cardsim", *words, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ran.returncode, complaints(ran)) == (0, [])
    assert r"Zo\xeb \u2660" in ran.stdout


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")
class TestTheTerminal:
    @pytest.mark.parametrize("words", [["--help"], ["rules", "uno", "--json"]])
    def test_a_closed_pipe_is_quiet(self, words):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            assert complaints(python("-m", "cardsim", *words, stdout=pipe)) == []

    @pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
    def test_output_to_a_full_disk_gets_one_line(self):
        with open("/dev/full", "wb") as full:
            ran = python("-m", "cardsim", "--version", stdout=full)
        assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)

    def test_ctrl_c_leaves_a_run_that_goes_on(self):
        words = ["compare", "greedy", "random", "--out", "out", "--workers", "1", "--games"]
        with subprocess.Popen(
            [sys.executable, "-m", "cardsim", *words, "1e11"],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:
            try:
                while process.poll() is None and not list(Path("out").glob("sums/*.npz")):
                    time.sleep(0.05)
                with pytest.raises(cardsim.CardsimError, match="Another run is writing"):
                    cardsim.compare("greedy", "random", out="out")
                process.send_signal(signal.SIGINT)
                error = process.communicate(timeout=120)[1]
            finally:
                process.kill()
        assert process.returncode == 130 and "Stopped" in error and "Traceback" not in error
        games = cardsim.load("out").games + 100
        assert cardsim.compare("greedy", "random", games=games, out="out").games == games
