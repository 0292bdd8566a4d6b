"""Sparse matrices in a file: a group of CSR arrays and the columns' labels."""

from typing import Any

import h5py
import numpy as np

from embedkit.arrays import Sparse
from embedkit.blocks import RowBlocks, csr
from embedkit.store.hdf5 import DamageError, Reader, write_parts, write_strings


def write_matrix(group: h5py.Group, matrix: RowBlocks, labels: list[str], dtype: Any) -> None:
    write_strings(group, "contexts", labels)
    group["indptr"] = np.append(0, np.cumsum(matrix.row_sizes()))
    write_parts(group, "indices", (block.indices for block in matrix.blocks), np.int32)
    write_parts(group, "data", (block.data for block in matrix.blocks), dtype)


def read_matrix(file: Reader, group: str, dtypes: str, rows: int) -> tuple[Sparse, list[str]]:
    """The kernels trust offsets and indices, so they are checked here."""
    labels = file.strings(f"{group}/contexts")
    indptr = file.array(f"{group}/indptr", "<i8", rows + 1)
    if indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        raise DamageError(f"/{group}/indptr does not rise from 0")
    indices = file.array(f"{group}/indices", "<i4", indptr[-1])
    if len(indices) and indices.view(np.uint32).max() >= len(labels):
        raise DamageError(f"/{group}/indices points outside the columns")
    data = file.array(f"{group}/data", dtypes, indptr[-1])
    return csr(data, indices, indptr, len(labels)), labels
