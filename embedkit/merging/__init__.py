"""Add up the counts of shards, in bounded memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np

from embedkit import progress, resources, threads
from embedkit.arrays import Array, Sparse, as_list
from embedkit.blocks import RowBlocks, cut_sizes
from embedkit.counting import counting_bytes
from embedkit.counting.links import Pairs, finest_unit
from embedkit.counting.sums import Adder
from embedkit.counts import Counts, View
from embedkit.errors import UsageError
from embedkit.inputs import stored_counts
from embedkit.merging.ledger import Ledger
from embedkit.vocabulary import Vocabulary
from embedkit.workspace.base import Arrays, Runs, Workspace

# A band's cells, as they are read and then stacked.
CELL_BYTES = 24


@dataclass(frozen=True)
class _Shard:
    """It is opened for each use, so that any number of them take the memory of one."""

    name: str
    source: str | os.PathLike[str] | Counts

    def open(self) -> Counts:
        return self.source if isinstance(self.source, Counts) else stored_counts(self.source)


def _piece(band: Sparse, columns: Array, sources: Array) -> Arrays:
    """A row for each of `sources`: that of the band, or an empty one if it lies outside."""
    inside = (sources >= 0) & (sources < band.shape[0])
    block, sizes = band[sources[inside]], np.zeros(len(sources) + 1, np.int32)
    sizes[1:][inside] = np.diff(block.indptr)
    return block.data, columns.take(block.indices), np.cumsum(sizes, dtype=np.int32)


class _Sum:
    """One view of the merged counts."""

    def __init__(
        self, ledger: Ledger, number: int, words: Vocabulary, shards: list[_Shard]
    ) -> None:
        self._number, self._words, self._context = number, words, ledger.contexts[number]
        # Only fractional pairs have a unit that depends on the shard.
        units, self._total = ledger.units[number], sum(words.frequencies.tolist())
        same = units == {1} or not isinstance(self._context, Pairs)
        self.unit, self._before = max(units) if same else finest_unit(self._total, np.inf), 0
        labels = (shard.open().views[number].labels for shard in shards)
        self._sketch = bool(ledger.recipe.sketch)
        self.labels = next(labels) if self._sketch else self._context.merged(words.words, labels)
        self._column_of = {label: column for column, label in enumerate(self.labels)}
        self.cells = np.array([ledger.cells[number][word] for word in words.words]) + 1

    def runs(
        self, spans: list[slice], shard: _Shard, here: Workspace, advance: progress.Advance
    ) -> Runs:
        """A run for each band of the shard's rows, in the merged order of rows and columns."""
        counts = shard.open()
        view, row_of = counts.views[self._number], {w: row for row, w in enumerate(counts.words)}
        sources = np.array([row_of.get(word, -1) for word in self._words.words])
        labels = view.labels if self._sketch else self._context.renamed(view.labels, self._before)
        columns = np.array([self._column_of[label] for label in labels], np.int32)
        self._before += len(labels)
        most = here.job_size(CELL_BYTES * view.cells.nnz) / CELL_BYTES
        for rows in cut_sizes(view.cells.row_sizes(), most):
            band = view.cells.rows(rows)
            if view.unit != self.unit:
                finest_unit(self._total, np.min(band.data / view.unit, initial=np.inf))
                band.data = np.rint(band.data * (self.unit / view.unit)).astype(np.int64)
            own = (sources[span] - rows.start for span in spans)
            yield threads.stream(partial(_piece, band, columns), own)
        advance(1)


def _views(
    ledger: Ledger, vocabulary: Vocabulary, shards: list[_Shard], workspace: Workspace
) -> Iterator[View]:
    for number in range(len(ledger.contexts)):
        total = _Sum(ledger, number, vocabulary, shards)
        width, items = len(total.labels), [(shard, 1) for shard in shards]
        workspace.make_room(counting_bytes(width))
        spans = cut_sizes(np.minimum(total.cells, 2 * width + 1), workspace.block_size(0))
        with progress.task("Merging", len(shards), "files") as advance:
            split = partial(total.runs, spans)
            held = workspace.shuffle("", split, items, Adder(width), len(spans), advance)
        yield View(total.labels, RowBlocks(held, width, workspace), total.unit)


def merge(
    sources: Iterable[str | os.PathLike[str] | Counts], **options: Unpack[resources.Resources]
) -> Counts:
    """Add up counts or sketches, or files of them, joining their vocabularies by word.

    >>> from embedkit import count
    >>> shards = [count([line], context="line", min_count=1) for line in (["a", "b"], ["b", "a"])]
    >>> merge(shards)["a", "b"]
    2.0
    """
    if unknown := options.keys() - {"threads", "memory", "tmp"}:
        raise UsageError(f"There is no option {min(unknown)!r} for a merge.")
    given: Sequence[str | os.PathLike[str] | Counts] = as_list(sources)
    shards = [
        _Shard(f"shard {number}" if isinstance(source, Counts) else os.fspath(source), source)
        for number, source in enumerate(given, 1)
    ]
    if len(shards) < 2:
        raise UsageError("Give two or more counts to merge.")
    with resources.opened(options) as workspace:
        workspace.expect(lambda: 0)
        ledger = Ledger(shards[0].name, shards[0].open())
        for shard in shards:
            ledger.add(shard.name, shard.open())
        vocabulary, recipe = ledger.result()
        return Counts(vocabulary, tuple(_views(ledger, vocabulary, shards, workspace)), recipe)
