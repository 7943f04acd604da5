"""Studies: their sweeps, panels, baselines and errors."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim import CardsimError
from tests.running import AGENT_FILE, assert_same, scratch  # noqa: F401

PAIR = 'agents = ["heuristic", "random"]\n'


def run(text, **options):
    Path("study.toml").write_text(text)
    return cardsim.run("study.toml", **{"games": 60, "seed": 1} | options)


def places(result):
    return [cell["place"] for cell in result.to_dict()["cells"]]


def test_a_cell_is_the_plain_run_with_its_settings():
    study = run(
        f"{PAIR}game = 'uno'\nrules.stacking = true\n[sweep]\nhand_size = [3, 4]\nplayers = [2, 3]"
    )
    assert places(study) == [{"hand_size": h, "players": p} for h in (3, 4) for p in (2, 3)]
    plain = cardsim.tournament(
        "heuristic",
        "random",
        game="uno",
        rules={"stacking": True, "hand_size": 4},
        players=3,
        games=60,
        seed=1,
    )
    pd.testing.assert_frame_equal(study.cell(hand_size=4, players=3).standings, plain.standings)
    assert list(study.standings)[:4] == ["cell", "hand_size", "players", "agent"]
    with pytest.raises(CardsimError, match="2 cells are at"):
        study.cell(players=3)


@pytest.mark.parametrize(
    ("sweep", "values", "read"),
    [
        ("game = ['uno', 'drinky']", ["uno", "last-card"], lambda cell: cell.rules.name),
        ("seed = [7, 8]", [7, 8], lambda cell: cell.seed),
        ("rules.Hand-Size = [3, '4']", [3, 4], lambda cell: cell.rules.hand_size),
        ("draw_limit = [1, none]", [1, "none"], lambda cell: cell.rules.draw_limit or "none"),
        ("drinks = [no, YES]", [False, True], lambda cell: cell.rules.drinks),
        ("target = [none, 50]", ["none", 50], lambda cell: cell.rules.target or "none"),
        (
            "rules = [{}, {stacking = true, draw_limit = 1}]",
            ["as they are", "stacking=yes, draw_limit=1"],
            lambda cell: "stacking=yes, draw_limit=1" if cell.rules.stacking else "as they are",
        ),
        (
            "deck = [{8 = {points = 20}}, {8 = {points = 30}}]",
            ["{8={points=20}}", "{8={points=30}}"],
            lambda cell: f"{{8={{points={cell.rules.deck[7].points}}}}}",
        ),
        (
            "heuristic.hold_wilds = [0, 2.5]",
            [0, 2.5],
            lambda cell: cell._record.agents[0].parameters["hold_wilds"],
        ),
        (
            "agents = [['greedy', 'random'], ['heuristic', 'random']]",
            ["greedy, random", "heuristic, random"],
            lambda cell: ", ".join(sorted(cell.standings["agent"])),
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_each_kind_of_axis(sweep, values, read):
    study = run(f"{PAIR}[sweep]\n{sweep}", seed=None, out="out")
    assert [value for place in places(study) for value in place.values()] == values
    assert [read(cell) for cell in study.cells] == values
    assert set(study.differences["cell"]) == {1}
    assert str(cardsim.load("out")) == str(study)


def test_a_swept_number_of_games_is_not_overridden():
    text = f"{PAIR}sweep.games = [10, 30]"
    assert [cell.games for cell in run(text, games=None).cells] == [10, 30]
    with pytest.raises(CardsimError, match="games is swept"):
        run(text)


def test_changes_to_the_deck_add_up():
    study = run(f"{PAIR}rules.deck.Q.skip = true\nsweep.deck = [{{}}, {{A = {{reverse = true}}}}]")
    faces = {face.face: face for face in study.cells[1].rules.deck}
    assert faces["Q"].skip and faces["A"].reverse


def test_a_study_in_python_takes_ranges_arrays_and_functions():
    def first(view):
        return view.legal_moves[0]

    sweep = {"hand_size": np.arange(3, 5), "agents": [[first, "random"]]}
    study = cardsim.run({"players": range(2, 4), "sweep": sweep}, games=6, out="out")
    assert places(study)[-1] == {"players": 3, "hand_size": 4, "agents": "first, random"}
    assert_same(cardsim.load("out"), study)
    with pytest.raises(CardsimError, match="limit of 1,000"):
        cardsim.run({"sweep": {"seed": range(10**30)}})


def test_simulate_repeats_its_agents_round_the_table():
    study = run(f"{PAIR}mode = 'simulate'\nplayers = [2, 5]")
    assert list(study.cell(players=5).seats["agent"]) == ["heuristic", "random"] * 2 + ["heuristic"]


def test_a_panel_costs_games_in_proportion_to_the_entrants():
    agents = [f"heuristic(hold_wilds={n})" for n in range(5)]
    result = cardsim.run({"agents": agents, "panel": ["random", "greedy"]}, games=40, seed=1).cells[
        0
    ]
    assert result.games == 5 * 2 * 40
    assert set(result.standings["agent"]) == set(agents)
    assert list(result.head_to_head) == ["random", "greedy"]
    alone = cardsim.compare(agents[3], "greedy", games=40, seed=1)
    assert result.head_to_head.loc[agents[3], "greedy"] == alone.pairs["share"][0]


@pytest.mark.parametrize(
    ("sweep", "baseline", "index"),
    [
        ("players = [2, 3]\nstacking = [false, true]", "", 0),
        ("players = [2, 3]\nstacking = [false, true]", "players = 3", 2),
        ("players = [2, 3]\nstacking = [false, true]", "players = 3\nrules.Stacking = yes", 3),
        ("game = ['uno', 'drinky']", "game = 'drinky'", 1),
        ("game = ['uno', 'drinky']", "game = 'last-card'", 1),
        ("rules = [{stacking = true}, {}]", "rules = {}", 1),
        ("rules = [{}, {stacking = true}]", "rules = {stacking = true}", 1),
        ("heuristic.hold_wilds = [0.5, 2.0]", "heuristic.hold_wilds = 2", 1),
    ],
)
def test_the_baseline(sweep, baseline, index):
    study = run(f"{PAIR}[sweep]\n{sweep}\n[baseline]\n{baseline}", games=2)
    assert set(study.differences["cell"]) == set(range(len(study.cells))) - {index}


def test_differences_use_the_shared_deals():
    study = run(f"{PAIR}sweep.max_turns = [2000, 80]", games=4000)
    own = study.estimates.query("agent == 'heuristic' and measure == 'win_rate'")
    change = study.differences.query("agent == 'heuristic' and measure == 'win_rate'").iloc[0]
    assert change["difference"] == pytest.approx(own["value"].diff().iloc[1])
    assert change["high"] - change["low"] < 0.7 * (own["high"] - own["low"]).min()
    assert change["high"] < 0  # Only because games are capped, which is no change in play.
    assert "had a winner shows no clear change" in study.conclusion


def test_differences_follow_agents_by_name_and_then_by_place():
    lists = [["heuristic", "random"], ["random", "heuristic"], ["greedy", "random"]]
    study = cardsim.run({"sweep": {"agents": lists}}, games=200, seed=1)
    rates = study.standings.set_index(["cell", "agent"])["win_rate"]
    changes = study.differences.query("measure == 'win_rate'").set_index(["cell", "agent"])
    assert changes.loc[(1, "heuristic"), "difference"] == 0
    expected = rates[2, "greedy"] - rates[0, "heuristic"]
    assert changes.loc[(2, "greedy"), "difference"] == pytest.approx(expected)


def test_the_conclusion_allows_for_the_number_of_cells():
    study = cardsim.run({"agents": ["greedy", "random"], "sweep": {"seed": range(5)}}, games=2000)
    for cell in study.cells[1:]:  # Each differs by 2.2 standard errors: beyond 95%, but not far.
        noise = np.resize([1.0, -1.0], 128) + 2.2 / np.sqrt(127)
        cell._record.tally.folds = study.cells[0]._record.tally.folds.copy()
        cell._record.tally.folds[:, 0] += 3 * noise[:, None]
    assert (study.differences.query("measure == 'win_rate'")["low"] > 0).all()
    assert "clearly changes in none of the 4 other cells" in study.conclusion


def test_table_sizes_are_compared_by_the_lead_over_a_fair_share():
    conclusion = run(f"{PAIR}players = [2, 5]", games=2000).conclusion
    assert "fall" not in conclusion
    assert "largest lead over a fair share of wins is for heuristic with players=2" in conclusion


def test_words_inside_long_strings_are_left_alone():
    assert run(f'{PAIR}title = """Yes,\nNo\n"""\nper_game = No').to_dict()["title"] == "Yes,\nNo\n"


def test_a_rule_without_effect_is_pointed_out():
    study = run(f"{PAIR}sweep.stacking = [false, true]")
    assert study.warnings == ["No deal came out differently with stacking=yes."]
    assert (study.differences["low"] < study.differences["high"]).all()


def test_games_are_numbered_across_cells():
    study = run(f"{PAIR}players = [2, 3]", per_game=True)
    for cell in study.cells:
        row = cell.per_game.iloc[-1]
        game = study.replay(row["game"])
        assert (game.players, game.turns) == (cell.players, row["turns"])
    assert set(study.decisions([4, 5])["game"]) == {4, 5}


def test_paths_are_counted_from_the_studys_folder():
    Path("lab").mkdir()
    Path("lab/mine.py").write_text(AGENT_FILE)
    Path("lab/short.toml").write_text("preset = 'uno'\nhand_size = 2")
    text = "Game = 'short.toml'\r\nAGENTS = ['mine.py', 'Random']\r\nPer-Game = Yes\r\ngames = 1e1"
    Path("lab/study.toml").write_bytes(text.encode("utf-16"))
    assert cardsim.run("lab/study.toml", out="out").cells[0].rules.hand_size == 2
    assert cardsim.load("out").replay(9).is_over


def test_a_dry_run_lists_the_cells_and_writes_nothing(cli):
    Path("study.toml").write_text(f"{PAIR}players = [2, 3]\ngames = 1_000_000_000")
    table = cardsim.dry_run("study.toml")
    assert list(table["games_in_all"]) == [10**9, 10**9 + 2]
    assert (table["seconds"] > 1).all()
    ran = cli("run", "study.toml", "--dry-run", "--games", 6, "--out", "out")
    assert "2 cells, 12 games at most: an estimated 1 second." in ran.out
    assert not Path("out").exists()


MANY = list(range(1, 41))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "agents is missing. Add a list"),
        ("agnets = []", "Did you mean 'agents'"),
        ("agents = ['gredy', 'random']", "agents: Unknown agent 'gredy'. Did you mean 'greedy'"),
        ("agents = ['random']", "agents: tournament takes 2 to 200"),
        ("agents = [1, 2]", "agents: "),
        ("agents = ['random', 'random', 'random']\nmode = 'compare'", "add a panel"),
        (f"{PAIR}mode = 'league'", "mode should be 'simulate'"),
        (f"{PAIR}mode = 'simulate'\npanel = ['random']", "panel doesn't go with"),
        (f"{PAIR}panel = ['none.py']", "panel: Can't read"),
        (f"{PAIR}game = 'uni'", "game: Unknown game 'uni'. Did you mean 'uno'"),
        (f"{PAIR}games = 0", "games should be greater"),
        (f"{PAIR}rank_by = 'drinks'", "rank_by.*counts no drinks"),
        (f"{PAIR}rules.handsize = 3", "rules: .*Did you mean 'hand_size'"),
        (f"{PAIR}hand_size = 3", r"hand_size is a house rule.*\[rules\]"),
        (f"{PAIR}players = [2, 6]", "players: crazy-eights is for 2 to 5"),
        (f"{PAIR}players = [2]\nsweep.players = [3]", "sweep.players is given twice"),
        (f"{PAIR}sweep.handsize = [3]", "sweep: .*Did you mean 'hand_size'"),
        (f"{PAIR}sweep.hand_size = 3", "sweep.hand_size should be a list"),
        (f"{PAIR}sweep.hand_size = [3, 3]", "sweep.hand_size lists a value twice"),
        (f"{PAIR}sweep.hand_size = [3, '3']", "two values that mean the same"),
        (f"{PAIR}sweep.hand_size = [3, 30]", "sweep: .*Lower hand_size"),
        (f"{PAIR}sweep.rules = [1]", "sweep.rules should be a list of tables"),
        (f"{PAIR}sweep.heuristic.hold_wild = [1]", "heuristic.hold_wild: .*mean 'hold_wilds'"),
        (f"{PAIR}sweep.greedy.x = [1]", "sweep.greedy.x: Unknown agent 'greedy'"),
        (f"{PAIR}players = [2, 3]\nbaseline.players = 4", "baseline: no cell is at"),
        (f"{PAIR}players = [2, 3]\nbaseline.player = 3", "baseline: .*Did you mean 'players'"),
        (f"{PAIR}[sweep]\nseed = {MANY}\nmax_turns = {MANY}", "1600 cells, and 1,000 is the limit"),
        (f"agents = {['random'] * 200}\nsweep.seed = {MANY}", "over 100,000 pairings"),
    ],
    ids=lambda text: text[-30:],
)
def test_errors_name_the_file_the_key_and_the_fix(text, words):
    with pytest.raises(CardsimError, match=rf"^study\.toml: .*{words}"):
        run(text, games=None, seed=None, out="out")
    assert not Path("out").exists()
