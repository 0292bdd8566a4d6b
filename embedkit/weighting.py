"""Weightings: each maps a stored count to a value, and leaves zeros zero."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.blocks import csr
from embedkit.kernel import kernel
from embedkit.margins import Margins
from embedkit.spec import Method, key


class Cells:
    """The stored cells of one block, as flat arrays."""

    def __init__(self, block: Sparse, unit: int) -> None:
        self.count: Array = block.data / unit if unit > 1 else block.data.astype(float, copy=False)
        self.row_sizes: Array = np.diff(block.indptr)
        self._block = block

    @cached_property
    def row_totals(self) -> Array:
        block = self._block
        return np.asarray(csr(self.count, block.indices, block.indptr, block.shape[1]).sum(1))

    def by_row(self, values: Array) -> Array:
        return np.repeat(values, self.row_sizes)

    def by_column(self, values: Array) -> Array:
        return np.asarray(values.take(self._block.indices))

    def given_word(self) -> Array:
        """P(c|w)."""
        return np.asarray(self.count * self.by_row(inverse(self.row_totals)))


Formula = Callable[[Cells], Any]


def inverse(values: Array) -> Array:
    """1 / values, with 0 for 0: an empty row or column stays empty."""
    return np.asarray(np.divide(1, values, out=np.zeros(len(values)), where=values > 0))


def log(values: Array) -> Array:
    """The natural logarithm, with 0 for 0."""
    return np.asarray(np.log(np.where(values > 0, values, 1)))


@kernel
def _compact(values: Array, indices: Array, indptr: Array) -> int:
    # Closes the gaps of zeros and of dropped columns. Every cell is written, to avoid a branch.
    size = start = np.uint64(0)
    for row in range(1, len(indptr)):
        for at in range(start, np.uint64(indptr[row])):
            value, column = values[at], indices[at]
            values[size], indices[size] = value, column
            size += np.uint64((value != 0) & (column >= 0))
        start, indptr[row] = np.uint64(indptr[row]), size
    return int(size)


def _weigh(formula: Formula, unit: int, places: Array, width: int, block: Sparse) -> Sparse:
    values = formula(Cells(block, unit)).astype(np.float32)
    if width == block.shape[1] and values.all():
        return csr(values, block.indices, block.indptr, width)
    indices, indptr = places.take(block.indices), block.indptr.astype(np.int32)
    size = _compact(values, indices, indptr)
    return csr(values[:size].copy(), indices[:size].copy(), indptr, width)


@dataclass(frozen=True, kw_only=True)
class Weighting(Method, ABC, family="weighting"):
    @abstractmethod
    def formula(self, margins: Margins) -> Formula:
        """The function from a block's cells to their values. Whatever blocks share is done here."""

    def weigher(
        self, margins: Margins, unit: int = 1, columns: Array | None = None
    ) -> Callable[[Sparse], Sparse]:
        """The function from a block of counts to its float32 values in these rising columns."""
        formula, everything = self.formula(margins), np.arange(len(margins.columns))
        kept = everything if columns is None else columns
        places = np.full(len(everything), -1, np.int32)
        places[kept] = everything[: len(kept)]
        return partial(_weigh, formula, unit, places, len(kept))


@dataclass(frozen=True, kw_only=True)
class Raw(Weighting, name="none"):
    """The counts themselves."""

    def formula(self, margins: Margins) -> Formula:
        return lambda cells: cells.count


@dataclass(frozen=True, kw_only=True)
class Log(Weighting, name="log"):
    """log(1 + n)."""

    def formula(self, margins: Margins) -> Formula:
        return lambda cells: np.log1p(cells.count)


@dataclass(frozen=True, kw_only=True)
class Probability(Weighting, name="probability"):
    """P(c|w): each row adds up to 1."""

    def formula(self, margins: Margins) -> Formula:
        return Cells.given_word


@dataclass(frozen=True, kw_only=True)
class TfIdf(Weighting, name="tfidf"):
    """n log(N / D). Of N documents, D hold the word; or else, of N rows, D hold the column."""

    def formula(self, margins: Margins) -> Formula:
        if margins.documents:
            documents = len(margins.columns)
            return lambda cells: (
                cells.count * cells.by_row(log(documents * inverse(cells.row_sizes)))
            )
        idf = log(margins.rows * inverse(margins.holders))
        return lambda cells: cells.count * cells.by_column(idf)


@dataclass(frozen=True, kw_only=True)
class PPMI(Weighting, name="ppmi"):
    """Positive pointwise mutual information: max(0, log P(c|w) / P(c) - log shift).

    Smoothing and shift are those of Levy, Goldberg and Dagan 2015.
    """

    smoothing: float = key(1.0, "Power of the context totals in P(c).", 0.01, 1)
    shift: float = key(1.0, "word2vec's number of negative samples; 1 shifts nothing.", 0.01, 1e6)

    def formula(self, margins: Margins) -> Formula:
        smoothed = margins.columns**self.smoothing
        surprise = smoothed.sum() * inverse(smoothed) / self.shift
        return lambda cells: np.log(np.maximum(1, cells.given_word() * cells.by_column(surprise)))


@dataclass(frozen=True, kw_only=True)
class LocalMI(Weighting, name="mi"):
    """Local mutual information: n log P(c|w) / P(c)."""

    def formula(self, margins: Margins) -> Formula:
        surprise = margins.columns.sum() * inverse(margins.columns)
        return lambda cells: cells.count * log(cells.given_word() * cells.by_column(surprise))


@dataclass(frozen=True, kw_only=True)
class LogOdds(Weighting, name="odds"):
    """The log odds ratio of the two-by-two table of the word and the context."""

    correction: float = key(0.5, "Added to each cell of the table, so none is empty.", 1e-9, 100)

    def formula(self, margins: Margins) -> Formula:
        total = margins.columns.sum()

        def odds(cells: Cells) -> Array:
            both = cells.count
            word = cells.by_row(cells.row_totals) - both
            context = cells.by_column(margins.columns) - both
            table = both, word, context, total - both - word - context
            # A new row may outgrow margins that were learned without it.
            a, b, c, d = (np.maximum(cell, 0) + self.correction for cell in table)
            return log(a * d / (b * c))

        return odds


@dataclass(frozen=True, kw_only=True)
class Root(Weighting, name="root"):
    """Square-rooted counts, scaled by their margins: sqrt(n / sqrt(n_w * n_c ^ smoothing)).

    After Stratos, Collins and Hsu 2015.
    """

    smoothing: float = key(0.85, "Power of the context totals.", 0.01, 2)

    def formula(self, margins: Margins) -> Formula:
        context = inverse(margins.columns) ** (self.smoothing / 2)
        return lambda cells: np.sqrt(
            cells.count * cells.by_row(inverse(cells.row_totals) ** 0.5) * cells.by_column(context)
        )
