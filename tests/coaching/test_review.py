import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim.agents.builtin.network.weights import Weights, shipped
from cardsim.coaching.positions import position
from cardsim.coaching.review.decisions import costs_by
from cardsim.compiled import lowest, playable
from cardsim.migrations.networks import RELEASED_WEIGHTS
from tests.running import contents
from tests.samples import MARKUP, marked_up

HEURISTIC = cardsim.load_agent("heuristic")
QUICK = {"against": "random", "reference": "heuristic", "seed": 1}


@cardsim.compiled_agent
def tidy(view, rules):
    cards = playable(view)
    return lowest(cards & rules.skips & ~rules.wilds or cards & ~rules.wilds or cards or view.legal)


@tidy.name_suit
def tidy_suit(view, rules):
    plain = view.hand & ~rules.wilds
    return rules.suit[lowest(plain)] if plain else 0


def tidy_except(decision, habit):
    """`tidy`, but for a habit that gives other moves or none."""

    def move(view):
        return min(habit(view) if view.decision == decision else [], default=None) or tidy(view)

    agent = cardsim.agent(move, name="planted")
    agent.name_suit(move)
    return agent


def wilds(view):
    return [card for card in view.playable if card.is_wild]


def suits_lacked(view):
    held = {card.suit for card in view.hand if not card.is_wild}
    return set(view.legal_moves) - held if held else []


@pytest.mark.parametrize(
    ("decision", "habit", "departure"),
    [("play", wilds, "spends a wild"), ("name_suit", suits_lacked, "names another suit")],
)
def test_a_planted_fault_gets_the_whole_gap(decision, habit, departure):
    agent = tidy_except(decision, habit)
    review = cardsim.review(agent, against="random", reference=tidy, games=5000, seed=1, workers=1)
    assert review.low > 0
    costs = review.by_departure.set_index("departure")["cost"]
    assert costs[departure] == pytest.approx(review.gap)
    assert not costs.drop(departure).any()
    by_decision = review.by_decision.set_index("decision")["cost"]
    assert not by_decision.drop(decision).any()
    habit = {"play": "spending an 8 too early", "name_suit": "naming the wrong suit"}[decision]
    assert f"Its costliest habit is {habit}" in review.conclusion
    assert set(review.mistakes["decision"]) == {decision}


def test_a_fault_with_few_cards_is_laid_at_those_hand_sizes():
    agent = tidy_except("play", lambda view: wilds(view) if len(view.hand) == 3 else [])
    review = cardsim.review(agent, against="random", reference=tidy, games=400, seed=1, workers=1)
    costs = review.by_hand_size.set_index("hand_size")["cost"]
    assert costs["3"] == pytest.approx(review.gap) != 0
    assert not costs.drop("3").any()


def test_the_reference_itself_loses_nothing():
    review = cardsim.review("random", against="greedy", reference="random", games=200, seed=1)
    assert review.gap == 0 and review.mistakes.empty and review.by_departure.empty
    assert "no gap" in str(review) and review.plot() and review._repr_html_()


@pytest.mark.parametrize(
    ("column", "sign", "options"),
    [
        ("win_rate", 1, {}),
        ("win_rate", 1, {"players": 3, "rules": {"voluntary_draw": True, "target": 60}}),
        ("mean_points", 1, {"players": 4, "rank_by": "points", "rules": {"hands": 3}}),
        ("mean_drinks", -1, {"game": "last-card", "players": 3, "rank_by": "drinks"}),
    ],
)
def test_the_costs_add_up_to_the_gap_between_two_comparisons(column, sign, options):
    options = options | {"games": 240, "seed": 5}
    review = cardsim.review("greedy", against="random", reference="heuristic", **options)
    own, usual = (
        cardsim.compare(agent, "random", **options).standings.set_index("agent").loc[agent]
        for agent in ("greedy", "heuristic")
    )
    assert review.win_rate == pytest.approx(own["win_rate"])
    assert review.reference_win_rate == pytest.approx(usual["win_rate"])
    assert review.gap == pytest.approx(sign * (usual[column] - own[column]))
    for table in ("by_decision", "by_departure", "by_hand_size", "by_next_hand_size"):
        assert getattr(review, table)["cost"].sum() == pytest.approx(review.gap)


@pytest.fixture(scope="module")
def large():
    return cardsim.review("greedy", games=60_000, **QUICK)


def test_the_intervals_cover_95_in_100(large):
    """Each block of deals is a small review of its own, and the whole stands for the truth."""
    small = cardsim.review("greedy", games=300, **QUICK)
    rows, truth = large.decisions, large.by_decision.set_index("decision")["cost"]
    pd.testing.assert_series_equal(rows["cost"][rows["deal"] < 150], small.decisions["cost"])
    covered = []
    for _, block in rows.groupby(rows["deal"] // 150):
        small._decisions = block
        table = small.costs("decision").set_index("decision")
        covered.append((table["low"] <= truth) & (truth <= table["high"]))
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=3 * (0.95 * 0.05 / 200) ** 0.5)


