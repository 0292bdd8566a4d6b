"""The weighted matrix, as it is handed to a reduction."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks, csr
from embedkit.margins import Margins


def _squared_deviations(mean: Array, block: Sparse) -> Sparse:
    return csr((block.data - mean.take(block.indices)) ** 2, block.indices, block.indptr, len(mean))


@dataclass(frozen=True, eq=False)
class Table:
    """Records by features, in float32."""

    matrix: RowBlocks
    labels: list[str]

    @cached_property
    def mean(self) -> Array:
        """Of each column."""
        return Margins.of(self.matrix).columns / self.matrix.shape[0]

    @cached_property
    def variance(self) -> Array:
        """Of each column. Summing deviations leaves that of a constant column exactly 0."""
        height, mean = self.matrix.shape[0], self.mean
        squares = self.matrix.map(partial(_squared_deviations, mean))
        stored = Margins.of(replace(self.matrix, held=list(squares)))
        return np.asarray((stored.columns + (height - stored.holders) * mean**2) / height)
