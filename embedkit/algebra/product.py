"""The sparse-times-dense product, which is most of the cost of every reduction.

The dense operand is taken a panel of columns at a time. A panel is narrow enough for the rows of
the common words to stay in the cache, and for one row of the result to stay in registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from embedkit import threads
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks
from embedkit.kernel import kernel
from embedkit.workspace.held import Held

PANEL = 32
_CACHE_LINE = 64


class _Row(types.Type):  # type: ignore[misc]
    """A panel's row. Numba keeps arrays in memory, but LLVM maps this to vector registers."""


_ROW = _Row("PanelRow")
_VECTOR = ir.VectorType(ir.FloatType(), PANEL)
register_model(_Row)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, panel: Any, row: Any) -> Any:
    first = context.make_array(kind)(context, builder, panel).data
    return builder.gep(builder.bitcast(first, _VECTOR.as_pointer()), [row])


@intrinsic  # type: ignore[untyped-decorator]
def _zero(typing: Any) -> Any:
    return _ROW(), lambda *unused: _VECTOR(None)


@intrinsic  # type: ignore[untyped-decorator]
def _add_scaled(typing: Any, total: Any, scale: Any, panel: Any, row: Any) -> Any:
    """`total + scale * panel[row]`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, panel, *values[2:]), align=4)
        first = builder.insert_element(_VECTOR(None), values[1], ir.IntType(32)(0))
        every = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), PANEL)(None))
        fused = ("contract",)
        return builder.fadd(values[0], builder.fmul(every, loaded, flags=fused), flags=fused)

    return _ROW(_ROW, types.float32, panel, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store_sum(typing: Any, panel: Any, row: Any, one: Any, other: Any) -> Any:
    """`panel[row] = one + other`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, panel, *values[:2])
        builder.store(builder.fadd(*values[2:]), address, align=4)

    return types.void(panel, types.intp, _ROW, _ROW), generate


@kernel
def _multiply(data: Array, indices: Array, indptr: Array, panel: Array, out: Array) -> None:
    # Two running sums, so that an addition need not wait for the one before.
    one = np.uint64(1)
    for row in range(len(indptr) - 1):
        even = odd = _zero()
        at, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        while at + one < stop:
            even = _add_scaled(even, data[at], panel, indices[at])
            odd = _add_scaled(odd, data[at + one], panel, indices[at + one])
            at += one + one
        if at < stop:
            even = _add_scaled(even, data[at], panel, indices[at])
        _store_sum(out, row, even, odd)


def empty_panel(rows: int) -> Array:
    """A float32 [rows, PANEL] array whose rows start on cache lines."""
    spare = np.empty(rows * PANEL + _CACHE_LINE, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + rows * PANEL].reshape(rows, PANEL)


def _aligned(columns: Array) -> Array:
    """At most PANEL columns as a panel, with no copy if they already are one."""
    width = columns.shape[1]
    ready = width == PANEL and columns.dtype == np.float32 and columns.flags.c_contiguous
    if ready and not columns.ctypes.data % _CACHE_LINE:
        return columns
    panel = empty_panel(len(columns))
    panel[:, :width], panel[:, width:] = columns, 0
    return panel


class _Times:
    """Multiplies any block by one panel."""

    def __init__(self, columns: Array) -> None:
        self._panel = _aligned(columns)

    def __reduce__(self) -> tuple[type, tuple[Array]]:  # A worker aligns it again, once.
        return _Times, (self._panel,)

    def __call__(self, block: Held, out: Array) -> None:
        _multiply(block[0], block[1], block[2], self._panel, out)


def _times_panel(matrix: RowBlocks, columns: Array) -> Array:
    out = empty_panel(matrix.shape[0])
    matrix.fill(_Times(columns), out)
    return out[:, : columns.shape[1]]


def times(matrix: RowBlocks, dense: Array) -> Array:
    """`matrix @ dense` for float32 blocks."""
    if len(dense) != matrix.shape[1]:
        raise ValueError(f"Cannot multiply {matrix.shape} by {dense.shape}.")
    if dense.shape[1] <= PANEL:
        return _times_panel(matrix, dense)
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)
    for columns in threads.spans(dense.shape[1], PANEL):
        out[:, columns] = _times_panel(matrix, dense[:, columns])
    return out
