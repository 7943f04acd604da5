"""`GymVectorEnv` beside Gymnasium's own `SyncVectorEnv` over `GymEnv`."""

import numpy as np
import pytest

from cardsim import CardsimError

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

from gymnasium.vector import AutoresetMode  # noqa: E402
from gymnasium.wrappers import vector as wrappers  # noqa: E402

from cardsim.envs import GymEnv, GymVectorEnv  # noqa: E402

SEEDS = [5, 6, 5, 9]


def both(mode, **options):
    name = "cardsim/OneSeat-v0"
    theirs = gymnasium.make_vec(name, 4, "sync", {"autoreset_mode": mode}, **options)
    return gymnasium.make_vec(name, 4, autoreset_mode=mode, **options), theirs


def assert_alike(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_episode_steps": 5, "players": 3, "rules": {"max_turns": 25}},
        {"game": "uno-party", "seat": "random", "rival_pool": ["random", "heuristic"]},
    ],
)
def test_it_does_what_the_synchronous_one_does(mode, options):
    ours, theirs = both(mode, **options)
    assert ours.metadata["autoreset_mode"] == mode
    assert_alike(ours.reset(seed=SEEDS), theirs.reset(seed=SEEDS))
    choices, endings = np.random.default_rng(1), 0
    for step in range(120):
        masks = ours.action_masks()
        actions = (masks * choices.random(masks.shape)).argmax(axis=1)
        assert_alike(stepped := ours.step(actions), theirs.step(actions))
        ended = stepped[2] | stepped[3]
        endings += ended.sum()
        seeds = [None, 3, None, step] if step % 2 else None
        ended[step % 4] |= step % 25 == 0
        if ended.any() and (mode == AutoresetMode.DISABLED or step % 25 == 0):
            assert_alike(
                *(e.reset(seed=seeds, options={"reset_mask": ended}) for e in (ours, theirs))
            )
    assert endings > 4


def test_calls_and_attributes_are_by_game():
    ours, theirs = both(AutoresetMode.NEXT_STEP, render_mode="ansi")
    for envs in (ours, theirs):
        envs.reset(seed=SEEDS)
        envs.set_attr("label", list("abcd"))
    assert ours.render() == theirs.render() == tuple(map(repr, ours.view()))
    assert_alike(ours.call("action_masks"), theirs.call("action_masks"))
    for name in ("label", "action_space", "observation_space", "render_mode"):
        assert ours.get_attr(name) == theirs.get_attr(name)


@pytest.mark.parametrize("wrapper", [wrappers.NormalizeObservation, wrappers.FlattenObservation])
def test_wrappers_that_need_next_step_resets(wrapper):
    ours, theirs = map(wrapper, both("NextStep"))
    assert_alike(ours.reset(seed=SEEDS)[0], theirs.reset(seed=SEEDS)[0])
    for _ in range(30):
        assert_alike(*(envs.step(np.zeros(4, int))[:4] for envs in (ours, theirs)))


def test_one_seed_gives_each_game_its_own_deals_and_a_mask_leaves_the_others():
    envs, single = GymVectorEnv(3), GymEnv()
    first, info = envs.reset(seed=4)
    assert info["seat"].tolist() in ([0, 1, 0], [1, 0, 1])
    single.reset(seed=4)
    single.reset()
    assert np.array_equal(first[2], single.reset()[0])
    moved = envs.step(np.zeros(3, int))[0]
    again = envs.reset(seed=4, options={"reset_mask": np.array([False, False, True])})[0]
    assert np.array_equal(again, [*moved[:2], first[2]])


def test_bad_input():
    envs = GymVectorEnv(2, autoreset_mode="disabled", max_episode_steps=1)
    envs.step(np.zeros(2, int))
    for message, fault in {
        "Game 0 is over": lambda: envs.step(np.zeros(2, int)),
        "one for each of 2": lambda: envs.reset(seed=[1, 2, 3]),
        "seed must be": lambda: envs.reset(seed=[1, -2]),
        "rivals can't be changed": lambda: envs.set_attr("rivals", "greedy"),
        "2 booleans": lambda: envs.reset(options={"reset_mask": [0, 1]}),
        "autoreset_mode": lambda: GymVectorEnv(2, autoreset_mode="never"),
        "max_episode_steps": lambda: GymVectorEnv(2, max_episode_steps=0),
    }.items():
        with pytest.raises(CardsimError, match=message):
            fault()


@pytest.mark.parametrize("wrap", [lambda env: env, gymnasium.wrappers.RecordEpisodeStatistics])
def test_gymnasiums_own_vector_refuses_a_new_rival_too(wrap):
    envs = gymnasium.vector.SyncVectorEnv([lambda: wrap(GymEnv())] * 2)
    with pytest.raises(CardsimError, match=r"rivals can't be changed.*policy_agent"):
        envs.set_attr("rivals", "greedy")
    envs.set_attr("note", [1, 2])
    assert envs.get_attr("note") == (1, 2)
