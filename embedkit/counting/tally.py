"""Count explicit (word, context) pairs, for contexts that are not neighbours on a line."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from embedkit.arrays import Array
from embedkit.blocks import RowBlocks, arrays, cut_sizes
from embedkit.corpus import Corpus, Shard
from embedkit.counting.columns import Columns
from embedkit.counting.sums import Adder
from embedkit.counts import View
from embedkit.progress import Advance
from embedkit.workspace.base import Runs, Workspace

BLOCK_PAIRS = 1 << 20
# A context's name and label as Python objects, and its place in a dictionary.
CONTEXT_BYTES = 250


class Batch(NamedTuple):
    rows: Array
    """A negative one is left out, but its context still gets a column."""
    keys: Array
    """Integers that stand for contexts in this batch."""
    name: Callable[[list[int]], list[Any]]
    """Gives keys their names, which are the same in every batch and can be sorted."""
    counts: Array | None = None
    """Integers, if they are not all 1."""


Batches = Callable[[Shard], Iterable[Batch]]


def _distinct(keys: Array) -> tuple[list[int], Array]:
    """The rising keys, and which of them each is. Those of documents need no sorting."""
    if (keys[1:] < keys[:-1]).any():
        distinct, which = np.unique(keys, return_inverse=True)
        return distinct.tolist(), which
    firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    return keys[firsts].tolist(), np.repeat(
        np.arange(len(firsts)), np.diff(firsts, append=len(keys))
    )


def _survey(batches: Batches, words: int, shard: Shard) -> tuple[set[Any], Array]:
    names, sizes = set(), np.zeros(words, np.int64)
    for batch in batches(shard):
        names.update(batch.name(_distinct(batch.keys)[0]))
        sizes += np.bincount(batch.rows[batch.rows >= 0], minlength=words)
    return names, sizes


def _runs(
    batches: Batches,
    column_of: dict[Any, int],
    width: int,
    spans: list[slice],
    shard: Shard,
    here: Workspace,
    advance: Advance,
) -> Runs:
    shape = spans[-1].stop, width
    for rows, keys, name, counts in batches(shard):
        distinct, which = _distinct(keys)
        columns = np.array([column_of[one] for one in name(distinct)], np.int32)[which]
        counts = np.ones(len(rows), np.int64) if counts is None else counts
        kept = (rows >= 0) & (counts > 0)
        cells = sparse.csr_array(
            (counts[kept], (rows[kept].astype(np.int32), columns[kept])), shape
        )
        yield (arrays(cells[span]) for span in spans)
        advance(len(rows))


@dataclass(frozen=True, eq=False)
class Tally:
    """The contexts that occur, found in a first pass over the pairs."""

    corpus: Corpus
    batches: Batches
    names: list[Any]
    """In rising order."""
    sizes: Array
    """How many pairs each word has."""

    @classmethod
    def of(cls, corpus: Corpus, batches: Batches) -> Self:
        names, sizes = set(), np.zeros(len(corpus.vocabulary), np.int64)
        for more, theirs in corpus.survey(partial(_survey, batches, len(sizes))):
            names |= more
            sizes += theirs
            corpus.workspace.make_room(CONTEXT_BYTES * len(names))
        return cls(corpus, batches, sorted(names), sizes)

    def count(self, columns: Columns, unit: int = 1) -> View:
        """`columns` has a context for each name."""
        workspace, width = self.corpus.workspace, len(columns.labels)
        column_of = dict(zip(self.names, columns.of_context.tolist(), strict=True))
        cells = np.minimum(self.sizes, width) + 1
        spans = cut_sizes(cells, workspace.block_size(cells.sum()))
        split = partial(_runs, self.batches, column_of, width, spans)
        held = self.corpus.count(split, Adder(width), len(spans))
        return View(columns.labels, RowBlocks(held, width, workspace), unit)
