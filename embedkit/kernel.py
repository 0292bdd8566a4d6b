"""The decorator for compiled loops.

A kernel fills its caller's buffers and returns at most a scalar, in calls of about 100 ms, so that
Ctrl-C is prompt. Its indexing is unchecked. Numba's cache sees edits to a kernel's own file only,
so helpers stay beside the kernels that use them.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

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
