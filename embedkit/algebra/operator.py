"""A matrix as a solver sees it: something that multiplies a dense block from either side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embedkit import threads
from embedkit.algebra.dense import gram
from embedkit.algebra.product import times
from embedkit.algebra.transpose import transposed
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks, cut_sizes

CELLS_PER_TASK = 1 << 21
# Below this share of stored cells, a sparse product beats BLAS on the dense rows.
SPARSE_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Operator:
    """A sparse matrix, less the low-rank `left @ right.T`, which is never formed."""

    rows: RowBlocks
    columns: RowBlocks
    left: Array
    right: Array

    @classmethod
    def of(cls, matrix: RowBlocks, mean: Array | None = None) -> Self:
        """The matrix, with `mean` taken from every row."""
        height, width = matrix.shape
        whole = cls(matrix, transposed(matrix), np.zeros((height, 0)), np.zeros((width, 0)))
        return whole if mean is None else whole.less(np.ones((height, 1)), mean[:, None])

    def less(self, left: Array, right: Array) -> Self:
        return replace(
            self, left=np.hstack([self.left, left]), right=np.hstack([self.right, right])
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape

    @property
    def T(self) -> Self:
        return type(self)(self.columns, self.rows, self.right, self.left)

    def __matmul__(self, dense: Array) -> Array:
        product = times(self.rows, dense)
        if self.left.size:
            inner = self.right.T.astype(np.float32) @ dense
            product -= np.dot(self.left.astype(np.float32), inner)
        return product

    def gram(self) -> Array:
        """`self.T @ self` in float64, for a matrix of few columns."""
        height, width = self.shape
        dense = self.rows.nnz > SPARSE_SHARE * height * width

        def part(span: slice) -> Array:
            rows, left = self.rows.rows(span).astype(np.float64), self.left[span]
            if dense:
                return gram(rows.toarray() - left @ self.right.T)
            cross = (rows.T @ left - self.right @ (left.T @ left) / 2) @ self.right.T
            return np.asarray((rows.T @ rows).toarray() - cross - cross.T)

        sizes = np.full(height, width) if dense else self.rows.row_sizes()
        parts = cut_sizes(sizes, CELLS_PER_TASK)
        return sum(threads.stream(part, parts), np.zeros((width, width)))
