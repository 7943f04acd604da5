"""One round of training: play against the pool, then descend the loss on those games.

The policy's part is PPO's clipped objective (Schulman and others, 2017) with an entropy bonus.
The value's part is the squared error of the chosen option's value.
"""

import functools
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field

import numpy as np

from cardsim.agents.builtin.network.layers import SCORE, VALUE, Network
from cardsim.agents.builtin.network.weights import Weights, checksum_of
from cardsim.agents.builtin.registry import BUILT_IN, LEARNED
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster, Schedule, play
from cardsim.engine.dense import Shape
from cardsim.engine.loop import TURNS, Player
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.rules import Rules
from cardsim.rules.measures import Measure
from cardsim.training.episodes import BATCHES, Episodes, Recorder, collect
from cardsim.training.random_rules import random_rules

CLIP = 0.2
VALUE_WEIGHT = 2.0


def first_weights(shape: Shape, random: np.random.Generator) -> Array:
    """He's initialisation, with heads so small that play starts out random."""
    weights = np.zeros(shape.size, "f4")
    spreads = (2 / shape.inputs) ** 0.5, 0, (2 / shape.first) ** 0.5, 0.01
    for layer, spread in zip(shape.layers(weights), spreads, strict=True):
        layer[:] = random.normal(0, spread, layer.shape)
    return weights


def loss_and_gradient(
    shape: Shape,
    weights: Array,
    steps: Array,
    rows: Array,
    advantage_scale: float,
    entropy_bonus: float,
) -> tuple[float, Array]:
    """Summed over the steps, whose options' inputs are `rows`."""
    done = shape.forward(weights, rows)
    heads, sizes = done.heads, steps["options"]
    starts = np.cumsum(sizes) - sizes
    chosen = starts + steps["choice"]

    def within_step(reduce: np.ufunc, values: Array) -> Array:
        return np.repeat(reduce.reduceat(values, starts), sizes)

    scores = heads[:, SCORE] - within_step(np.maximum, heads[:, SCORE])
    logs = scores - np.log(within_step(np.add, np.exp(scores)))
    chances = np.exp(logs)
    advantage = (steps["target"] - steps["value"]) * advantage_scale
    ratio = chances[chosen] / steps["chance"]
    gain = np.minimum(ratio * advantage, np.clip(ratio, 1 - CLIP, 1 + CLIP) * advantage)
    error = heads[chosen, VALUE] - steps["target"]
    negentropy = chances * logs
    loss = -gain.sum() + entropy_bonus * negentropy.sum() + VALUE_WEIGHT * (error**2).sum()

    push = np.where(gain < ratio * advantage, 0, ratio * advantage)
    by_heads = np.zeros_like(heads)
    by_heads[:, SCORE] = chances * np.repeat(push, sizes)
    by_heads[:, SCORE] += entropy_bonus * (negentropy - chances * within_step(np.add, negentropy))
    by_heads[chosen, SCORE] -= push
    by_heads[chosen, VALUE] = 2 * VALUE_WEIGHT * error
    return float(loss), shape.gradient(weights, done, by_heads)


@dataclass
class Adam:
    """Kingma and Ba's optimiser."""

    mean: Array
    square: Array
    steps: int = 0

    @classmethod
    def starting_at(cls, weights: Array) -> "Adam":
        return cls(np.zeros_like(weights), np.zeros_like(weights))

    def descend(self, weights: Array, gradient: Array, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient**2 - self.square)
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        weights -= rate * mean / (np.sqrt(square) + 1e-8)


GAMES_A_ROUND = 4096
FIRST_DEAL = 1 << 62
"""Training's deals are numbered from here, far above any that a run evaluates on."""

_POOL_SHARES = {"rivals": 0.45, "itself": 0.35, "earlier": 0.2}
_TURNS_A_GAME = 50
"""Among variants, a longer game or match counts as several, so that tables weigh alike."""
_EARLIER_VERSIONS = 6
_ROUNDS_A_VERSION = 50


@dataclass(frozen=True)
class TrainingSetup:
    """What is to be learnt, and against whom."""

    rules: Rules
    players: Sequence[int]
    """Table sizes, taken in turn."""
    objective: Measure
    rivals: Sequence[Agent]
    self_play: bool
    seed: int
    rounds: int
    rate: float
    variants: Sequence[Rules | None] = ()
    """Each table draws its rules from these, in place of `rules`. None stands for random ones."""

    @property
    def tables(self) -> int:
        """In a round. Where their rules vary, an update should not rest on just a few."""
        return 8 if self.variants else 4


