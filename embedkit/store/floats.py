"""Rows of float32 to decimal text and back, exactly, and without holding the GIL.

Arrow arrays are made from buffers here, since `pyarrow.array` would import pandas.
"""

import numpy as np
import pyarrow as pa

from embedkit.arrays import Array


def _array(kind: pa.DataType, length: int, *buffers: Array | bytes) -> pa.Array:
    return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])


def spelt(matrix: Array, separator: bytes) -> list[bytes]:
    """Each row, with the fewest digits that bring each number back."""
    from pyarrow import compute

    rows, steps = len(matrix), np.arange(len(matrix) + 1, dtype=np.int32)
    numbers = _array(pa.float32(), matrix.size, np.ascontiguousarray(matrix, np.float32))
    starts = _array(pa.int32(), rows + 1, steps * matrix.shape[1])
    cells = pa.ListArray.from_arrays(starts, numbers.cast(pa.string()))
    joined = compute.binary_join(cells, _array(pa.string(), rows, steps, separator * rows))
    return list(joined.cast(pa.binary()).to_pylist())


def parsed(lines: str, dim: int) -> tuple[list[str], Array] | None:
    """The words and rows, if each line is a word and `dim` finite numbers after single spaces."""
    from pyarrow import csv

    if not lines.strip("\n"):
        return [], np.zeros((0, dim), np.float32)
    data = ("\n" + lines).encode()  # At the very start, Arrow would take U+FEFF off a word.
    types = {"word": pa.string()} | dict.fromkeys(map(str, range(dim)), pa.float32())
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=list(types)),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=types, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    [numbers] = table.remove_column(0).combine_chunks().to_batches()
    words, matrix = table.column(0).to_pylist(), numbers.to_tensor().to_numpy()
    return (words, matrix) if np.isfinite(matrix).all() else None
