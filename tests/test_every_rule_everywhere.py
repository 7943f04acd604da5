"""Each of the rarer rules, in each part of cardsim."""

import io

import numpy as np
import pytest

import cardsim
from cardsim import Batch, Game, load_rules
from cardsim.compiled import lowest, playable
from cardsim.envs import GymEnv, PettingZooEnv

CARDS = {
    "0": {"draw": 2, "falls_on": "chosen"},
    "1": {"discards_suit": True, "multiplies": 2},
    "2": {"draw": 1, "falls_on": "others"},
    "+2": {"answers": ["+2", "+4"], "answers_in_suit": True},
}
TABLES = {
    "cards": load_rules("uno", deck=CARDS),
    "hand_limit": load_rules("uno", hand_limit=11),
    "jump_in": load_rules("uno", jump_in=True),
    "runs": load_rules("uno", runs=True),
    "makao": load_rules("makao"),
    "partners": load_rules("uno", partners=True),
}
under_each = pytest.mark.parametrize("rules", TABLES.values(), ids=TABLES)


@cardsim.agent
def in_python(view):
    return view.playable[0]


@cardsim.batch_agent
def in_numpy(views):
    return views.legal.argmax(axis=1)


@cardsim.compiled_agent
def compiled(view, rules):
    return lowest(playable(view))


for decide in ("pick_victim", "name_face"):
    getattr(in_python, decide)(lambda view: view.legal_moves[0])
    getattr(compiled, decide)(lambda view, rules: lowest(view.legal))


def lowest_option(views):
    """Seats are numbered up from the viewer's own, so the lowest seat must be looked for."""
    seats = (views.seat[:, None] + np.arange(1, 20)) % views.players
    return 114 + np.where(views.legal[:, 114:133], seats, 99).argmin(axis=1)


in_numpy.pick_victim(lowest_option).name_face(lambda views: views.legal.argmax(axis=1))


@under_each
def test_the_three_kinds_of_agent_play_the_same_games(rules):
    first, *others = (
        cardsim.compare(agent, "random", game=rules, players=4, games=60, seed=1, per_game=True)
        for agent in (in_python, in_numpy, compiled)
    )
    assert all(first.per_game["turns"].equals(other.per_game["turns"]) for other in others)


@under_each
@pytest.mark.parametrize("players", [2, 4])
def test_heuristic_beats_the_baseline(rules, players):
    players += 2 * rules.partners
    result = cardsim.compare(
        "heuristic", "save-the-eight", game=rules, players=players, games=60_000, seed=77
    )
    assert result.verdict == "better"


@under_each
def test_events_and_counts_agree_with_each_replay(rules):
    result = cardsim.simulate(["random", "heuristic"] * 2, game=rules, games=20, seed=1)
    events, counts = result.events(), result.counts()
    for number in range(20):
        game, own = result.replay(number), counts[counts["game"] == number]
        assert list(events[events["game"] == number]["kind"]) == [e.kind for e in game.history]
        assert list(own["cards_left"]) == list(map(len, game.hands))
        assert list(own["seat"][own["won"]]) == game.winners
        assert list(own["points"]) == game.scores


@under_each
def test_a_batch_and_the_environments_reward_each_winner(rules):
    batch, rewards = Batch(50, rules, 4, seed=1), np.zeros((50, 4))
    while not batch.done.all():
        rewards += batch.step(batch.views.sample(batch.legal))[0]
    assert (rewards.sum(axis=1) == 1 + rules.partners).all()

    one_seat, table = GymEnv("heuristic", rules, 4, true_bounds=True), PettingZooEnv(rules, 4)
    observation, info = one_seat.reset(seed=1)
    for _ in range(200):
        assert one_seat.observation_space.contains(observation)
        observation, _, *ends, info = one_seat.step(info["action_mask"].argmax())
        observation, info = one_seat.reset() if any(ends) else (observation, info)
    table.reset(seed=1)
    for _ in table.agent_iter():
        seen, _, *ends, _ = table.last()
        table.step(None if any(ends) else seen["action_mask"].argmax())
    assert not table.agents


@under_each
def test_an_imagined_game_has_the_view_that_it_came_from(rules):
    game, agent = Game(rules, 4, seed=3), cardsim.load_agent("heuristic")
    while not game.is_over:
        view = game.view()
        imagined = Game.from_view(view, seed=1).view()
        assert imagined.legal_moves == view.legal_moves
        assert imagined.observation.tolist() == view.observation.tolist()
        game.step(agent(view))


@under_each
def test_a_reviews_costs_add_up_to_the_gap(rules):
    table = {"game": rules, "players": 4, "games": 200, "seed": 1}
    review = cardsim.review("random", against="greedy", reference="heuristic", **table)
    reference = cardsim.compare("heuristic", "greedy", **table)
    assert review.reference_win_rate == pytest.approx(reference.win_rate)
    assert "cost" in str(review)


@under_each
def test_a_person_can_play_to_the_end(rules, cli, monkeypatch, tmp_path):
    monkeypatch.setattr("cardsim.coaching.mistakes._ROLLOUTS", 600)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n7\n" * 200))
    preset, changes = cardsim.rules.loading.changes_to_a_preset(rules)
    flags = [word for change in changes for word in ("--rule", change)]
    ran = cli("play", "heuristic", "--game", preset, *flags, "--players", 4, "--seed", 2)
    assert ran.status == 0 and "The hands at the end" in ran.out


def advised(hand, top, **position):
    return set(cardsim.advise(hand, top, simulations=20, seed=1, **position)["move"])


def test_advice_lists_a_card_with_each_choice_that_comes_with_it():
    victims = advised("red-0 blue-5", "red-3", rivals=[2, 4], game=TABLES["cards"])
    assert victims == {"red-0, picking seat 1", "red-0, picking seat 2"}
    assert "JH, demanding 7" in advised("JH 7C", "5H", rivals=3, game="makao")


def test_advice_can_be_told_of_a_demand_and_of_a_jump():
    assert advised("7C 7D 9H AS", "JH", rivals=3, game="makao", demand="7") == {"7C", "7D"}
    jump = advised("red-3 red-5", "red-3", rivals=[2, 4], game=TABLES["jump_in"], jumping=True)
    assert jump == {"red-3", "pass"}


def test_a_guide_finds_the_tip_of_a_new_rule():
    deck = {face: {"discards_suit": True} for face in "JQK"}
    found = cardsim.guide(rules={"deck": deck}, tips=2, counting=False, games=6000, seed=1)
    position = Game.from_position(["KH 2H 3H 5C 9C", "4D 6D"], "5H", rules={"deck": deck})
    assert str(found.agent(position.view())) == "KH"
    assert "without the cards that your move discards" in " ".join(str(found).split())
