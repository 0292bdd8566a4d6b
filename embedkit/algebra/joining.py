"""Join sparse blocks of the same rows, by setting each row's cells end to end."""

from collections.abc import Sequence

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import kernel
from embedkit.workspace.base import Arrays
from embedkit.workspace.held import Held


@kernel
def _deal(block: tuple[Array, Array, Array], free: Array, data: Array, indices: Array) -> None:
    # free[r] is where the next cell of row r goes.
    values, columns, indptr = block
    for row in range(len(free)):
        place = np.uint64(free[row])
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            data[place], indices[place] = values[at], columns[at]
            place += np.uint64(1)
        free[row] = place


def joined(pieces: Sequence[Held | Arrays]) -> Arrays:
    """Columns keep their numbers, and their type, so a row may hold one twice."""
    blocks = [(piece[0], piece[1], piece[2]) for piece in pieces]
    indptr = np.array([block[2] for block in blocks], np.int64).sum(axis=0)
    data = np.empty(indptr[-1], np.result_type(*(block[0] for block in blocks)))
    indices, free = np.empty(indptr[-1], blocks[0][1].dtype), indptr[:-1].copy()
    for block in blocks:
        _deal(block, free, data, indices)
    return data, indices, indptr.astype(np.int32)
