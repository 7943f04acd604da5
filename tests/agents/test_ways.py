"""Python functions, classes, NumPy functions and compiled functions."""

from collections import defaultdict
from dataclasses import dataclass

import numba
import numpy as np
import pytest

import cardsim
from cardsim import Game
from cardsim.compiled import known_outside, lowest, pick, playable, seat_after
from cardsim.engine.native.jit import ENABLED

EVERY_DECISION = {"game": "last-card", "rules": {"make_a_rule": "0, 7", "voluntary_draw": True}}


def played(*agents, games=60, **options):
    result = cardsim.simulate(*agents, games=games, seed=3, per_game=True, workers=1, **options)
    return result.per_game.drop(columns="agent")


def first_move(view):
    return view.legal_moves[0]


def first_option(view, rules):
    return lowest(view.legal)


def first_column(views):
    moves = views.legal.argmax(axis=1)
    to_seat_0 = 73 + np.where(views.seat == 0, 1, views.players - views.seat)
    return np.where(views.decision == 2, to_seat_0, moves)


class First:
    play = name_suit = give_drink = pick_rule = staticmethod(first_move)


def for_all_decisions(decorator, function):
    return decorator(function).name_suit(function).give_drink(function).pick_rule(function)


@pytest.mark.parametrize("game", [{}, EVERY_DECISION], ids=["crazy-eights", "last-card"])
def test_one_policy_plays_the_same_games_whichever_way_it_is_written(game):
    first, *others = (
        played("random", agent, "heuristic", agent, **game)
        for agent in (
            for_all_decisions(cardsim.agent, first_move),
            for_all_decisions(cardsim.batch_agent(size=16), first_column),
            for_all_decisions(cardsim.compiled_agent, first_option),
            First,
        )
    )
    assert all(other.equals(first) for other in others)


def test_moves_may_be_given_by_name():
    by_name = cardsim.agent(lambda view: str(view.playable[0]).lower())
    assert played(by_name, "random").equals(played(first_move, "random"))


def test_any_callable_is_an_agent():
    @dataclass
    class Nth:
        n: int

        def __call__(self, view):
            return view.playable[self.n]

    assert played(Nth(0), "random").equals(played(first_move, "random"))


def test_an_agent_may_ask_another():
    def cautious(view):
        return cardsim.load_agent("heuristic")(view)

    delegate = cardsim.agent(cautious).name_suit(cautious)
    assert played(delegate, "random").equals(played("heuristic", "random"))


def test_an_agent_is_asked_only_when_it_has_a_choice():
    def chooser(view):
        assert len(view.legal_moves) > 1
        return view.legal_moves[0]

    played(for_all_decisions(cardsim.agent, chooser), "random", **EVERY_DECISION)


def test_a_batch_agent_gets_as_many_games_as_it_asks_for():
    sizes = []

    @cardsim.batch_agent(size=20_000)
    def wide(views):
        sizes.append(len(views))
        return views.playable.argmax(axis=1)

    cardsim.simulate(wide, "random", games=20_000, seed=1, workers=1)
    assert 19_000 < max(sizes) <= 20_000


def test_each_function_gets_the_parameters_that_it_names():
    seen = set()

    @cardsim.agent
    def tuned(view, a=1, b=2):
        seen.add(("play", a, b))
        return view.playable[0]

    @tuned.name_suit
    def tuned(view, b=2, c="x"):
        seen.add(("suit", b, c))
        return view.legal_moves[0]

    played(tuned(b=5, c="y"), "random")
    assert seen == {("play", 1, 5), ("suit", 5, "y")}
    assert tuned.parameters == {"a": 1, "b": 2, "c": "x"}


def test_a_compiled_agent_gets_its_parameters():
    @cardsim.compiled_agent
    def either(view, rules, lowest_first=False, odds=0):
        return lowest(playable(view)) if lowest_first or odds > 0.25 else pick(view, playable(view))

    fixed = played(first_move, "random")
    assert played(either(lowest_first=True), "random").equals(fixed)
    assert played(either(odds=0.5), "random").equals(fixed)
    assert not played(either, "random").equals(fixed)


