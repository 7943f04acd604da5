import json
from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim.agents.builtin.network.layers import INPUTS, SCORE, VALUE, Network
from cardsim.agents.builtin.network.weights import SHIPPED, Weights, shipped
from cardsim.agents.builtin.registry import LEARNED
from cardsim.migrations.networks import RELEASED_WEIGHTS
from cardsim.rules.measures import MEASURES
from cardsim.training import checkpoint, episodes, train as training, trainer
from cardsim.training.random_rules import random_rules

FIRST_WEIGHTS = RELEASED_WEIGHTS / "crazy-eights-0.1.json"
FAMILY = shipped("family")
SHAPE, SIZE = FAMILY.network.shape, FAMILY.network.shape.size


def played(objective="wins", game="uno-party"):
    rivals = [cardsim.load_agent("random")]
    course = trainer.TrainingSetup(
        cardsim.load_rules(game), [3], MEASURES[objective], rivals, False, 5, 1, 0.0
    )
    weights = FAMILY.values
    state = trainer.TrainingState(FAMILY.network, weights, trainer.Adam.starting_at(weights))
    parts = trainer._play(course, state, 0)
    steps, rows = (np.concatenate([getattr(p, name) for p in parts]) for name in ("steps", "rows"))
    return weights, episodes.Episodes(steps.view(episodes.Step.dtype), rows)


def test_the_gradient_matches_finite_differences():
    weights, record = played()
    steps = record.steps[:60]
    rows = record.rows[: steps["options"].sum()].astype(float)
    random = np.random.default_rng(0)
    weights = weights + random.normal(0, 0.02, SIZE)  # Off the policy, so that some ratios clip.

    def loss(at):
        return trainer.loss_and_gradient(SHAPE, at, steps, rows, 3.0, 0.05)

    gradient = loss(weights)[1]
    places = [*random.choice(SIZE, 200), *range(SIZE - 64, SIZE)]
    assert np.count_nonzero(gradient[places]) > 100
    for place in places:
        nudge = 1e-7 * (np.arange(SIZE) == place)
        slope = (loss(weights + nudge)[0] - loss(weights - nudge)[0]) / 2e-7
        assert slope == pytest.approx(gradient[place], rel=1e-4, abs=1e-5)


def test_the_compiled_network_is_the_one_that_is_trained():
    weights, record = played()
    heads = SHAPE.forward(weights.astype(float), record.rows).heads
    for step, part in zip(
        record.steps[:500], np.split(heads, record.steps["options"].cumsum()), strict=False
    ):
        chances = np.exp(part[:, SCORE] - part[:, SCORE].max())
        chances /= chances.sum()
        assert step.chance == pytest.approx(chances[step.choice], abs=1e-3)
        assert step.value == pytest.approx(chances @ part[:, VALUE], abs=1e-3)


def test_exploring_follows_the_softmax():
    weights, record = played()
    scores = np.split(
        SHAPE.forward(weights, record.rows).heads[:, SCORE], record.steps["options"].cumsum()
    )[:-1]
    first = np.array([np.exp(part[0] - np.logaddexp.reduce(part)) for part in scores])
    error = np.sqrt((first * (1 - first)).sum())
    assert abs((record.steps["choice"] == 0).sum() - first.sum()) < 4 * error


def test_targets_are_lambda_returns_of_what_is_still_to_come():
    steps = episodes.Step.many(3)
    steps["seat"], steps["value"], steps["banked"] = [0, 1, 0], [0.1, 0.2, 0.4], [1, 0, 2]
    steps["stake"] = 1
    episodes._look_back(steps, np.array([[5.0, np.nan]]))
    later = episodes.LAMBDA * 3 + (1 - episodes.LAMBDA) * 0.4
    assert steps["target"].tolist() == pytest.approx([1 + later, 0.2, 3])


