"""What roles did similar words play in training, in the same grammatical function?

A rare word has too few examples for its own features to be learned, but its neighbours have more.
The word itself never votes, so training rows look no different from later ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, check_array
from embedkit.features.columns import distinct
from embedkit.store.records import Record

MAX_VOTERS = 800
"""For each function, the commonest words."""
SHARPNESS, EVEN_COSINE = 14, 0.5
"""A voter counts once at this cosine, and e times as much for each 1 / SHARPNESS nearer."""
PRIOR_VOTES = 0.3


class Uses(NamedTuple):
    """For each row, the keys of a function and of a word, and the word's vector."""

    functions: Array
    words: Array
    vectors: Array

    def merged(self) -> tuple["Uses", Array]:
        """One of each pair of function and word, sorted by function, and which each row has."""
        rows, codes = distinct(self.functions * np.uint64(3) + self.words)
        order = np.argsort(self.functions[rows], kind="stable")
        return Uses(*(part[rows[order]] for part in self)), np.argsort(order)[codes]


@dataclass(frozen=True, eq=False)
class Votes(Record):
    """The voters, sorted by function."""

    functions: Array
    words: Array
    vectors: Array
    roles: Array
    """[voters, roles]: their counts, damped so that a common word does not outvote the rest."""

    def __post_init__(self) -> None:
        check_array(self.functions, "u8", None)
        check_array(self.words, "u8", len(self.functions))
        check_array(self.vectors, "f4", len(self.functions), None)
        check_array(self.roles, "f4", len(self.functions), None)

    @classmethod
    def of(cls, parts: Sequence[Uses], roles: Array, count: int) -> Self:
        """From the uses that are arguments, and the numbers of their roles."""
        uses, codes = Uses(*map(np.concatenate, zip(*parts, strict=True))).merged()
        counts = np.bincount(codes * count + roles, minlength=len(uses.words) * count)
        counts = counts.reshape(-1, count)
        rank = np.arange(len(counts)) - np.searchsorted(uses.functions, uses.functions)
        kept = np.lexsort((-counts.sum(axis=1), uses.functions))[rank < MAX_VOTERS]
        damped = counts[kept] / counts[kept].sum(axis=1, keepdims=True) ** 0.7
        functions, words, vectors = (part[kept] for part in uses)
        return cls(functions, words, vectors, damped.astype(np.float32))

    def __call__(self, rows: Uses) -> Array:
        """[rows, roles]: each role's share of the vote, less its share among all the voters."""
        uses, codes = rows.merged()
        shares = np.zeros((len(uses.words), self.roles.shape[1]), np.float32)
        for kind in np.intersect1d(uses.functions, self.functions):
            voters, asking = _run(self.functions, kind), _run(uses.functions, kind)
            roles = self.roles[voters]
            prior = roles.sum(axis=0) / roles.sum()
            for part in threads.spans(asking.stop - asking.start, 2000):
                cosines = uses.vectors[asking][part] @ self.vectors[voters].T
                weights = np.exp(SHARPNESS * (cosines - EVEN_COSINE))
                weights[uses.words[asking][part, None] == self.words[voters]] = 0
                votes = weights @ roles + PRIOR_VOTES * prior
                shares[asking][part] = votes / votes.sum(axis=1, keepdims=True) - prior
        return np.asarray(2 * shares[codes])


def _run(keys: Array, key: np.uint64) -> slice:
    return slice(int(keys.searchsorted(key)), int(keys.searchsorted(key, "right")))
