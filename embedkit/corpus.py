"""A corpus after its one reading: provisional token ids that can be replayed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import DTypeLike

from embedkit.arrays import Array
from embedkit.vocabulary import Vocabulary

# Among token ids, negative numbers are marks. A file's end comes after the end of its last line.
LINE_END = -1
FILE_END = -2
GAP = -3
"""A word outside the vocabulary."""
RECORD_END = -4
"""After the last line of a table's row, or of an article."""
MARKS = (RECORD_END, GAP, FILE_END, LINE_END)

ARC = np.dtype([("word", "i4"), ("head", "i4"), ("relation", "i4")])
PAIR = np.dtype([("word", "i4"), ("context", "i4"), ("count", "f8")])

SPOOL_BYTES = 1 << 24


class Spool:
    """A growing array that moves to an unnamed temporary file once it is large."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        self.length = 0
        self._file = SpooledTemporaryFile(SPOOL_BYTES)  # noqa: SIM115 (closed by `close`)

    def append(self, values: Array) -> None:
        self._file.write(np.ascontiguousarray(values, self.dtype).view(np.uint8).data)
        self.length += len(values)

    def replay(self, size: int) -> Iterator[Array]:
        for start in range(0, self.length, size):
            block = np.empty(min(size, self.length - start), self.dtype)
            self._file.seek(start * self.dtype.itemsize)
            self._file.readinto(block.view(np.uint8).data)
            yield block

    def close(self) -> None:
        self._file.close()


@dataclass(frozen=True, eq=False)
class Links:
    """A treebank's ARC records, or the user's own PAIR records. Words are provisional ids."""

    spool: Spool
    names: dict[str, int] = field(default_factory=dict)
    """The relations, or the contexts, each with the number that the records give it."""

    def number(self, name: str) -> int:
        return self.names.setdefault(name, len(self.names))


@dataclass(frozen=True, eq=False)
class Corpus:
    vocabulary: Vocabulary
    tokens: Spool
    rows: Array
    """The row, or GAP, of each provisional id. MARKS come last, so a mark maps to itself."""
    links: Links
    files: list[str]
    """Their names."""
    has_records: bool = False

    def replay(self, size: int) -> Iterator[Array]:
        """The text as rows of the vocabulary and marks, in blocks of at most `size`."""
        return (self.rows.take(block) for block in self.tokens.replay(size))
