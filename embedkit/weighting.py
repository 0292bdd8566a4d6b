"""Weightings: each maps a stored count to a value, and leaves zeros zero."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from embedkit import threads
from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks, csr
from embedkit.spec import Method, key


@dataclass(frozen=True, eq=False)
class Margins:
    """What a weighting learns from a whole matrix."""

    columns: Array
    """Each column's total."""

    @classmethod
    def of(cls, counts: RowBlocks, unit: int = 1) -> Self:
        def totals(block: Sparse) -> Array:
            return np.asarray(block.T @ np.ones(block.shape[0]))

        return cls(sum(threads.stream(totals, counts.blocks), np.zeros(counts.shape[1])) / unit)


class Cells:
    """The stored cells of one block, as flat arrays."""

    def __init__(self, block: Sparse, unit: int) -> None:
        self.count: Array = block.data / unit
        self._block = csr(self.count, block.indices, block.indptr, block.shape[1])
        self.row_totals: Array = self._block.sum(axis=1)

    def by_row(self, values: Array) -> Array:
        return np.repeat(values, np.diff(self._block.indptr))

    def by_column(self, values: Array) -> Array:
        return np.asarray(values.take(self._block.indices))


Formula = Callable[[Cells], ArrayLike]


def inverse(values: Array) -> Array:
    """1 / values, with 0 for 0: an empty row or column stays empty."""
    return np.asarray(np.divide(1, values, out=np.zeros(len(values)), where=values > 0))


@dataclass(frozen=True, kw_only=True)
class Weighting(Method, ABC, family="weighting"):
    @abstractmethod
    def formula(self, margins: Margins) -> Formula:
        """The function from a block's cells to their values. Whatever blocks share is done here."""

    def weigher(self, margins: Margins, unit: int = 1) -> Callable[[Sparse], Sparse]:
        """The function from a block of counts to its float32 values, with no stored zeros."""
        formula = self.formula(margins)

        def weigh(block: Sparse) -> Sparse:
            values = np.asarray(formula(Cells(block, unit)), np.float32)
            kept = np.flatnonzero(values != 0)
            indptr = np.searchsorted(kept, block.indptr)
            return csr(values.take(kept), block.indices.take(kept), indptr, block.shape[1])

        return weigh


@dataclass(frozen=True, kw_only=True)
class Raw(Weighting, name="none"):
    """The counts themselves."""

    def formula(self, margins: Margins) -> Formula:
        return lambda cells: cells.count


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

        def ppmi(cells: Cells) -> ArrayLike:
            given_word = cells.count * cells.by_row(inverse(cells.row_totals))
            return np.log(np.maximum(1, given_word * cells.by_column(surprise)))

        return ppmi


@dataclass(frozen=True, kw_only=True)
class Root(Weighting, name="root"):
    """Square-rooted counts, scaled by their margins: sqrt(n / sqrt(n_w * n_c ^ smoothing)).

    After Stratos, Collins and Hsu 2015.
    """

    smoothing: float = key(0.85, "Power of the context totals.", 0.01, 2)

    def formula(self, margins: Margins) -> Formula:
        context = inverse(margins.columns) ** (self.smoothing / 2)

        def root(cells: Cells) -> ArrayLike:
            word = inverse(cells.row_totals) ** 0.5
            return np.sqrt(cells.count * cells.by_row(word) * cells.by_column(context))

        return root
