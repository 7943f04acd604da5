"""Replayed decisions as data that can be kept."""

import numpy as np
import pandas as pd
import pytest

import cardsim

TABLES = [
    {"game": "crazy-eights", "rules": {"target": 60}},
    {"game": "last-card", "players": 4, "rules": {"make_a_rule": "0, 7", "max_turns": 50}},
    {"game": "uno-party", "players": 3, "rules": {"stacking": False, "wild_draw": "challenge"}},
]


@pytest.fixture(scope="module", params=TABLES, ids=lambda table: table["game"])
def result(request):
    return cardsim.compare("greedy", "random", games=12, seed=1, per_game=True, **request.param)


def test_the_table_has_the_results_and_the_hands_of_the_run(result):
    table = result.decisions(range(12)).merge(result.per_game, on=["game", "seat"])
    lost = (table["outcome"] == "won") & ~table["won"]
    assert list(table["result"]) == list(table["outcome"].astype(str).mask(lost, "lost"))
    assert (table["final_points"] == table["points"]).all()
    assert (table["final_drinks"] == table.get("drinks", 0)).all()
    deals = [event for event in result.replay(0).history if event.kind == "deal"]
    assert set(table.query("game == 0")["hand_number"]) == set(range(len(deals)))


def test_any_part_of_the_table_can_be_written_and_read(result, tmp_path):
    table = result.decisions(range(12))
    for part in (table, table.query("agent == 'random'")[["choice", "legal_moves"]], table[:0]):
        part.to_parquet(tmp_path / "rows.parquet")
        back = pd.read_parquet(tmp_path / "rows.parquet")
        assert list(back["choice"]) == list(map(str, part["choice"]))
        assert all(row.choice in row.legal_moves for row in back.itertuples())
    plain = result.per_game.merge(result.decisions(range(12), as_text=True), on=["game", "seat"])
    plain.sort_values("choice").to_parquet(tmp_path / "rows.parquet")
    assert len(pd.read_parquet(tmp_path / "rows.parquet")) == len(table)
    table.to_pickle(tmp_path / "rows.pickle")
    last, back = table.iloc[-1], pd.read_pickle(tmp_path / "rows.pickle").iloc[-1]
    assert (back["choice"], back["view"].history) == (last["choice"], last["view"].history)


def test_the_arrays_replay_the_games_in_a_batch(result, tmp_path):
    np.savez(tmp_path / "arrays.npz", **result.decision_arrays([0, 1]))
    arrays = dict(np.load(tmp_path / "arrays.npz"))
    assert set(arrays["agents"]) == {"greedy", "random"}
    cell = result._cell
    for game in (0, 1):  # Two seatings of the first deal.
        batch = cardsim.Batch(1, cell.rules, cell.players, seed=1, reward="win-lose")
        rows, seats = np.flatnonzero(arrays["games"] == game), []
        for row in rows:
            assert np.array_equal(batch.observation[0], arrays["observations"][row])
            assert np.array_equal(batch.legal[0], arrays["masks"][row])
            seats.append(batch.seat[0])
            rewards, _ = batch.step(arrays["moves"][[row]])
        assert batch.done[0] and np.array_equal(rewards[0, seats], arrays["results"][rows])
    assert result.decision_arrays([])["observations"].shape == (0, batch.observation.shape[1])
