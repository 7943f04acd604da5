"""A league gives a tournament's figures, plays only what is new, and loses nothing."""

import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim import AgentError, CardsimError
from cardsim.results.result import Result
from cardsim.runs.playing.job import Job, Task
from cardsim.runs.storing import folder
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.tally import Tally
from tests.running import assert_same, contents, scratch  # noqa: F401

DATA = Path(__file__).parent.parent / "data"
FIELD = ["greedy", "heuristic", "random", "save-the-eight"]
SPENDS = """
@cardsim.agent
def mine(view):
    return max(view.playable, key=lambda card: (card.is_wild, card.points))
"""
SAVES = SPENDS.replace("(card.is_wild", "(not card.is_wild")
BREAKS_LATE = SAVES.replace("    return", "    assert view.turn < 90\n    return")
READS = """
WILDS = open("wilds.txt").read() == "spend"

@cardsim.agent
def reader(view):
    return max(view.playable, key=lambda card: card.is_wild == WILDS)
"""


@pytest.fixture(autouse=True)
def short_checks(monkeypatch):
    monkeypatch.setattr("cardsim.runs.storing.audit.SECONDS", 0)


def start(*agents, **options):
    return cardsim.league("league", *agents, **{"games": 200, "seed": 3} | options)


def counts(result):
    return result.pairings_played, result.pairings_kept


def test_with_two_players_it_has_the_figures_of_a_tournament_in_any_order():
    start("save-the-eight", "random", games=6000, game="last-card")
    assert counts(cardsim.league("league", "greedy")) == (2, 1)
    grown = cardsim.league("league", "heuristic")
    assert counts(grown) == (3, 3)
    fresh = cardsim.tournament(FIELD, games=6000, seed=3, game="last-card")
    for name in ("head_to_head", "pairs", "ratings", "lengths", "distributions", "drinks_by_cause"):
        pd.testing.assert_frame_equal(getattr(grown, name), getattr(fresh, name), check_exact=True)
    assert (grown.games, grown.notable) == (fresh.games, fresh.notable)
    assert fresh.to_dict().keys() < grown.to_dict().keys()
    for name, rows in (
        ("standings", slice(None)),
        ("seats", slice(None)),
        ("running", slice(-8, None)),
    ):
        own, theirs = (getattr(result, name)[rows] for result in (grown, fresh))
        exact = ["played", "win_rate", "mean_points", "mean_drinks"]
        pd.testing.assert_frame_equal(own[exact], theirs[exact], check_exact=True)
        # A standard deviation from 128 folds has a relative error of 1 / sqrt(2 * 127).
        widths = (own["high"] - own["low"]) / (theirs["high"] - theirs["low"])
        assert np.allclose(widths, 1.01, atol=4 / np.sqrt(254))


def test_with_more_players_each_sits_against_a_table_of_the_other_both_ways():
    league = start("greedy", "heuristic", "random", players=3, games=300)
    record = league._record
    direct = Tally.empty(record.layout)
    for piece in Job(record.layout, record.agents, False).play(Task(0, 100)).pieces:
        direct.extend(piece.tally, piece.positions)
    assert np.array_equal(direct.folds, record.tally.folds)
    at_once = Result(CellRecord(record.plan, record.layout, direct))
    pd.testing.assert_frame_equal(league.standings, at_once.standings)  # Each fold is one deal.
    one, other = (
        cardsim.compare(a, b, players=3, games=300, seed=3).pairs.iloc[0]
        for a, b in (("greedy", "random"), ("random", "greedy"))
    )
    pair = league.pairs.set_index(["agent", "rival"]).loc["greedy", "random"]
    assert (pair.wins, pair.losses) == (one.wins + other.losses, one.losses + other.wins)


def test_a_new_version_is_set_against_the_old_and_both_can_be_read_later(write):
    start(write("mine.py", SPENDS), "random", "greedy", games=1000)
    write("mine.py", SAVES)
    added = cardsim.league("league", "heuristic")
    assert counts(added) == (3, 3) and added.history.empty  # It was not named, so it is as it was.
    updated = cardsim.league("league")
    assert counts(updated) == (3, 3)
    (row,) = updated.history.to_dict("records")
    rates = [each.standings.set_index("agent").win_rate["mine"] for each in (added, updated)]
    assert [row["before"], row["after"]] == rates
    assert (row["version"], row["rivals"], row["verdict"]) == (2, 3, "better")
    assert 0 < row["difference_low"] < rates[1] - rates[0] < row["difference_high"]
    assert "Version 2 of mine is better than the one before" in updated.conclusion
    assert_same(cardsim.load("league"), updated)
    assert cardsim.load("league").to_dict() == updated.to_dict()
    again = cardsim.league("league", "mine")
    assert counts(again) == (0, 6) and "Version" not in again.conclusion
    assert again.history.equals(updated.history)
    assert len(list(Path("league/pairings").iterdir())) == 6
    with pytest.raises(CardsimError, match="Load the league again"):
        added.replay(2)


