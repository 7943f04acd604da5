"""The loss that training descends, its gradient, and the optimiser.

The policy's part is PPO's clipped objective (Schulman and others, 2017) with an entropy bonus.
The value's part is the squared error of the chosen option's value.
"""

from dataclasses import dataclass

import numpy as np

from cardsim.agents.builtin.network.layers import (
    FIRST_1,
    LAYERS,
    SCORE,
    SIZE,
    VALUE,
    in_full,
    layers,
)
from cardsim.engine.native.records import Array

CLIP = 0.2
VALUE_WEIGHT = 2.0


def first_weights(random: np.random.Generator) -> Array:
    """He's initialisation, with heads so small that play starts out random."""
    weights = np.zeros(SIZE, "f4")
    for name, layer in layers(weights).items():
        spread = {"heads": 0.01, "second_bias": 0}.get(name, (2 / LAYERS[name][0]) ** 0.5)
        layer[:] = random.normal(0, spread, layer.shape)
    return weights


def widened(values: Array, version: int, random: np.random.Generator) -> Array:
    """A network that plays as these weights do. Units that they lack are ready to learn."""
    weights = in_full(values, version)
    if version == 1:
        fresh = layers(first_weights(random))["first"]
        layers(weights)["first"][:, FIRST_1:] = fresh[:, FIRST_1:]
    return weights


def forward(weights: Array, rows: Array) -> tuple[Array, Array, Array]:
    """The two hidden layers and the heads, for rows of features."""
    net = layers(weights)
    first = rows @ net["first"]
    np.maximum(first, 0, out=first)
    second = first @ net["second"]
    second += net["second_bias"]
    np.maximum(second, 0, out=second)
    return first, second, second @ net["heads"]


def loss_and_gradient(
    weights: Array, steps: Array, rows: Array, advantage_scale: float, entropy_bonus: float
) -> tuple[float, Array]:
    """Summed over the steps, whose options' features are `rows`."""
    first, second, heads = forward(weights, rows)
    sizes = steps["options"]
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

    gradient = np.empty_like(weights)
    net, slope = layers(weights), layers(gradient)
    slope["heads"][:] = second.T @ by_heads
    by_second = by_heads @ net["heads"].T
    by_second *= second > 0
    slope["second_bias"][:] = np.ones(len(rows), weights.dtype) @ by_second
    slope["second"][:] = first.T @ by_second
    by_first = by_second @ net["second"].T
    by_first *= first > 0
    slope["first"][:] = rows.T @ by_first
    return float(loss), gradient


@dataclass
class Adam:
    """Kingma and Ba's optimiser."""

    mean: Array
    square: Array
    steps: int = 0

    def descend(self, weights: Array, gradient: Array, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient**2 - self.square)
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        weights -= rate * mean / (np.sqrt(square) + 1e-8)
