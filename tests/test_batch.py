"""`Batch`: masks, the numbering of moves, rewards, resets, and agreement with `Game`."""

import copy

import numpy as np
import pytest

from cardsim import Batch, Card, CardsimError, Game, TableRule
from cardsim.rules.loading import PRESETS

EVERY_DECISION = {"make_a_rule": "1, 2", "voluntary_draw": True, "draw_limit": 1, "max_turns": 60}


def any_moves(batch: Batch, rng: np.random.Generator) -> np.ndarray:
    return (batch.legal * (1 + rng.random(batch.legal.shape))).argmax(axis=1)


def play_out(batch: Batch) -> np.ndarray:
    rng, total = np.random.default_rng(0), 0
    while not batch.done.all():
        total = total + batch.step(any_moves(batch, rng))[0]
    return total


def number_of(game: Game, move) -> int:
    """The numbering as the manual gives it."""
    if isinstance(move, Card):
        return move.id
    if isinstance(move, TableRule):
        return 66 + game.rules.rule_menu.index(move)
    if isinstance(move, int):
        return 73 + (move - game.seat) % game.players
    return 60 + ["draw", "pass", *game.rules.suits].index(move)


def make_forced_moves(game: Game) -> None:
    while len(game.legal_moves) == 1:
        game.step(game.legal_moves[0])


@pytest.mark.parametrize(
    ("preset", "players", "rules", "reward"),
    [
        ("crazy-eights", 3, {}, "wins"),
        ("action-eights", 2, {"hands": 2}, "points"),
        ("uno", 4, {}, "points"),
        ("last-card", 4, EVERY_DECISION, "drinks"),
        ("last-card", 20, EVERY_DECISION, "wins"),
    ],
)
def test_slot_n_is_deal_n_of_game(preset, players, rules, reward):
    batch = Batch(8, preset, players, seed=5, rules=rules, reward=reward)
    games = [Game(preset, players, seed=5, deal=deal, rules=rules) for deal in range(8)]
    rng, asked = np.random.default_rng(0), set()
    for game in games:
        make_forced_moves(game)
    while not batch.done.all():
        numbers, live = any_moves(batch, rng), np.flatnonzero(~batch.done)
        for slot in live:
            game = games[slot]
            moves = {number_of(game, move): move for move in game.legal_moves}
            assert np.flatnonzero(batch.legal[slot]).tolist() == sorted(moves)
            assert batch.seat[slot] == game.seat
            assert batch.observation[slot].tolist() == game.view().observation.tolist()
            asked.add(game.view().decision)
            game.step(moves[numbers[slot]])
            make_forced_moves(game)
        rewards, ended = batch.step(numbers)
        assert batch.done.tolist() == [game.is_over for game in games]
        assert np.flatnonzero(ended).tolist() == [slot for slot in live if games[slot].is_over]
        assert not rewards[~ended].any()
        for slot in np.flatnonzero(ended):
            game = games[slot]
            assert (
                rewards[slot].tolist()
                == {
                    "wins": [seat == game.winner for seat in range(players)],
                    "points": game.scores,
                    "drinks": [-drinks for drinks in game.drinks],
                }[reward]
            )
            assert ("won", "blocked", "capped")[batch.outcome[slot]] == game.outcome
    assert len(asked) == (4 if rules is EVERY_DECISION else 2)


def test_every_seat_of_three_can_get_the_reward():
    rewards = play_out(Batch(300, players=3, seed=0))
    assert (rewards.sum(axis=1) == 1).all()
    assert rewards.mean(axis=0) == pytest.approx([1 / 3] * 3, abs=0.08)


def test_a_capped_game_rewards_nobody():
    assert not play_out(Batch(50, seed=0, rules={"max_turns": 3})).any()


def test_a_finished_game_has_no_moves_and_ignores_them():
    batch = Batch(4, seed=0)
    play_out(batch)
    assert not batch.legal.any()
    assert batch.views.decision.tolist() == [-1] * 4
    rewards, ended = batch.step([0, -1, 60, 1000])
    assert not rewards.any()
    assert not ended.any()


def test_auto_reset_deals_the_slots_next_game():
    batch, rng = Batch(6, seed=3, auto_reset=True), np.random.default_rng(0)
    finished = np.zeros(6, int)
    for _ in range(60):
        _, ended = batch.step(any_moves(batch, rng))
        finished += ended
        assert not batch.done.any()
        for slot in np.flatnonzero(ended):
            game = Game(seed=3, deal=slot + 6 * finished[slot])
            make_forced_moves(game)
            assert batch.observation[slot].tolist() == game.view().observation.tolist()
    assert finished.min() >= 1


def test_reset_goes_on_to_new_deals_unless_it_is_given_a_seed():
    batch = Batch(5, seed=3)
    first = batch.observation
    assert np.array_equal(batch.reset(), Batch(10, seed=3).observation[5:])
    assert np.array_equal(batch.reset(3), first)
    assert not np.array_equal(batch.reset(4), first)


