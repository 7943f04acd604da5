"""An agent that fails stops the run with a message, and never corrupts a game."""

import re
import sys

import numba
import numpy as np
import pytest

import cardsim
from cardsim import AgentError, Game
from cardsim.compiled import lowest, playable
from cardsim.engine.native.jit import ENABLED

compiled_only = pytest.mark.skipif(not ENABLED, reason="about what Numba compiles")


def failure(agent, rival="random", **options):
    with pytest.raises(AgentError) as caught:
        cardsim.simulate(rival, agent, games=50, seed=1, workers=1, **options)
    assert caught.value.agent == agent.name
    return str(caught.value)


def played(agent):
    result = cardsim.simulate(agent, "heuristic", "random", games=50, seed=1, per_game=True)
    return result.per_game.drop(columns="agent")


def first(view):
    return view.playable[0]


def test_the_command_names_the_agent_the_place_and_the_users_own_frames(cli, write):
    write(
        "mine.py",
        """
        def weigh(card):
            return 1 / (card.points - 50)

        @cardsim.agent
        def weigher(view):
            print("thinking")
            return max(view.playable, key=weigh)
        """,
    )
    ran = cli("compare", "mine.py", "random", "--seed", 1, "--json")
    assert (ran.status, ran.out) == (1, "")
    message = ran.err[ran.err.index("cardsim: ") :]
    assert re.match(
        r"cardsim: In game \d+, turn \d+ \(crazy-eights, 2 players\), weigher raised ZeroDiv",
        message,
    )
    frames = re.findall(r'File ".*?(\w+\.py)", line (\d+)', message)
    assert frames == [("mine.py", "9"), ("mine.py", "4")]
    assert re.search(r"(?s)hand: .*8[CDHS].*top: .*legal moves: .*8[CDHS]", message)


def test_the_message_shows_the_very_position_that_failed():
    seen = []

    @cardsim.agent
    def late(view):
        if view.turn > 40:
            seen.append(view)
            return "pass"
        return first(view)

    message = failure(late)
    assert message.endswith(f"\n{seen[-1]}")
    number, turn = map(int, re.match(r"In game (\d+), turn (\d+)", message).groups())
    game, agents = Game(seed=1, deal=number), [cardsim.load_agent("random"), cardsim.agent(first)]
    while game.view().turn < turn or len(game.legal_moves) == 1:
        game.step(agents[game.seat](game.view()))
    assert message.endswith(f"\n{game.view()}")


@pytest.mark.parametrize(
    ("play", "words"),
    [
        (lambda view: None, "is a `return` missing?"),
        (lambda view: (view.playable[0], "hearts"), "`name_suit` is asked for the suit"),
        (lambda view: view.playable, "not a list"),
        (lambda view: view.top, "not a legal move"),
        (lambda view: "draw", "returned 'draw', which is not a legal move"),
        (lambda view: view.playable[0].id, "not a legal move"),
        (lambda view: np.zeros(3), "not a legal move"),
        (lambda view: sys.exit(4), "raised SystemExit: 4"),
        (lambda view: view.cards, "raised AttributeError"),
    ],
)
def test_a_python_agents_mistakes(play, words):
    assert words in failure(cardsim.agent(play))


@pytest.mark.parametrize(
    ("decision", "answer"),
    [("name_suit", "stars"), ("name_suit", 0), ("give_drink", 1), ("pick_rule", 0)],
)
def test_a_fifth_suit_and_its_like(decision, answer):
    agent = getattr(cardsim.agent(first), decision)(lambda view: answer)
    with pytest.raises(AgentError, match=rf"(?s)returned {answer!r}, which.*legal moves: "):
        options = {"game": "last-card", "rules": {"make_a_rule": "1"}, "games": 20, "seed": 1}
        cardsim.simulate("random", agent, "random", **options)


def test_a_class_that_fails_to_start():
    class Needy:
        def __init__(self):
            raise OSError("no table")

        play = staticmethod(first)

    assert "Needy raised OSError: no table" in failure(cardsim.agent(Needy))


