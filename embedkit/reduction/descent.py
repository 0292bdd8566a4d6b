"""Stochastic gradient descent on one side of a factorisation, with the other side held still.

Rows are then independent, so threads never race, the result is repeatable, and a new row can be
fitted alone. A row's cells are drawn in proportion to their weight in the loss. The scale of a
row's loss does not move its minimum, so a common word needs no more than MAX_DRAWS of them.
"""

from typing import NamedTuple

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.kernel import float_kernel, kernel

MIN_DRAWS, MAX_DRAWS = 32, 2048


class Loss(NamedTuple):
    """A cell with count n weighs min(n, cap) ** power."""

    cap: float
    power: float
    noise: Array
    """Columns to draw negative samples from. If it is empty, the loss is GloVe's squared error."""


class Side(NamedTuple):
    vectors: Array
    biases: Array


@kernel
def _below(state: Array, limit: int) -> int:
    # The high bits of Knuth's 64-bit linear congruential generator.
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def _draw(weights: Array, state: Array, drawn: Array) -> int:
    # Systematic sampling: evenly spaced marks along the running total, shuffled as they are taken.
    total = 0.0
    for weight in weights:
        total += weight
    wanted = min(max(int(total), MIN_DRAWS), MAX_DRAWS)
    spacing = total / wanted
    mark, count = spacing * _below(state, 1 << 24) / (1 << 24), 0
    for cell in range(len(weights)):
        mark -= weights[cell]
        while mark < 0 and count < wanted:
            place = _below(state, count + 1)
            drawn[count] = drawn[place]
            drawn[place] = cell
            mark += spacing
            count += 1
    return count


@float_kernel
def _dot(one: Array, other: Array) -> float:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total  # type: ignore[return-value]


@float_kernel
def _add(vector: Array, scale: float, other: Array) -> None:
    single = np.float32(scale)
    for at in range(len(vector)):
        vector[at] += single * other[at]


@kernel
def _descend(
    block: tuple[Array, Array, Array],
    weights: Array,
    own: Side,
    other: Side,
    noise: Array,
    negatives: Array,
    rate: float,
    seed: int,
) -> None:
    counts, indices, indptr = block
    state, drawn = np.empty(1, np.uint64), np.empty(MAX_DRAWS, np.int64)
    for row in range(len(indptr) - 1):
        first, last, vector = indptr[row], indptr[row + 1], own.vectors[row]
        # The draws follow from a row's cells and not its place, so that rows can be fitted alone.
        state[0] = seed
        for at in range(first, last):
            state[0] = state[0] * np.uint64(1000003) + np.uint64(indices[at])
        for draw in range(_draw(weights[first:last], state, drawn)):
            cell = first + drawn[draw]
            context = other.vectors[indices[cell]]
            score = _dot(vector, context)
            if len(noise):
                _add(vector, rate / (1 + np.exp(score)), context)
                context = other.vectors[noise[_below(state, len(noise))]]
                _add(vector, -rate * negatives[row] / (1 + np.exp(-_dot(vector, context))), context)
            else:
                error = score + own.biases[row] + other.biases[indices[cell]] - np.log(counts[cell])
                # Dividing by the step's own effect on the score keeps any rate stable.
                step = -rate * error / (1 + rate * (1 + _dot(context, context)))
                _add(vector, step, context)
                own.biases[row] += step


def descend(
    counts: RowBlocks, own: Side, other: Side, loss: Loss, negatives: Array, rate: float, seed: int
) -> None:
    """One pass over the rows. `negatives` is each row's weight of noise against its own cells."""

    def update(part: tuple[slice, Sparse]) -> None:
        rows, block = part
        weights = np.minimum(block.data, np.float32(loss.cap)) ** np.float32(loss.power)
        cells, side = (block.data, block.indices, block.indptr), Side(*(a[rows] for a in own))
        _descend(cells, weights, side, other, loss.noise, negatives[rows], rate, seed)

    threads.each(update, counts)
