import json

import pytest

import cardsim
from cardsim import api

pytest.importorskip("cmaes")


def test_tuning_mends_a_bad_weight_and_tests_on_other_deals(monkeypatch):
    seeds, run = [], api.run
    monkeypatch.setattr(api, "run", lambda study, **k: seeds.append(k["seed"]) or run(study, **k))
    spendthrift = "heuristic(hold_wilds=-3, voids=0, cards_seen=0)"
    found = cardsim.tune(spendthrift, parameters=["hold_wilds"], generations=12, games=4000, seed=1)
    assert found.agent.parameters["hold_wilds"] > 0 and found.agent.parameters["voids"] == 0
    assert 0 < found.low < found.gain == pytest.approx(found.after - found.before)
    assert len(set(seeds)) == 13
    again = cardsim.compare(found.agent, "save-the-eight", games=40_000, seed=1)
    assert again.win_rate == found.after


def test_a_users_whole_numbers_stay_whole(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def mine(view, until=3, eager=False):\n"
        "    plain = [card for card in view.playable if not card.is_wild]\n"
        "    return (plain if plain and len(view.hand) > until else view.playable)[0]\n"
    )
    ran = cli("tune", f"{tmp_path}/mine.py:mine", "--generations", 2, "--games", 50, "--json")
    found = json.loads(ran.out)
    assert type(found["parameters"]["until"]) is int and found["parameters"]["eager"] is False
    assert cardsim.load_agent(found["agent"]).parameters == found["parameters"]


def test_there_must_be_something_to_tune(cli):
    assert "no numeric parameters" in cli("tune", "random").err
    assert "Did you mean 'voids'" in cli("tune", "heuristic", "--parameter", "void").err
