"""A small neural network, as `learned` and the model of hands both have one.

It has two hidden layers of rectifiers, and its weights lie in one flat array. In play the sums run
in a fixed order with no fused multiplication, so every processor gives the same results.
"""

from typing import Any, NamedTuple

import numpy as np

from cardsim.engine.native import intrinsics
from cardsim.engine.native.jit import compiled_as, inline
from cardsim.engine.native.records import Array, fill_from


class Layers(NamedTuple):
    """Views into a network's weights. The first layer's bias comes from an input that is 1."""

    first: Array
    second_bias: Array
    second: Array
    heads: Array


class Pass(NamedTuple):
    """What each layer gave for some rows of inputs."""

    inputs: Array
    first: Array
    second: Array
    heads: Array


class Shape(NamedTuple):
    """The widths of a network. Its methods serve training, where many rows go through at once."""

    inputs: int
    first: int
    second: int
    heads: int

    @property
    def size(self) -> int:
        return self.inputs * self.first + (1 + self.first + self.heads) * self.second

    def layers(self, weights: Array) -> Layers:
        ends = np.cumsum([self.inputs * self.first, self.second, self.first * self.second])
        first, bias, second, heads = np.split(weights, ends)
        rows = first.reshape(self.inputs, -1), second.reshape(self.first, -1)
        return Layers(rows[0], bias, rows[1], heads.reshape(self.second, -1))

    def forward(self, weights: Array, inputs: Array) -> Pass:
        net = self.layers(weights)
        first = inputs @ net.first
        np.maximum(first, 0, out=first)
        second = first @ net.second
        second += net.second_bias
        np.maximum(second, 0, out=second)
        return Pass(inputs, first, second, second @ net.heads)

    def gradient(self, weights: Array, done: Pass, by_heads: Array) -> Array:
        """That of a loss by the weights, from its gradient by the heads."""
        gradient = np.empty_like(weights)
        net, slope = self.layers(weights), self.layers(gradient)
        slope.heads[:] = done.second.T @ by_heads
        by_second = by_heads @ net.heads.T
        by_second *= done.second > 0
        slope.second_bias[:] = np.ones(len(by_second), weights.dtype) @ by_second
        slope.second[:] = done.first.T @ by_second
        by_first = by_second @ net.second.T
        by_first *= done.first > 0
        slope.first[:] = done.inputs.T @ by_first
        return gradient


ALL_ROWS = np.full(8, -1)


@compiled_as(intrinsics.dense)
def add_product(totals: Array, inputs: Any, weights: Array, used: Array) -> None:
    """Add an array or a record of inputs times the matrix at the start of `weights`, row by row.

    `used` has a set for each 64 rows. The rows outside them must be zero, and are skipped.
    """
    inputs = np.frombuffer(inputs.tobytes(), np.float32)
    for row in range(len(inputs)):
        totals += inputs[row] * weights[row * len(totals) :][: len(totals)]


@compiled_as(intrinsics.rectify)
def _rectify(values: Array) -> None:
    values[:] = np.where(values > 0, values, 0)


@inline
def run_later_layers(first: Array, second: Array, heads: Array, weights: Array) -> None:
    """From the first layer's sums to the heads. `weights` are those after the first layer's."""
    _rectify(first)
    fill_from(second, weights)
    add_product(second, first, weights[len(second) :], ALL_ROWS)
    _rectify(second)
    for n in range(len(heads)):
        heads[n] = 0
    add_product(heads, second, weights[(1 + len(first)) * len(second) :], ALL_ROWS)
