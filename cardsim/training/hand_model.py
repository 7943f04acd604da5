"""Training the model of hands on the games of `learned`: `python -m cardsim.training.hand_model`.

An example is a rival's true hand among others that fit the same facts. The model learns to pick it
out, and so learns by how much the rival's choices raise or lower the odds of each hand. That is
noise-contrastive estimation by ranking (Ma and Collins, 2018).
"""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardsim.agents.builtin.network.layers import favourite
from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.seating import Roster
from cardsim.engine import knowledge, rng
from cardsim.engine.imagining import hand_model
from cardsim.engine.imagining.hand_model import HEADS, INPUTS, LIMIT, SHAPE, SUBJECTS
from cardsim.engine.imagining.hidden_hands import COUNTS, GUESS, gather_facts
from cardsim.engine.imagining.worlds import imagine
from cardsim.engine.legal import legal
from cardsim.engine.loop import Player, show
from cardsim.engine.moves import apply
from cardsim.engine.native.jit import inline, kernel
from cardsim.engine.native.records import Array, assign, scratch
from cardsim.engine.piles import begin
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import others_in
from cardsim.engine.sets import contains, count as count_of, lowest, nth, rest, total
from cardsim.engine.state import CHALLENGE, OVER, WIDTH, State, ViewRecord
from cardsim.games.context import GameContext
from cardsim.rules import load_rules
from cardsim.support.files import write_whole
from cardsim.support.notices import progress_bar
from cardsim.training.random_rules import random_rules
from cardsim.training.trainer import Adam

STEPS, SEED = 4000, 2
"""For bringing the shipped model up to new weights. From nothing it takes 16,000 steps."""
_TABLES_A_STEP, _EXAMPLES_A_TABLE, _HANDS = 16, 8, 48
_RANDOM_TABLES = 300
_GOALS: list[dict[str, Any]] = [*[{}] * 5, {"play_on": True}, {"scoring": "penalty", "target": 100}]
_RATE = 0.003
_FORGETTING = 0.1
"""The share of examples that know no more of the choices than a position in words does."""
_STATE, _VIEW = State.dtype, ViewRecord.dtype


@dataclass
class _Table:
    context: GameContext
    player: Player
    state: State


def _table(context: GameContext) -> _Table:
    state = State.one()
    state.keeps_clues = state.keeps_choices = True
    state.public.phase = OVER
    return _Table(context, Roster(context, [LEARNED]).players[0], state)


def _tables(random: np.random.Generator) -> tuple[list[_Table], list[_Table]]:
    """The two tables that matter most, and many others."""
    usual = [GameContext(load_rules(name), 2) for name in ("crazy-eights", "uno-official")]
    others: list[GameContext] = []
    while len(others) < _RANDOM_TABLES:
        players = int(random.choice([2, 2, 2, 3, 4, 4, 5]))
        like = load_rules("crazy-eights", **_GOALS[random.integers(len(_GOALS))])
        others.append(GameContext(random_rules(random, players, like), players))
    return [*map(_table, usual)], [*map(_table, others)]


@kernel
def _collect(
    state: State, rules: RuleTables, player: Player, key: int, inputs: Array, counts: Array
) -> None:
    """Play on until there are so many examples. Short hands are taken most often."""
    view, examples = state.public, 0
    while examples < len(inputs):
        key = rng.step(key)
        if view.phase == OVER or view.turns > 150:
            begin(state, rules, key, 0)
        options = legal(state, rules)
        option = lowest(options)
        if rest(options):
            show(state, view.seat, options)
            rivals = others_in(view, rules, view.seat)
            seat = nth(rivals, rng.below(rng.derive(key, 0), count_of(rivals)))
            is_taken = rng.below(rng.derive(key, 1), 2 + view.sizes[seat]) == 0
            if is_taken and hand_model.has_evidence(view, rules, seat):
                _make_example(state, rules, seat, key, inputs[examples], counts[examples])
                examples += 1
            option = favourite(view, rules, player)[0]
            state.streams[view.seat] = view.rng
        apply(state, rules, option, None)


