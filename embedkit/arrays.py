"""The types of collection that the signatures speak of."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A `scipy.sparse.csr_array`. SciPy ships no types, and is too slow to import for a name.
Sparse: TypeAlias = Any


def as_list(one_or_several: Any) -> list[Any]:
    """For arguments that take a single word, path or number as well as several."""
    several = isinstance(one_or_several, Iterable) and not isinstance(one_or_several, str)
    return list(one_or_several) if several else [one_or_several]
