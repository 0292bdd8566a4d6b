"""The types of collection that the signatures speak of, and what NumPy lacks for them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A `scipy.sparse.csr_array`. SciPy ships no types, and is too slow to import for a name.
Sparse: TypeAlias = Any


def as_list(one_or_several: Any) -> list[Any]:
    """For arguments that take a single word, path or number as well as several."""
    several = isinstance(one_or_several, Iterable) and not isinstance(one_or_several, str)
    return list(one_or_several) if several else [one_or_several]


def ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Many ranges end to end: which range each item is of, and the item."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]


def check_array(array: Array, types: str, *shape: int | None, within: range | None = None) -> None:
    """For arrays that may come from a file, since kernels trust shapes and indices.

    `types` lists those allowed, as in "f4 f8". None in the `shape` stands for any size.
    """
    sized = all(size in (None, found) for size, found in zip(shape, array.shape, strict=False))
    if not (sized and array.ndim == len(shape) and array.dtype in map(np.dtype, types.split())):
        wanted = str(shape).replace("None", "any")
        raise ValueError(f"found {array.dtype} {array.shape} where {types} {wanted} belongs")
    if within is not None and ((array < within.start) | (array >= within.stop)).any():
        raise ValueError(f"found a number outside {within.start} to {within.stop - 1}")
