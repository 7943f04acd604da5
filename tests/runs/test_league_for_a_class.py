"""A league goes on when hand-ins are broken, move, or come in new folders."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cardsim
from tests.running import assert_same, contents, scratch  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_resamples")

FIRST = "@cardsim.agent\ndef bot(view):\n    return view.playable[0]\n"
LAST = FIRST.replace("[0]", "[-1]")
READS = "N = int(open(__file__[:-6] + 'n.txt').read())\n" + FIRST.replace("[0]", "[N]")
BROKEN = {
    "syntax": "def bot(:",
    "raises": FIRST.replace("[0]", "[99]"),
    "raises late": FIRST.replace("[0]", "[99 * (view.turn > 60)]"),
}


@pytest.fixture(autouse=True)
def short_checks(monkeypatch):
    monkeypatch.setattr("cardsim.runs.storing.audit.SECONDS", 0)


@pytest.fixture
def league():
    """On threads, which spares starting the processes that watch agents."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda *agents, folder="club", **options: cardsim.league(
            folder, *agents, **{"games": 400, "seed": 1, "executor": pool} | options
        )


@pytest.fixture
def unguarded(monkeypatch):
    monkeypatch.setattr("cardsim.agents.user.processes.Processes.run", lambda *_: None)


def hand_in(write, day, **students):
    for student, code in students.items():
        write(f"{day}/{student}/bot.py", code)
    return day


def members(result):
    return sorted(result.standings["agent"])


@pytest.mark.parametrize("code", BROKEN.values(), ids=BROKEN)
def test_a_broken_hand_in_stops_nobody(code, write, league, unguarded, monkeypatch):
    monkeypatch.setattr("cardsim.leagues.pairings._SAMPLE_GAMES", 2)
    first = league(hand_in(write, "day1", ann=FIRST, bob=LAST, cy=code), on_error="disqualify")
    assert (members(first), list(first.disqualified)) == (["ann", "bob"], ["cy"])
    second = league(hand_in(write, "day2", ann=code, bob=LAST, cy=FIRST), replace=True)
    assert (members(second), list(second.disqualified)) == (["ann", "bob", "cy"], ["ann"])
    assert (second.pairings_played, len(second.history)) == (2, 0)
    assert "Disqualified ann (its last good version stays)" in str(second)
    assert_same(second, league(hand_in(write, "x", ann=FIRST, bob=LAST, cy=FIRST), folder="new"))
    assert league().disqualified == cardsim.load("club").disqualified == second.disqualified
    assert len(list(Path("club/pairings").iterdir())) == 3
    third = league(hand_in(write, "day3", ann=LAST), replace=True)
    assert (third.disqualified, list(third.history["agent"])) == ({}, ["ann"])
    assert not Path("club/disqualified.csv").exists()


def test_one_that_hangs_or_crashes_does_not_either_and_the_league_remembers_how(write, cli):
    hangs = FIRST.replace("return", "while True: pass\n    return")
    hand_in(write, "day1", ann=FIRST, bob=LAST)
    flags = "--on-error", "disqualify", "--move-timeout", 0.5, "--title", "Class 4b"
    assert cli("league", "club", "day1", "--games", 10, *flags).out.startswith("Class 4b\n")
    hand_in(write, "day1", ann=hangs, bob="import os; os._exit(1)")
    shown = json.loads(cli("league", "club", "--json").out)
    reasons = {row["agent"]: row["reason"] for row in shown["disqualified"]}
    assert "timed out after 0.5" in reasons["ann"] and "crashed" in reasons["bob"]
    assert (shown["title"], shown["pairings_kept"]) == ("Class 4b", 1)
    hand_in(write, "day1", ann=FIRST, bob=BROKEN["raises"])
    assert cli("league", "club", "--on-error", "stop", "--move-timeout", 0).status == 1


def test_a_version_whose_data_broke_gives_way_to_the_last_good_one(write, league, unguarded):
    hand_in(write, "day1", ann=READS, bob=LAST, cy=FIRST)
    Path("day1/ann/n.txt").write_text("0")
    before = league("day1", on_error="disqualify")
    for text in ("99", "none"):
        Path("day1/ann/n.txt").write_text(text)
        assert_same(after := league(), before)
        assert list(after.disqualified) == ["ann"]
    grown = league("random")
    assert members(grown) == ["ann", "bob", "cy", "random"] and "ann" in grown.disqualified
    assert league(drop="ann").disqualified == {}


