"""`events`, `counts` and `estimate`: what happened inside a run's games."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim.rules.measures import SEAT_COUNTS
from tests.running import scratch  # noqa: F401

TABLES = {
    "eights": {"game": "crazy-eights"},
    "match": {"game": "crazy-eights", "rules": {"target": 60, "scoring": "penalty"}},
    "drinks": {
        "game": "last-card",
        "players": 4,
        "rules": {"make_a_rule": "0, 7", "max_turns": 50},
    },
    "party": {"game": "uno-party", "players": 3, "rules": {"wild_draw": "challenge"}},
    "places": {"game": "pesten", "players": 4, "rules": {"play_on": True, "lay_several": True}},
    "long": {"game": "uno-official", "rules": {"target": 1500}},
}


@pytest.fixture(scope="module", params=TABLES.values(), ids=TABLES)
def result(request):
    return cardsim.compare("greedy", "random", games=12, seed=1, per_game=True, **request.param)


def as_events(rows):
    fields = rows[list(cardsim.Event._fields)].astype(object)
    return [tuple(None if pd.isna(x) else x for x in row) for row in fields.to_numpy().tolist()]


def as_text(history):
    return [e._replace(card=e.card and str(e.card), top=e.top and str(e.top)) for e in history]


def counted_by_hand(game):
    """Each seat's counts, from the history alone."""
    seats, rules = range(game.players), game.rules
    counts, hands, number = [Counter() for _ in seats], [], 0
    for event in game.history:
        own, card = counts[event.seat or 0], event.card
        if event.kind in ("deal", "rotate"):
            hands = [[] for _ in seats]
            number = event.amount if event.kind == "deal" else number
        elif event.kind == "swap":
            hands[event.seat], hands[event.amount] = [], []
        elif event.kind in ("dealt", "draw", "penalty", "received"):
            hands[event.seat].append(card)
        elif event.kind == "play":
            hands[event.seat].remove(card)
            skips_back = card.reverses and rules.reverse_skips and game.players == 2
            own.update(plays=1, wilds_played=card.is_wild)
            own.update(attacks_played=bool(card.skips or card.draws or skips_back))
            own.update(times_on_one_card=len(hands[event.seat]) == 1)
        own.update(drawn=event.kind == "draw", penalty_cards=event.kind == "penalty")
        own.update(passes=event.kind == "pass")
        for each, hand in zip(counts, hands, strict=True):
            each.update(refills=event.kind == "refill")
            if event.kind == "starter" and number == 0:
                suits = Counter(card.suit for card in hand if not card.is_wild)
                each.update(wilds_dealt=len(hand) - suits.total())
                each.update(longest_suit_dealt=max(suits.values(), default=0))
            if event.kind == "end":
                each.update(cards_left=len(hand), points_left=sum(card.points for card in hand))
    return [[each[name] for name in SEAT_COUNTS] for each in counts]


def test_the_events_are_those_of_each_replay(result):
    table = result.events()
    assert list(table.columns[:4]) == ["game", "deal", "hand_number", "agent"]
    assert list(table["game"].unique()) == list(range(12)) and table["game"].is_monotonic_increasing
    for number, rows in table.groupby("game"):
        game = result.replay(number)
        assert as_events(rows) == as_text(game.history)
        assert list(rows["hand_number"]) == list((rows["kind"] == "deal").cumsum() - 1)
        last = rows.dropna(subset="seat").groupby("seat").last()
        assert list(last["hand_size"]) == list(map(len, game.hands))
        assert [f"{name} (seat {n})" for n, name in last["agent"].items()] == game.names


def test_the_counts_are_those_of_each_replay(result):
    table = result.counts()
    pd.testing.assert_frame_equal(table.drop(columns=list(SEAT_COUNTS)), result.per_game)
    for number, rows in table.groupby("game"):
        assert rows[list(SEAT_COUNTS)].to_numpy().tolist() == counted_by_hand(result.replay(number))


@pytest.mark.parametrize("method", ["events", "counts"])
def test_any_games_can_be_chosen_and_go_to_parquet(result, method):
    take = getattr(result, method)
    whole = take()
    for games in (7, [9, 2, 2], range(3, 12, 4), np.array([1, 11]), pd.Series([5]), []):
        expected = whole[whole["game"].isin(np.ravel(games))].reset_index(drop=True)
        pd.testing.assert_frame_equal(take(games), expected)
    whole.to_parquet("rows.parquet")
    back = pd.read_parquet("rows.parquet")
    assert back.astype(object).equals(whole.astype(object))
    assert not len(whole.select_dtypes(exclude=["number", "bool", "category"]).columns)


@pytest.mark.parametrize("games", [12, -1, "3", [1.5], range(10**15), np.array([0, 99]), [True]])
def test_a_game_that_the_run_lacks_is_refused(games):
    with pytest.raises(cardsim.CardsimError, match="number"):
        cardsim.compare("greedy", "random", games=12, seed=1).events(games)


def test_every_kind_of_agent_at_mixed_tables_from_a_folder(request):
    files = [
        request.config.rootpath / f"agents/{n}.py" for n in ("hoarder", "vectorised", "keeper")
    ]
    run = cardsim.tournament(files, "learned", players=3, games=90, seed=2, per_game=True, out="a")
    counts = cardsim.load("a").counts(workers=1)
    pd.testing.assert_frame_equal(counts[run.per_game.columns], run.per_game)
    assert as_events(cardsim.load("a").events(77)) == as_text(run.replay(77).history)


