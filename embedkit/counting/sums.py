"""Add cells up in one dense row, and move them out in column order."""

import threading
from collections.abc import Sequence

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from embedkit.algebra.joining import joined
from embedkit.arrays import Array
from embedkit.errors import InputError
from embedkit.kernel import kernel
from embedkit.workspace.base import Arrays
from embedkit.workspace.held import Held

Accumulator = tuple[Array, Array, Array]
"""A row of zeros, room to list the columns that were touched, and a bitmap of zeros."""


def accumulator(width: int) -> Accumulator:
    bits = np.zeros((2, width // 64 + 1), np.int64)
    return np.zeros(width, np.int64), np.empty(width + 1, np.uint32), bits


@kernel
def drain(row: Array, touched: Array, bits: Array, indices: Array, data: Array) -> None:
    # Moves the touched cells out in column order, and leaves `row` and `bits` zero. A two-level
    # bitmap sorts them: bits[0] has a bit for each column, bits[1] for each word of bits[0].
    for column in touched:
        bits[0, column >> 6] |= 1 << (column & 63)
        bits[1, column >> 12] |= 1 << (column >> 6 & 63)
    written = 0
    for top in range((len(row) >> 12) + 1):
        groups, bits[1, top] = bits[1, top], 0
        while groups:
            group = top << 6 | trailing_zeros(groups)
            groups &= groups - 1
            members, bits[0, group] = bits[0, group], 0
            while members:
                cell = np.uint64(group << 6 | trailing_zeros(members))
                members &= members - 1
                indices[written], data[written], row[cell] = cell, row[cell], 0
                written += 1


@kernel
def _sum_rows(block: tuple[Array, Array, Array], scratch: Accumulator, out: Array) -> bool:
    # A row's sums take no more room than its cells, so the columns and offsets change in place.
    # Returns whether a sum overflowed.
    (data, indices, indptr), (row, touched, bits) = block, scratch
    start, signs = np.uint64(0), 0
    for number in range(len(indptr) - 1):
        found, stop = np.uint64(0), np.uint64(indptr[number + 1])
        for at in range(start, stop):
            column = np.uint32(indices[at])
            touched[found] = column
            found += np.uint64(row[column] == 0)
            row[column] += data[at]
            signs |= row[column]
        drain(row, touched[:found], bits, indices[indptr[number] :], out[indptr[number] :])
        start, indptr[number + 1] = stop, indptr[number] + found
    return signs < 0


def narrowed(counts: Array, overflowed: bool = False) -> Array:
    """A copy, in 32 bits if that is enough."""
    if overflowed or counts.min(initial=0) < 0:
        raise InputError("A count has outgrown 64 bits. Use a smaller window.")
    return counts.astype(np.int32 if counts.max(initial=0) < 2**31 else np.int64)


class Adder(threading.local):
    """Adds blocks of positive counts of the same rows. Their cells may be in any order."""

    def __init__(self, width: int) -> None:
        self._width, self._scratch = width, accumulator(width)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Adder, (self._width,)

    def __call__(self, pieces: Sequence[Held | Arrays]) -> Arrays:
        data, indices, indptr = joined(pieces)
        sums = data.astype(np.int64, copy=False)
        overflowed = _sum_rows((sums, indices, indptr), self._scratch, sums)
        return narrowed(sums[: indptr[-1]], overflowed), indices[: indptr[-1]].copy(), indptr
