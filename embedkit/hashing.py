"""The one hash from names to buckets."""

from collections.abc import Sequence

import mmh3
import numpy as np

from embedkit.arrays import Array


def buckets(names: Sequence[str], size: int, seed: int) -> Array:
    """MurmurHash3 (x86, 32 bits) of each name's UTF-8 bytes, unsigned, modulo `size`."""
    hashes = (mmh3.hash(name, seed, False) for name in names)
    return np.fromiter(hashes, np.uint32, len(names)) % np.uint32(size)
