"""Fit a weighting or a reduction on any record-by-feature matrix, and apply it to new rows."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.margins import Margins
from embedkit.reduction import Fitted, Reduction
from embedkit.table import Table
from embedkit.weighting import Weighting

Rows: TypeAlias = Array | Sparse | RowBlocks


def checked_blocks(matrix: Rows, dtype: DTypeLike, columns: int | None = None) -> RowBlocks:
    """Blocks pass as they are, so that one check serves both `fit` and `apply`."""
    if isinstance(matrix, RowBlocks):
        return matrix
    rows = sparse.csr_array(matrix, dtype=dtype)
    if columns not in (None, rows.shape[1]):
        raise ValueError(f"Expected {columns} columns, not {rows.shape[1]}.")
    rows.check_format()  # The kernels trust the indices.
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return RowBlocks.of(rows)


@dataclass(frozen=True, eq=False)
class Weigher:
    """A weighting, with the margins of the matrix that it was fitted on."""

    method: Weighting
    margins: Margins

    @classmethod
    def fit(cls, method: str | Weighting, matrix: Rows) -> Self:
        return cls(Weighting.parse(method), Margins.of(checked_blocks(matrix, np.float64)))

    def apply(self, matrix: Rows) -> Sparse:
        """float32 CSR."""
        rows = checked_blocks(matrix, np.float64, len(self.margins.columns))
        return replace(rows, held=list(rows.map(self.method.weigher(self.margins)))).whole()


@dataclass(frozen=True, eq=False)
class Reducer:
    """What a reduction learned from a matrix of `columns` columns."""

    fitted: Fitted
    columns: int

    @classmethod
    def fit(cls, method: str | Reduction, matrix: Rows, dim: int, seed: int) -> Self:
        rows = checked_blocks(matrix, np.float32)
        table = Table(rows, [str(column) for column in range(rows.shape[1])])
        return cls(Reduction.parse(method).fit(table, dim, seed), rows.shape[1])

    def apply(self, matrix: Rows) -> Array | Sparse:
        """float32, and dense unless the reduction is `none`."""
        return self.fitted.apply(checked_blocks(matrix, np.float32, self.columns))
