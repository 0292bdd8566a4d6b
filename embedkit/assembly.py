"""Weight each view of the counts on its own, and set the views side by side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from embedkit import progress
from embedkit.algebra.joining import joined
from embedkit.arrays import Sparse
from embedkit.blocks import RowBlocks, index_type, stacked
from embedkit.counting import Context
from embedkit.counts import View, column_labels
from embedkit.errors import InputError
from embedkit.margins import Margins
from embedkit.table import Table
from embedkit.weighting import Weighting
from embedkit.workspace.base import Arrays
from embedkit.workspace.held import Held

Pieces = Sequence[tuple[Held, slice]]


def _weighted(view: View, context: Context, weighting: Weighting, sketch: bool) -> Table:
    margins = Margins.of(view.cells, view.unit, context.columns_are_documents)
    most = None if sketch else context.max_columns or None
    kept = np.sort(np.argsort(-margins.columns, kind="stable")[:most])
    weigh, held = weighting.weigher(margins, view.unit, kept), []
    with progress.task("Weighting", len(view.cells.held), "blocks") as advance:
        for block in view.cells.map(weigh, drain=True):
            held.append(block)
            advance(1)
    matrix = replace(view.cells, held=held, columns=len(kept))
    return Table(matrix, [view.labels[column] for column in kept.tolist()])


def _squares(block: Sparse) -> float:
    return float(np.square(block.data).sum(dtype=float))


def _joined(widths: list[int], scales: list[float], views: Sequence[Pieces]) -> Arrays:
    parts, first = [], 0
    for pieces, width, scale in zip(views, widths, scales, strict=True):
        block = stacked(pieces, width)
        indices = (block.indices + first).astype(index_type(sum(widths)), copy=False)
        parts.append((block.data * np.float32(scale), indices, block.indptr))
        first += width
    return joined(parts)


def _side_by_side(views: list[RowBlocks], scales: list[float]) -> RowBlocks:
    first, *others = views
    widths, spans = [view.columns for view in views], first.spans

    def parts() -> Iterator[list[Pieces]]:
        for rows, held in zip(spans, first.drain(), strict=True):
            own = [(held, slice(0, rows.stop - rows.start))]
            yield [own, *(other.pieces(rows) for other in others)]

    held = list(first.workspace.make(partial(_joined, widths, scales), parts()))
    return replace(first, held=held, columns=sum(widths))


def assemble(
    views: Iterable[View],
    contexts: list[Context],
    weighting: Weighting,
    *,
    sketch: bool,
    as_counts: bool,
) -> Table:
    """A lone view keeps its values. Each of several is scaled to a Frobenius norm of its `mix`.

    Values that must stay counts are only multiplied by it. The views are used up.
    """
    tables = [_weighted(*pair, weighting, sketch) for pair in zip(views, contexts, strict=True)]
    matrices = [table.matrix for table in tables]
    if not any(matrix.nnz for matrix in matrices):
        raise InputError(
            f"No word has a context that keeps any weight under {weighting.name}. Give more text, "
            "with several words on a line, or lower --min-count."
        )
    if len(tables) == 1:
        return tables[0]
    scales = [
        context.mix / (1 if as_counts else sum(matrix.collect(_squares)) ** 0.5 or 1)
        for matrix, context in zip(matrices, contexts, strict=True)
    ]
    return Table(_side_by_side(matrices, scales), column_labels([t.labels for t in tables]))
