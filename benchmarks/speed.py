"""Games a second: against the peers, against a yardstick, and for each way of writing an agent."""

from typing import Any

import numpy as np

import cardsim
from benchmarks import peers, single_games
from benchmarks.timing import Player, figure, goal, one_core, rates, seconds
from cardsim.agents.builtin import registry
from cardsim.agents.builtin.agent import BuiltIn
from cardsim.compiled import pick, playable
from cardsim.engine.state import PLAY

_WILD = np.array([card.is_wild for card in cardsim.load_rules().cards])


def simulating(*agents: Any, workers: int = 1, **options: Any) -> Player:
    """The whole call, with its statistics."""
    return lambda games: cardsim.simulate(
        *agents, games=games, seed=1, workers=workers, **options
    ).to_dict()


@cardsim.agent
def in_python(view: Any) -> Any:
    plain = [card for card in view.playable if not card.is_wild]
    return view.rng.choice(plain or view.playable)


@cardsim.batch_agent
def in_numpy(views: Any) -> Any:
    plain = views.playable & ~_WILD
    return views.sample(np.where(plain.any(axis=1, keepdims=True), plain, views.playable))


@cardsim.compiled_agent
def compiled(view: Any, rules: Any) -> int:
    plain = playable(view) & ~rules.wilds
    return pick(view, plain if plain else playable(view))


def _moves_a_game(games: int = 500) -> float:
    """Plays, draws, passes and suits, as OpenSpiel counts them."""
    result = cardsim.simulate("random", "random", games=games, seed=1)
    events = [event for game in range(games) for event in result.replay(game).history]
    return sum(event.kind in ("play", "draw", "pass", "suit") for event in events) / games


def against_peers(program: str | None) -> None:
    with one_core():
        rate = rates(
            {
                "OpenSpiel crazy_eights, C++ bots": peers.open_spiel_bots,
                "RLCard uno": peers.rlcard_uno(),
                "crazy-eights": simulating("random", "random"),
                "last-card": simulating("random", "random", game="last-card"),
            }
        )
    spiel, rlcard, eights, last = rate.values()
    for name, value in rate.items():
        figure(name, value, "games/s")
    goal("Crazy Eights over OpenSpiel, in games", eights / spiel, least=30)
    figure("the same in moves", eights / spiel * _moves_a_game() / peers.open_spiel_moves_a_game())
    goal("Last Card over RLCard, in games", last / rlcard, least=500)


def single(program: str | None) -> None:
    ways = {
        "a step of a Game": single_games.step,
        "  in OpenSpiel": peers.open_spiel_step,
        "  in RLCard": peers.rlcard_step,
        "a copy and a step": single_games.copy_and_step,
        "  the same in OpenSpiel": peers.open_spiel_copy_and_step,
        "  the same in RLCard": peers.rlcard_copy_and_step,
        "Game.from_view": single_games.from_view,
    }
    with one_core():
        for name, rate in rates(ways, each=0.2).items():
            figure(name, 1e6 / rate, "microseconds")


def tables(program: str | None) -> None:
    sizes = {"crazy-eights": (2, 4, 5), "last-card": (2, 4, 6, 15)}
    plans = {f"{g}, {n} random players": (g, ["random"] * n) for g in sizes for n in sizes[g]}
    with one_core():
        rate = rates({name: simulating(*seats, game=game) for name, (game, seats) in plans.items()})
    turns = {}
    for name, (game, seats) in plans.items():
        figure(name, rate[name], "games/s")
        overall = cardsim.simulate(*seats, game=game, games=100_000, seed=1).overall
        turns[game, len(seats)] = rate[name] * overall["value"]["mean_turns"]
    for n in (2, 4):
        share = turns["last-card", n] / turns["crazy-eights", n]
        goal(f"Last Card's turns a second over Crazy Eights', {n} players", share, least=0.5)


def against_yardstick(program: str | None) -> None:
    two, four = ["random"] * 2, ["save-the-eight"] * 4
    sides = {"one worker": simulating(*two), "two workers": simulating(*two, workers=2)}
    if program is None:
        rate = rates(sides, each=3)
        figure("two workers over one", rate["two workers"] / rate["one worker"])
        return
    for seats, letters in ((two, "rr"), (four, "ssss")):
        with one_core():
            rate = rates(
                {"ours": simulating(*seats), "theirs": peers.yardstick(program, letters)}, 3
            )
        figure(f"yardstick, {len(seats)} {seats[0]}", rate["theirs"], "games/s")
        figure("cardsim", rate["ours"], "games/s")
        goal("cardsim over the yardstick", rate["ours"] / rate["theirs"], least=0.65)
    sides |= {f"{n} yardsticks": peers.yardstick(program, "rr", n) for n in (1, 2)}
    one, both, alone, side_by_side = rates(sides, each=3).values()
    figure("two workers over one", both / one)
    goal("that gain over two yardsticks'", both / one / (side_by_side / alone), least=0.9)


def agents(program: str | None) -> None:
    called = BuiltIn("called", "", {PLAY: registry.plain_card_first}, reads_clues=False)
    entrants = {
        "Python function": in_python,
        "NumPy function": in_numpy,
        "compiled function": compiled,
        "built-in, the same policy and call": called,
    }
    entrants |= {name: name for name in ("random", "save-the-eight", "heuristic", "learned")}
    players = {name: simulating(agent, "random") for name, agent in entrants.items()}
    players["learned, in both seats"] = simulating("learned", "learned")
    players["OpenSpiel, a Python loop"] = peers.open_spiel_python
    with one_core():
        rate = rates(players)
        searching = simulating("search", "learned")
        searching(1)
        rate["search against learned"] = 200 / seconds(lambda: searching(200))
    for name, value in rate.items():
        figure(name, value, "games/s")
    loop = rate["OpenSpiel, a Python loop"]
    goal("Python function over that loop", rate["Python function"] / loop, least=3)
    goal("NumPy function over that loop", rate["NumPy function"] / loop, least=25)
    same = rate["built-in, the same policy and call"]
    goal("compiled function over the built-in", rate["compiled function"] / same, least=0.8)
    goal("learned over random", rate["learned"] / rate["random"], least=1 / 30)
    goal("search, games a second", rate["search against learned"], least=5)
