"""Every table of a result against the same figures worked out with pandas from the rows."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cardsim
from cardsim.runs.sums.tally import EXACT_BELOW

THREE = ["heuristic", "greedy", "random"]
DRINKS = {"game": "last-card", "rules": {"forget_call": 0.3, "make_a_rule": "7", "max_turns": 90}}
RUNS = {
    "fixed seats": lambda **o: cardsim.simulate(*THREE, "random", rules={"refill": "never"}, **o),
    "duel": lambda **o: cardsim.compare("greedy", "random", rank_by="points", **o),
    "one against three": lambda **o: cardsim.compare("greedy", "random", players=4, **DRINKS, **o),
    "round robin": lambda **o: cardsim.tournament(THREE, rules={"max_turns": 50}, **o),
    "few seats": lambda **o: cardsim.tournament(players=3, rank_by="drinks", **DRINKS, **o),
    "many seats": lambda **o: cardsim.tournament(THREE, players=5, **o),
    "matches": lambda **o: cardsim.tournament(THREE, rules={"target": 99, "max_hands": 6}, **o),
    "panel": lambda **o: cardsim.run(
        {"agents": THREE[:2], "panel": ["random", "save-the-eight"], "players": 3}, **o
    ).cells[0],
}
MEANS = {"won": "win_rate", "points": "mean_points", "drinks": "mean_drinks", "shots": "mean_shots"}


@pytest.fixture(scope="module", params=RUNS)
def result(request):
    return RUNS[request.param](games=900, seed=3, per_game=True)


@pytest.fixture(scope="module")
def rows(result):
    return result.per_game.astype({"agent": str, "outcome": str})


def clustered(rows, values):
    """The mean of some values and half its interval, from their residuals summed by deal."""
    residuals = (values - values.mean()).groupby(rows["deal"]).sum()
    deals = len(residuals)
    error = np.sqrt((residuals**2).sum() * deals / (deals - 1)) / len(values)
    return values.mean(), stats.t.ppf(0.975, deals - 1) * error


@pytest.mark.parametrize(("table", "key"), [("standings", "agent"), ("seats", "seat")])
def test_means_intervals_and_fair_shares(result, rows, table, key):
    measure = result.to_dict()["rank_by"].replace("wins", "won")
    fair = rows.groupby("game")[measure].transform("mean")
    for row in getattr(result, table).to_dict("records"):
        own = rows[rows[key] == row[key]]
        unseen = 3.69 / own["deal"].nunique()
        assert row["played"] == len(own)
        for column in MEANS.keys() & set(rows):
            mean, half = clustered(own, own[column].astype(float))
            low, high = (f"{column}_{end}".removeprefix("won_") for end in ("low", "high"))
            assert row[MEANS[column]] == pytest.approx(mean)
            assert 0.98 * 2 * half < row[high] - row[low] < 1.02 * 2 * max(half, unseen)
        edge, half = clustered(own, own[measure] - fair[own.index])
        assert row["fair_share"] == pytest.approx(fair[own.index].mean())
        assert row["edge"] == pytest.approx(edge)
        least = unseen * max(abs(edge), 1 / result.players)
        assert row["edge_high"] - row["edge"] == pytest.approx(max(half, least), rel=0.02)


def test_standings_run_from_the_best(result):
    measure = result.to_dict()["rank_by"]
    values = list(result.standings[MEANS[measure.replace("wins", "won")]])
    assert values == sorted(values, reverse=measure != "drinks")


def test_head_to_head_counts_shared_games_that_either_won(result, rows):
    seats = pd.crosstab(rows["game"], rows["agent"])
    winner = rows[rows["won"]].set_index("game")["agent"].reindex(seats.index)
    matrix = result.head_to_head
    for pair in result.pairs.itertuples():
        shared = winner[(seats[pair.agent] > 0) & (seats[pair.rival] > 0)]
        wins, losses = (shared == pair.agent).sum(), (shared == pair.rival).sum()
        if result._cell.mode == "compare":  # A win beats each of the rival's seats.
            wins *= result.players - 1
        assert (pair.wins, pair.losses) == (wins, losses)
        assert matrix.loc[pair.agent, pair.rival] == pytest.approx(wins / (wins + losses))
        if pair.rival in matrix.index:
            assert matrix.loc[pair.rival, pair.agent] == pytest.approx(1 - pair.share)


def test_the_whole_table(result, rows):
    games = rows[rows["seat"] == 0]
    finished = games["outcome"] == "won"
    assert list(games["game"]) == list(range(result.games))
    assert list(rows.groupby("game")["won"].sum()) == list(finished)
    assert result.outcomes == {o: (games["outcome"] == o).sum() for o in result.outcomes}
    expected = {
        "mean_turns": games["turns"].mean(),
        "mean_turns_finished": games["turns"][finished].mean(),
        "median_turns": games["turns"].quantile(0.5, "lower"),
        "blocked_rate": (games["outcome"] == "blocked").mean(),
        "capped_rate": (games["outcome"] == "capped").mean(),
    }
    if result.rules.is_match:
        expected["mean_hands"] = games["hands"].mean()
    if result.rules.drinks:
        expected["drinks_per_seat"] = rows["drinks"].mean()
        expected["drinks_per_seat_finished"] = rows.query("outcome == 'won'")["drinks"].mean()
        expected["median_drinks"] = rows["drinks"].quantile(0.5, "lower")
        expected["shots_per_seat"] = rows["shots"].mean()
    by_hand = ["blocked_hand_rate", "capped_hand_rate"] if result.rules.is_match else []
    assert result.overall["value"].drop(by_hand).to_dict() == pytest.approx(expected)


def test_histograms(result, rows):
    lengths = result.lengths.set_index(["outcome", "turns"])["games"]
    exact = rows[(rows["seat"] == 0) & (rows["turns"] < EXACT_BELOW)]
    assert exact.value_counts(["outcome", "turns"]).to_dict().items() <= lengths.to_dict().items()
    assert lengths.sum() == result.games
    for measure, table in result.distributions.groupby("measure"):
        found = table.set_index(["agent", "value"])["games"].to_dict()
        assert found == rows.value_counts(["agent", measure]).to_dict()


def test_drinks_by_agent_and_cause(result, rows):
    drinks = rows.get("drinks", 0 * rows["points"]).groupby(rows["agent"])
    by_cause = result.drinks_by_cause.groupby("agent")
    assert by_cause["drinks"].sum().to_dict() == drinks.sum().to_dict()
    assert by_cause["mean"].sum().to_dict() == pytest.approx(drinks.mean().to_dict())
    if result.rules.drinks:
        table = result.standings.set_index("agent")
        finished = rows.query("outcome == 'won'").groupby("agent")["drinks"].mean()
        assert table["median_drinks"].to_dict() == drinks.quantile(0.5, "lower").to_dict()
        assert table["mean_drinks_finished"].to_dict() == pytest.approx(finished.to_dict())


def test_running_totals(result, rows):
    assert result.running["games"].max() == result.games
    for games, table in result.running.groupby("games"):
        so_far = rows[rows["game"] < games].groupby("agent")["won"].mean().to_dict()
        assert table.set_index("agent")["win_rate"].to_dict() == pytest.approx(so_far)


def test_notable_games(result, rows):
    winners = rows[rows["won"]].set_index("game")
    expected = {"longest": winners["turns"].idxmax(), "highest_score": winners["points"].idxmax()}
    unfinished = rows[rows["outcome"] != "won"].groupby("outcome")["game"].min()
    assert result.notable == expected | unfinished.to_dict()


def test_estimate_agrees_with_the_standings(result):
    standings = result.standings.set_index("agent")
    for statistic, columns in (
        ("won", ["win_rate", "low", "high"]),
        (lambda rows: rows["points"], ["mean_points", "points_low", "points_high"]),
    ):
        found = result.estimate(statistic).set_index("agent").loc[standings.index]
        assert found.to_numpy()[:, :3] == pytest.approx(standings[columns].to_numpy())


def test_replays_agree_with_the_rows(result, rows):
    for number in {0, result.games - 1, *result.notable.values()}:
        game, own = result.replay(number), rows[rows["game"] == number]
        assert (game.outcome, game.turns) == (own["outcome"].iloc[0], own["turns"].iloc[0])
        assert [seat == game.winner for seat in own["seat"]] == list(own["won"])
        assert game.scores == list(own["points"])
        assert game.drinks == list(own.get("drinks", [0] * result.players))


def test_decisions_are_the_seats_own_and_legal(result, rows):
    table = result.decisions([0, 7]).merge(rows, on=["game", "seat"], suffixes=("", "_seated"))
    assert set(table["game"]) == {0, 7}
    for row in table.itertuples():
        assert row.agent == row.agent_seated
        assert row.choice in row.legal_moves and len(row.legal_moves) > 1
        assert row.view.legal_moves == row.legal_moves
        assert row.hand == " ".join(map(str, row.view.hand))


def test_long_games_fall_in_bins_of_under_two_percent():
    result = cardsim.compare("greedy", "random", rules={"hands": 150}, games=40, per_game=True)
    turns = np.sort(result.per_game.query("seat == 0")["turns"])
    binned = np.sort(result.lengths["turns"].repeat(result.lengths["games"]))
    assert turns.min() > EXACT_BELOW
    assert ((binned <= turns) & (turns < binned * (1 + 1 / 64))).all()


@pytest.mark.parametrize(("agents", "players"), [(2, 3), (3, 3), (3, 5), (7, 3), (6, 4)])
def test_mixed_tables_are_balanced(agents, players):
    names = [f"random(name='r{n}')" for n in range(agents)]
    games = 300 * agents * players
    rows = cardsim.tournament(names, players=players, games=games, seed=1, per_game=True).per_game
    assert (pd.crosstab(rows["agent"], rows["seat"]) == games // agents).all(axis=None)
    tables = rows.query("rotation == 0")["agent"].cat.codes.to_numpy().reshape(-1, players)
    assert {len(set(table)) for table in tables} == {min(agents, players)}
    left, right = tables.ravel(), np.roll(tables, 1, axis=1).ravel()
    pairs = itertools.permutations(range(agents), 2)
    assert stats.chisquare([((left == a) & (right == b)).sum() for a, b in pairs]).pvalue > 1e-5


def test_an_agent_that_never_sat_down_has_no_figures():
    result = cardsim.tournament([f"random(name='r{n}')" for n in range(5)], players=3, games=1)
    assert list(result.standings["played"]) == [3, 3, 3, 0, 0]
    assert result.to_dict()["standings"][-1]["win_rate"] is None
    assert "nan" not in str(result)


@pytest.mark.parametrize(
    ("mode", "agents", "players", "games"),
    [
        ("simulate", THREE, {}, 7),
        ("compare", THREE[:2], {}, 8),
        ("compare", THREE[:2], {"players": 5}, 10),
        ("tournament", THREE, {}, 3 * 8),
        ("tournament", THREE, {"players": 3}, 9),
    ],
)
def test_games_are_rounded_up_to_whole_rotations(mode, agents, players, games):
    assert getattr(cardsim, mode)(*agents, games=7, **players).games == games


def test_a_longer_run_begins_with_the_shorter_one():
    short, long = (
        cardsim.tournament(players=3, games=games, seed=1, per_game=True).per_game
        for games in (50, 500)
    )
    pd.testing.assert_frame_equal(short, long.head(len(short)))
