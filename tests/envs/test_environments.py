"""The PettingZoo and Gymnasium environments, and the way back from them to an agent."""

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

from gymnasium.utils.env_checker import check_env  # noqa: E402
from pettingzoo.test import api_test, render_test, seed_test  # noqa: E402

from cardsim.envs import GymEnv, GymVectorEnv, PettingZooEnv  # noqa: E402

TABLES = [
    {},
    {"game": "last-card", "players": 4, "rules": {"make_a_rule": "0, 7"}, "reward": "drinks"},
    {"game": "uno", "players": 3, "rules": {"hands": 2}, "reward": "points"},
]
each_table = pytest.mark.parametrize("table", TABLES, ids=["crazy-eights", "last-card", "match"])


def policy(observations, masks):
    """A fixed policy whose move depends on all of the observation."""
    mixed = observations.astype(np.int64) @ np.arange(1, observations.shape[1] + 1)
    return np.where(masks, (mixed[:, None] + 7) * np.arange(1, 94) % 101, -1).argmax(axis=1)


def act(observation, mask):
    return policy(observation[None], mask[None])[0]


def finish(env, observation, info):
    """Play a Gymnasium episode out. Returns its observations, reward and kind of ending."""
    seen = []
    while True:
        seen.append(observation)
        observation, reward, *endings, info = env.step(act(observation, info["action_mask"]))
        if any(endings):
            return np.array(seen), reward, endings
        assert reward == 0


# PettingZoo's test warns of any dict observation outside its own list of environments.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@each_table
def test_pettingzoos_own_tests(table):
    api_test(PettingZooEnv(**table), num_cycles=100)
    seed_test(lambda: PettingZooEnv(**table), num_cycles=50)
    render_test(lambda render_mode: PettingZooEnv(**table, render_mode=render_mode))


@each_table
def test_gymnasiums_own_test(table):
    check_env(gymnasium.make("cardsim/OneSeat-v0", rivals="heuristic", **table).unwrapped)


def test_pettingzoo_rewards_the_seat_that_goes_out_and_masks_the_others():
    env, agent, winners = PettingZooEnv(players=3), cardsim.policy_agent(policy), set()
    for seed in range(20):
        env.reset(seed=seed)
        rewards = {}
        for name in env.agent_iter():
            seen, rewards[name], terminated, truncated, _ = env.last()
            others = [other for other in env.agents if other != name]
            assert not any(env.observe(other)["action_mask"].any() for other in others)
            over = terminated or truncated
            env.step(None if over else act(seen["observation"], seen["action_mask"]))
        game = cardsim.Game(players=3, seed=seed)
        while not game.is_over:
            game.step(agent(game.view()))
        assert rewards == {f"player_{seat}": seat == game.winner for seat in range(3)}
        winners.add(game.winner)
    assert winners >= {0, 1, 2}


@each_table
def test_a_policy_comes_back_as_an_agent_with_the_same_observations(table):
    players, given = table.get("players", 2), []
    rivals = ["heuristic", lambda view: view.rng.choice(view.playable), "random"][: players - 1]
    env = GymEnv(rivals, seat=0, **table)
    seen, reward, _ = finish(env, *env.reset(seed=5))

    def noting(observations, masks):
        given.append(observations[0])
        return policy(observations, masks)

    options = {key: table[key] for key in table.keys() & {"game", "rules"}}
    agent = cardsim.policy_agent(noting)
    result = cardsim.simulate(agent, *rivals, games=1, seed=5, per_game=True, **options)
    assert any(np.array_equal(seen, given[k : k + len(seen)]) for k in range(len(given)))
    row = result.per_game.iloc[0]
    expected = {"wins": row["won"], "points": row["points"], "drinks": -row.get("drinks", 0)}
    assert reward == expected[table.get("reward", "wins")]


def test_the_seat_goes_round_unless_it_is_fixed():
    for seat, expected in ((None, {0, 1, 2}), (2, {2})):
        env = GymEnv(players=3, seat=seat)
        env.reset(seed=1)
        assert {env.reset()[1]["seat"] for _ in range(9)} == expected


def test_a_random_seat_and_the_rivals_of_a_pool_follow_from_the_seed():
    env = GymEnv(players=3, seat="random", rival_pool=["random", "greedy", "heuristic", "learned"])
    drawn = [[(i := env.reset(seed=s)[1])["seat"], *i["rivals"]] for s in [*range(600), 7]]
    assert drawn.pop() == drawn[7]
    for column, kinds in zip(np.transpose(drawn), (3, 4, 4), strict=True):
        error = np.sqrt(600 / kinds * (1 - 1 / kinds))
        assert np.bincount(column) == pytest.approx([600 / kinds] * kinds, abs=4 * error)


def test_a_pool_plays_the_games_of_the_rivals_that_it_names():
    pool = ["random", "greedy", "heuristic"]
    env = GymEnv(players=3, seat="random", rival_pool=pool)
    for seed in range(6):
        observation, info = env.reset(seed=seed)
        fixed = GymEnv([pool[n] for n in info["rivals"]], players=3, seat=info["seat"])
        expected = finish(fixed, *fixed.reset(seed=seed))[0]
        assert np.array_equal(finish(env, observation, info)[0], expected)


def test_losers_pay_only_when_somebody_wins():
    env, signed = GymEnv(), GymEnv(reward="win-lose")
    pairs = {tuple(finish(e, *e.reset(seed=s))[1] for e in (env, signed)) for s in range(12)}
    assert pairs == {(0, -1), (1, 1)}
    capped = GymEnv(reward="win-lose", rules={"max_turns": 4})
    assert finish(capped, *capped.reset(seed=1))[1] == 0