@numba.njit
def _rival_is_void(view, rules, card):
    suit = rules.suits[rules.suit[card]]
    return known_outside(view, seat_after(view, rules, view.seat), suit) > 0


def test_the_engine_keeps_clues_for_a_compiled_agent_that_reads_them():
    @cardsim.compiled_agent
    def reader(view, rules):
        card = lowest(playable(view))
        return card if _rival_is_void(view, rules, card) else pick(view, playable(view))

    @cardsim.compiled_agent
    def blind(view, rules):
        return pick(view, playable(view))

    rival = cardsim.compiled_agent(first_option)
    assert played(reader, rival).equals(played(reader, first_move))
    assert not played(reader, rival).equals(played(blind, rival))
    assert not (ENABLED and blind._reads_clues)


class Diarist:
    """Its moves depend on all that it has been asked. The class notes who asked each instance."""

    askers = None

    def __init__(self):
        self.asked = 0

    def play(self, view):
        self.asked += view.turn
        if self.askers is not None:
            dealt = tuple(e.card for e in view.history if e.kind == "dealt" and e.card)
            self.askers[self].add((view.seat, dealt))
        return view.playable[(self.asked + view.rng.randrange(2)) % len(view.playable)]


def test_a_class_plays_game_50_alone_as_it_does_within_a_batch():
    result = cardsim.simulate(Diarist, Diarist, games=60, seed=3, per_game=True)
    rows = result.per_game.query("game == 50")
    alone = result.replay(50)
    assert (alone.scores, alone.turns) == (rows["points"].tolist(), rows["turns"].iloc[0])

    agent, by_hand = cardsim.agent(Diarist), Game(seed=3, deal=50)
    while not by_hand.is_over:
        by_hand.step(agent(by_hand.view()))
    assert by_hand.history == alone.history


@pytest.mark.parametrize("rules", [{}, {"hands": 3}], ids=["games", "matches"])
def test_each_seat_of_each_hand_has_an_instance_of_its_own(rules, monkeypatch):
    monkeypatch.setattr(Diarist, "askers", defaultdict(set))
    monkeypatch.setattr("cardsim.runs.playing.trials.JobTrials.__bool__", lambda self: False)
    played(Diarist, Diarist, Diarist, games=20, rules=rules)
    assert all(len(askers) == 1 for askers in Diarist.askers.values())
    assert len(set().union(*Diarist.askers.values())) == len(Diarist.askers)
    assert len(Diarist.askers) > 40 * rules.get("hands", 1)


def test_history_holds_the_present_hand_and_hides_the_rivals_cards():
    kinds = set()

    def spy(view):
        history, sizes = view.history, [0] * view.players
        assert [event.kind for event in history].index("deal") == 0
        assert sum(event.kind == "deal" for event in history) == 1
        for event in history:
            kinds.add(event.kind)
            if event.kind in ("dealt", "draw", "penalty"):
                assert (event.card is not None) == (event.seat == view.seat)
                sizes[event.seat] += 1
            elif event.kind == "play":
                sizes[event.seat] -= 1
        assert sizes == view.hand_sizes
        return view.playable[0]

    played(spy, "random", spy, games=4, game="last-card", rules={"hands": 2})
    assert kinds >= {"dealt", "draw", "penalty", "play", "suit", "drink"}


def test_a_view_accounts_for_every_card():
    def accountant(view):
        assert len(view.hand) + 1 + len(view.discards) + len(view.unseen) == 108
        assert len(view.unseen) == view.stock_size + sum(view.hand_sizes) - len(view.hand)
        view.hand.clear()
        view.playable.clear()
        return view.playable[0]

    played(accountant, "random", games=10, game="last-card")


def test_a_view_that_is_kept_keeps_its_cards_and_its_own_games_history():
    kept = []

    def keeper(view):
        kept.append((view, repr(view), view.history))
        return view.playable[0]

    cardsim.simulate(keeper, "random", games=300, seed=1, workers=1)
    for view, text, history in kept:
        assert repr(view) == text
        assert view.history[: len(history)] == history and view.history[-1].kind == "end"
