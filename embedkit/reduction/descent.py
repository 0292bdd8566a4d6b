"""Stochastic gradient descent on one side of a factorisation, with the other side held still.

Rows are then independent, so threads never race, the result is repeatable, and a new row can be
fitted alone. A row's cells are drawn in proportion to their weight in the loss. The scale of a
row's loss does not move its minimum, so a common word needs no more than MAX_DRAWS of them.
"""

from typing import NamedTuple

import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.kernel import float_kernel, kernel, prefetch

MIN_DRAWS, MAX_DRAWS = 32, 768
AHEAD, FLOATS_PER_LINE = 2, 16


class Loss(NamedTuple):
    """A cell with count n weighs min(n, cap) ** power, times its column's `keep`."""

    cap: float
    power: float
    keep: Array
    noise: Array
    """Columns to draw negative samples from. If it is empty, the loss is GloVe's squared error."""
    negatives: Array | float
    """The weight of that noise against a row's own cells: for each row, or for all."""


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
def _dot(one: Array, row: int, other: Array, column: int) -> float:
    total = np.float32(0)
    for at in range(np.uint64(one.shape[1])):
        total += one[row, at] * other[column, at]
    return total  # type: ignore[return-value]


@float_kernel
def _step(own: Array, row: int, scale: float, other: Array, column: int, soon: int) -> None:
    # Adds to `own[row]`, and asks for the row that is needed soon: waiting for it is the main cost.
    single, dim = np.float32(scale), own.shape[1]
    for at in range(0, dim, FLOATS_PER_LINE):
        prefetch(other, soon * dim + at)
    for at in range(np.uint64(dim)):
        own[row, at] += single * other[column, at]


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
    (counts, indices, indptr), words, contexts = block, own.vectors, other.vectors
    state, cells = np.empty(1, np.uint64), np.empty(MAX_DRAWS, np.int64)
    seen, unseen = np.zeros(MAX_DRAWS + AHEAD, np.uint32), np.zeros(MAX_DRAWS + AHEAD, np.uint32)
    for row in range(len(indptr) - 1):
        first, last = indptr[row], indptr[row + 1]
        # The draws follow from a row's cells and not its place, so that rows can be fitted alone.
        state[0] = seed
        for at in range(first, last):
            state[0] = state[0] * np.uint64(1000003) + np.uint64(indices[at])
        draws = _draw(weights[first:last], state, cells)
        for draw in range(draws):
            seen[draw] = indices[first + cells[draw]]
            unseen[draw] = noise[_below(state, len(noise))] if len(noise) else 0
        # A draw and its one negative sample share the rate, so heavy noise cannot make it unstable.
        pull = 2 * rate / (1 + negatives[row])
        push = -pull * negatives[row]
        for draw in range(draws):
            column, score = seen[draw], _dot(words, row, contexts, seen[draw])
            if len(noise):
                _step(words, row, pull / (1 + np.exp(score)), contexts, column, seen[draw + AHEAD])
                score = _dot(words, row, contexts, unseen[draw])
                scale = push / (1 + np.exp(-score))
                _step(words, row, scale, contexts, unseen[draw], unseen[draw + AHEAD])
            else:
                score += own.biases[row] + other.biases[column]
                # Dividing by the step's own effect on the score keeps any rate stable.
                effect = 1 + _dot(contexts, column, contexts, column)
                scale = rate * (np.log(counts[first + cells[draw]]) - score) / (1 + rate * effect)
                _step(words, row, scale, contexts, column, seen[draw + AHEAD])
                own.biases[row] += scale


def descend(counts: RowBlocks, own: Side, other: Side, loss: Loss, rate: float, seed: int) -> None:
    """One pass over the rows."""
    negatives = np.full(counts.shape[0], loss.negatives, np.float64)

    def update(rows: slice, block: Sparse) -> None:
        weights = np.minimum(block.data, np.float32(loss.cap)) ** np.float32(loss.power)
        weights *= loss.keep.take(block.indices)
        cells, side = (block.data, block.indices, block.indptr), Side(*(a[rows] for a in own))
        _descend(cells, weights, side, other, loss.noise, negatives[rows], rate, seed)

    counts.visit(update)
