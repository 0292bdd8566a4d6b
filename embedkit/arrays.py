"""Names for the array types in signatures."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A `scipy.sparse.csr_array`. SciPy ships no types, and is too slow to import for a name.
Sparse: TypeAlias = Any
