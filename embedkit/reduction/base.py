"""What every reduction offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from embedkit.arrays import Array, Sparse
from embedkit.spec import Method
from embedkit.table import Table


@dataclass(frozen=True, kw_only=True)
class Reduction(Method, ABC, family="reduction"):
    @abstractmethod
    def reduce(self, table: Table, dim: int, seed: int) -> Array | Sparse:
        """A float32 vector for each row, of at most `dim` dimensions."""


@dataclass(frozen=True, kw_only=True)
class Unreduced(Reduction, name="none"):
    """The weighted rows themselves: sparse for exact counts, dense for a sketch."""

    def reduce(self, table: Table, dim: int, seed: int) -> Sparse:
        return table.matrix.whole()