def test_of_two_namesakes_the_one_that_failed_is_blamed(write, league, unguarded, monkeypatch):
    monkeypatch.setattr("cardsim.leagues.pairings._SAMPLE_GAMES", 2)
    agents = write("a.py", FIRST), write("b.py", BROKEN["raises late"]), "random"
    assert list(league(agents, on_error="disqualify").disqualified) == ["bot #2"]


def test_replace_makes_versions_of_what_has_changed_and_of_nothing_else(write, league):
    hand_in(write, "day1", ann=READS, bob=FIRST, cy=READS)
    for student in ("ann", "cy"):
        Path(f"day1/{student}/n.txt").write_text("0")
    league("day1")
    shutil.copytree("day1", "day2/x")
    Path("day2/x/cy/n.txt").write_text("-1")
    Path("day2/x/bob/bot.py").write_bytes(
        Path("day1/bob/bot.py").read_bytes().replace(b"\n", b"\r\n")
    )
    second = league("day2/x", replace=True)
    assert (members(second), list(second.history["agent"])) == (["ann", "bob", "cy"], ["cy"])
    shutil.rmtree("day1")
    hand_in(write, "day2/x", bob=LAST)
    assert list(league().history["agent"]) == ["cy", "bob"]
    assert "ann #2" in members(league(hand_in(write, "day3", ann=LAST)))


@pytest.mark.parametrize("day", ["day1", "day2"])
def test_a_second_file_never_enters_the_first_one_twice(day, write, league):
    league(hand_in(write, "day1", ann=FIRST, bob=LAST))
    write(f"{hand_in(write, day, ann=FIRST, bob=LAST)}/ann/another.py", LAST)
    both = league(day, replace=day == "day2")
    assert (members(both), len(both.history)) == (["ann", "bob"], 0)
    assert "several agents" in both.not_entered[f"{day}/ann"] and league().not_entered
    Path(day, "ann/another.py").unlink()
    mended = league(day, replace=day == "day2")
    assert (mended.pairings_played, mended.not_entered) == (0, {})


@pytest.mark.parametrize("code", [FIRST, READS.replace("__file__[:-6] + ", "")])
def test_another_file_is_never_taken_for_a_members(code, write, league, monkeypatch, tmp_path):
    write("mine/bot.py", code), write("other/bot.py", LAST)
    Path("mine/n.txt").write_text("0"), Path("other/n.txt").write_text("-1")
    monkeypatch.chdir("mine")
    before = league("bot.py", "random", folder="../club")
    monkeypatch.chdir("../other")
    (tmp_path / "mine").rename(tmp_path / "renamed")
    assert_same(league(folder="../club"), before)


def test_the_sample_grows_with_the_games(write, league):
    league(write("bot.py", FIRST), "random", games=10)
    record = league(games=600)._record
    samples = Path("club/samples").glob("*/sums/*.npz")
    assert record.games == 600
    assert [len(np.load(sample)["fingerprints"]) for sample in samples] == [600, 600]


def test_more_games_that_need_no_more_deals(league):
    before = league("greedy", "random", players=3, games=200)
    assert_same(league(games=201), before)
    assert_same(league(games=300), league("greedy", "random", players=3, games=300, folder="new"))


def test_leagues_on_two_threads_leave_the_working_folder_alone(write, monkeypatch, tmp_path):
    for name in "ab":
        write(f"{name}/bot.py", FIRST)
        monkeypatch.chdir(name)
        cardsim.league("club", "bot.py", "random", games=10, seed=1)
        monkeypatch.chdir(tmp_path)

    def extend(name):
        return [cardsim.league(f"{name}/club", games=n).games for n in (200, 400, 600)]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(extend, "ab")) == [[200, 400, 600]] * 2
    assert Path.cwd() == tmp_path


def test_a_call_with_nothing_to_play_reads_no_pairing(league, monkeypatch):
    before = league("greedy", "random", "heuristic")
    shutil.copytree("club", "copy", copy_function=shutil.copy)
    assert_same(cardsim.load("copy"), before)
    monkeypatch.setattr("cardsim.leagues.pairings.pairing", None)
    assert_same(league(), before)
    assert_same(cardsim.load("club"), before)


def test_equal_members_share_the_better_rank(league):
    standings = league("random", "heuristic", "heuristic(name='twin')").standings
    assert list(standings["rank"]) == [1, 1, 3]