def test_agents_in_one_file_are_still_the_same_rivals_to_one_another(write):
    other = SPENDS.replace("mine", "other")
    start("both.py:mine", write("both.py", SPENDS + other) + ":other")
    write("both.py", SAVES + other)
    history = cardsim.league("league").history.set_index("agent")
    assert history.rivals.to_dict() == {"mine": 1, "other": 0}


def test_a_changed_data_file_is_a_new_version_from_any_folder(write, monkeypatch):
    Path("wilds.txt").write_text("spend")
    start(write("reader.py", READS), write("mine.py", SPENDS), "random")
    Path("wilds.txt").write_text("save")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert counts(cardsim.league("../league", "greedy")) == (3, 3)
    updated = cardsim.league("../league")
    assert counts(updated) == (3, 3) and list(updated.history.agent) == ["reader"]
    assert cardsim.load("../league").replay(5).is_over


def test_a_member_with_weights_is_found_again_and_updated(monkeypatch):
    trained = Path(cardsim.__file__).parent / "agents/builtin/network/trained"
    shutil.copy(trained / "crazy-eights.json", "net.json")
    start("net.json", "random")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert counts(cardsim.league("../league")) == (0, 1)
    assert counts(cardsim.league("../league", "greedy")) == (2, 1)
    assert cardsim.load("../league").replay(0).is_over


@pytest.mark.parametrize("code", ["def broken(:", SPENDS.replace("max(", "1 / max("), BREAKS_LATE])
def test_a_broken_version_loses_nothing(write, code, monkeypatch):
    monkeypatch.setattr("cardsim.leagues.pairings._SAMPLE_GAMES", 2)
    before = start(write("mine.py", SPENDS), "random", "greedy", games=600)
    write("mine.py", code)
    with pytest.raises(AgentError, match="The league is as it was"):
        cardsim.league("league")
    assert_same(cardsim.load("league"), before)
    assert cardsim.load("league").replay(0).transcript() == before.replay(0).transcript()
    assert counts(cardsim.league("league", drop="mine")) == (0, 1)


