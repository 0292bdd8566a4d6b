"""Reductions onto the directions in which the rows vary most."""

from dataclasses import dataclass

import numpy as np

from embedkit.algebra.operator import Operator
from embedkit.algebra.product import times
from embedkit.algebra.svd import Factors, svd
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks
from embedkit.margins import Margins
from embedkit.reduction.base import Reduction
from embedkit.reduction.linear import Projection
from embedkit.spec import key
from embedkit.table import Table

# The share of rows that may lie wholly outside the columns of the rows that give the axes.
MAX_APART = 0.001


@dataclass(frozen=True, kw_only=True)
class SVD(Reduction, name="svd"):
    """Truncated singular value decomposition: U S^power."""

    nested = True

    power: float = key(0.5, "Power of the singular values; 1 keeps distances best.", 0, 2)
    accuracy: str = key("normal", "How far the solver converges.", "normal", "high")
    rows: int = key(0, "Find the axes from only this many of the first rows; 0 is all.", 0, 2**31)

    def origin(self, table: Table) -> Array | None:
        """What is taken from every row first."""
        return None

    def footprint(self, rows: int, columns: int, cells: int, dim: int) -> float:
        # The solver's basis can go to disk, and axes are made only to fold rows in.
        dim = min(dim, rows, columns or dim)
        axes = dim * (columns + rows) if self.rows or rows > 2 * columns else 0
        solver = 8 * 4 * min(rows, 2 * dim + 400) ** 2 * (4 if self.accuracy == "high" else 1)
        return super().footprint(rows, columns, cells, 0) + 4 * (rows * dim + axes) + solver

    def _factors(self, matrix: RowBlocks, origin: Array | None, dim: int, seed: int) -> Factors:
        operator, precise = Operator.of(matrix, origin), self.accuracy == "high"
        return svd(operator, dim, power=self.power, precise=precise, seed=seed)

    def _head(self, matrix: RowBlocks, dim: int) -> RowBlocks:
        """The first `rows` rows, unless too many of the others share no column with them."""
        if not 0 < self.rows < matrix.shape[0] or self.rows < 2 * dim:
            return matrix
        head = matrix.band(slice(0, self.rows))
        reached = (Margins.of(head).holders > 0).astype(np.float32)
        apart = (times(matrix, reached[:, None])[:, 0] == 0) & (matrix.row_sizes() > 0)
        return head if apart.mean() <= MAX_APART else matrix

    def _solved(
        self, head: RowBlocks, table: Table, dim: int, seed: int
    ) -> tuple[Array, Projection]:
        """The vectors of the head, and the map for any other row."""
        origin = self.origin(table)
        factors = self._factors(head, origin, dim, seed)
        axes = factors.axes()
        offset = None if origin is None else origin.astype(np.float32) @ axes
        return factors.vectors, Projection(axes, offset, factors.values)

    def fit(self, table: Table, dim: int, seed: int) -> Projection:
        return self._solved(self._head(table.matrix, dim), table, dim, seed)[1]

    def reduce(self, table: Table, dim: int, seed: int) -> Array:
        if (head := self._head(table.matrix, dim)) is table.matrix:
            return self._factors(head, self.origin(table), dim, seed).vectors
        vectors, projection = self._solved(head, table, dim, seed)
        tail = table.matrix.band(slice(self.rows, table.matrix.shape[0]))
        return np.vstack([vectors, projection.apply(tail)])


@dataclass(frozen=True, kw_only=True)
class PCA(SVD, name="pca"):
    """Principal components: the SVD of the centred matrix, which is never made dense."""

    def origin(self, table: Table) -> Array:
        return table.mean
