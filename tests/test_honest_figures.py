"""Figures that once misled, each with its right value."""

from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError
from cardsim.agents.tips.tip import Tip, read_condition
from cardsim.rules.loading import PRESETS, _preset
from cardsim.support import memory
from tests.running import python, scratch  # noqa: F401


def false_alarms(tables):
    return np.mean([(table["verdict"] != "undecided").any() for table in tables])


def test_verdicts_allow_for_their_number():
    field, runs = [f"random(name='r{n}')" for n in range(10)], 100
    results = [cardsim.tournament(field, players=4, games=2000, seed=s) for s in range(runs)]
    allowed = 0.05 + 3 * np.sqrt(0.05 * 0.95 / runs)
    for table in ("standings", "pairs"):
        assert false_alarms(getattr(result, table) for result in results) < allowed


def test_a_studys_verdicts_allow_for_its_cells():
    study = {
        "agents": ["greedy", "save-the-eight"],
        "mode": "compare",
        "sweep": {"seed": list(range(150))},
    }
    result = cardsim.run(study, games=200)
    alone = sum((cell.standings["verdict"] != "undecided").sum() for cell in result.cells)
    assert (result.standings["verdict"] != "undecided").sum() < alone / 2


def test_estimates_do_arithmetic_as_on_paper():
    result = cardsim.compare("heuristic", "random", game="uno-official", games=500, seed=1)
    rows = result.counts()

    def estimate(statistic):
        return result.estimate(statistic, by=None, rows=rows.astype({"points_left": "int32"}))

    power = (rows["points_left"].astype(float) ** 4).mean()
    for statistic in ("points_left**4", lambda rows: rows.points_left**4):
        assert estimate(statistic)["value"][0] == pytest.approx(power)
    both = (rows["wilds_dealt"] > 0).mean() + (rows["longest_suit_dealt"] > 2).mean()
    found = estimate("(wilds_dealt>0)+(longest_suit_dealt>2)")
    assert (found["value"][0], found["count"][0]) == (pytest.approx(both), 1000)
    assert estimate("won - (seat == 0)")["value"][0] == pytest.approx(rows["won"].mean() - 0.5)
    assert estimate("won & seat == 0")["value"][0] == (rows["won"] & (rows["seat"] == 0)).mean()


def test_a_review_whose_reference_runs_to_the_cap_is_refused():
    rules = {"voluntary_draw": True, "max_turns": 60}
    with pytest.raises(CardsimError, match=r"games of learned are capped.*Raise max_turns"):
        cardsim.review("save-the-eight", rules=rules, games=1000, seed=1)


def test_games_without_a_winner_are_not_a_studys_largest_change():
    sweep = {"rules": [{}, {"refill": "never"}, {"draw_limit": 1}]}
    study = {"agents": ["heuristic"], "panel": ["random"], "sweep": sweep, "seed": 1}
    said = cardsim.run(study, games=20_000).conclusion
    assert "largest fall is for heuristic with draw_limit=1" in said
    assert "in the games that had a winner" in said and "With refill=never" in said


@pytest.mark.parametrize("step", [1, 2])
def test_seeding_every_episode_gives_every_seat(step):
    env = pytest.importorskip("cardsim.envs").GymEnv()
    seats = [env.reset(seed=step * seed)[1]["seat"] for seed in range(1000)]
    assert abs(np.mean(seats) - 0.5) < 4 * 0.5 / np.sqrt(1000)


@pytest.mark.parametrize(("owed", "is_possible"), [(2, True), (3, False), (14, True), (16, False)])
def test_advice_takes_only_a_debt_that_the_cards_can_make(owed, is_possible, cli):
    position = "--hand", "red+2 blue-3", "--top", "blue+2", "--rivals", 3, "--simulations", 10
    ran = cli("advise", "--game", "uno", "--rule", "stacking=yes", *position, "--owed", owed)
    assert (ran.status == 0) == is_possible
    assert is_possible or "--owed can be 2, 4, 6, ... or 14" in ran.err


def test_the_command_line_speaks_of_flags(cli):
    ran = cli("advise", "--game", "uno-official", "--hand", "red-2 blue-3", "--top", "+4",
              "--suit", "red", "--rivals", 3, "--owed", 4)  # fmt: skip
    assert "Add --suit-before" in ran.err
    assert "--until-decided" in cli("compare", "greedy", "random", "--margin", 0.1).err


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"deck": {"7": {"gives": 1}}}, "drinks = yes"),
        ({"stacking": True}, "makes the next player draw"),
        ({"call_penalty": 4}, "forget_call"),
    ],
)
def test_a_setting_that_can_never_act_is_told_of(change, need, caplog):
    _preset.cache_clear()
    assert all(map(cardsim.load_rules, PRESETS)) and not caplog.text
    cardsim.load_rules("last-card", forget_call=0.5, **change)
    assert not caplog.text
    cardsim.load_rules("crazy-eights", **change)
    assert "can never act" in caplog.text and need in caplog.text


@pytest.mark.parametrize(
    ("when", "can_apply"),
    [
        ("next_cards <= 2 and next_cards >= 5", False),
        ("own_cards < next_cards and next_cards < own_cards", False),
        ("own_cards < next_cards and next_cards < 1", False),
        ("3 <= owed <= 3 and owed != 3", False),
        ("2 <= own_cards <= 4", True),
        ("100 < owed < own_cards < next_cards < stock_cards", True),
    ],
)
def test_so_is_a_tip_whose_condition_never_holds(when, can_apply, caplog):
    assert Tip("most", "wild", read_condition(when)).can_apply == can_apply
    Path("a.toml").write_text(f'tips = [{{ most = "wild", when = "{when}" }}]')
    cardsim.load_agent("a.toml")
    assert ("tip 1 can never act" in caplog.text) != can_apply


