"""What a run concludes, where right games could give misleading figures, and when it stops."""

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError
from cardsim.runs.sums.estimates import overshoots
from cardsim.runs.sums.tally import MILESTONES
from tests.running import assert_same


@pytest.mark.parametrize(
    ("agent", "players", "rules", "outcome"),
    [("save-the-eight", 5, {}, "capped"), ("random", 2, {"refill": "never"}, "blocked")],
)
def test_games_that_nobody_wins_declare_no_difference(agent, players, rules, outcome):
    result = cardsim.compare(agent, agent, players=players, rules=rules, games=50_000, seed=1)
    assert result.high < 1 / players
    assert result.verdict == "undecided"
    assert result.standings["fair_share"][0] == result.outcomes["won"] / result.games / players
    assert f"ended {outcome}" in result.conclusion


@cardsim.agent
def idle_idea(view):
    return max(view.legal_moves, key=lambda card: card.id) if len(view.hand) < 99 else None


@cardsim.agent
def highest(view):
    return max(view.legal_moves, key=lambda card: card.id)


@pytest.mark.parametrize("rule", [{}, {"until_decided": True, "margin": 0.1}, {"precision": 0.1}])
def test_an_idea_that_changes_no_move(rule):
    result = cardsim.compare(idle_idea, highest, games=600, workers=1, **rule)
    assert result.conclusion.startswith("No deal came out differently")
    assert result.verdict == "undecided"
    assert result.games < 600 if rule else result.games == 600
    assert result.low < 0.5 < result.high
    assert "+/- 0.00" not in str(result)


def test_agents_that_differ_only_in_drinks_are_told_apart():
    def picker(pick):
        made = cardsim.agent(lambda view: view.legal_moves[0], name=f"rule {pick}")
        return made.pick_rule(lambda view: view.legal_moves[pick])

    rules = {"make_a_rule": "wild"}
    result = cardsim.compare(picker(0), picker(2), game="last-card", rules=rules, games=60, seed=1)
    assert result.standings["edge"][0] == 0
    assert "No deal" not in result.conclusion


def test_lengths_also_come_as_medians_and_without_capped_games():
    result = cardsim.simulate(["save-the-eight"] * 5, games=40_000, seed=1)
    overall = result.overall
    for name, known in (("mean_turns", 47.9), ("mean_turns_finished", 40.7)):
        value, low, high = overall.loc[name]
        assert abs(value - known) < high - low
    assert overall.loc["median_turns", "value"] == pytest.approx(26, abs=1)
    assert "median" in str(result) and "mean when finished" in str(result)


def test_a_verdict_names_its_measure():
    wins, points = (
        cardsim.compare("greedy", "random", players=4, games=600_000, seed=1, rank_by=measure)
        for measure in ("wins", "points")
    )
    assert "By wins, greedy is worse." in wins.conclusion
    assert "By points, greedy is better." in points.conclusion


def test_fewer_drinks_are_better():
    result = cardsim.simulate(
        ["random"] * 2, game="last-card", rank_by="drinks", rules={"max_turns": 1}, seed=1
    )
    table = result.standings
    assert list(table["verdict"]) == ["better", "worse"]
    assert table["drinks_high"][0] < table["drinks_low"][1]


def test_a_choice_that_nobody_takes_gets_a_warning():
    @cardsim.agent
    def hoarder(view):
        return min(view.legal_moves, key=lambda move: getattr(move, "is_wild", False))

    study = {"sweep": {"wild_optional": [False, True]}, "games": 100, "seed": 1}
    (warning,) = cardsim.run(study | {"agents": ["greedy", "save-the-eight"]}).warnings
    assert "no agent took the choice that wild_optional opens" in warning
    assert not cardsim.run(study | {"agents": [hoarder, "save-the-eight"]}).warnings


def test_a_run_without_winners_says_so():
    result = cardsim.tournament(rules={"max_turns": 1}, games=100)
    assert result.conclusion.startswith("Nobody won any game")
    assert set(result.standings["verdict"]) | set(result.pairs["verdict"]) == {"undecided"}


def test_matches_are_called_matches():
    result = cardsim.compare("heuristic", "random", rules={"target": 100}, games=100)
    assert "100 matches to 100 points" in str(result) and "of its matches" in result.conclusion
    assert result.to_dict()["unit"] == "match"


def test_a_cycle_is_pointed_out():
    result = cardsim.tournament("random", "greedy", "heuristic", games=2000, seed=1)
    pairs = result._record.tally.sums[:, result._record.layout.first_pair :]
    for pair, wins in enumerate([2, 0, 2]):
        pairs[:, pair] = 1000 * np.array([wins, 2, wins**2, 2 * wins, 4])
    assert result.cycles == [["random", "greedy", "heuristic"]]
    assert "random beats greedy beats heuristic beats random" in result.conclusion


