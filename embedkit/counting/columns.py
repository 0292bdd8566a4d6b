"""Where a context is counted: in a column of its own, or in a bucket of the hashed sketch.

The sketch is that of QasemiZadeh, Kallmeyer and Passban 2017.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.hashing import buckets


@dataclass(frozen=True, eq=False)
class Columns:
    labels: list[str]
    of_context: Array
    """The column of each context."""

    @classmethod
    def of(cls, contexts: list[str], sketch: int | None, seed: int) -> Self:
        if sketch is None:
            return cls(contexts, np.arange(len(contexts), dtype=np.uint32))
        return cls([f"#{bucket}" for bucket in range(sketch)], buckets(contexts, sketch, seed))


Place = Callable[[list[str]], Columns]
"""Gives contexts, by their labels, their columns."""
