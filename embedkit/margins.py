"""What a weighting learns from a whole matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.blocks import RowBlocks
from embedkit.kernel import kernel


@kernel
def _add_columns(data: Array, indices: Array, sums: Array) -> None:
    for at in range(len(data)):
        sums[np.uint32(indices[at]), 0] += data[at]
        sums[np.uint32(indices[at]), 1] += 1


@dataclass(frozen=True, eq=False)
class Margins:
    columns: Array
    """Each column's total."""
    holders: Array
    """How many rows have a cell in each column."""
    rows: int
    documents: bool = False
    """Whether the columns are documents."""

    @classmethod
    def of(cls, counts: RowBlocks, unit: int = 1, documents: bool = False) -> Self:
        sums = np.zeros((counts.shape[1], 2))
        for block in counts.blocks:
            _add_columns(block.data, block.indices, sums)
        return cls(sums[:, 0] / unit, sums[:, 1], counts.shape[0], documents)


def keep_shares(totals: Array, threshold: float) -> Array:
    """word2vec's chance of keeping each item, to use as a weight. A threshold of 0 keeps all."""
    allowed = threshold * totals.sum()
    return np.sqrt(allowed / np.maximum(totals, allowed)) if allowed else np.ones(len(totals))
