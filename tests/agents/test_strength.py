"""How well the built-in agents play, on seeds that none was tuned or trained on."""

from pathlib import Path

import pytest

import cardsim
from cardsim.rules.loading import PRESETS
from tests.random_rules import random_game


def verdict(agent, rival, **options):
    options = {"until_decided": True, "margin": 0, "games": 100_000} | options
    return cardsim.compare(agent, rival, **options).verdict


@pytest.mark.parametrize(
    ("agent", "rival", "least"),
    [
        ("heuristic", "save-the-eight", 0.58),
        ("learned", "save-the-eight", 0.63),
        ("learned", "random", 0.72),
        ("learned", "heuristic", 0.53),
    ],
)
def test_two_players_at_crazy_eights(agent, rival, least):
    assert cardsim.compare(agent, rival, games=60_000, seed=9001).low > least


@pytest.mark.parametrize(
    ("agent", "rival", "game", "players"),
    [
        *(("heuristic", "save-the-eight", "crazy-eights", n) for n in (3, 4, 5)),
        *(("heuristic", "save-the-eight", "last-card", n) for n in (2, 4, 6)),
        *(("learned", "heuristic", "crazy-eights", n) for n in (3, 4, 5)),
        *(("learned", "heuristic", "last-card", n) for n in (2, 3, 4, 5)),
    ],
)
def test_more_than_its_share_against_a_table(agent, rival, game, players):
    assert verdict(agent, rival, game=game, players=players, seed=9002) == "better"


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        *((preset, {}) for preset in PRESETS[2:]),
        ("crazy-eights", {"voluntary_draw": True}),
        ("crazy-eights", {"wild_optional": True}),
        ("crazy-eights", {"play_drawn": "never", "refill": "never"}),
        ("crazy-eights", {"hands": 2}),
        ("last-card", {"voluntary_draw": True}),
        ("last-card", {"deck": {"0": {"copies": 0}, "5": {"again": True}}, "lay_several": True}),
    ],
)
def test_learned_is_at_home_under_other_rules(game, rules):
    options = {"game": game, "rules": rules, "seed": 9005}
    assert verdict("learned", "heuristic", **options) == "better"
    assert cardsim.simulate("learned", "learned", games=200, **options).outcomes["capped"] <= 4


@pytest.mark.parametrize("game", ["crazy-eights", "uno-official", "mau-mau"])
@pytest.mark.parametrize("pair", [("learned", "heuristic"), ("heuristic", "save-the-eight")])
def test_playing_on_for_places(pair, game):
    assert verdict(*pair, game=game, rules={"play_on": True}, players=4, seed=9007) == "better"


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("rival", ["greedy", "heuristic", "save-the-eight"])
@pytest.mark.parametrize(("game", "target"), [("uno-official", 500), ("crazy-eights", 100)])
def test_paying_for_ones_own_cards(game, target, rival, players):
    rules = {"scoring": "penalty", "target": target}
    assert verdict("learned", rival, game=game, rules=rules, players=players, seed=9008) == "better"


@pytest.mark.parametrize("passers", [(), ("skip", "reverse")])
def test_stacking_with_challenges(passers):
    deck = {face: {"answers": ["+2"], "passes_on": True} for face in passers}
    options = {"game": "uno-official", "rules": {"stacking": True, "deck": deck}, "seed": 9009}
    assert verdict("learned", "heuristic", **options) == "better"


@pytest.mark.parametrize("seed", range(12))
def test_no_rule_of_the_property_tests_leaves_learned_helpless(seed):
    """A new rule has to join those, and so is tried here too. The hands allow some choice."""
    can_be_won = {"max_turns": 300, "target": None, "hands": None, "forget_call": 0}
    can_be_won["refill"] = "at-once"  # Without refills, a deck of penalties blocks most games.
    rules = random_game(seed).rules.change(hand_size=6, decks=3, **can_be_won)
    table = {"game": rules, "players": 4 if rules.partners else 2}
    result = cardsim.compare("learned", "random", games=4000, seed=9006, **table)
    assert result.verdict == "better"


def test_search_changes_some_moves_and_only_its_budget_and_seed_decide_which():
    def points(simulations, workers):
        agent = f"search(simulations={simulations})"
        result = cardsim.compare(
            agent, "learned", games=40, seed=9003, workers=workers, per_game=True
        )
        return result.per_game["points"].tolist(), result.conclusion

    assert "No deal came out differently" in points(1, 1)[1]
    assert points(200, 1) == points(200, 2) != points(1, 1)


def test_learned_finishes_its_games_where_it_may_draw_for_ever():
    rules = {"voluntary_draw": True, "play_drawn": "may"}
    assert (
        cardsim.simulate("learned", "learned", rules=rules, games=60, seed=1).outcomes["won"] == 60
    )


PENALTIES = {str(face): {"draw": 2} for face in range(2, 7)}


@pytest.mark.parametrize("agent", ["learned", "heuristic"])
@pytest.mark.parametrize(
    ("game", "deck"),
    [
        ("uno", {"+2": {"copies": 30}}),
        ("crazy-eights", PENALTIES),
        ("mau-mau", {face: {"draw": 2} for face in ("A", "9", "10", "Q", "K")}),
    ],
)
@pytest.mark.parametrize("stacking", [True, False])
def test_a_deck_of_penalties_is_played_well(agent, game, deck, stacking):
    table = {"game": game, "rules": {"stacking": stacking, "deck": deck}}
    assert cardsim.compare(agent, "random", **table, games=2000, seed=9010).verdict == "better"


@pytest.mark.parametrize(
    "change", [{"max_turns": 1999}, {"deck": {"K": {"points": 13}}}, {"stacking": True}]
)
@pytest.mark.parametrize("game", ["crazy-eights", "action-eights"])
def test_a_change_that_hardly_matters_keeps_the_weights(game, change):
    learned, rules = cardsim.load_agent("learned"), cardsim.load_rules(game)
    assert learned.weights_for(rules.change(**change)) is learned.weights_for(rules)


def test_the_example_of_tree_search_beats_heuristic():
    agent = cardsim.load_agent(Path(__file__).parents[2] / "agents/mcts.py", simulations=12)
    assert cardsim.compare(agent, "heuristic", games=400, seed=9011, workers=1).verdict == "better"