def test_a_crash_at_any_write_loses_nothing_and_the_same_call_goes_on(monkeypatch):
    wanted = cardsim.league("whole", FIELD, games=400, seed=3)
    before, write_whole = start(FIELD[:3]), folder.write_whole
    for allowed in range(7):
        shutil.copytree("league", copy := f"copy-{allowed}")
        left = iter(range(allowed))

        def write(path, data, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            write_whole(path, data)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(folder, "write_whole", write)
            cardsim.league(copy, FIELD[3], games=400)
        assert_same(cardsim.load(copy), before)
        assert_same(cardsim.league(copy, FIELD[3], games=400), wanted)


def test_a_new_league_that_was_stopped_remembers_its_field_and_seed(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            folder.RunFolder, "checkpoint", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
        )
        cardsim.league("league", FIELD, games=200)
    with pytest.raises(CardsimError, match="Run `cardsim league` on it"):
        cardsim.load("league")
    result = cardsim.league("league")
    assert_same(result, cardsim.league("whole", FIELD, games=200, seed=result.seed))


def test_games_replay_with_the_numbers_of_a_tournament():
    start(FIELD)
    league, fresh = cardsim.load("league"), cardsim.tournament(FIELD, games=200, seed=3)
    for game in (0, 7, league.notable["longest"], league.games - 1):
        assert league.replay(game).transcript() == fresh.replay(game).transcript()
    columns = ["game", "agent", "hand", "choice"]
    assert league.decisions([3, 16])[columns].equals(fresh.decisions([3, 16])[columns])


def test_an_executor_gives_the_same_league():
    with ThreadPoolExecutor(2) as pool:
        assert_same(start(FIELD, executor=pool), cardsim.league("here", FIELD, games=200, seed=3))


def test_an_agent_from_no_file_must_be_given_only_when_it_has_games_to_play():
    def first(view):
        return view.legal_moves[0]

    start(first, "random")
    assert counts(cardsim.league("league")) == (0, 1)
    with pytest.raises(CardsimError, match="first came from no file"):
        cardsim.league("league", "greedy")
    assert counts(cardsim.league("league", "greedy", first)) == (2, 1)


def test_a_namesake_from_another_file_stands_beside_it_and_a_moved_file_does_not(write):
    start(write("one.py", SPENDS), "random")
    both = cardsim.league("league", write("two.py", SAVES))
    assert set(both.standings.agent) == {"mine", "mine #2", "random"}
    Path("two.py").rename("three.py")
    moved = cardsim.league("league", "three.py")
    assert counts(moved) == (0, 3) and "three.py" in moved.command


def test_weak_members_and_copies_leave_the_result_against_the_mixture_alone():
    shares = start("heuristic", "greedy", games=1000).equilibrium.set_index("agent").share
    wider = cardsim.league("league", "random", "heuristic(name='twin')").equilibrium
    wider = wider.set_index("agent")
    assert np.allclose(wider.share[shares.index], shares)
    assert wider.weight.round(4).to_dict() == {
        "heuristic": 0.5,
        "twin": 0.5,
        "greedy": 0,
        "random": 0,
    }


def test_the_command_line(cli):
    made = cli(
        "league", "l", *FIELD, "--games", 100, "--game", "uno", "--rank-by", "points", "--json"
    )
    shown = json.loads(cli("league", "l", "--json").out)
    assert (shown["pairings_played"], shown["pairings_kept"]) == (0, 6)
    assert (shown["game"], shown["rank_by"]) == ("uno", "points")
    again = cli(*shlex.split(shown["command"])[1:], "--json")
    assert (
        shown["standings"]
        == json.loads(made.out)["standings"]
        == json.loads(again.out)["standings"]
    )
    assert "Pairings played: 0. Kept: 3." in cli("league", "l", "--drop", "random").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("league league --seed 4", "seed was 3 and is now 4"),
        ("league league --players 3", "players was 2 and is now 3"),
        ("league league --rule hand_size=3", "hand_size was"),
        ("league league --games 100", "can't have fewer"),
        ("league league --drop gredy", "Did you mean 'greedy'"),
        ("league league --drop greedy", "would have 1"),
        ("league new", "There is no league in new"),
        ("league greedy random heuristic", "Give the league's folder first"),
        ("league run heuristic", "no league"),
        ("tournament greedy random --out league", "a league"),
        ("tournament greedy heuristic --out run", "heuristic was added, and random was removed"),
        ("tournament random greedy --out run", "in the order greedy and random"),
    ],
)
def test_refusals_change_nothing(cli, words, message):
    start("greedy", "random")
    cardsim.tournament("greedy", "random", games=10, out="run")
    before = contents(Path())
    ran = cli(*words.split())
    assert ran.status == 2 and message in ran.err
    assert contents(Path()) == before and {p.name for p in Path().iterdir()} == {"league", "run"}


def test_a_damaged_pairing_is_named_and_can_be_played_again():
    before = start(FIELD)
    part = next(Path("league/pairings").iterdir())
    (part / "sums/cell-0000.npz").write_bytes(b"junk")
    with pytest.raises(CardsimError, match=f"{part.name} is damaged.*delete it"):
        cardsim.load("league")
    shutil.rmtree(part)
    mended = cardsim.league("league")
    assert counts(mended) == (1, 5)
    assert_same(mended, before)


def test_a_stored_league_of_format_1_opens_and_grows():
    shutil.copytree(DATA / "league-1", "old")
    stored = cardsim.load("old/league")
    expected = pd.read_csv("old/league/standings.csv").drop(columns="verdict")
    pd.testing.assert_frame_equal(stored.standings[list(expected)], expected, check_dtype=False)
    assert list(stored.history.agent) == ["mine"] and stored.replay(0).is_over
    assert counts(cardsim.league("old/league", "save-the-eight")) == (3, 3)


def test_an_agent_that_draws_changes_with_the_data_that_it_loads(write):
    Path("wilds.txt").write_text("spend")
    unsteady = "import random" + READS.replace("== WILDS)", "== WILDS and random.random())")
    start(write("reader.py", unsteady), "random")
    assert counts(cardsim.league("league")) == (0, 1)
    Path("wilds.txt").write_text("save")
    assert counts(cardsim.league("league")) == (1, 0)


def test_a_member_from_a_folder_is_updated_by_naming_its_file(write):
    write("class/a.py", SPENDS), write("class/b.py", SPENDS)
    start("class")
    updated = cardsim.league("league", write("class/a.py", SAVES))
    assert set(updated.standings.agent) == {"a", "b"} and list(updated.history.agent) == ["a"]
