"""Character n-grams, and the vectors that they compose for unseen words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array

# These three are part of the file format.
SHORTEST, LONGEST = 3, 6
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def ngram_keys(words: Sequence[str]) -> tuple[Array, Array]:
    """For every n-gram of every `<word>`, in the words' order: the word's index, and a hash."""
    marked = "".join(f"<{word}>" for word in words) + " " * LONGEST
    points = np.frombuffer(marked.encode("utf-32-le", "surrogatepass"), np.uint32)
    sizes = np.fromiter(map(len, words), np.int64, len(words)) + 2
    total = len(points) - LONGEST
    room = np.repeat(np.cumsum(sizes), sizes) - np.arange(total)
    keys, running = np.empty((total, LONGEST), np.uint64), np.ones(total, np.uint64)
    for offset in range(LONGEST):
        running = keys[:, offset] = running * MULTIPLIER + points[offset : offset + total]
    length = np.arange(1, LONGEST + 1)
    fits = (length >= SHORTEST) & (length <= room[:, None])
    return np.repeat(np.repeat(np.arange(len(words)), sizes), fits.sum(axis=1)), keys[fits]


@dataclass(frozen=True, eq=False)
class Ngrams:
    keys: Array
    """Rising uint64 hashes."""
    vectors: Array
    """float16, [keys, dim]."""

    def compose(self, words: Sequence[str]) -> Array:
        """The sum of each word's n-gram vectors over the root of their number, or zeros."""
        owners, keys = ngram_keys(words)
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        known = self.keys[rows] == keys
        groups = np.split(rows[known], np.searchsorted(owners[known], np.arange(1, len(words))))
        out = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        for vector, own in zip(out, groups, strict=False):
            vector += self.vectors[own].sum(axis=0, dtype=np.float32) / max(1, len(own)) ** 0.5
        return out
