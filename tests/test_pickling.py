"""Every public object pickles, and goes on alike in another process."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cardsim
import cardsim.compiled
from cardsim import envs


@cardsim.agent
def whimsical(view, fussy=False):
    return view.rng.choice(view.playable)


@cardsim.agent
class Counting:
    def __init__(self):
        self.moves = 0

    def play(self, view):
        self.moves += 1
        return view.playable[(self.moves + len(view.history)) % len(view.playable)]


@cardsim.agent
class Keeping:
    """Plays by the views and the generator that it was given earlier."""

    def __init__(self):
        self.views, self.rng = [], None

    def play(self, view):
        self.views.append(view)
        self.rng = self.rng or view.rng
        first = self.views[0]
        luck = self.rng.randrange(9) + first.rng.randrange(9) + view.rng.randrange(9)
        return view.playable[(luck + len(first.hand) + len(first.history)) % len(view.playable)]


@cardsim.compiled_agent
def lowest(view, rules):
    return cardsim.compiled.lowest(view.legal)


def finish(game, agents, moves=10_000):
    while not game.is_over and (moves := moves - 1):
        game.step(agents[game.seat](game.view()))
    return game.transcript()


def walk(env, steps=40):
    seen = []
    for _ in range(steps):
        observation, _, terminated, *_ = env.step(env.unwrapped.action_masks().argmax(axis=-1))
        seen.append((observation.tolist(), repr(env.unwrapped.view())))
        if terminated is True:
            env.reset()
    return seen


def go_on(thing):
    """Something that shows how an object behaves from here."""
    match thing:
        case (cardsim.Game() as game, agents):
            return finish(game, agents)
        case cardsim.View():
            move = cardsim.load_agent("learned")(thing)
            return repr(thing), thing.history, thing.rng.random(), move
        case envs.GymEnv() | envs.GymVectorEnv():
            return walk(thing)
        case envs.PettingZooEnv():
            thing.step(thing.last()[0]["action_mask"].argmax())
            return repr(thing.view())
        case cardsim.Batch():
            return [thing.step(thing.views.sample(thing.legal))[0].tolist() for _ in range(40)]
        case cardsim.Views():
            return thing.observation.tolist(), thing.random().tolist()
        case cardsim.Agent():
            return thing.name, finish(cardsim.Game(seed=1), [thing] * 2)
        case cardsim.Result() | cardsim.StudyResult():
            return str(thing), thing.to_dict(), thing.replay(1).transcript()
        case cardsim.Training() | cardsim.Tuning() | cardsim.Guide():
            return str(thing), go_on(thing.agent)
        case cardsim.AgentError():
            return str(thing), thing.agent
    return str(thing)


def public_objects(folder):
    agents = [whimsical, Counting, cardsim.load_agent("random")]
    game = cardsim.Game("uno", 3, seed=4)
    finish(game, agents, 25)
    (folder / "mine.py").write_text(
        "import cardsim\n@cardsim.agent\ndef mine(view):\n    return view.playable[-1]\n"
    )
    mine = cardsim.load_agent(folder / "mine.py")
    single = envs.GymEnv([Counting, "learned", lowest], players=4)
    vector = envs.GymVectorEnv(3, rival_pool=[whimsical, mine, "heuristic"], max_episode_steps=9)
    zoo = envs.PettingZooEnv()
    for env in (single, vector, zoo):
        env.reset(seed=2)
    walk(single, 3), walk(vector, 3)
    small = {"games": 40, "seed": 1, "workers": 1}
    result = cardsim.compare(whimsical, "greedy", per_game=True, **small)
    study = {"agents": ["random", "greedy"], "sweep": {"hand_size": [4, 5]}}
    return [
        (game, agents), game.copy().view(), single, vector, zoo,
        cardsim.Batch(5, seed=1), cardsim.Batch(5, seed=1).views,
        whimsical(fussy=True), Counting, lowest, mine, cardsim.load_agent("heuristic(voids=1)"),
        cardsim.policy_agent(lambda observations, masks: masks.argmax(axis=1)),
        result, result.decisions([0, 1]), cardsim.run(study, **small),
        cardsim.tournament([mine, "random", "greedy"], out=folder / "run", **small),
        cardsim.league(folder / "league", [mine, "random"], **small),
        cardsim.review("greedy", rollouts=2, **small), *cardsim.check(mine, games=10),
        cardsim.assess(agent="greedy", **small),
        cardsim.guide(tips=2, **small | {"games": 1000}),
        cardsim.train(games=2000, seed=1, workers=1),
        cardsim.tune("heuristic", generations=1, **small),
        cardsim.exploit("greedy", games=2000, test_games=40, seed=1, workers=1),
        game.rules, game.history[-1], game.view().top, cardsim.load_rules("last-card").rule_menu[0],
        cardsim.CardsimError("Bad."), cardsim.AgentError("Worse.", "mine"),
    ]  # fmt: skip


def test_every_public_object_goes_on_alike_in_another_process(tmp_path):
    things = public_objects(tmp_path)
    classes = [getattr(home, name) for home in (cardsim, envs) for name in home.__all__]
    covered = {kind for thing in [*things, things[0][0]] for kind in type(thing).__mro__}
    assert {kind for kind in classes if isinstance(kind, type)} <= covered
    code = (
        "import pickle, sys; from tests.test_pickling import go_on; "
        "seen = [go_on(pickle.loads(each)) for each in pickle.load(sys.stdin.buffer)]; "
        "pickle.dump(seen, sys.stdout.buffer)"
    )
    sent = pickle.dumps([pickle.dumps(thing) for thing in things])
    root = Path(__file__).parents[1]
    back = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True, cwd=root)
    assert back.returncode == 0, back.stderr.decode()
    for thing, seen in zip(things, pickle.loads(back.stdout), strict=True):
        assert go_on(thing) == seen, thing


def test_no_address_of_compiled_code_travels():
    env = envs.GymEnv("heuristic")
    address = env._batch._roster.players["code"].max()
    assert address and address.tobytes() not in pickle.dumps(env)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copied_environment_goes_on_by_itself(duplicate):
    env = envs.GymEnv(Counting)
    env.reset(seed=1)
    walk(env, 3)
    assert walk(duplicate(env)) == walk(env)


def test_a_pickled_view_holds_no_hidden_card():
    game = cardsim.Game(seed=1)
    stock = np.array(game._state.cards[:30]).tobytes()
    assert stock in pickle.dumps(game) and stock not in pickle.dumps(game.view())


def test_a_game_goes_on_alike_with_agents_that_have_kept_views():
    game, agents = cardsim.Game("uno", seed=2), [Keeping, Keeping]
    finish(game, agents, 15)
    assert all(len(each.instances) == 1 for each in game._memories.values())
    twins, pickled = [game.copy(), copy.deepcopy(game)], pickle.loads(pickle.dumps(game))
    views = [copy.deepcopy(game.view()), pickle.loads(pickle.dumps(game.view()))]
    assert [view.history for view in views] == [game.view().history] * 2
    assert finish(twins[0], agents) == finish(twins[1], agents)
    assert finish(pickled, agents) == finish(game, agents)


def test_a_shallow_copy_of_a_view_shares_its_generator_and_a_deep_one_does_not():
    game = cardsim.Game(seed=1)
    view = game.view()
    shallow, deep, before = copy.copy(view), copy.deepcopy(view), view.history
    game.step(game.legal_moves[0])
    assert shallow.rng is view.rng and shallow.history == view.history == before
    assert deep.rng.random() == view.rng.random() and deep.history == before
