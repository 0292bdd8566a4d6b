"""The weighted matrix, as it is handed to a reduction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embedkit.arrays import Array
from embedkit.blocks import RowBlocks, csr
from embedkit.margins import Margins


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
        (height, width), mean = self.matrix.shape, self.mean
        squares = [
            csr((b.data - mean.take(b.indices)) ** 2, b.indices, b.indptr, width)
            for b in self.matrix.blocks
        ]
        stored = Margins.of(RowBlocks(squares))
        return np.asarray((stored.columns + (height - stored.holders) * mean**2) / height)
