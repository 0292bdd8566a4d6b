"""What every reduction offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol

from embedkit.algebra.product import PANEL
from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.spec import Method
from embedkit.table import Table


class Fitted(Protocol):
    """What a reduction has learned: how to take any rows over the same columns to vectors."""

    @property
    def dim(self) -> int: ...

    def apply(self, rows: RowBlocks) -> Array | Sparse: ...


@dataclass(frozen=True, kw_only=True)
class Reduction(Method, ABC, family="reduction"):
    takes_counts: ClassVar[bool] = False
    """Whether it models raw counts, and so takes no weighting."""
    nested: ClassVar[bool] = False
    """Whether `truncate` gives its result at a lower dimension."""

    def metric(self, raw: bool) -> str:
        """The measure that the vectors need, when they come from `raw` counts or weighted ones."""
        return "cosine"

    def footprint(self, rows: int, columns: int, cells: int, dim: int) -> float:
        """The bytes of the dense arrays that it holds at once: here, a vector for each side."""
        return 4 * (dim + 3 * PANEL) * (rows + columns)

    @abstractmethod
    def fit(self, table: Table, dim: int, seed: int) -> Fitted:
        """Learn a map to at most `dim` dimensions."""

    def reduce(self, table: Table, dim: int, seed: int) -> Array | Sparse:
        """A float32 vector for each row of the table."""
        return self.fit(table, dim, seed).apply(table.matrix)

    def truncate(self, vectors: Array, dim: int) -> Array:
        return vectors[:, :dim].copy()


def bucket_metric(raw: bool) -> str:
    """Every row has much in every bucket, which would drown their differences under cosine."""
    return "gamma" if raw else "pearson"


@dataclass(frozen=True)
class Identity:
    dim: int

    def apply(self, rows: RowBlocks) -> Sparse:
        return rows.whole()


@dataclass(frozen=True, kw_only=True)
class Unreduced(Reduction, name="none"):
    """The weighted rows themselves: sparse for exact counts, dense for a sketch."""

    def fit(self, table: Table, dim: int, seed: int) -> Identity:
        return Identity(table.matrix.shape[1])

    def footprint(self, rows: int, columns: int, cells: int, dim: int) -> float:
        return 4 * rows * dim if dim else 2 * 8 * cells