@pytest.mark.parametrize(
    ("game", "objective", "sign"),
    [("crazy-eights", "wins", 1), ("crazy-eights", "points", 1), ("last-card", "drinks", -1)],
)
def test_a_short_run_really_improves(game, objective, sign):
    curve = cardsim.train(game, objective=objective, games=30_000, seed=1).curve
    first, last = curve.iloc[0], curve.iloc[-1]
    error = np.hypot(first["high"] - first["low"], last["high"] - last["low"]) / 2 / 1.96
    assert sign * (last["value"] - first["value"]) > 3 * error


def test_an_interrupted_run_resumes_to_the_same_weights_on_any_workers(tmp_path, monkeypatch, cli):
    command = ["train", "--games", 16_000, "--players", "2,3", "--out"]
    assert cli(*command, tmp_path / "whole", "--seed", 3, "--workers", 1).status == 0

    def until_round_two(course, progress, threads):
        if progress.rounds == 2:
            raise KeyboardInterrupt
        trainer.train_round(course, progress, threads)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "train_round", until_round_two)
        cardsim.train(players=[2, 3], games=16_000, seed=3, out=tmp_path / "broken")
    assert not (tmp_path / "broken/weights.json").exists()
    ran = cli(*command, tmp_path / "broken", "--workers", 2, "--json")
    assert json.loads(ran.out)["seed"] == 3
    for name in ("weights.json", "curve.csv"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    assert (tmp_path / "whole/curve.png").read_bytes().startswith(b"\x89PNG")

    assert "objective was 'wins'" in cli(*command, tmp_path / "whole", "--objective", "points").err
    assert "hand_size was 5" in cli(*command, tmp_path / "whole", "--rule", "hand_size=6").err
    assert (
        "whole wins" in cli("compare", tmp_path / "whole/weights.json", "random", "--games", 10).out
    )
    stored = tmp_path / "whole/training.json"
    stored.write_text(stored.read_text().replace('"rounds": 4', '"rounds": 3'))
    assert "damaged" in cli(*command, tmp_path / "whole").err


def test_weights_serve_any_deck(tmp_path):
    rules = cardsim.load_rules(deck={"K": {"copies": 0}}, target=30)
    rival = cardsim.agent(lambda view: view.playable[0], name="first")
    made = cardsim.train(rules, rivals=[rival], games=4000, seed=1, out=tmp_path)
    search = cardsim.load_agent("search", weights=made.weights, simulations=5)
    assert cardsim.compare(search, made.agent, game=rules, games=4).games == 4
    assert cardsim.compare(made.agent, "random", games=4).games == 4


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:5000], "damaged"),
        (lambda text: text.replace('"weights": [', '"weights": [0, '), "damaged"),
        (lambda text: text[:-30] + text[-30:].translate(str.maketrans("1234", "2341")), "damaged"),
        (lambda text: text.replace('"format": 3', '"format": 1'), "damaged"),
        (lambda text: text.replace('"my_few"', '"swaps"'), "damaged"),
        (lambda text: text.replace('"format": 3', '"format": 4'), "Upgrade cardsim"),
    ],
)
def test_spoilt_weights_are_refused(tmp_path, cli, spoil, message):
    (tmp_path / "w.json").write_text(spoil((SHIPPED / "crazy-eights.json").read_text()))
    ran = cli("compare", tmp_path / "w.json", "random")
    assert ran.status and message in ran.err and ran.err.count("\n") == 1


def test_weights_survive_saving_bit_for_bit(tmp_path):
    values = np.random.default_rng(0).normal(size=SIZE).astype("f4")
    (tmp_path / "w.json").write_text(Weights.of(FAMILY.network, values, "game", "wins", {}).text)
    assert np.array_equal(Weights.load(tmp_path / "w.json").values, values)


def test_training_refuses_a_folder_that_holds_something_else(tmp_path, cli):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "holds something else" in cli("train", "--out", tmp_path).err
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_best_response_exploits_a_baseline(cli, tmp_path):
    command = (
        "exploit",
        "greedy",
        "--games",
        8000,
        "--test-games",
        4000,
        "--json",
        "--out",
        tmp_path,
    )
    found = json.loads(cli(*command, "--seed", 1).out)
    assert found["low"] > 0.6 and found["rival"] == "greedy"
    assert json.loads(cli(*command).out) == found


