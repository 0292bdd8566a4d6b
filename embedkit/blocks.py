"""A sparse matrix as blocks of rows: the unit in which stages, threads and machines hand it on."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Self, TypeVar

import numpy as np
from scipy import sparse

from embedkit import threads
from embedkit.arrays import Array, Sparse
from embedkit.workspace.base import MEMORY, Arrays, Workspace
from embedkit.workspace.held import Held, InMemory

Result = TypeVar("Result")


def csr(data: Array, indices: Array, indptr: Array, columns: int) -> Sparse:
    """Wrap one block's arrays. SciPy's constructor would copy those that are views."""
    block = sparse.csr_array((len(indptr) - 1, columns), dtype=data.dtype)
    index = np.int32 if len(data) < 2**31 else np.int64
    block.data, block.indices = data, indices.astype(index, copy=False)
    block.indptr = indptr.astype(index, copy=False)
    return block


def index_type(columns: int) -> type:
    """The narrowest type for a held block's indices. Products are bound by the bytes they read."""
    return np.uint16 if columns <= 2**16 else np.int32


def arrays(block: Sparse) -> Arrays:
    """A block as it is held."""
    return block.data, block.indices, block.indptr


def opened(held: Held, columns: int) -> Sparse:
    data, indices, indptr = held
    return csr(data, indices, indptr, columns)


def cut(running_total: Array, size: float) -> list[slice]:
    """Cut rows into runs that weigh about `size`, given their running total from zero."""
    marks = np.searchsorted(running_total, np.arange(size, running_total[-1], size))
    edges = sorted({0, *marks.tolist(), len(running_total) - 1})
    return [slice(start, stop) for start, stop in pairwise(edges)]


def cut_sizes(sizes: Array, size: float) -> list[slice]:
    """Cut items into runs whose sizes add up to about `size`."""
    return cut(np.append(0, np.cumsum(sizes)), size)


def _on_block(work: Callable[[Sparse], Result], columns: int, held: Held) -> Result:
    return work(opened(held, columns))


def _changed(change: Callable[[Sparse], Sparse], block: Sparse) -> Arrays:
    return arrays(change(block))


def _row_sizes(held: Held) -> Array:
    return np.diff(held[2])


def stacked(pieces: Iterable[tuple[Held, slice]], columns: int) -> Sparse:
    """The rows that `RowBlocks.pieces` gave, as one CSR array."""
    parts = []
    for held, rows in pieces:
        data, indices, indptr = held
        offsets = indptr[rows.start : rows.stop + 1]
        cells = slice(offsets[0], offsets[-1])
        parts.append(csr(data[cells], indices[cells], offsets - offsets[0], columns))
    return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")


def _stacked_arrays(columns: int, pieces: Sequence[tuple[Held, slice]]) -> Arrays:
    return arrays(stacked(pieces, columns))


@dataclass(frozen=True, eq=False)
class RowBlocks:
    """CSR blocks from the first row to the last. Only offsets within a block are 32-bit."""

    held: list[Held]
    """The data, indices and indptr of each block."""
    columns: int
    workspace: Workspace = MEMORY

    @classmethod
    def of(cls, matrix: Sparse) -> Self:
        """The matrix where it lies, with no copy."""
        whole = InMemory(arrays(matrix))
        spans = cut(matrix.indptr, MEMORY.block_size(matrix.nnz))
        blocks = [stacked([(whole, rows)], matrix.shape[1]) for rows in spans]
        return cls([InMemory(arrays(block)) for block in blocks], matrix.shape[1])

    @cached_property
    def _edges(self) -> list[int]:
        return [0, *accumulate(held.lengths[2] - 1 for held in self.held)]

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of each block."""
        return [slice(*edges) for edges in pairwise(self._edges)]

    @property
    def shape(self) -> tuple[int, int]:
        return self._edges[-1], self.columns

    @property
    def nnz(self) -> int:
        return sum(held.lengths[0] for held in self.held)

    def row_sizes(self) -> Array:
        """How many cells each row stores."""
        return np.concatenate([*self.workspace.collect(_row_sizes, self.held)], dtype=np.int64)

    def lent_to(self, workspace: Workspace) -> Self:
        """The same blocks in a list of their own, which the borrower may drain."""
        return replace(self, held=list(self.held), workspace=workspace)

    def drain(self) -> Iterator[Held]:
        """Give up the blocks one by one, so that each is freed once it has been used."""
        self.held.reverse()
        while self.held:
            yield self.held.pop()

    def blocks(self) -> Iterator[Sparse]:
        """Bring the blocks here, a few at a time."""
        return threads.stream(partial(opened, columns=self.columns), self.held)

    def visit(self, work: Callable[[slice, Sparse], object]) -> None:
        """Bring each block here, and call the work with its rows and the block."""
        parts = zip(self.spans, self.held, strict=True)
        threads.each(lambda part: work(part[0], opened(part[1], self.columns)), parts)

    def collect(self, work: Callable[[Sparse], Result]) -> Iterator[Result]:
        """The result for each block, worked out where the block is."""
        return self.workspace.collect(partial(_on_block, work, self.columns), self.held)

    def map(self, change: Callable[[Sparse], Sparse], *, drain: bool = False) -> Iterator[Held]:
        """Each block changed, and held where it is."""
        work = partial(_on_block, partial(_changed, change), self.columns)
        return self.workspace.make(work, self.drain() if drain else self.held)

    def fill(self, work: Callable[[Held, Array], None], out: Array) -> None:
        """Let the work write all of each block's rows of `out`, where the block is."""
        self.workspace.fill(work, zip(self.held, (out[rows] for rows in self.spans), strict=True))

    def pieces(self, wanted: slice) -> list[tuple[Held, slice]]:
        """The blocks that hold a run of rows, each with those of its own rows."""
        edges, stop = self._edges, min(wanted.stop, self._edges[-1])
        return [
            (self.held[at], slice(max(wanted.start - edges[at], 0), stop - edges[at]))
            for at in range(bisect_right(edges, wanted.start) - 1, bisect_left(edges, stop))
        ]

    def rows(self, wanted: slice) -> Sparse:
        """A run of rows as one CSR array, which may share its memory with a block."""
        return stacked(self.pieces(wanted), self.columns)

    def whole(self) -> Sparse:
        return self.rows(slice(0, self.shape[0]))

    def band(self, wanted: slice) -> Self:
        """A run of rows, with no copy of whole blocks."""
        pieces = self.pieces(wanted)
        held, ends = [block for block, _ in pieces], sorted({0, len(pieces) - 1})
        work = partial(_stacked_arrays, self.columns)
        for at, made in zip(
            ends, self.workspace.make(work, ([pieces[at]] for at in ends)), strict=True
        ):
            held[at] = made
        return replace(self, held=held)
