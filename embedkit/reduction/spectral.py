"""Reductions onto the directions in which the rows vary most."""

from dataclasses import dataclass

import numpy as np

from embedkit.algebra.operator import Operator
from embedkit.algebra.svd import Factors, svd
from embedkit.arrays import Array
from embedkit.reduction.base import Reduction
from embedkit.reduction.linear import Projection
from embedkit.spec import key
from embedkit.table import Table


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

    def _factors(self, table: Table, dim: int, seed: int) -> Factors:
        matrix = table.matrix.head(max(self.rows, 2 * dim)) if self.rows else table.matrix
        operator = Operator.of(matrix, self.origin(table))
        return svd(operator, dim, power=self.power, precise=self.accuracy == "high", seed=seed)

    def fit(self, table: Table, dim: int, seed: int) -> Projection:
        factors, origin = self._factors(table, dim, seed), self.origin(table)
        axes = factors.axes()
        offset = None if origin is None else origin.astype(np.float32) @ axes
        return Projection(axes, offset, factors.values)

    def reduce(self, table: Table, dim: int, seed: int) -> Array:
        if 0 < self.rows < table.matrix.shape[0]:
            return self.fit(table, dim, seed).apply(table.matrix)
        return self._factors(table, dim, seed).vectors


@dataclass(frozen=True, kw_only=True)
class PCA(SVD, name="pca"):
    """Principal components: the SVD of the centred matrix, which is never made dense."""

    def origin(self, table: Table) -> Array:
        return table.mean
