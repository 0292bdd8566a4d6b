"""The network's arithmetic, forwards and backwards.

The first layer sums a row of weights for each of a candidate's features. The second adds what the
first found in the candidates to its left and to its right, so that it can tell a role is taken.
"""

from typing import NamedTuple, Self

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import float_kernel
from embedkit.srl.rows import Rows


@float_kernel
def _add_neighbours(source: Array, frame: Array, out: Array, step: int) -> None:
    """Add to each row of `out` the rows of its frame that come before it, or after for step -1."""
    total = np.zeros(source.shape[1], np.float32)
    for done in range(len(frame)):
        row = done if step > 0 else len(frame) - 1 - done
        carried = np.float32(done > 0 and frame[row] == frame[row - step])
        for unit in range(len(total)):
            out[row, unit] += carried * total[unit]
            total[unit] = carried * total[unit] + source[row, unit]


class Layers(NamedTuple):
    """The dense weights, or their gradients."""

    reals: Array
    """[real features, width]"""
    mix: Array
    """[3, width, width]: from the candidate itself, from its left and from its right."""
    bias: Array
    out: Array
    """[width, labels]"""

    @classmethod
    def random(cls, reals: int, width: int, labels: int, random: np.random.Generator) -> Self:
        mix = random.standard_normal((3, width, width)) * np.reshape([0.5, 0.15, 0.15], (3, 1, 1))
        out = random.standard_normal((width, labels))
        # Random weights on the vectors would be noise that a small corpus cannot train away.
        parts = np.zeros((reals, width)), mix, np.zeros(width), out
        return cls(*((part / width**0.5).astype(np.float32) for part in parts))


class Activity(NamedTuple):
    first: Array
    second: Array
    scores: Array


def forward(layers: Layers, rows: Rows, sums: Array, kept: Array | float = 1) -> Activity:
    """`sums` is the binary features' part of the first layer, and `kept` is its dropout mask."""
    first = rows.reals @ layers.reals
    first += sums
    np.maximum(first, 0, out=first)
    first *= kept
    second, left, right = first @ layers.mix
    second += layers.bias
    _add_neighbours(left, rows.frame, second, 1)
    _add_neighbours(right, rows.frame, second, -1)
    np.maximum(second, 0, out=second)
    second += first
    return Activity(first, second, second @ layers.out)


def backward(
    layers: Layers, rows: Rows, activity: Activity, errors: Array, kept: Array | float = 1
) -> tuple[Array, Layers]:
    """From the gradient of the scores, those of `sums` and of the layers."""
    first, second, _ = activity
    sums = errors @ layers.out.T
    mixed = np.zeros((3, *sums.shape), np.float32)
    np.multiply(sums, second > first, out=mixed[0])
    _add_neighbours(mixed[0], rows.frame, mixed[1], -1)
    _add_neighbours(mixed[0], rows.frame, mixed[2], 1)
    for part in mixed @ layers.mix.transpose(0, 2, 1):
        sums += part
    sums *= first > 0
    sums *= kept
    return sums, Layers(rows.reals.T @ sums, first.T @ mixed, mixed[0].sum(0), second.T @ errors)
