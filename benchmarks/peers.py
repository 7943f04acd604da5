"""Other programs, each playing random games in its own fastest way."""

import copy
import random
import subprocess

import pyspiel
import rlcard
from rlcard.agents import RandomAgent

from benchmarks.timing import Player

_EIGHTS = pyspiel.load_game("crazy_eights", {"players": 2})


def open_spiel_bots(games: int) -> None:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    for seed in range(games):
        pyspiel.evaluate_bots(_EIGHTS.new_initial_state(), bots, seed)


def open_spiel_python(games: int) -> None:
    """Its chance is uniform, so any legal action is a fair draw."""
    choose = random.Random(0).choice
    for _ in range(games):
        state = _EIGHTS.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choose(state.legal_actions()))


def open_spiel_moves_a_game(games: int = 500) -> float:
    """Its players' plays, draws, passes and suits, which leaves out the deal."""
    choose, moves = random.Random(0).choice, 0
    for _ in range(games):
        state = _EIGHTS.new_initial_state()
        while not state.is_terminal():
            moves += not state.is_chance_node()
            state.apply_action(choose(state.legal_actions()))
    return moves / games


def _open_spiel_opening() -> pyspiel.State:
    state, choose = _EIGHTS.new_initial_state(), random.Random(0).choice
    while state.is_chance_node():
        state.apply_action(choose(state.legal_actions()))
    return state


def open_spiel_step(times: int) -> None:
    choose, start = random.Random(0).choice, _open_spiel_opening()
    state = start.clone()
    for _ in range(times):
        if state.is_terminal():
            state = start.clone()
        state.apply_action(choose(state.legal_actions()))


def open_spiel_copy_and_step(times: int) -> None:
    state = _open_spiel_opening()
    action = state.legal_actions()[0]
    for _ in range(times):
        state.clone().apply_action(action)


def rlcard_step(times: int) -> None:
    game, choose = rlcard.make("uno", config={"seed": 0}).game, random.Random(0).choice
    game.init_game()
    for _ in range(times):
        if game.is_over():
            game.init_game()
        game.step(choose(game.get_legal_actions()))


def rlcard_copy_and_step(times: int) -> None:
    game = rlcard.make("uno", config={"seed": 0}).game
    game.init_game()
    for _ in range(times):
        copy.deepcopy(game).step(game.get_legal_actions()[0])


def rlcard_uno() -> Player:
    env = rlcard.make("uno", config={"seed": 0})
    env.set_agents([RandomAgent(env.num_actions)] * 2)
    return lambda games: [env.run(is_training=True) for _ in range(games)]


def yardstick(program: str, seats: str, copies: int = 1) -> Player:
    """An outside program, called as PROGRAM SEATS GAMES. Copies side by side share the games."""

    def play(games: int) -> None:
        command = [program, seats, str(max(games // copies, 1))]
        for process in [
            subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(copies)
        ]:
            if process.wait():
                raise SystemExit(f"{program} failed. It is called as: {' '.join(command)}")

    return play
