"""A matrix as a solver sees it: something that multiplies a dense block from either side."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit import threads
from embedkit.algebra.product import times
from embedkit.algebra.transpose import transposed
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks

DENSE_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Operator:
    """A sparse matrix, less the outer product of the two vectors in `offset` if there are any."""

    rows: RowBlocks
    columns: RowBlocks
    offset: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, matrix: RowBlocks, mean: Array | None = None) -> Self:
        """The matrix, with `mean` taken from every row without making it dense."""
        offset = None if mean is None else (np.ones(matrix.shape[0]), mean)
        return cls(matrix, transposed(matrix), offset)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape

    @property
    def T(self) -> Self:
        return type(self)(self.columns, self.rows, self.offset and self.offset[::-1])

    def __matmul__(self, dense: Array) -> Array:
        product = times(self.rows, dense)
        if self.offset:
            left, right = (vector.astype(np.float32) for vector in self.offset)
            product -= np.outer(left, right @ dense)
        return product

    def gram(self) -> Array:
        """`self.T @ self` in float64, for a matrix of few columns."""

        def part(rows: slice) -> Array:
            dense: Array = self.rows.rows(rows).toarray().astype(np.float64)
            if self.offset:
                dense -= np.outer(self.offset[0][rows], self.offset[1])
            return dense.T @ dense

        height, width = self.shape
        parts = threads.spans(height, max(1, DENSE_CELLS // width))
        return sum(threads.stream(part, parts), np.zeros((width, width)))
