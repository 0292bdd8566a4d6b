"""A sparse matrix as blocks of rows: the unit in which stages and threads hand it on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from embedkit.arrays import Array, Sparse

# Enough cells to hide the cost of a call, and few enough for temporaries to stay in the cache.
BLOCK_CELLS = 1 << 18


def csr(data: Array, indices: Array, indptr: Array, columns: int) -> Sparse:
    """Wrap one block's arrays. SciPy's constructor would copy those that are views."""
    block = sparse.csr_array((len(indptr) - 1, columns), dtype=data.dtype)
    index = np.int32 if len(data) < 2**31 else np.int64
    block.data, block.indices = data, indices.astype(index, copy=False)
    block.indptr = indptr.astype(index, copy=False)
    return block


def cut(running_total: Array, size: float) -> list[slice]:
    """Cut rows into runs that weigh about `size`, given their running total from zero."""
    marks = np.searchsorted(running_total, np.arange(size, running_total[-1], size))
    edges = sorted({0, *marks.tolist(), len(running_total) - 1})
    return [slice(start, stop) for start, stop in pairwise(edges)]


@dataclass(frozen=True, eq=False)
class RowBlocks:
    """CSR blocks from the first row to the last. Only offsets within a block are 32-bit."""

    blocks: list[Sparse]

    @classmethod
    def from_arrays(cls, data: Array, indices: Array, indptr: Array, columns: int) -> Self:
        blocks = []
        for rows in cut(indptr, BLOCK_CELLS):
            offsets = indptr[rows.start : rows.stop + 1]
            cells = slice(offsets[0], offsets[-1])
            blocks.append(csr(data[cells], indices[cells], offsets - offsets[0], columns))
        return cls(blocks)

    @classmethod
    def of(cls, matrix: Sparse) -> Self:
        return cls.from_arrays(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return sum(block.shape[0] for block in self.blocks), self.blocks[0].shape[1]

    @property
    def nnz(self) -> int:
        return sum(block.nnz for block in self.blocks)

    def row_sizes(self) -> Array:
        """How many cells each row stores."""
        return np.concatenate([np.diff(block.indptr) for block in self.blocks], dtype=np.int64)

    def __iter__(self) -> Iterator[tuple[slice, Sparse]]:
        """Each block with the rows that it holds."""
        start = 0
        for block in self.blocks:
            yield slice(start, start + block.shape[0]), block
            start += block.shape[0]

    def rows(self, wanted: slice) -> Sparse:
        """A run of rows as one CSR array."""
        parts = [
            block[max(wanted.start - held.start, 0) : wanted.stop - held.start]
            for held, block in self
            if held.start < wanted.stop and wanted.start < held.stop
        ]
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")

    def head(self, rows: int) -> Self:
        """The first rows, with no copy of whole blocks."""
        kept = [(held, block) for held, block in self if held.start < rows]
        return type(self)([b if held.stop <= rows else b[: rows - held.start] for held, b in kept])

    def drain(self) -> Iterator[Sparse]:
        """Give up the blocks one by one, so that each is freed once it has been used."""
        self.blocks.reverse()
        while self.blocks:
            yield self.blocks.pop()

    def whole(self) -> Sparse:
        return sparse.vstack(self.blocks, format="csr")