@dataclass
class TrainingState:
    """All that a checkpoint must hold."""

    network: Network
    weights: Array
    optimiser: Adam
    earlier: list[Array] = field(default_factory=list)
    rounds: int = 0
    recorders: dict[int, Recorder] = field(default_factory=dict)
    """Working space for each table of a round."""

    def frozen(self, setup: TrainingSetup, values: Array | None = None) -> Weights:
        """Its weights as they are now, or earlier ones. Within training they need no file."""
        values = self.weights if values is None else values
        return Weights(
            self.network, values.copy(), setup.objective.name, checksum_of(values, {}), ""
        )


def train_round(setup: TrainingSetup, state: TrainingState, threads: Executor) -> None:
    """The work is always split the same way, so the number of threads changes nothing."""
    if setup.self_play and state.rounds % _ROUNDS_A_VERSION == 0:
        state.earlier = [*state.earlier, state.weights.copy()][-_EARLIER_VERSIONS:]
    tables = range(state.rounds * setup.tables, (state.rounds + 1) * setup.tables)
    played = list(threads.map(lambda table: _play(setup, state, table), tables))
    state.rounds += 1
    gains = np.concatenate([b.steps["target"] - b.steps["value"] for each in played for b in each])
    if not len(gains):
        return
    left = 1 - (state.rounds - 1) / setup.rounds
    scale, bonus = 1 / (float(gains.std()) + 1e-6), 0.002 + 0.02 * left**2

    def gradient(part: Episodes) -> Array:
        shape = state.network.shape
        return loss_and_gradient(shape, state.weights, part.steps, part.rows, scale, bonus)[1]

    for parts in zip(*played, strict=True):
        if filled := [part for part in parts if len(part.steps)]:
            total = np.sum(list(threads.map(gradient, filled)), axis=0)
            mean = total * (BATCHES / len(gains))
            state.optimiser.descend(state.weights, mean, setup.rate * (0.02 + 0.98 * left))


def _play(setup: TrainingSetup, state: TrainingState, table: int) -> list[Episodes]:
    """Each game has one kind of rival on every side but the learner's."""
    players = setup.players[table % len(setup.players)]
    earlier = [LEARNED.with_weights(state.frozen(setup, each), "earlier") for each in state.earlier]
    groups: dict[str, Sequence[Agent | None]] = {
        "itself": [None],
        "rivals": setup.rivals,
        "earlier": earlier,
    }
    shares = _POOL_SHARES if setup.self_play else {"rivals": 1.0}
    pool = [agent for group in groups.values() for agent in group]
    chances = [shares.get(name, 0) / len(group) for name, group in groups.items() for _ in group]
    random = np.random.default_rng([setup.seed, table])
    rules, games = setup.rules, GAMES_A_ROUND // setup.tables
    deals = FIRST_DEAL + table * games + np.arange(games)
    if setup.variants:
        variant = setup.variants[int(random.integers(len(setup.variants)))]
        rules = variant or random_rules(random, players, setup.rules)
    learner, context = Player.one(), _shortened(rules, players)
    if setup.variants:
        deals = deals[: int(games * min(_TURNS_A_GAME / _usual_turns(context), 1)) + BATCHES]
    sides = context.tables.sides
    lineups = random.choice(len(pool), (len(deals), 1), p=chances).repeat(sides, axis=1)
    lineups[np.arange(len(deals)), random.integers(sides, size=len(deals))] = 0

    state.frozen(setup).install(learner, context.tables)
    schedule = Schedule(setup.seed, deals, deals, np.tile(lineups, players // sides))
    if (place := table % setup.tables) not in state.recorders:
        state.recorders[place] = Recorder(state.network)
    return collect(
        Roster(context, pool), learner, state.recorders[place], schedule, setup.objective
    )


@functools.lru_cache(maxsize=32)
def _usual_turns(context: GameContext) -> float:
    deals, lineups = np.arange(16), np.zeros((16, context.players), np.int64)
    roster = Roster(context, [BUILT_IN["save-the-eight"]])
    return float(play(roster, Schedule(0, deals, deals, lineups))[0][:, TURNS].mean())


@functools.lru_cache(maxsize=32)
def _shortened(rules: Rules, players: int) -> GameContext:
    """Cap games far beyond their usual length, or a few endless ones would supply most steps."""
    turns = min(rules.max_turns, 100 + 10 * rules.hand_size * players)
    hands = min(rules.max_hands, (rules.hands or 0) + 50)
    return GameContext(rules.model_copy(update={"max_turns": turns, "max_hands": hands}), players)
