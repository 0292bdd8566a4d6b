"""Reductions onto the directions in which the rows vary most."""

from dataclasses import dataclass

from embedkit.algebra.svd import svd
from embedkit.arrays import Array
from embedkit.reduction.base import Reduction
from embedkit.spec import key
from embedkit.table import Table


@dataclass(frozen=True, kw_only=True)
class SVD(Reduction, name="svd"):
    """Truncated singular value decomposition: U S^power."""

    power: float = key(0.5, "Power of the singular values; 1 keeps distances best.", 0, 2)
    accuracy: str = key("normal", "How far the solver converges.", "normal", "high")

    def reduce(self, table: Table, dim: int, seed: int) -> Array:
        precise = self.accuracy == "high"
        return svd(table.operator, dim, power=self.power, precise=precise, seed=seed).vectors
