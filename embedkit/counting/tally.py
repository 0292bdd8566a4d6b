"""Count explicit (word, context) pairs, for contexts that are not neighbours on a line."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.counting.columns import Place
from embedkit.counts import View

BLOCK_PAIRS = 1 << 22

Pairs = Callable[[], Iterable[tuple[Array, Array, Array | None]]]
"""Replays blocks of rows, integer keys of contexts, and integer counts if they are not all 1."""


def count_pairs(
    pairs: Pairs, label: Callable[[Array], list[str]], words: int, place: Place, unit: int = 1
) -> View:
    """Each key that occurs is a context, even if its only rows are negative and so left out."""
    keys = np.unique(
        np.concatenate([np.zeros(0, np.int64), *(np.unique(k) for _, k, _ in pairs())])
    )
    columns = place(label(keys))
    shape = words, len(columns.labels)
    sums: list[Sparse] = [sparse.csr_array(shape, dtype=np.int64)]
    for rows, found, counts in pairs():
        counts = np.ones(len(rows), np.int64) if counts is None else counts
        kept = (rows >= 0) & (counts > 0)
        cells = rows[kept], columns.of_context[np.searchsorted(keys, found[kept])].astype(np.int32)
        sums.append(sparse.csr_array((counts[kept], cells), shape=shape))
        # Adding only sums of like size keeps the work close to linear.
        while len(sums) > 1 and 2 * sums[-1].nnz >= sums[-2].nnz:
            sums.append(sums.pop() + sums.pop())
    return View(columns.labels, RowBlocks.of(sum(sums[1:], sums[0])), unit)