def test_the_view_is_the_one_that_an_agent_gets_and_it_keeps():
    env, kept, given = GymEnv("greedy", seat=0), [], []

    def lowest(view):
        given.append((repr(view), view.history))
        return view.legal_moves[0]

    env.reset(seed=3)
    over = False
    while not over:
        kept.append(env.view())
        assert np.array_equal(kept[-1].observation, env._batch.observation[0])
        over = env.step(kept[-1].move_number(kept[-1].legal_moves[0]))[2]
    env.reset()
    agent = cardsim.agent(lowest).name_suit(lowest)
    cardsim.simulate(agent, "greedy", games=1, seed=3, per_game=True)
    seen = [(repr(view), view.history) for view in kept]
    assert any(seen == given[k : k + len(seen)] for k in range(len(given)))
    zoo = PettingZooEnv(players=3)
    zoo.reset(seed=3)
    assert zoo.view().legal_moves and zoo.view("player_0").seat == 0
    with pytest.raises(CardsimError, match="1,024 or fewer"):
        GymVectorEnv(1025).view()[0].history  # noqa: B018


@pytest.mark.parametrize(
    "table",
    [
        *TABLES,
        {"game": "uno-party", "players": 5},
        {"game": "pesten", "rules": {"target": 50}},
        {"game": "last-card", "players": 6, "rules": {"make_a_rule": "0, 1, 2", "max_turns": 9}},
    ],
)
def test_true_bounds_hold_and_let_observations_be_rescaled(table):
    envs = GymVectorEnv(64, true_bounds=True, autoreset_mode="NextStep", **table)
    observations, info = envs.reset(seed=1)
    for step in range(200):
        assert observations in envs.observation_space
        masks = info["action_mask"]
        observations, *_, info = envs.step(np.roll(masks, step, 1).argmax(1) % masks.shape[1])
    env = gymnasium.wrappers.RescaleObservation(
        GymEnv(true_bounds=True, **table), np.float32(-1), np.float32(1)
    )
    scaled = env.reset(seed=1)[0]
    assert (scaled.min(), scaled.max()) == (-1, 1)


def test_a_capped_game_is_truncated():
    env = GymEnv(rules={"max_turns": 4})
    assert finish(env, *env.reset(seed=1))[1:] == (0, [False, True])
    with pytest.raises(CardsimError, match="Call reset"):
        env.step(0)


def test_an_illegal_action_is_replaced_or_refused():
    lenient, strict, zoo = GymEnv(), GymEnv(on_illegal="raise"), PettingZooEnv()
    lenient.reset(seed=1)
    assert lenient.step(92)[-1]["illegal"]
    for env in (strict, zoo):
        env.reset(seed=1)
        with pytest.raises(CardsimError, match="Legal moves"):
            env.step(92)
    assert np.array_equal(strict.action_masks(), strict.reset(seed=1)[1]["action_mask"])
    for rubbish in (93, -1, 1.5, None, "draw"):
        with pytest.raises(CardsimError):
            lenient.step(rubbish)


@each_table
def test_the_vector_form_deals_anew_in_the_step_that_ends_a_game(table):
    envs = gymnasium.make_vec("cardsim/OneSeat-v0", 16, rivals="greedy", **table)
    assert isinstance(envs.unwrapped, GymVectorEnv)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    single = GymEnv("greedy", **table)
    expected, reward, _ = finish(single, *single.reset(seed=2))
    observations, info = envs.reset(seed=2)
    for step, observation in enumerate(expected, 1):
        assert observations in envs.observation_space
        assert np.array_equal(observations[0], observation)
        assert info["action_mask"].any(axis=1).all()
        observations, rewards, *endings, info = envs.step(policy(observations, info["action_mask"]))
        assert (endings[0] | endings[1])[0] == (step == len(expected))
    assert rewards[0] == reward == info["episode"]["r"][0]
    assert info["final_obs"][0] in envs.single_observation_space


def test_rendering(capsys):
    env, envs = GymEnv(render_mode="ansi"), GymVectorEnv(3, render_mode="ansi")
    env.reset(seed=1)
    envs.reset(seed=1)
    assert "legal moves: " in env.render()
    assert envs.render()[0] == env.render() != envs.render()[1]
    assert capsys.readouterr().out == ""
    GymEnv(render_mode="human").reset(seed=1)
    assert capsys.readouterr().out == f"{env.render()}\n"
    filmed = GymEnv(render_mode="rgb_array")
    frames = [(filmed.reset(seed=seed), filmed.render())[1] for seed in (1, 2)]
    assert (frames[0].shape, frames[0].dtype) == ((480, 640, 3), np.uint8)
    assert not np.array_equal(*frames)
    PettingZooEnv(render_mode="human").reset(seed=1)
    assert "legal moves: " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rivals": ["random", "random"]}, "Give one rival"),
        ({"rivals": "randm"}, "Did you mean"),
        ({"seat": 2}, "seat must be"),
        ({"players": 6}, "2 to 5 players"),
        ({"reward": "drinks"}, "drinks"),
        ({"render_mode": "picture"}, "render_mode"),
        ({"seat": "any"}, "random"),
        ({"reward": "win-loss"}, "win-lose"),
        ({"rival_pool": "greedy"}, "must be a list"),
        ({"rival_pool": []}, "must be a list"),
        ({"rival_pool": ["greedy"], "rivals": "heuristic"}, "not both"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(CardsimError, match=message):
        GymEnv(**options)
