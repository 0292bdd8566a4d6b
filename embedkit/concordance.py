"""Count the pairs of dimensions that two vectors put in the same or the opposite order."""

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import kernel


@kernel
def _count(values: Array, ranks: Array, tree: Array, out: Array) -> None:
    # Each row of `values` rises, and `ranks` (from 1) are the other vector's at the same places.
    # A Fenwick tree holds the ranks of the strictly smaller values, so ties make no pair.
    for row in range(len(values)):
        tree[:] = 0
        added = 0
        for at in range(values.shape[1]):
            while values[row, added] < values[row, at]:
                node = ranks[row, added]
                tree[1, node] += 1
                while node < tree.shape[1]:
                    tree[0, node] += 1
                    node += node & -node
                added += 1
            below, node = 0, ranks[row, at] - 1
            while node and added:
                below += tree[0, node]
                node &= node - 1
            out[0, row] += below
            out[1, row] += added - below - tree[1, ranks[row, at]]
            out[2, row] += added


def _ranks(rows: Array) -> tuple[Array, Array]:
    """Dense ranks from 1, and the number of pairs in each row that are not tied."""
    order = np.argsort(rows, axis=1)
    rising = np.take_along_axis(rows, order, axis=1)
    steps = np.diff(rising, axis=1, prepend=-np.inf) > 0
    ranks = np.empty(rows.shape, np.int64)
    np.put_along_axis(ranks, order, np.cumsum(steps, axis=1), axis=1)
    return ranks, np.maximum.accumulate(steps * np.arange(rows.shape[1]), axis=1).sum(axis=1)


def pairs(rows: Array, others: Array) -> tuple[Array, Array, Array]:
    """For each row: concordant pairs, discordant pairs, and the denominator of Kendall's tau-b."""
    ranks, untied = _ranks(others)
    order = np.argsort(rows, axis=1)
    values = np.take_along_axis(np.asarray(rows, np.float32), order, axis=1)
    out, tree = np.zeros((3, len(rows)), np.int64), np.empty((2, ranks.max() + 1), np.int64)
    _count(values, np.take_along_axis(ranks, order, axis=1), tree, out)
    return out[0], out[1], np.sqrt(out[2] * untied.astype(float))
