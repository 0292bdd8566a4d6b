"""Factorise the counts by gradient descent, under GloVe's loss or skip-gram's."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedkit import progress
from embedkit.algebra.product import times
from embedkit.algebra.transpose import transposed
from embedkit.arrays import Array, check_array
from embedkit.blocks import RowBlocks
from embedkit.margins import keep_shares
from embedkit.reduction.base import Reduction
from embedkit.reduction.descent import Loss, Side, descend
from embedkit.spec import key
from embedkit.table import Table

NOISE_SLOTS_PER_COLUMN = 16
# The length of a context's random first vector.
START = 0.2


def _zeros(rows: int, dim: int) -> Side:
    return Side(np.zeros((rows, dim), np.float32), np.zeros(rows, np.float32))


def _totals(counts: RowBlocks, keep: Array | None = None) -> Array:
    """Each row's total, with each column scaled by its `keep`."""
    scale = np.ones(counts.shape[1]) if keep is None else keep
    return times(counts, scale[:, None])[:, 0].astype(np.float64)


@dataclass(frozen=True, eq=False)
class FoldIn:
    """Trained contexts, against which any row can be fitted."""

    method: "Factoriser"
    contexts: Side
    loss: Loss
    seed: int

    def __post_init__(self) -> None:
        vectors, biases = self.contexts
        check_array(vectors, "f4", None, None)
        check_array(biases, "f4", len(vectors))
        check_array(self.loss.keep, "f4", len(vectors))
        check_array(self.loss.noise, "i4", None, within=range(len(vectors)))

    @property
    def dim(self) -> int:
        return int(self.contexts.vectors.shape[1])

    def apply(self, rows: RowBlocks) -> Array:
        if rows.shape[1] != len(self.loss.keep):
            raise ValueError(f"Expected {len(self.loss.keep)} columns, not {rows.shape[1]}.")
        words = _zeros(rows.shape[0], self.dim)
        for rate, seed in self.method.schedule(self.seed):
            descend(rows, words, self.contexts, self.loss, rate, seed)
        return words.vectors


@dataclass(frozen=True, kw_only=True)
class Factoriser(Reduction):
    """Passes over the words and over the contexts take turns."""

    takes_counts = True

    epochs: int = key(18, "Passes over the counts.", 1, 10_000)
    rate: float = key(0.06, "The first learning rate, which falls in a line towards 0.", 1e-6, 0.2)

    @abstractmethod
    def losses(self, rows: RowBlocks, columns: RowBlocks) -> tuple[Loss, Loss]:
        """The loss as the words see it, and as the contexts do."""

    def schedule(self, seed: int) -> Iterator[tuple[float, int]]:
        seeds = np.random.default_rng(seed).integers(2**62, size=self.epochs).tolist()
        with progress.task("Descending", self.epochs, "epochs") as advance:
            for epoch in range(self.epochs):
                yield self.rate * (1 - epoch / self.epochs), seeds[epoch]
                advance(1)

    def _train(self, table: Table, dim: int, seed: int) -> tuple[Side, FoldIn]:
        rows, columns = table.matrix, transposed(table.matrix)
        of_words, of_contexts = self.losses(rows, columns)
        words, contexts = _zeros(rows.shape[0], dim), _zeros(rows.shape[1], dim)
        np.random.default_rng(seed).standard_normal(dtype=np.float32, out=contexts.vectors)
        contexts.vectors[:] *= np.float32(START / dim**0.5)
        for rate, draws in self.schedule(seed):
            descend(rows, words, contexts, of_words, rate, draws)
            descend(columns, contexts, words, of_contexts, rate, draws + 1)
        return words, FoldIn(self, contexts, of_words, seed)

    def fit(self, table: Table, dim: int, seed: int) -> FoldIn:
        return self._train(table, dim, seed)[1]

    def reduce(self, table: Table, dim: int, seed: int) -> Array:
        return self._train(table, dim, seed)[0].vectors


@dataclass(frozen=True, kw_only=True)
class GloVe(Factoriser, name="glove"):
    """Weighted least squares on the log counts (Pennington, Socher and Manning 2014)."""

    epochs: int = key(6, "Passes over the counts.", 1, 10_000)
    x_max: float = key(10.0, "Counts above this weigh no more.", 1e-6, 1e9)
    alpha: float = key(0.75, "Power of a count in its weight.", 0, 1)

    def losses(self, rows: RowBlocks, columns: RowBlocks) -> tuple[Loss, Loss]:
        def loss(counts: RowBlocks) -> Loss:
            keep, no_noise = np.ones(counts.shape[1], np.float32), np.zeros(0, np.int32)
            return Loss(self.x_max, self.alpha, keep, no_noise, negatives=0)

        return loss(rows), loss(columns)


def _noise(shares: Array) -> Array:
    """A table in which each index fills its share of the slots."""
    slots = NOISE_SLOTS_PER_COLUMN * len(shares)
    marks = (np.arange(slots) + 0.5) * (shares.sum() / slots)
    return np.asarray(np.searchsorted(np.cumsum(shares)[:-1], marks), np.int32)


@dataclass(frozen=True, kw_only=True)
class SkipGram(Factoriser, name="skipgram"):
    """Skip-gram with negative sampling, as a loss on the counts (Levy and Goldberg 2014).

    Over `direction` contexts this is directional skip-gram.
    """

    negatives: float = key(1.5, "Weight of the noise against the counts.", 0.01, 100)
    smoothing: float = key(0.75, "Power of the context totals in the noise.", 0.01, 1)
    subsample: float = key(2e-4, "Rows and columns commoner than this share count less.", 0, 1)

    def losses(self, rows: RowBlocks, columns: RowBlocks) -> tuple[Loss, Loss]:
        keep_row, keep_column = (
            keep_shares(_totals(side), self.subsample).astype(np.float32)
            for side in (rows, columns)
        )
        words, contexts = (
            keep_row * _totals(rows, keep_column),
            keep_column * _totals(columns, keep_row),
        )
        smoothed = contexts**self.smoothing
        as_noise = self.negatives * words.sum() * smoothed / smoothed.sum()
        by_context = as_noise / np.where(contexts > 0, contexts, 1)
        cap = float(np.finfo(np.float32).max)
        of_words = Loss(cap, 1, keep_column, _noise(smoothed), self.negatives)
        return of_words, Loss(cap, 1, keep_row, _noise(words), by_context)