@pytest.mark.parametrize("preset", ["crazy-eights", "last-card"])
def test_exactly_the_masked_moves_are_refused_and_change_nothing(preset):
    rules = EVERY_DECISION if preset == "last-card" else {}
    batch, rng = (
        Batch(64, preset, 3, seed=0, rules=rules, auto_reset=True),
        np.random.default_rng(0),
    )
    for _ in range(25):
        batch.step(any_moves(batch, rng))
    before = batch._games.states.tobytes()
    decisions, slots = np.unique(batch.views.decision, return_index=True)
    assert len(decisions) == (4 if rules else 2)
    for slot in slots:
        for move in [*np.flatnonzero(~batch.legal[slot]), -1, Batch.MOVES, 2**62, -(2**63)]:
            moves = any_moves(batch, rng)
            moves[slot] = move
            with pytest.raises(CardsimError, match=f"Move {move} is illegal in game {slot}. Legal"):
                batch.step(moves)
    assert batch._games.states.tobytes() == before


@pytest.mark.parametrize("moves", [[1], 3, [[1, 2]], [1.0, 2.0], ["5H", "8S"], None, [1, [2]]])
def test_moves_must_be_a_whole_number_for_each_game(moves):
    with pytest.raises(CardsimError, match="Expected 2 whole numbers"):
        Batch(2, seed=0).step(moves)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": 0}, "games must be a whole number from 1 to 1,000,000"),
        ({"games": 10**9}, "games must be a whole number from 1 to 1,000,000"),
        ({"players": 6}, "2 to 5 players"),
        ({"reward": "drinks"}, "crazy-eights counts no drinks"),
        ({"reward": "point"}, "Did you mean 'points'"),
        ({"rules": {"hand_size": 1, "max_turns": 1, "draw_limit": 0}}, "before there was a choice"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(CardsimError, match=message):
        Batch(**{"games": 2, "seed": 0} | arguments)


def test_a_demand_comes_after_all_the_earlier_parts_and_moves():
    batch = Batch(3, "makao", seed=0)
    assert list(batch.views.fields)[-4:] == [
        "off_suit",
        "added_decision",
        "suit_before",
        "demanded",
    ]
    assert batch.legal.shape[1] == 148


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize(
    "preset", [name for name in PRESETS if not name.startswith(("uno-", "makao"))]
)
def test_the_layout_of_an_observation(preset, players):
    batch = Batch(3, preset, players, seed=0)
    kinds = {"last-card": 54, "uno": 54, "pesten": 53, "mau-mau": 32, "prsi": 32}.get(preset, 52)
    widths = [(name, part.stop - part.start) for name, part in batch.views.fields.items()]
    assert widths == [
        ("hand", kinds), ("top", kinds), ("discards", kinds), ("suit", 4), ("decision", 4),
        ("direction", 1), ("stock_size", 1), ("drawn", 1), ("debt", 1), ("table_rules", 8),
        ("hand_sizes", players), ("scores", players), ("drinks", players),
        ("off_suit", 4 * players),
    ]  # fmt: skip
    assert batch.observation.shape == (3, 3 * kinds + 20 + 7 * players)
    assert batch.observation.dtype == np.float32
    assert (batch.legal.shape, batch.legal.dtype) == ((3, 93), np.bool_)


def test_an_observation_counts_seats_from_the_viewers():
    game = Game.from_position(["KD", "2C 5C", "AC AD AS"], "5H", stock="4C 9H", seed=0)
    for move in ("draw", "draw", "9H"):
        game.step(move)
    observation = game.view(1).observation
    parts = {name: observation[part] for name, part in Batch(1, players=3).views.fields.items()}
    names = np.array([str(card) for card in game.rules.cards])
    assert names[parts["hand"] > 0].tolist() == ["2C", "5C"]
    assert names[parts["top"] > 0].tolist() == ["9H"]
    assert names[parts["discards"] > 0].tolist() == ["5H"]
    assert parts["hand_sizes"].tolist() == [2, 3, 2]
    assert parts["stock_size"].tolist() == [43]
    assert parts["off_suit"].reshape(3, 4).tolist() == [[0] * 4, [0] * 4, [0, 0, 2, 0]]


def test_sampling_follows_the_weights_and_the_seed():
    weights = np.tile([1.0, 0.0, 3.0], (4000, 1))
    columns = Batch(4000, seed=0).views.sample(weights)
    assert np.bincount(columns) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.025)
    assert np.array_equal(Batch(10, seed=0).views.sample(weights[:10]), columns[:10])


@pytest.mark.parametrize("row", [[0, 0], [-1, 2], [np.nan, 1], [np.inf, 1]])
def test_sampling_refuses_bad_weights(row):
    with pytest.raises(CardsimError, match="finite weights"):
        Batch(1, seed=0).views.sample([row])


def test_a_deep_copy_plays_on_like_its_original():
    batch = Batch(50, "last-card", 3, seed=1)
    twin = copy.deepcopy(batch)
    while not batch.done.all():
        rewards = [each.step(each.legal.argmax(axis=1))[0] for each in (batch, twin)]
        assert np.array_equal(*rewards)
        assert np.array_equal(batch.observation, twin.observation)
    assert twin.done.all()


def test_finished_games_can_be_sampled_with_the_others():
    batch = Batch(20, seed=1)
    while not batch.done.any():
        batch.step(batch.views.sample(batch.legal))
    moves = batch.views.sample(batch.legal)
    assert (batch.legal[np.arange(20), moves] != batch.done).all()