def test_more_rollouts_find_the_same_gap_more_exactly(large):
    once, often = (cardsim.review("greedy", games=1000, rollouts=n, **QUICK) for n in (1, 30))
    luck = 500**-0.5  # The standard error of a ratio of two widths, each from 500 deals.
    assert (often.high - often.low) / (once.high - once.low) < 1 - 4 * luck
    error = np.hypot(often.high - often.gap, large.high - large.gap) / 1.96
    assert often.gap == pytest.approx(large.gap, abs=4 * error)


def test_a_mistake_is_a_real_move_and_its_cost_is_not_inflated(large):
    mistakes, rows = large.mistakes, large.decisions
    assert len(mistakes) == 5 and mistakes["cost"].is_monotonic_decreasing
    rival = cardsim.load_agent("random")

    def wins(view, move, seed):
        game = cardsim.Game.from_view(view, seed=seed)
        game.step(move)
        while not game.is_over:
            game.step((HEURISTIC if game.seat == view.seat else rival)(game.view()))
        return game.winner == view.seat

    for row in mistakes.itertuples():
        made = rows[(rows["game"] == row.game) & (rows["turn"] == row.turn)]
        assert (row.move, row.better_move) in zip(made["move"], made["reference_move"], strict=True)
    worst = next(mistakes.itertuples())
    found = [
        wins(worst.view, worst.better_move, n) - wins(worst.view, worst.move, n) for n in range(300)
    ]
    error = np.hypot(np.std(found) / 300**0.5, (worst.high - worst.cost) / 1.96)
    assert worst.cost == pytest.approx(np.mean(found), abs=4 * error)


def test_users_group_the_rows_their_own_way(large):
    close = large.costs(lambda rows: rows.next_hand_size <= 2)
    assert close["next_hand_size"].tolist() == [False, True]
    assert close["cost"].sum() == pytest.approx(large.gap)
    assert close["decisions"].sum() == len(large.decisions)
    same = large.costs(lambda rows: rows.move == rows.reference_move)
    assert same["cost"].tolist() == [pytest.approx(large.gap), 0]
    both = large.costs(["decision", large.decisions["turn"].to_numpy() > 10])
    assert list(both) == ["decision", "group", "decisions", "cost", "low", "high"]
    with pytest.raises(cardsim.CardsimError, match="hand_size"):
        large.costs("handsize")
    with pytest.raises(cardsim.CardsimError, match="one value for each row"):
        large.costs(lambda rows: 3)


def test_every_kind_of_agent_is_reviewed_alike_on_any_number_of_workers(write):
    code = """
        @cardsim.agent
        def plain(view):
            return min(view.playable)

        @cardsim.batch_agent
        def batch(views):
            return views.legal.argmax(axis=1)
    """
    write("kinds.py", code)
    agents = {"kinds.py:plain": 2, "kinds.py:batch": 1}
    one, other = (
        cardsim.review(name, games=300, workers=workers, **QUICK).decisions
        for name, workers in agents.items()
    )
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("rules", [{"deck": {"K": {"copies": 0}}}, {"voluntary_draw": True}])
def test_learned_advises_and_reviews_under_other_rules(rules):
    advice = cardsim.advise("9S JH 2H", "5H", rivals=3, rules=rules, simulations=200, seed=1)
    assert advice.attrs["played_as"] == "learned" and advice["low"].min() > 0.1
    assert cardsim.review("greedy", rules=rules, games=100, seed=1).gap > 0


def test_games_that_are_mostly_capped_get_a_message_and_no_figure():
    rules = {"voluntary_draw": True, "max_turns": 60}
    with pytest.raises(cardsim.CardsimError, match="From this position, most games"):
        cardsim.advise("9S JH 2H 3C 4C", "5H", rivals=5, rules={"max_turns": 3})
    with pytest.raises(cardsim.CardsimError, match="first against first are capped"):
        first = cardsim.load_agent(RELEASED_WEIGHTS / "crazy-eights-0.1.json", name="first")
        cardsim.review("greedy", against=first, reference=first, rules=rules)
    idler = cardsim.agent(lambda view: view.legal_moves[-1], name="idler")
    rules |= {"max_turns": 28, "draw_limit": 1, "play_drawn": "may"}
    with pytest.raises(cardsim.CardsimError, match="idler against random are capped"):
        cardsim.review(idler, against="random", reference="heuristic", rules=rules, seed=1)