@pytest.mark.parametrize(
    "answer",
    [
        lambda views: None,
        lambda views: 3,
        lambda views: "rubbish",
        lambda views: [[1], [1, 2]],
        lambda views: views.playable,
        lambda views: views.playable.argmax(axis=1)[1:],
        lambda views: views.playable.argmax(axis=1) + 0.0,
        lambda views: views.playable.argmax(axis=1) + 64,
        lambda views: views.playable.argmax(axis=1) + 2**32,
        lambda views: views.playable.argmax(axis=1) - 93,
        lambda views: np.full(len(views), 2**64 - 1, np.uint64),
        lambda views: np.full(len(views), -(2**63)),
        lambda views: views.top,
        lambda views: (views.legal.fill(True), np.full(len(views), 61))[1],
    ],
)
def test_a_batch_agents_rubbish(answer):
    assert re.search(
        r"(?s)In game \d+.* returned .*legal moves", failure(cardsim.batch_agent(answer))
    )


def test_a_batch_agent_may_scribble_on_its_arrays():
    @cardsim.batch_agent
    def scribbler(views):
        moves = views.playable.argmax(axis=1)
        for name in dir(views):
            if name[0] != "_" and isinstance(array := getattr(views, name), np.ndarray):
                array[...] = 1
        return moves

    assert played(scribbler).equals(played(first))


@cardsim.compiled_agent
def constant(view, rules, answer=0, times=1):
    return view.top if answer == 0 else answer * times


@pytest.mark.parametrize("rival", ["random", first], ids=["in the loop", "paused"])
@pytest.mark.parametrize("answer", [0, -1, -2, 60, 61, 62, 64, 2**32 + 5, -(2**40)])
def test_a_compiled_agents_rubbish(answer, rival):
    message = failure(constant(answer=answer), rival)
    assert re.search(r"(?s)In game \d+.* returned .*not a legal move.*legal moves", message)


@pytest.mark.parametrize("rival", ["random", first], ids=["in the loop", "paused"])
def test_a_compiled_agent_that_raises(rival):
    assert re.search(r"(?s)In game \d+.* raised IndexError.*legal moves", failure(beyond, rival))


@cardsim.compiled_agent
def beyond(view, rules):
    return rules.points[view.top + 1000]


@numba.njit
def _empty_the_stock(view):
    view.stock_size = 0


def assigns(view, rules):
    view.sizes[view.seat] -= 1
    return 0


def has_a_helper_assign(view, rules):
    _empty_the_stock(view)
    return 0


def returns_a_fraction(view, rules):
    return view.top / 2


def may_return_nothing(view, rules):
    if view.top:
        return 1
    return None


def takes_it_for_a_python_view(view, rules):
    return view.playable[0]


def calls_python(view, rules):
    return first(view)


@compiled_only
@pytest.mark.parametrize(
    ("function", "words"),
    [
        (assigns, "writes to the view"),
        (has_a_helper_assign, "writes to the view"),
        (returns_a_fraction, "must always return a whole number"),
        (may_return_nothing, "must always return a whole number"),
        (takes_it_for_a_python_view, "no field 'playable'"),
        (calls_python, "'first'"),
    ],
)
def test_an_agent_that_cannot_be_compiled_says_what_to_do(function, words):
    message = failure(cardsim.compiled_agent(function))
    assert message.startswith(f"{function.__name__} can't be compiled")
    assert words in message
    assert "cardsim.compiled" in message
    assert len(message) < 800


@numba.njit("void(int64[:])")
def _clear(numbers):
    numbers[0] = 0


def writes_through_a_slice(view, rules):
    sizes, points = view.sizes[:2], rules.points[:]
    sizes[0], points[view.top] = 0, 999
    return lowest(playable(view))


def calls_a_method(view, rules):
    view.sizes.fill(1)
    return lowest(playable(view))


def hands_an_array_on(view, rules):
    _clear(view.sizes)
    return lowest(playable(view))


@pytest.mark.parametrize("function", [writes_through_a_slice, calls_a_method, hands_an_array_on])
def test_a_compiled_agent_that_may_write_is_given_copies(function):
    untouched = played(first)
    assert played(cardsim.compiled_agent(function)).equals(untouched)
    assert played(first).equals(untouched)
