"""How well vectors keep the unreduced space. This needs no evaluation set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embedkit import metrics, threads
from embedkit.algebra.dense import gram
from embedkit.algebra.product import times
from embedkit.algebra.transpose import transposed
from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.embeddings import Embeddings
from embedkit.table import Table

POOL, QUERIES, PAIRS, NEIGHBOURS = 5000, 200, 2000, 10
# Beyond this, a matrix of dimensions by dimensions is too slow to decompose.
MAX_DENSE_DIM = 2000


@dataclass(frozen=True)
class Fidelity:
    distortion: float | None = None
    """The median relative error of the distances between random pairs, at the best scale."""
    recall: float | None = None
    """The share of a word's nearest neighbours that stay so."""
    variance: float | None = None
    """The share of the variance that the best linear map from the vectors gives back."""


def _nearest(scores: Array, own: Array) -> Array:
    scores = np.nan_to_num(scores, nan=-np.inf)
    scores[np.arange(len(own)), own] = -np.inf
    return np.argsort(-scores, axis=1, kind="stable")[:, : min(NEIGHBOURS, scores.shape[1] - 1)]


def _cosines(rows: Array | Sparse, queries: Array) -> Array:
    lengths = metrics.lengths(rows)
    if isinstance(rows, np.ndarray):
        products = rows[queries] @ rows.T
    else:
        products = times(RowBlocks.of(rows), rows[queries].T.toarray()).T
    return metrics.ratio(products, np.outer(lengths[queries], lengths))


class Original:
    """The unreduced space, with a sample of its commonest words that every cell is judged on."""

    def __init__(self, table: Table, seed: int) -> None:
        random, self._table = np.random.default_rng(seed), table
        self._pool = np.flatnonzero(table.matrix.row_sizes())[:POOL]
        self._rows = table.matrix.rows(slice(0, self._pool[-1] + 1))[self._pool]
        self._queries = random.permutation(len(self._pool))[:QUERIES]
        self._pairs = random.integers(len(self._pool), size=(2, PAIRS))
        self._gaps = self._rows[self._pairs[0]] - self._rows[self._pairs[1]]

    @cached_property
    def _columns(self) -> RowBlocks:
        return transposed(self._table.matrix)

    @cached_property
    def _neighbours(self) -> Array:
        return _nearest(_cosines(self._rows, self._queries), self._queries)

    def _distortion(self, rows: Array | Sparse, l1: bool) -> float | None:
        one, other = rows[self._pairs[0]], rows[self._pairs[1]]
        found = -metrics.median(one, other) if l1 else metrics.lengths(one - other)
        true = abs(self._gaps).sum(axis=1) if l1 else metrics.lengths(self._gaps)
        ratios = found[true > 0] / true[true > 0]
        if not len(ratios) or not (scale := np.median(ratios)):
            return None
        return float(np.median(np.abs(ratios / scale - 1)))

    def _recall(self, rows: Array | Sparse, vectors: Embeddings) -> float | None:
        if vectors.suits_cosine:
            scores = _cosines(rows, self._queries)
        else:
            measure = metrics.named(vectors.metric)
            scores = np.array(threads.each(lambda q: measure(rows, rows[[q]]), self._queries))
        kept = _nearest(scores, self._queries)[:, :, None] == self._neighbours[:, None, :]
        return float(kept.any(axis=2).mean()) if kept.size else None

    def _variance(self, vectors: Embeddings) -> float | None:
        total = self._table.variance.sum() * len(vectors)
        if vectors.is_sparse or vectors.dim > MAX_DENSE_DIM or not total:
            return 1.0 if vectors.is_sparse else None
        centred = vectors.matrix - vectors.matrix.mean(axis=0, dtype=float).astype(np.float32)
        centred /= np.maximum(np.abs(centred).max(axis=0), 1e-30)
        spread = np.linalg.pinv(gram(centred), rtol=1e-9, hermitian=True)
        return min(1.0, float(np.sum(spread * gram(times(self._columns, centred))) / total))

    def judge(self, vectors: Embeddings) -> Fidelity:
        """The vectors must have a row for each of the table's."""
        rows = vectors.matrix[self._pool]
        distortion = self._distortion(rows, l1=vectors.metric == "median")
        return Fidelity(distortion, self._recall(rows, vectors), self._variance(vectors))


def spectrum(vectors: Array) -> list[float]:
    """The singular values, as shares of the largest."""
    values = np.sqrt(np.maximum(np.linalg.eigvalsh(gram(vectors))[::-1], 0))
    return [float(value) for value in values / (values[0] or 1)]
