"""The two forms that a linear reduction takes once it is fitted."""

from dataclasses import dataclass

import numpy as np

from embedkit.algebra.product import times
from embedkit.arrays import Array, check_array
from embedkit.blocks import RowBlocks
from embedkit.kernel import kernel
from embedkit.workspace.held import Held


@dataclass(frozen=True, eq=False)
class Projection:
    """`rows @ axes - offset`"""

    axes: Array
    offset: Array | None = None
    singular_values: Array | None = None

    @property
    def dim(self) -> int:
        return int(self.axes.shape[1])

    def apply(self, rows: RowBlocks) -> Array:
        vectors = np.ascontiguousarray(times(rows, self.axes))
        if self.offset is not None:
            vectors -= self.offset
        return vectors


@kernel
def _scatter(
    data: Array, indices: Array, indptr: Array, targets: Array, scales: Array, out: Array
) -> None:
    for row in range(len(indptr) - 1):
        vector = out[row]
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column, value = np.uint32(indices[at]), data[at]
            for copy in range(targets.shape[1]):
                vector[targets[column, copy]] += value * scales[column, copy]


@dataclass(frozen=True, eq=False)
class Scatter:
    """Column c is added to the few dimensions `targets[c]` (uint32), times `scales[c]`."""

    targets: Array
    scales: Array
    dim: int

    def __post_init__(self) -> None:
        check_array(self.targets, "u4 i4 i8", None, None, within=range(self.dim))
        check_array(self.scales, "f4 f8", *self.targets.shape)

    def _fill(self, block: Held, out: Array) -> None:
        out[:] = 0
        _scatter(block[0], block[1], block[2], self.targets, self.scales, out)

    def apply(self, rows: RowBlocks) -> Array:
        if rows.shape[1] != len(self.targets):
            raise ValueError(f"Expected {len(self.targets)} columns, not {rows.shape[1]}.")
        out = np.empty((rows.shape[0], self.dim), np.float32)
        rows.fill(self._fill, out)
        return out