def test_pairs_verdicts_are_corrected():
    agents = [f"heuristic(hold_wilds={n})" for n in range(8)]
    pairs = cardsim.tournament(agents, games=300, seed=1).pairs
    assert ((pairs["verdict"] != "undecided") <= (pairs["p_adjusted"] < 0.05)).all()
    assert (pairs["p_adjusted"] == 1).sum() > 3


@pytest.mark.parametrize(
    ("measure", "precision", "columns"),
    [
        ("wins", 0.01, ["win_rate", "low", "high"]),
        ("points", 0.3, ["mean_points", "points_low", "points_high"]),
    ],
)
def test_precision_stops_at_the_first_look_that_has_it(measure, precision, columns):
    result = cardsim.tournament(players=3, precision=precision, rank_by=measure, seed=1)
    value, low, high = (result.running[column] for column in columns)
    widest = np.maximum(high - value, value - low).groupby(result.running["games"]).max()
    assert widest.iloc[-1] <= precision < widest.iloc[-2]
    assert result.to_dict()["stopped"] == "precision"


@pytest.mark.parametrize(
    ("agents", "options", "stopped", "verdict"),
    [
        (("heuristic", "random"), {}, "decided", "better"),
        (("random", "greedy"), {"rank_by": "points"}, "decided", "worse"),
        (("greedy", "random"), {"players": 4, "margin": 0.08}, "margin", "undecided"),
        (("greedy", "random"), {"players": 4, "games": 1000}, "games", "undecided"),
    ],
)
def test_until_decided(agents, options, stopped, verdict):
    result, other = (
        cardsim.compare(*agents, until_decided=True, seed=1, workers=workers, **options)
        for workers in (1, 5)
    )
    assert (result.to_dict()["stopped"], result.verdict) == (stopped, verdict)
    assert stopped == "games" or result.games // result.players in MILESTONES
    assert not overshoots(result._record.plan, result._record.layout, result._record.tally)
    assert_same(result, other)
    fixed = cardsim.compare(*agents, players=result.players, games=result.games, seed=1)
    assert result.low < fixed.low < result.win_rate == fixed.win_rate


@pytest.fixture(scope="module")
def with_rows():
    return cardsim.compare("greedy", "random", games=400, seed=1, per_game=True)


def test_estimate_groups_and_leaves_out_missing_values(with_rows):
    rows = with_rows.per_game
    found = with_rows.estimate(lambda rows: rows["points"][rows["won"]], by=["agent", "seat"])
    expected = rows[rows["won"]].groupby(["agent", "seat"], observed=True)["points"].mean()
    assert list(found["value"]) == pytest.approx(list(expected))
    assert with_rows.estimate("turns > 30", by=None)["value"][0] == (rows["turns"] > 30).mean()


def test_estimate_does_not_count_a_games_seats_as_independent(with_rows):
    found = with_rows.estimate("turns", by=None).iloc[0]
    assert list(found[1:4]) == pytest.approx(list(with_rows.overall.loc["mean_turns"]))


@pytest.mark.parametrize(
    "statistic", ["pints > 1", "points >", "agent", "points.foo", "1", "1 / points", 7, len]
)
def test_a_statistic_that_cannot_be_evaluated(with_rows, statistic):
    with pytest.raises(CardsimError, match=r"Can't evaluate.*Columns: game"):
        with_rows.estimate(statistic)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda r: r.estimate("won", by="agnet"), "Did you mean 'agent'"),
        (lambda r: r.replay(400), "from 0 to 399"),
        (lambda r: cardsim.compare("greedy", "random", games=2).per_game, "per_game=True"),
        (lambda r: cardsim.compare("greedy", "random", hand_size=3), "House rules go in rules="),
        (lambda r: cardsim.compare("greedy", "random", rules=r.rules), "goes in game="),
        (lambda r: cardsim.compare("greedy", "random", rules={1: 2}), "Unknown option"),
        (lambda r: cardsim.compare("greedy", "random", out=7), "not a path"),
        (lambda r: cardsim.compare("greedy", "random", executor=7), "Executor"),
        (
            lambda r: cardsim.compare("greedy", "random", games=1e9, per_game=True),
            "limit in memory",
        ),
    ],
)
def test_mistakes_in_python(with_rows, call, words):
    with pytest.raises(CardsimError, match=words):
        call(with_rows)
