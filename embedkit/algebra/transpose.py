"""Transpose row blocks, so that products from either side gather and never scatter."""

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks
from embedkit.kernel import kernel

MAX_PARTS = 8


@kernel
def _tally(indices: Array, sizes: Array) -> None:
    for column in indices:
        sizes[column] += 1


@kernel
def _scatter(
    data: Array, indices: Array, indptr: Array, first: int, free: Array, out: tuple[Array, Array]
) -> None:
    # free[c] is where the next cell of column c goes.
    values, rows = out
    for row in range(len(indptr) - 1):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[at])
            place = np.uint64(free[column])
            values[place], rows[place] = data[at], first + row
            free[column] += 1


def transposed(matrix: RowBlocks) -> RowBlocks:
    blocks, (height, width) = list(matrix), matrix.shape
    parts = threads.spans(len(blocks), -(-len(blocks) // min(threads.available(), MAX_PARTS)))
    sizes = np.zeros((len(parts), width), np.int64)

    def tally(part: int) -> None:
        for _, block in blocks[parts[part]]:
            _tally(block.indices, sizes[part])

    threads.each(tally, range(len(parts)))
    indptr = np.append(0, np.cumsum(sizes.sum(axis=0)))
    free = indptr[:-1] + np.cumsum(sizes, axis=0) - sizes
    out = np.empty(indptr[-1], np.float32), np.empty(indptr[-1], np.int32)

    def scatter(part: int) -> None:
        for rows, block in blocks[parts[part]]:
            _scatter(block.data, block.indices, block.indptr, rows.start, free[part], out)

    threads.each(scatter, range(len(parts)))
    return RowBlocks.from_arrays(*out, indptr, height)
