"""The two steps of a neural network's layer, with the same results on every processor."""

import numpy as np

from cardsim.engine.native import vectors
from cardsim.engine.native.jit import compiled_as
from cardsim.engine.native.records import Array


@compiled_as(vectors.dense)
def add_product(totals: Array, inputs: Array, weights: Array, rows: int, columns: int) -> None:
    """Add `inputs` times the matrix at the start of `weights`, row by row, within these sizes."""
    for row in range(rows):
        totals[:columns] += inputs[row] * weights[row * len(totals) :][:columns]


@compiled_as(vectors.rectify)
def rectify(values: Array) -> None:
    values[:] = np.where(values > 0, values, 0)
