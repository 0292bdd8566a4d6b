"""A corpus after its one reading: provisional token ids that can be replayed.

A corpus is cut into shards, which start at the start of a line and so can be counted apart. A
shard is cut into segments wherever its words outgrow memory, and each numbers its words afresh.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from embedkit import progress, threads
from embedkit.arrays import Array
from embedkit.vocabulary import Vocabulary
from embedkit.workspace.base import Combine, Job, Runs, Workspace
from embedkit.workspace.held import Held

Result = TypeVar("Result")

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

SPOOL_BYTES = 1 << 22


class Spool:
    """A growing array, whose bytes are handed to a workspace in pieces."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._waiting = workspace, bytearray()
        self._held: list[Held] = []

    def append(self, values: Array) -> None:
        self._waiting += np.ascontiguousarray(values).view(np.uint8).data
        if len(self._waiting) >= SPOOL_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._held.append(self._workspace.hold([np.frombuffer(self._waiting, np.uint8)]))
        self._waiting = bytearray()

    def take(self) -> list[Held]:
        """All that was appended since the last time."""
        self._flush()
        held, self._held = self._held, []
        return held


@dataclass(frozen=True, eq=False)
class Links:
    """A treebank's ARC records, or the user's own PAIR records, as they are read."""

    spool: Spool
    relations: dict[str, int] = field(default_factory=dict)

    def number(self, relation: str) -> int:
        return self.relations.setdefault(relation, len(self.relations))


class Segment(NamedTuple):
    words: Held
    """The UTF-8 of each provisional id with a newline after it, and the frequency of each."""
    tokens: list[Held]
    links: list[Held]
    relations: list[str]

    def records(self, dtype: DTypeLike) -> Iterator[Array]:
        return (held[0].view(dtype) for held in self.links)


def segments(stored: Any) -> list[Segment]:
    """A shard's segments, which a workspace keeps as plain lists."""
    return [Segment(*fields) for fields in stored]


@dataclass(frozen=True, eq=False)
class Shard:
    number: int
    segments: list[Segment]
    find: Callable[[Array], Array]
    """Gives the row, or GAP, of each word in a segment's text."""

    @property
    def length(self) -> int:
        """Its tokens and marks."""
        return sum(held.lengths[0] for part in self.segments for held in part.tokens) // 4

    def rows(self, segment: Segment) -> Array:
        """The row of each provisional id. MARKS come last, so a mark maps to itself."""
        return np.append(self.find(segment.words[0]), np.array(MARKS, np.int32))

    def replay(self, size: int) -> Iterator[Array]:
        """The text as rows of the vocabulary and marks, in blocks of at most `size`."""
        for segment in self.segments:
            rows = self.rows(segment)
            for ids in (held[0].view(np.int32) for held in segment.tokens):
                yield from (rows.take(ids[span]) for span in threads.spans(len(ids), size))


def _on_shard(work: Callable[..., Result], find: Any, numbered: Any, *others: Any) -> Result:
    number, stored = numbered
    return work(Shard(number, segments(stored), find), *others)


@dataclass(frozen=True, eq=False)
class Corpus:
    vocabulary: Vocabulary
    workspace: Workspace
    shards: list[Any]
    """As the workspace keeps them."""
    sizes: list[int]
    """The tokens of each shard."""
    find: Callable[[Array], Array]
    files: list[str]
    """Their names."""
    has_records: bool = False
    step: str = ""
    """The name under which a count of it is recorded."""

    def survey(self, work: Callable[[Shard], Result]) -> Iterator[Result]:
        """The result for each shard."""
        return self.workspace.collect(partial(_on_shard, work, self.find), enumerate(self.shards))

    def count(self, split: Job[Shard, Runs], combine: Combine, parts: int) -> list[Held]:
        """Count each shard where it is, and add up the runs."""
        items = list(zip(enumerate(self.shards), self.sizes, strict=True))
        job = partial(_on_shard, split, self.find)
        with progress.task("Counting", sum(self.sizes), "tokens") as advance:
            return self.workspace.shuffle(self.step, job, items, combine, parts, advance)
