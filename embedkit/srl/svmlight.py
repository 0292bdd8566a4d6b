"""The text that LIBLINEAR and SVMlight read: a label, then `index:value` with indices from 1."""

from collections.abc import Iterator

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, Sparse
from embedkit.kernel import kernel

# Enough for a space, 10 digits, a colon, a sign, and a float32 of any size with no exponent.
CELL_BYTES = 72


@kernel
def _put(out: Array, at: int, digits: int, places: int) -> int:
    """Write digits / 10 ** places in decimal, and return where it ends."""
    while places > 0 and digits % 10 == 0:
        digits, places = digits // 10, places - 1
    size, rest = 1, digits // 10
    while rest or size <= places:
        size, rest = size + 1, rest // 10
    end = at + size + (places > 0)
    for place in range(end - 1, at - 1, -1):
        if places > 0 and place == end - 1 - places:
            out[place] = ord(".")
        else:
            out[place], digits = ord("0") + digits % 10, digits // 10
    return end


@kernel
def _lines(labels: Array, indptr: Array, indices: Array, data: Array, out: Array) -> int:
    """Values get seven significant digits. None is zero, or as large as 1e18."""
    at = 0
    for row in range(len(labels)):
        at = _put(out, at, labels[row], 0)
        for cell in range(indptr[row], indptr[row + 1]):
            out[at] = ord(" ")
            at = _put(out, at + 1, int(indices[cell]) + 1, 0)
            size = abs(np.float64(data[cell]))
            out[at], out[at + 1] = ord(":"), ord("-")
            places = 0 if size == 1 else max(0, 6 - int(np.floor(np.log10(size))))
            at = _put(out, at + 1 + (data[cell] < 0), round(size * 10.0**places), places)
        out[at] = ord("\n")
        at += 1
    return at


def text(matrix: Sparse, labels: Array) -> Iterator[bytes]:
    """The lines in pieces. The matrix is canonical CSR, and no label is negative."""
    sizes = np.abs(matrix.data)
    if len(sizes) and not 0 < sizes.min() <= sizes.max() < 1e18:
        raise ValueError("The values must be finite, and none may be zero.")

    def piece(rows: slice) -> bytes:
        indptr = matrix.indptr[rows.start : rows.stop + 1]
        out = np.empty(CELL_BYTES * (int(indptr[-1] - indptr[0]) + len(indptr)), np.uint8)
        size = _lines(labels[rows].astype(np.int64), indptr, matrix.indices, matrix.data, out)
        return out[:size].tobytes()

    return threads.stream(piece, threads.spans(len(labels), 2000))
