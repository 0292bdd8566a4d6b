"""What a weighting learns from a whole matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.blocks import RowBlocks
from embedkit.kernel import kernel
from embedkit.workspace.held import Held


@kernel
def _add_columns(data: Array, indices: Array, sums: Array) -> None:
    for at in range(len(data)):
        sums[np.uint32(indices[at]), 0] += data[at]
        sums[np.uint32(indices[at]), 1] += 1


def _column_sums(width: int, band: Sequence[Held]) -> Array:
    sums = np.zeros((width, 2))
    for held in band:
        _add_columns(held[0], held[1], sums)
    return sums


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
        (height, width), workspace = counts.shape, counts.workspace
        parts = workspace.collect(partial(_column_sums, width), workspace.bands(counts.held))
        sums = sum(parts, np.zeros((width, 2)))
        return cls(sums[:, 0] / unit, sums[:, 1], height, documents)


def keep_shares(totals: Array, threshold: float) -> Array:
    """word2vec's chance of keeping each item, to use as a weight. A threshold of 0 keeps all."""
    allowed = threshold * totals.sum()
    return np.sqrt(allowed / np.maximum(totals, allowed)) if allowed else np.ones(len(totals))