@pytest.mark.parametrize(
    ("tip", "game", "acts"),
    [
        ('{ most = "draws" }', "crazy-eights", False),
        ('{ most = "draws" }', "uno", True),
        ('{ most = "declines" }', "crazy-eights", False),
        ('{ most = "points", decision = "name_suit" }', "crazy-eights", False),
        ('{ most = "suit_kept", decision = "name_suit" }', "crazy-eights", True),
        ('{ most = "wild" }', "crazy-eights", False),
    ],
)
def test_a_run_tells_of_a_tip_that_has_nothing_to_decide_at_its_table(tip, game, acts, caplog):
    Path("a.toml").write_text(f'tips = [{{ least = "wild" }}, {tip}]')
    cardsim.compare("a.toml", "random", game=game, games=10, seed=1)
    assert "tip 1" not in caplog.text and ("a.toml: tip 2 never acted" in caplog.text) != acts


def test_a_rule_is_set_against_the_baseline_at_the_same_size_of_table():
    def study(players):
        axes = {"rules": [{}, {"draw_limit": 3, "play_drawn": "never"}], "players": players}
        table = {"mode": "compare", "agents": ["heuristic", "random"], "game": "uno", "sweep": axes}
        return cardsim.run(table, games=400, seed=1)

    both, four = study([2, 4]), study([4])
    change = four.differences.query("measure == 'win_rate'")["difference"].item()
    last_row = [line for line in str(both).splitlines() if line.startswith("draw_limit")][-1]
    assert f"{change:+.2%}" in last_row and abs(change) < 0.1
    assert both.conclusion.startswith("Against the baseline (the usual rules) at the same size")
    assert not both.warnings


def test_rows_can_be_grouped_by_an_expression():
    result = cardsim.compare("heuristic", "random", games=200, seed=1)
    rows, found = result.counts(), result.estimate("won", by="wilds_dealt > 0")
    assert found["value"].tolist() == rows.groupby(rows.wilds_dealt > 0).won.mean().tolist()
    assert found["wilds_dealt > 0"].tolist() == [False, True]


def test_equal_agents_stop_within_the_margin():
    result = cardsim.compare("heuristic", "heuristic", until_decided=True, seed=1)
    assert result.to_dict()["stopped"] == "margin" and result.games < 10_000
    assert result.high - 0.5 < 0.005


def test_a_drinking_games_result_says_who_drinks_least_and_by_how_much():
    options = {"game": "last-card", "games": 4000, "seed": 1}
    result = cardsim.compare("heuristic", "random", **options)
    least = result.standings.nsmallest(1, "mean_drinks")["agent"].item()
    assert f"{least} has the fewest drinks" in result.conclusion
    ranked = cardsim.compare("heuristic", "random", rank_by="drinks", **options)
    edge = ranked.standings.set_index("agent")["edge"]["heuristic"]
    assert f") by {abs(edge):.2f} (95% interval" in ranked.conclusion


def test_a_suit_may_have_a_comma_in_its_name():
    rules = cardsim.load_rules(suits=["red, dark", "red; very pale indeed", "blue", "green"])
    review = cardsim.review("random", against="greedy", game=rules, games=300, seed=1, out="out")
    assert len(review.mistakes) and str(cardsim.load("out")) == str(review)
    hand = review.mistakes["view"][0].hand
    assert cardsim.Game.from_position([hand, "blue-8"], "green-8", game=rules, suit="blue")


def test_the_decisions_of_a_long_game_share_one_history():
    stubborn = cardsim.agent(lambda view: view.legal_moves[-1], name="stubborn")
    rules = {"voluntary_draw": True, "max_turns": 3000}
    result = cardsim.simulate(stubborn, stubborn, rules=rules, games=1, seed=1)
    views = result.decisions(0).query("seat == 0")["view"]
    assert len(views) > 40 and len({id(view._memory.history.events) for view in views}) == 1
    assert len(views.iloc[0].history) < len(views.iloc[-1].history)


def test_the_memory_guard_heeds_the_limits_of_the_process(monkeypatch, tmp_path):
    code = (
        "import psutil, resource; from cardsim.support.memory import usable_bytes;"
        "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**8,) * 2);"
        "print(usable_bytes())"
    )
    assert int(python("-c", code).stdout) <= 10**8
    (limit := tmp_path / "memory.max").write_text("1000\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [limit])
    assert memory.usable_bytes() < 1000


def test_numbas_choice_of_locators_does_not_move_our_cache(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "InTreeCacheLocator")
    code = (
        "from cardsim.engine import loop; from cardsim.engine.native.cache import cache_folder;"
        "print(loop.play_through._cache.cache_path == str(cache_folder()))"
    )
    assert python("-c", code).stdout == "True\n"


def test_a_guide_that_was_killed_between_its_files_runs_again(monkeypatch):
    options = {"tips": 1, "games": 100, "seed": 1, "out": "guide"}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("cardsim.Guide._page", lambda *_: 1 / 0)
        cardsim.guide(**options)
    cardsim.guide(**options)
    with pytest.raises(CardsimError, match="holds something else"):
        cardsim.guide(**options)
