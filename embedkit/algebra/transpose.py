"""Transpose row blocks, so that products from either side gather and never scatter."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from embedkit import threads
from embedkit.algebra.joining import joined
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks, cut_sizes, index_type
from embedkit.kernel import kernel
from embedkit.progress import Advance
from embedkit.workspace.base import Arrays, Runs, Workspace
from embedkit.workspace.held import Held

MAX_PARTS = 8
CELL_BYTES = 8

Band = Sequence[tuple[Held, int]]
"""Neighbouring blocks, each with the number of its first row."""


@kernel
def _tally(indices: Array, sizes: Array) -> None:
    for column in indices:
        sizes[np.uint32(column)] += 1


@kernel
def _scatter(
    data: Array, indices: Array, indptr: Array, first: int, free: Array, out: tuple[Array, Array]
) -> None:
    # free[c] is where the next cell of column c goes.
    values, rows = out
    for row in range(len(indptr) - 1):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[at])
            place = np.uint64(free[column])
            values[place], rows[place] = data[at], first + row
            free[column] += 1


def _column_sizes(width: int, band: Band) -> Array:
    sizes = np.zeros(width, np.int64)
    for held, _ in band:
        _tally(held[1], sizes)
    return sizes


def _turned(
    spans: list[slice], height: int, alone: bool, band: Band, here: Workspace, advance: Advance
) -> Runs:
    """The band's columns as rows, by a counting sort."""
    step = -(-len(band) // min(threads.available(), MAX_PARTS))
    parts = [band[span] for span in threads.spans(len(band), step)]
    sizes = np.array(threads.each(partial(_column_sizes, spans[-1].stop), parts))
    indptr = np.append(0, np.cumsum(sizes.sum(axis=0)))
    free = indptr[:-1] + np.cumsum(sizes, axis=0) - sizes
    out = np.empty(indptr[-1], np.float32), np.empty(indptr[-1], index_type(height))

    def scatter(part: int) -> None:
        for held, first in parts[part]:
            _scatter(held[0], held[1], held[2], first, free[part], out)

    def pieces() -> Iterator[Arrays]:
        for rows in spans:
            cells = slice(indptr[rows.start], indptr[rows.stop])
            offsets = indptr[rows.start : rows.stop + 1] - cells.start
            # One piece would keep its whole band in memory, and there is room for only one band.
            yield *(np.array(part[cells], copy=not alone) for part in out), offsets.astype(np.int32)

    threads.each(scatter, range(len(parts)))
    return [pieces()]


def transposed(matrix: RowBlocks) -> RowBlocks:
    workspace, (height, width) = matrix.workspace, matrix.shape
    blocks = [(held, rows.start) for held, rows in zip(matrix.held, matrix.spans, strict=True)]
    cells = np.array([held.lengths[0] for held in matrix.held])
    most = workspace.job_size(CELL_BYTES * int(cells.sum())) / CELL_BYTES
    bands = [blocks[span] for span in cut_sizes(cells, most)]
    sizes = sum(workspace.collect(partial(_column_sizes, width), bands), np.zeros(width, np.int64))
    spans = cut_sizes(sizes, workspace.block_size(sizes.sum()))
    items = [(band, 0) for band in bands]
    held = workspace.shuffle(
        "", partial(_turned, spans, height, len(bands) == 1), items, joined, len(spans)
    )
    return replace(matrix, held=held, columns=height)
