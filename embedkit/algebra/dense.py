"""Products of tall dense matrices, shared out by rows."""

from collections.abc import Callable

import numpy as np

from embedkit import threads
from embedkit.arrays import Array

ROWS_PER_TASK = 4096


def gram(rows: Array, dtype: type = np.float64) -> Array:
    """`rows.T @ rows`. Each part is multiplied in `dtype`, and they are summed in float64."""

    def part(span: slice) -> Array:
        block: Array = rows[span].astype(dtype, copy=False)
        return block.T @ block

    parts = threads.stream(part, threads.spans(len(rows), ROWS_PER_TASK))
    return sum(parts, np.zeros((rows.shape[1], rows.shape[1])))


def map_rows(function: Callable[[Array], Array], rows: Array, out: Array) -> Array:
    """Fill `out`, which may be `rows` itself, with the function of each part."""

    def fill(span: slice) -> None:
        out[span] = function(rows[span])

    threads.each(fill, threads.spans(len(rows), ROWS_PER_TASK))
    return out
