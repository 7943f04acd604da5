"""The loss that training descends, its gradient, and the optimiser.

The policy's part is PPO's clipped objective (Schulman and others, 2017) with an entropy bonus.
The value's part is the squared error of the chosen option's value.
"""

from dataclasses import dataclass

import numpy as np

from cardsim.agents.builtin.network.layers import SCORE, SHAPE, VALUE
from cardsim.engine.native.records import Array

CLIP = 0.2
VALUE_WEIGHT = 2.0


def first_weights(random: np.random.Generator) -> Array:
    """He's initialisation, with heads so small that play starts out random."""
    weights = np.zeros(SHAPE.size, "f4")
    spreads = (2 / SHAPE.inputs) ** 0.5, 0, (2 / SHAPE.first) ** 0.5, 0.01
    for layer, spread in zip(SHAPE.layers(weights), spreads, strict=True):
        layer[:] = random.normal(0, spread, layer.shape)
    return weights


def ready_to_learn(values: Array, random: np.random.Generator) -> Array:
    """A network that plays as these weights do. A unit with no weights at all would never learn."""
    weights = values.copy()
    net, fresh = SHAPE.layers(weights), SHAPE.layers(first_weights(random))
    is_unused = ~net.first.any(axis=0) & ~net.second.any(axis=1)
    net.first[:, is_unused] = fresh.first[:, is_unused]
    return weights


def loss_and_gradient(
    weights: Array, steps: Array, rows: Array, advantage_scale: float, entropy_bonus: float
) -> tuple[float, Array]:
    """Summed over the steps, whose options' features are `rows`."""
    done = SHAPE.forward(weights, rows)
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
    return float(loss), SHAPE.gradient(weights, done, by_heads)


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