def test_format_1_of_weights_and_checkpoints_still_opens():
    folder = Path(__file__).parent.parent / "data" / "training-1"
    settings, progress, curve = checkpoint.load(folder)
    assert (settings["seed"], progress.rounds, curve["games"].tolist()) == (1, 1, [0, 4096])
    assert np.array_equal(progress.weights, Weights.load(folder / "weights.json").values)
    result = cardsim.compare(folder / "weights.json", "random", games=4000, seed=1)
    assert result.verdict == "better"


def test_a_file_names_the_inputs_and_widths_that_it_uses(cli, tmp_path):
    inputs = ["bias", "is_wild", "in_suit", "naming"]
    made = cardsim.train(inputs=inputs, widths=(8, 4), games=20_000, seed=1, out=tmp_path)
    stored = json.loads(made.weights.read_text())
    assert (stored["format"], stored["inputs"], stored["widths"]) == (3, inputs, [8, 4])
    assert len(stored["weights"]) == Network(tuple(inputs), 8, 4).shape.size
    assert cardsim.compare(made.weights, "random", games=4000, seed=2).verdict == "better"
    assert set(inputs) < set(INPUTS)
    assert "Unknown input" in cli("train", "--inputs", "bias,x", "--out", tmp_path / "x").err


def test_evaluate_gives_the_chances_of_moves_and_a_value_that_comes_true():
    values, wins = [], []
    for deal in range(1500):
        game = cardsim.Game(seed=5, deal=deal)
        while len(game.legal_moves) == 1:
            game.step(game.legal_moves[0])
        if game.is_over:
            continue
        value, chances, by_move = LEARNED.evaluate(view := game.view())
        assert list(chances) == list(by_move) == view.legal_moves
        assert sum(chances.values()) == pytest.approx(1)
        assert max(chances, key=chances.get) == LEARNED(view)
        while not game.is_over:
            game.step(LEARNED(game.view()))
        values.append(value)
        wins.append(game.winner == view.seat)
    assert np.corrcoef(values, wins)[0, 1] > 4 / len(wins) ** 0.5
    with pytest.raises(cardsim.CardsimError, match="forced move"):
        LEARNED.evaluate(cardsim.Game.from_position(["5C", "2C 9H"], "5H").view())
    assert abs(np.mean(values) - np.mean(wins)) < 4 * 0.5 / len(wins) ** 0.5


def test_training_over_variants_and_random_rules(cli, tmp_path):
    words = "train --games 4096 --seed 1 --variant random --variant none --variant target=40 --out"
    assert cli(*words.split(), tmp_path).status == 0
    made = json.loads((tmp_path / "weights.json").read_text())["training"]
    assert made["variants"] == ["random", {}, {"target": 40}]
    assert "variants was" in cli("train", "--games", 4096, "--out", tmp_path).err
    random = np.random.default_rng(0)
    drawn = [random_rules(random, 3) for _ in range(60)]
    assert len({rules.deck for rules in drawn}) > 20 and any(rules.is_match for rules in drawn)


@pytest.mark.parametrize(
    "options",
    [{"rules": {"voluntary_draw": True}, "start": FIRST_WEIGHTS}, {"rules": {"max_turns": 3}}],
)
def test_training_on_games_that_are_mostly_capped_is_refused(options):
    with pytest.raises(cardsim.CardsimError, match=r"most games of .* are capped"):
        cardsim.train(seed=1, **options)


def test_exploiting_learned_says_what_an_even_result_means_and_can_try_search():
    found = cardsim.exploit("learned", games=1, test_games=2, search=True, seed=1)
    assert found.conclusion.startswith("This training found no way to beat learned, though there")
    assert "not that it can't be beaten" in found.conclusion and "search wins" in str(found)
    assert found.to_dict()["search"]["games"] == found.search.games == 2
    again = cardsim.compare(found.agent, "learned", games=2, seed=1)
    assert again.standings.equals(found.standings)
