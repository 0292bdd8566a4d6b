"""The rows with the highest scores for many queries, in one pass over a matrix."""

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, ranges

# So many rows are scored at once, which keeps their scores in the cache.
TILE = 1024

Hits = tuple[Array, Array, Array]
"""Queries, rows and their scores."""


def _ranked(found: list[Hits], k: int, floors: Array) -> Hits:
    """Each query's `k` best, in order. The floor of one that has so many rises to the last."""
    queries, rows, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-scores, queries))
    sizes = np.bincount(queries)
    ranks = ranges(np.zeros_like(sizes), sizes)[1]
    last, kept = order[ranks == k - 1], order[ranks < k]
    floors[queries[last], 0] = scores[last]
    return queries[kept], rows[kept], scores[kept]


def nearest(queries: Array, matrix: Array, scale: Array, k: int) -> list[tuple[Array, Array]]:
    """For each query, the `k` rows with the highest `row @ query * scale`, and those scores.

    Of equal rows the first wins, and a NaN never does. Only a score above its query's floor is
    kept, and after the first few tiles hardly any is.
    """
    floors, found, fresh = np.full((len(queries), 1), -np.inf, np.float32), list[Hits](), 0
    for tile in threads.spans(len(matrix), TILE):
        scores = queries @ matrix[tile].T
        scores *= scale[tile]
        if not found and k <= tile.stop:
            np.fmax(floors, -np.partition(-scores, k - 1)[:, k - 1, None], out=floors)
            above = np.flatnonzero(scores >= floors)
        else:
            above = np.flatnonzero(scores > floors)
        asked, rows = np.divmod(above, scores.shape[1])
        found.append((asked, rows + tile.start, scores.take(above)))
        if (fresh := fresh + len(above)) > 4 * k * len(queries):
            found, fresh = [_ranked(found, k, floors)], 0
    asked, rows, scores = _ranked(found, k, floors)
    cuts = np.searchsorted(asked, np.arange(1, len(queries)))
    return list(zip(np.split(rows, cuts), np.split(scores, cuts), strict=True))
