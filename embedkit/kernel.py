"""The tools for compiled loops.

A kernel fills its caller's buffers and returns at most a scalar, in calls of about 100 ms, so that
Ctrl-C is prompt. Its indexing is unchecked. Numba's cache sees edits to a kernel's own file only,
so helpers stay beside the kernels that use them, unless they cannot change a result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: object) -> Function:
    """Compile on first call, release the GIL, and cache the machine code where that is possible."""
    compiled = partial(
        numba.njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    try:
        return cast(Function, compiled(cache=True))
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, compiled())


def float_kernel(function: Function) -> Function:
    """A kernel that may reorder its sums to use vector instructions. It must meet no infinity."""
    return kernel(function, fastmath=True)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading `array.flat[index]`. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        read, keep, as_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(prefetch, [address, read, keep, as_data])

    return types.void(array, types.intp), generate
