"""Sparse matrices in a file: a group of CSR arrays and the columns' labels."""

from typing import Any

import h5py
import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks, csr, cut
from embedkit.store.hdf5 import DamageError, Reader, write_strings
from embedkit.workspace.base import MEMORY
from embedkit.workspace.held import Extent, Held, OnDisk, OpenFile


def write_matrix(group: h5py.Group, matrix: RowBlocks, labels: list[str], dtype: Any) -> None:
    """One block at a time, so that the whole is never in memory."""
    write_strings(group, "contexts", labels)
    indptr = np.zeros(matrix.shape[0] + 1, np.int64)
    indices = group.create_dataset("indices", (matrix.nnz,), np.int32)
    data = group.create_dataset("data", (matrix.nnz,), dtype)
    for rows, block in zip(matrix.spans, matrix.blocks(), strict=True):
        indptr[rows.start + 1 : rows.stop + 1] = indptr[rows.start] + block.indptr[1:]
        cells = slice(indptr[rows.start], indptr[rows.stop])
        indices[cells], data[cells] = block.indices, block.data.astype(dtype, copy=False)
    group["indptr"] = indptr


def _mapped(file: Reader, group: str, dtypes: str, rows: int) -> tuple[Array, Array, Array]:
    indptr = file.array(f"{group}/indptr", "<i8", rows + 1)
    if indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        raise DamageError(f"/{group}/indptr does not rise from 0")
    indices = file.array(f"{group}/indices", "<i4", indptr[-1])
    return file.array(f"{group}/data", dtypes, indptr[-1]), indices, indptr


def _check(block: Sparse, group: str) -> None:
    """The kernels trust offsets and indices."""
    if block.nnz and block.indices.view(np.uint32).max() >= block.shape[1]:
        raise DamageError(f"/{group}/indices points outside the columns")
    if not block.has_canonical_format:
        raise DamageError(f"/{group}/indices does not rise within each row")


def read_matrix(file: Reader, group: str, dtypes: str, rows: int) -> tuple[Sparse, list[str]]:
    """The whole matrix, mapped into memory."""
    labels = file.strings(f"{group}/contexts")
    _check(matrix := csr(*_mapped(file, group, dtypes, rows), len(labels)), group)
    return matrix, labels


class _Stored(OnDisk):
    """A block of a file's matrix, whose offsets start from 0 once it is read."""

    def __getitem__(self, index: int) -> Array:
        array = super().__getitem__(index)
        return (array - array[0]).astype(np.int32) if index == 2 else array


def read_counted(file: Reader, group: str, rows: int) -> tuple[RowBlocks, list[str]]:
    """Positive integers, as blocks that are read when they are used."""
    labels, arrays = file.strings(f"{group}/contexts"), _mapped(file, group, "<i4 <i8", rows)
    starts = [file.offset(f"{group}/{name}") for name in ("data", "indices", "indptr")]
    source = OpenFile.like(file.stream)
    indptr, held = arrays[2], list[Held]()
    for span in cut(indptr, MEMORY.block_size(indptr[-1])):
        cells = range(indptr[span.start], indptr[span.stop])
        places = zip(starts, arrays, (cells, cells, range(span.start, span.stop + 1)), strict=True)
        extents = [
            Extent(at + a.itemsize * own.start, a.dtype.str, len(own)) for at, a, own in places
        ]
        held.append(_Stored(source, extents))
    matrix = RowBlocks(held, len(labels))
    for block in matrix.blocks():
        _check(block, group)
        if block.data.min(initial=1) < 1:
            raise DamageError(f"/{group} holds a count that is not positive")
    return matrix, labels
