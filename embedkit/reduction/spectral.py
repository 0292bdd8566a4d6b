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

    def origin(self, table: Table) -> Array | None:
        """What is taken from every row first."""
        return None

    def _factors(self, matrix: Operator, dim: int, seed: int, axes: bool) -> Factors:
        precise = self.accuracy == "high"
        return svd(matrix, dim, power=self.power, precise=precise, seed=seed, axes=axes)

    def fit(self, table: Table, dim: int, seed: int) -> Projection:
        origin = self.origin(table)
        factors = self._factors(Operator.of(table.matrix, origin), dim, seed, axes=True)
        assert factors.axes is not None
        offset = None if origin is None else origin.astype(np.float32) @ factors.axes
        return Projection(factors.axes, offset, factors.values)

    def reduce(self, table: Table, dim: int, seed: int) -> Array:
        matrix = Operator.of(table.matrix, self.origin(table))
        return self._factors(matrix, dim, seed, axes=False).vectors


@dataclass(frozen=True, kw_only=True)
class PCA(SVD, name="pca"):
    """Principal components: the SVD of the centred matrix, which is never made dense."""

    def origin(self, table: Table) -> Array:
        return table.mean