@pytest.mark.parametrize("players", [2, 3])
def test_a_league_has_its_own_numbers_and_names(players):
    cardsim.league("club", "random", "greedy", "heuristic", players=players, games=12, seed=1)
    league = cardsim.load("club")
    counts, events = league.counts(), league.events()
    assert list(counts["game"]) == list(np.arange(league.games).repeat(players))
    rates = counts.groupby("agent", observed=True)["won"].mean()
    assert list(rates[league.standings["agent"]]) == pytest.approx(
        list(league.standings["win_rate"])
    )
    for number in (0, 17, league.games - 1):
        game, rows = league.replay(number), events[events["game"] == number]
        assert as_events(rows) == as_events(league.events(number)) == as_text(game.history)
        dealt = rows[rows["kind"] == "dealt"]
        assert {f"{row.agent} (seat {row.seat})" for row in dealt.itertuples()} == set(game.names)
        assert set(league.decisions(number)["game"]) == {number}


def test_a_study_has_its_cells_in_front():
    sweep = {"game": ["crazy-eights", "last-card"], "players": [2, 3]}
    study = cardsim.run({"agents": ["greedy", "random"], "sweep": sweep, "games": 30, "seed": 1})
    counts, events = study.counts(), study.events([5, 2])
    assert list(counts.columns[:4]) == ["cell", "cell_game", "players", "game"]
    assert as_events(events[events["game"] == 5]) == as_text(study.replay(5).history)
    assert events["card"].dtype == events["cell_game"].dtype.name == "category"
    table = study.estimate("drawn", rows=counts)
    for number, cell in enumerate(study.cells):
        own = table[table["cell"] == number].reset_index(drop=True)
        assert list(own["value"]) == list(cell.estimate("drawn")["value"])
        assert list(own["high"]) == list(cell.estimate("drawn")["high"])
    assert len(study.estimate("won", by="players")) == 4


def test_estimate_takes_counts_functions_and_arrays():
    result = cardsim.compare("greedy", "random", games=400, seed=1, per_game=True)
    counts = result.counts()
    expected = result.estimate("won", by="wilds_dealt", rows=counts)
    assert list(expected["value"]) == pytest.approx(
        list(counts.groupby("wilds_dealt")["won"].mean())
    )
    for statistic, by in itertools.product(
        ("won", lambda rows: rows.won), ("wilds_dealt", lambda rows: rows["wilds_dealt"])
    ):
        pd.testing.assert_frame_equal(result.estimate(statistic, by), expected)
    by_array = result.estimate("won", [counts["wilds_dealt"].to_numpy()])
    pd.testing.assert_frame_equal(by_array, expected.rename(columns={"wilds_dealt": "group"}))
    without_deals = result.estimate("won", "wilds_dealt", rows=counts.drop(columns="deal"))
    pd.testing.assert_frame_equal(without_deals, expected)

    own = result.estimate("won", rows=counts).set_index("agent").loc["greedy"]
    assert list(own) == pytest.approx([result.win_rate, result.low, result.high, 400])
    on_one = result.estimate("hand_size == 1", None, rows=result.events().query("kind == 'play'"))
    assert on_one["value"][0] == counts["times_on_one_card"].sum() / counts["plays"].sum()
    with pytest.raises(cardsim.CardsimError, match="deal or game"):
        result.estimate("won", rows=counts[["won", "agent"]])


@pytest.mark.parametrize("method", ["events", "counts", "decisions"])
def test_an_agent_that_does_not_repeat_is_refused(write, method):
    code = "import random\n@cardsim.agent\ndef dice(v): return random.Random().choice(v.playable)"
    result = cardsim.tournament(write("dice.py", code), "greedy", "random", games=40, seed=1)
    with pytest.raises(cardsim.CardsimError, match="dice doesn't repeat"):
        getattr(result, method)(range(result.games))
    with pytest.raises(cardsim.CardsimError, match="dice doesn't repeat"):
        getattr(result, method)(0)
    assert set(getattr(result, method)([4, 5])["agent"].dropna()) == {"greedy", "random"}


@pytest.mark.parametrize("games", [None, range(50)])
def test_an_agent_that_has_changed_is_refused(games):
    model = {"pick": 0}
    agent = cardsim.agent(name="mine")(lambda view: view.playable[model["pick"]])
    result = cardsim.compare(agent, "random", games=200, seed=1)
    assert len(result.counts(games))
    model["pick"] = -1
    with pytest.raises(cardsim.CardsimError, match="mine now plays differently"):
        result.counts(games)


def test_totals_that_differ_only_late_are_refused():
    result = cardsim.compare("greedy", "random", games=1000, seed=1)
    result._record.tally.sums[0, 0] += 1
    with pytest.raises(cardsim.CardsimError, match="can't be replayed"):
        result.counts()


def test_what_will_not_fit_is_refused_with_a_way_to_take_it_in_parts(monkeypatch):
    result = cardsim.compare("greedy", "random", games=100_000, seed=1)
    for module in ("support.memory", "results.replayed"):
        monkeypatch.setattr(f"cardsim.{module}.usable_bytes", lambda: 10**7)
    with pytest.raises(cardsim.CardsimError, match=r"in parts: events\(range\(0, 1_000\)\)"):
        result.events()
    assert result.events(range(1000)).memory_usage().sum() < 10**7