def test_the_command_gives_json_and_a_folder_that_it_keeps(cli, tmp_path):
    words = "review", "greedy", "--against", "random", "--reference", "heuristic", "--games", 400
    summary = json.loads(cli(*words, "--json", "--out", tmp_path / "r").out)
    assert summary["gap"] == pytest.approx(summary["reference_win_rate"] - summary["win_rate"])
    assert {"decision", "cost", "low", "high"} <= set(summary["by_decision"][0])
    assert {"hand", "move", "better_move", "cost"} <= set(summary["mistakes"][0])
    assert json.loads(cli(*summary["command"].split()[1:], "--json").out) == summary
    rows = pd.read_parquet(tmp_path / "r/decisions.parquet")
    assert rows["cost"].sum() / 400 == pytest.approx(summary["gap"])
    before = contents(tmp_path / "r")
    ran = cli(*words, "--players", 4, "--out", tmp_path / "r")
    assert ran.status == 2 and "holds another review" in ran.err
    assert contents(tmp_path / "r") == before


def test_a_name_stays_text_on_the_page(tmp_path):
    review = cardsim.review(marked_up, games=100, workers=1, **QUICK)
    cardsim.write_report(review, tmp_path / "page.html")
    for page in ((tmp_path / "page.html").read_text("utf-8"), review._repr_html_()):
        assert MARKUP not in page and "&lt;script&gt;alert(1)" in page
    plt.close("all")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"against": marked_up}, "against must be a built-in or compiled agent"),
        ({"games": 10**7}, "games"),
        ({"rollouts": 0}, "rollouts"),
        ({"rank_by": "drinks"}, "drinks"),
        ({"rules": {"max_turns": 3}}, "capped"),
    ],
)
def test_what_cannot_be_reviewed_is_refused(options, message):
    with pytest.raises(cardsim.CardsimError, match=message):
        cardsim.review("greedy", **QUICK | options)


def test_a_mistakes_position_tells_what_is_known_of_a_hand():
    game = cardsim.Game.from_position(["KH 3D", "2C 9S"], "5H", rest="discards")
    assert position(game.view())["others"] == "seat 1 has 2 (2C 9S)"
    game = cardsim.Game.from_position(["2C", "6S JH"], "5H", stock="4C KH")
    for move in ["draw", "draw", "KH"]:
        game.step(move)
    assert position(game.view())["others"] == "seat 0 has 2 (no hearts)"


def test_a_name_with_dollars_is_no_formula_in_a_chart():
    review = cardsim.review("greedy", games=20, **QUICK | {"reference": "heuristic(name='$$')"})
    review.plot().figure.canvas.draw()
    plt.close("all")


def test_the_least_width_follows_the_correction_for_several_departures(large):
    rows = large.decisions.assign(cost=0.0)
    for alpha in (0.05, 0.005):
        (high,) = costs_by(rows, [], large._record, alpha)["high"]
        assert high == pytest.approx(-np.log(alpha / 2) / 30_000)


@pytest.mark.parametrize("reference", ["hoarder.py", "counter.py", "vectorised.py"])
def test_with_a_reference_in_python_the_costs_add_up_to_its_own_result(reference):
    file, table = Path(__file__).parents[2] / "agents" / reference, {"games": 120, "seed": 1}
    review = cardsim.review("greedy", reference=file, against="random", workers=1, **table)
    own = cardsim.compare(file, "random", workers=1, **table)
    assert review.reference_win_rate == pytest.approx(own.win_rate) and len(review.by_departure)


def test_where_learned_is_no_judge_another_agent_is(monkeypatch, caplog):
    weights = shipped("family")
    backwards = weights.values.copy()
    weights.network.shape.layers(backwards).heads[:] *= -1
    spoilt = Weights.of(weights.network, backwards, "any", "wins", {})
    monkeypatch.setattr("cardsim.agents.builtin.agent.shipped_for", lambda *_: spoilt)
    rules = {"max_turns": 1234}
    advice = cardsim.advise("8S KH", "5H", rivals=3, rules=rules, simulations=50, seed=1)
    assert advice.attrs["played_as"] == "heuristic" and "badly" in advice.attrs["warnings"][0]
    review = cardsim.review("random", against="random", rules=rules, games=200, seed=1, workers=1)
    assert review.to_dict()["reference"] == "heuristic" and "is the judge" in caplog.text


def test_the_best_judge_of_a_table_is_not_reviewed_by_itself(monkeypatch):
    judge = cardsim.load_agent("heuristic")
    monkeypatch.setattr("cardsim.coaching.review.review.judge_for", lambda *table: judge)
    with pytest.raises(cardsim.CardsimError, match="so it has no judge"):
        cardsim.review("heuristic", games=100, seed=1)