@inline
def _make_example(
    state: State, rules: RuleTables, seat: int, key: int, inputs: Array, counts: Array
) -> None:
    """Each subject's inputs, and how many of its cards each hand has. The true hand is first."""
    view, guess, world = scratch(_VIEW), scratch(GUESS), scratch(_STATE)
    assign(view, state.public)
    if rng.uniform(rng.derive(key, 2)) < _FORGETTING:
        knowledge.forget_moves(view, rules)
        if contains(rules.wilds, view.top) and view.laid_by == seat:
            knowledge.named_only(view, seat, view.suit)
            if view.phase == CHALLENGE:
                view.choices[seat, 0, knowledge.SUIT] = view.suit_before
    gather_facts(view, rules, guess)
    subjects = counts[0]
    for subject in range(SUBJECTS):
        subjects[subject] = hand_model.cards_of(view, rules, seat, subject)
        if subjects[subject]:
            hand_model.describe(view, rules, seat, subject, inputs[subject])
    assign(world, state)
    for hand in range(1, _HANDS + 1):
        for subject in range(SUBJECTS):
            counts[hand, subject] = total(world.copies[seat], subjects[subject])
        imagine(world, view, rules, guess, rng.derive(key, 2 + hand))


def loss_and_gradient(weights: Array, inputs: Array, counts: Array) -> tuple[float, Array]:
    """For examples as `_collect` gives them: each one's first row of counts is its subjects."""
    is_present, hands = counts[:, 0] != 0, counts[:, 1:]
    done = SHAPE.forward(weights, inputs[is_present])
    outputs = done.heads
    heads = np.zeros((*is_present.shape, HEADS), weights.dtype)
    heads[is_present] = np.clip(outputs, -LIMIT, LIMIT)

    copies = hands[:, :, :WIDTH].astype(weights.dtype)
    has_count = np.minimum(hands[:, :, WIDTH:, None], COUNTS - 1) == np.arange(COUNTS)
    has_count = has_count.reshape(*hands.shape[:2], -1).astype(weights.dtype)
    for_counts = heads[:, WIDTH:, 1:].reshape(len(heads), -1, 1)
    scores = (copies @ heads[:, :WIDTH, :1] + has_count @ for_counts)[:, :, 0]
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    loss = -np.log(chances[:, 0] + 1e-30).mean()

    chances[:, 0] -= 1
    by_scores, by_heads = chances[:, None] / len(chances), np.zeros_like(heads)
    by_heads[:, :WIDTH, 0] = (by_scores @ copies)[:, 0]
    by_heads[:, WIDTH:, 1:] = (by_scores @ has_count).reshape(len(heads), -1, COUNTS)
    by_outputs = by_heads[is_present]
    by_outputs *= (abs(outputs) < LIMIT) | (by_outputs * outputs > 0)  # It may come back in.
    return float(loss), SHAPE.gradient(weights, done, by_outputs)


def train(steps: int = STEPS, seed: int = SEED, start: Array | None = None) -> Array:
    random = np.random.default_rng(seed)
    usual, others = _tables(random)
    weights = np.zeros(SHAPE.size, "f4")
    net = SHAPE.layers(weights)
    for layer, spread in ((net.first, 0.2), (net.second, 0.2), (net.heads, 0.01)):
        layer[:] = random.normal(0, spread, layer.shape)
    if start is not None:
        weights[:] = start
    optimiser = Adam.starting_at(weights)
    inputs = np.zeros((_TABLES_A_STEP * _EXAMPLES_A_TABLE, SUBJECTS, INPUTS), "f4")
    counts = np.zeros((len(inputs), 1 + _HANDS, SUBJECTS), np.int64)
    with progress_bar(steps, "step", None) as bar:
        for step in range(steps):
            for n in range(_TABLES_A_STEP):
                table = usual[n // 2 % 2] if n % 2 else others[random.integers(len(others))]
                part = slice(n * _EXAMPLES_A_TABLE, (n + 1) * _EXAMPLES_A_TABLE)
                game = table.state, table.context.tables, table.player
                _collect(*game, int(random.integers(1 << 62)), inputs[part], counts[part])
            loss, gradient = loss_and_gradient(weights, inputs, counts)
            optimiser.descend(weights, gradient, _RATE * (1 - step / steps))
            bar.set_postfix(loss=loss, refresh=False)
            bar.update()
    return weights


if __name__ == "__main__":
    numbers = [float(f"{weight:.4g}") for weight in train(start=hand_model.shipped())]
    body = {"format": hand_model.FORMAT, "steps": STEPS, "seed": SEED, "weights": numbers}
    write_whole(hand_model.PATH, f"{json.dumps(body)}\n".encode())
