"""The features of candidates, as labellers take them."""

from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.features.numbering import UNSEEN


@dataclass(frozen=True, eq=False)
class Rows:
    """A feature matrix in two parts: one binary feature for each template, and real numbers."""

    columns: Array
    """int32 [rows, templates]: column numbers, or UNSEEN."""
    sizes: Array
    """How many columns each template has."""
    reals: Array
    """float32 [rows, any]."""
    frame: Array
    """Rising numbers, which are equal for the candidates of one predicate."""

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, rows: Array | slice) -> "Rows":
        return Rows(self.columns[rows], self.sizes, self.reals[rows], self.frame[rows])

    @property
    def width(self) -> int:
        """The number of binary columns."""
        return int(self.sizes.sum())

    def matrix(self) -> Sparse:
        """float32 CSR, with the binary columns first. Features that share a column add up."""
        from scipy import sparse

        count, reals = self.reals.shape
        numbers = np.arange(self.width, self.width + reals, dtype=np.int32)
        indices = np.hstack(
            [np.sort(self.columns, axis=1), np.broadcast_to(numbers, (count, reals))]
        )
        values = np.hstack(
            [indices[:, : self.columns.shape[1]] != UNSEEN, self.reals], dtype=np.float32
        )
        starts = np.arange(count + 1) * indices.shape[1]
        starts = starts.astype(np.int32 if indices.size < 2**31 else np.int64)
        parts = values.ravel(), np.maximum(indices, 0, out=indices).ravel(), starts
        matrix = sparse.csr_array(parts, shape=(count, self.width + reals))
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        return matrix
