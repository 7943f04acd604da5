"""Mistakes and second thoughts that several entry points share."""

import pytest

import cardsim

STUDY = {"agents": ["random", "greedy"], "games": 10, "seed": 1}


@pytest.mark.parametrize(
    "call",
    [
        cardsim.Game,
        cardsim.train,
        lambda **rules: cardsim.Batch(1, **rules),
        lambda **rules: cardsim.exploit("random", **rules),
        lambda **rules: cardsim.advise("KH", "5H", rivals=1, **rules),
        lambda **rules: cardsim.Game.from_position(["KH", "2C"], "5H", **rules),
    ],
)
def test_a_whole_game_in_place_of_changes_is_explained(call):
    with pytest.raises(cardsim.CardsimError, match="goes in game="):
        call(rules="uno")


def test_a_studys_own_keys_are_not_arguments_but_per_game_overrides():
    with pytest.raises(cardsim.CardsimError, match="belongs in the study"):
        cardsim.run(STUDY, game="uno")
    with pytest.raises(cardsim.CardsimError, match="kept no per-game rows"):
        _ = cardsim.run(STUDY | {"per_game": True}, per_game=False).cells[0].per_game


def test_tuning_refuses_a_used_folder_before_it_searches(tmp_path, cli):
    cardsim.run(STUDY, out=tmp_path)
    ran = cli("tune", "heuristic", "--games", "1e9", "--out", tmp_path)
    assert "already holds a run" in ran.err


def test_a_late_disqualification_loses_no_stored_games(tmp_path):
    (tmp_path / "frail.py").write_text(
        "import os, cardsim\n"
        "@cardsim.agent\n"
        "def frail(view):\n"
        f"    return None if os.path.exists({str(tmp_path / 'fail')!r}) else view.playable[0]\n"
    )
    agents = [tmp_path / "frail.py", "random", "greedy"]
    cardsim.tournament(agents, games=20, seed=1, out=tmp_path / "run")
    (tmp_path / "fail").touch()
    with pytest.raises(cardsim.AgentError, match="keeps its earlier games"):
        cardsim.tournament(agents, games=200, out=tmp_path / "run", on_error="disqualify")
    assert cardsim.load(tmp_path / "run").games == 60


def test_a_view_says_whether_it_may_draw_or_pass():
    def choices(**rules):
        view = cardsim.Game.from_position(["KH 3D", "2C"], "5H", rules=rules).view()
        return view.can_draw, view.can_pass

    assert choices() == (False, False)
    assert choices(voluntary_draw=True) == (True, False)
    assert choices(voluntary_draw=True, draw_limit=0) == (False, True)


@pytest.mark.parametrize("study", [{"agents": None}, {"agents": ["greedy"], "panel": [None]}])
def test_none_is_no_agent(study):
    with pytest.raises(cardsim.CardsimError, match="a function or a class, not None"):
        cardsim.run(study)


def test_none_among_swept_games_is_the_default():
    assert cardsim.run(STUDY | {"sweep": {"games": [None, 6]}}).games == 10_006


def test_a_panel_whose_only_rival_is_disqualified_says_so():
    study = STUDY | {"panel": [cardsim.agent(lambda view: None, name="mute")]}
    with pytest.raises(cardsim.CardsimError, match=r"no agent left.*\nDisqualified mute"):
        cardsim.run(study, on_error="disqualify", workers=1)
