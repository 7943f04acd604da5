"""What every built-in and example agent promises."""

import random
from pathlib import Path

import pytest

import cardsim
from cardsim import Game, load_rules
from cardsim.engine.native.jit import ENABLED
from tests.random_rules import random_game

EXAMPLES = Path(__file__).parents[2] / "agents"
AGENTS = {agent.name: agent for agent in cardsim.list_agents()}
AGENTS["search"] = AGENTS["search"](simulations=20)
AGENTS |= {file.stem: cardsim.load_agent(file) for file in sorted(EXAMPLES.glob("*.py"))}
AGENTS["mcts"] = AGENTS["mcts"](simulations=1)

each_agent = pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)


@each_agent
def test_it_says_how_it_plays(agent):
    assert agent.description.endswith(".")


@each_agent
def test_it_moves_legally_under_random_rules(agent):
    for seed in range(25):
        game = random_game(seed)
        for _ in range(60):
            if not game.is_over:
                game.step(agent(game.view()))


@each_agent
@pytest.mark.parametrize("game", ["crazy-eights", "last-card"])
def test_hidden_cards_do_not_change_its_move(agent, game):
    deck, choices = load_rules(game).cards, 0
    for seed in range(12):
        rng = random.Random(seed)
        top = rng.choice([card for card in deck if not card.is_wild])
        cards = rng.sample([card for card in deck if card != top], 22)
        own, hidden, moves = cards[:10], cards[10:], set()
        for _ in range(3):
            rng.shuffle(hidden)
            hands = [own, hidden[:3], hidden[3:7]]
            view = Game.from_position(hands, top, game=game, stock=hidden[7:], seed=seed).view()
            moves.add(agent(view))
        assert len(moves) == 1
        choices += len(view.legal_moves) > 1
    assert choices >= 6


@each_agent
def test_it_passes_the_check(agent):
    (found,) = cardsim.check(agent, games=2, move_timeout=None)
    assert found.problems == []
    assert (found.tables, found.games) == (23, 46)
    assert found.games_per_second > 0


@pytest.mark.skipif(not ENABLED, reason="about what Numba compiles")
@pytest.mark.parametrize("name", ["keeper", "sober"])
def test_the_compiled_examples_run_on_the_live_view(name):
    cardsim.simulate(AGENTS[name], "random", games=1)
    assert not AGENTS[name]._reads_clues  # Only an agent that is sure to read alone is spared them.


def test_hoarder_is_as_strong_as_save_the_eight():
    ours, built_in = (
        cardsim.compare(AGENTS[name], "random", games=games, seed=1, workers=1)
        for name, games in (("hoarder", 4000), ("save-the-eight", 200_000))
    )
    error = (ours.high - ours.low) / 2 / 1.96
    assert ours.win_rate == pytest.approx(built_in.win_rate, abs=4 * error)


def test_keeper_is_save_the_eight_unless_it_may_keep_its_wild():
    def against(rival, agent, **options):
        return cardsim.simulate(agent, rival, games=500, seed=1, per_game=True, **options).per_game

    plain, keeper = (against("random", AGENTS[name]) for name in ("save-the-eight", "keeper"))
    assert keeper.drop(columns="agent").equals(plain.drop(columns="agent"))
    house = {"wild_optional": True}
    view = Game.from_position(["8S 2C 3C 4C 6C", "KD QD JD"], "5H", rules=house).view()
    assert AGENTS["keeper"](view) == "draw"
    result = cardsim.compare(AGENTS["keeper"], "save-the-eight", rules=house, games=600_000, seed=1)
    assert result.verdict == "better"


@pytest.mark.parametrize("players", [2, 4])
def test_sober_drinks_less(players):
    options = {"game": "last-card", "rank_by": "drinks", "games": 40_000, "seed": 1}
    result = cardsim.compare(AGENTS["sober"], "save-the-eight", players=players, **options)
    assert result.verdict == "better"


@pytest.mark.parametrize("game", ["crazy-eights", "last-card"])
def test_the_three_ways_share_a_table(game):
    seated = [AGENTS[name] for name in ("counter", "vectorised", "sober", "hoarder", "heuristic")]
    result = cardsim.simulate(seated, game=game, games=40, seed=1, per_game=True)
    assert result.seats["agent"].tolist() == [agent.name for agent in seated]
    rows = result.per_game.query("game == 17")
    assert result.replay(17).scores == rows["points"].tolist()
